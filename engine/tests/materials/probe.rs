//! The tests share one probe with one set of features, and so each entry point compiles once.

use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

pub use lucerna_engine::materials::testing::*;
use lucerna_framegraph::ShaderSources;

use crate::catalogue;

pub fn probe() -> MutexGuard<'static, MaterialProbe> {
    static PROBE: LazyLock<Mutex<MaterialProbe>> = LazyLock::new(|| {
        let mut probe = MaterialProbe::new(ShaderSources::new());
        for material in catalogue::feature_holders() {
            probe.materials.add(&Arc::new(material));
        }
        for texture in catalogue::textures() {
            probe.materials.add_texture(&texture);
        }
        Mutex::new(probe)
    });
    PROBE.lock().unwrap_or_else(PoisonError::into_inner)
}

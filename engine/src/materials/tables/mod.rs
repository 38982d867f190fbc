//! Tables that are shared by materials with the same parameters. They all live in one buffer, which
//! `hlsl/lib/bsdf/tables.hlsl` reads. Compute passes bake those that integrate a BSDF, with the code that shades it.

mod baker;
mod coat;
mod diffusion;
mod fourier;
mod layers;
mod noise;

use std::any::Any;
use std::ops::Range;
use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};
use lucerna_content::{Dispersion, FillingSpectra, FourierTable};
use lucerna_framegraph::{Buffer, Graph, gpu_constants};

use self::baker::{Baker, TableRecipe};
pub use self::coat::Coat;
pub use self::diffusion::mean_transmittance;
pub use self::layers::{Base, Layers, widening};
use super::layout::FourierMaterial;
use crate::PackedBuffer;
use crate::pool::Pool;

gpu_constants! { TableLayout {
    /// The GGX width of a table's last row. Rows are even in its square root.
    pub const TABLE_MAX_ALPHA: f32 = 2.0;
    /// The cosine of a table's first column, which is kept off the horizon.
    pub const LEAST_TABLE_COSINE: f32 = 1e-4;
    /// The rows and columns of each table of albedos.
    pub const ALBEDO_SIZE: u32 = 32;
    /// The tables of a rough boundary: one for each of this many relative indices of refraction, from one over the
    /// greatest to the greatest. They are even in the signed square root of the index's logarithm.
    pub const REFRACTION_TABLES: u32 = 21;
    pub const TABLE_MAX_INDEX: f32 = 4.0;
    pub const COAT_COLUMNS: u32 = 32;
    pub const RESPONSE_COLUMNS: u32 = 16;
    pub const MARBLE_COLORS: u32 = noise::MARBLE.len() as u32;

    /// Where the tables that every scene has start.
    pub const TABLE_GGX: u32 = 0;
    pub const TABLE_OTHER_LOBES: u32 = TABLE_GGX + ALBEDO_SIZE * ALBEDO_SIZE;
    pub const TABLE_PERMUTATION: u32 = TABLE_OTHER_LOBES + ALBEDO_SIZE * ALBEDO_SIZE;
    pub const TABLE_MARBLE: u32 = TABLE_PERMUTATION + noise::PERMUTATION.len() as u32;

    /// The most bounces off a layered base that have a term of their own. pbrt-v4 allows no more by default.
    pub const MAX_BASE_BOUNCES: u32 = 5;
    /// pbrt-v3's plastic has its indices the wrong way round, and so reflects totally at grazing angles.
    pub const PLASTIC_ETA: f32 = 1.0 / 1.5;
    pub const MIN_SHEEN_ALPHA: f32 = 0.01;
    /// The reflectance of glass at normal incidence.
    pub const CLEARCOAT_F0: f32 = 0.04;
} }

/// The GGX widths of a surface.
#[derive(Clone, Copy, Debug)]
pub struct Width {
    pub mean: Vec2,
    /// Whether they have a texture, so that a table needs rows for all widths.
    pub varies: bool,
}

struct SharedTable {
    range: Range<u32>,
    fourier: Option<FourierMaterial>,
    /// What it was made from, if the address of that is in its key.
    _source: Option<Arc<dyn Any + Send + Sync>>,
}

/// Each method that returns where a table starts takes a share in it, and adds that start to `used`.
pub struct Tables {
    values: PackedBuffer<Vec4>,
    shared: Pool<String, SharedTable>,
    baker: Baker,
}

impl Tables {
    pub fn new() -> Self {
        let (mut values, mut baker) = (PackedBuffer::new("material_tables"), Baker::default());
        baker.add(values.allocate(TableRecipe::Albedos.size()).start, TableRecipe::Albedos);
        store(&mut values, &noise::tables());
        Self { values, shared: Pool::default(), baker }
    }

    pub fn coat(&mut self, mut coat: Coat, used: &mut Vec<u32>) -> u32 {
        // A table with a row for every width does not depend on their mean.
        if coat.width.varies {
            coat.width.mean = Vec2::ZERO;
        }
        self.share(format!("{coat:?}"), TableRecipe::Coat(coat), used)
    }

    /// The tables of a rough boundary.
    pub fn refraction(&mut self, used: &mut Vec<u32>) -> u32 {
        self.share("refraction".into(), TableRecipe::Refraction, used)
    }

    /// What a coat and its base do together.
    pub fn response(&mut self, layers: Layers, used: &mut Vec<u32>) -> u32 {
        let coat_table = self.coat(layers.coat, used);
        let start = self.share(format!("{layers:?}"), TableRecipe::Response { layers, coat_table }, used);
        // The first entry is the clarity, which is baked only if the layers scatter.
        if layers.albedo == Vec3::ZERO {
            self.values.slice_mut(start..start + 1).fill(Vec4::X);
        }
        start
    }

    pub fn fourier(&mut self, source: &Arc<FourierTable>, used: &mut Vec<u32>) -> FourierMaterial {
        let (table, shared) = self.shared.acquire(format!("{source:p}"), || {
            let (values, material) = fourier::resample(source);
            let range = store(&mut self.values, &values);
            (range.start, SharedTable { range, fourier: Some(material), _source: Some(source.clone()) })
        });
        used.push(table);
        FourierMaterial { table, ..shared.fourier.unwrap_or_default() }
    }

    /// How far light travels under a boundary.
    pub fn diffusion(&mut self, g: f32, eta: f32, used: &mut Vec<u32>) -> u32 {
        self.share_values(format!("diffusion {g} {eta}"), || diffusion::table(g, eta), used)
    }

    /// The same for each channel of a filling's spectra.
    pub fn spectral_diffusion(
        &mut self,
        g: f32,
        eta: f32,
        spectra: &FillingSpectra,
        is_by_look: bool,
        used: &mut Vec<u32>,
    ) -> u32 {
        let start = self.diffusion(g, eta, used);
        let range = &self.shared.get(start).range;
        let whole = self.values.as_slice()[range.start as usize..range.end as usize].to_vec();
        let key = format!("diffusion {g} {eta} {is_by_look} {spectra:?}");
        self.share_values(key, || diffusion::spectral_table(&whole, spectra, is_by_look), used)
    }

    /// Each band's colour, and its factor on the index.
    pub fn dispersion(&mut self, dispersion: &Dispersion, used: &mut Vec<u32>) -> u32 {
        let bands = Dispersion::bands().iter().zip(dispersion.factors());
        self.share_values(format!("{dispersion:?}"), || bands.map(|(band, &it)| band.color.extend(it)).collect(), used)
    }

    /// One part of some data that is read as it is. Users of the same `Arc` share it.
    pub fn part_of(
        &mut self,
        source: Arc<dyn Any + Send + Sync>,
        part: &str,
        values: impl FnOnce() -> Vec<Vec4>,
        used: &mut Vec<u32>,
    ) -> u32 {
        let (start, _) = self.shared.acquire(format!("{part} of {:p}", Arc::as_ptr(&source).cast::<()>()), || {
            let range = store(&mut self.values, &values());
            (range.start, SharedTable { range, fourier: None, _source: Some(source) })
        });
        used.push(start);
        start
    }

    pub fn release(&mut self, start: u32) {
        self.shared.add_users(start, -1);
        while let Some((start, table)) = self.shared.take_unused() {
            self.baker.remove(start);
            self.values.free(table.range);
        }
    }

    /// Sends the entries that the CPU wrote, and bakes the tables that are new.
    pub fn upload(&mut self, graph: &mut Graph) -> Buffer {
        let mut tables = self.values.upload(graph);
        self.baker.bake(graph, &mut tables);
        tables
    }

    /// `key` names the table by what it is made from.
    fn share(&mut self, key: String, recipe: TableRecipe, used: &mut Vec<u32>) -> u32 {
        let (start, _) = self.shared.acquire(key, || {
            let range = self.values.allocate(recipe.size());
            self.baker.add(range.start, recipe);
            (range.start, SharedTable { range, fourier: None, _source: None })
        });
        used.push(start);
        start
    }

    /// The same for a table that the CPU makes.
    fn share_values(&mut self, key: String, values: impl FnOnce() -> Vec<Vec4>, used: &mut Vec<u32>) -> u32 {
        let (start, _) = self.shared.acquire(key, || {
            let range = store(&mut self.values, &values());
            (range.start, SharedTable { range, fourier: None, _source: None })
        });
        used.push(start);
        start
    }
}

fn store(buffer: &mut PackedBuffer<Vec4>, values: &[Vec4]) -> Range<u32> {
    let range = buffer.allocate(values.len() as u32);
    buffer.slice_mut(range.clone()).copy_from_slice(values);
    range
}

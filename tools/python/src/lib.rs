//! `lucerna._native`: hands `lucerna::scripting` to Python. The package in the folder `lucerna` gives it its public face.

mod arrays;
mod renderer;
mod worker;

use std::ffi::OsString;
use std::path::PathBuf;

use lucerna::App;
use lucerna::scripting::{LoadedScene, print_warnings};
use pyo3::prelude::*;

use crate::renderer::NativeRenderer;
use crate::worker::{Error, Worker};

/// A scene file's contents.
#[pyclass(frozen, module = "lucerna._native")]
struct NativeScene(LoadedScene);

#[pymethods]
impl NativeScene {
    #[new]
    fn new(py: Python, path: Option<PathBuf>) -> PyResult<Self> {
        let loader = Worker::start(py, || Ok(()))?;
        loader.call(py, |()| LoadedScene::read(&App::new(), path)).map(Self)
    }
}

/// Runs the `lucerna` command on this thread, which a window needs, and returns its exit status.
#[pyfunction]
fn run_command(py: Python, words: Vec<OsString>) -> u8 {
    py.detach(|| App::new().run_with(&words))
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    print_warnings();
    // NumPy would bring in the system's.
    lucerna::framegraph::toolchain::prefer_newest_cpp_runtime();
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add("Error", module.py().get_type::<Error>())?;
    module.add_class::<NativeScene>()?;
    module.add_class::<NativeRenderer>()?;
    module.add_class::<arrays::NativeArray>()?;
    module.add_function(wrap_pyfunction!(run_command, module)?)
}

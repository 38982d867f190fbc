//! The methods of [`OpenRenderer`], for Python. Arrays come in as their bytes, whose shapes the package has checked.

use std::ffi::OsString;

use lucerna::App;
use lucerna::glam::Vec3;
use lucerna::scripting::{FieldValue, MeshArrays, OpenRenderer};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::NativeScene;
use crate::arrays::{NativeArray, elements, matrices, number_array};
use crate::worker::Worker;

/// An input of a pass: its name, its shape, its kind of number and its bytes.
type NamedArray = (String, Vec<usize>, char, PyBackedBytes);

/// A renderer on a thread of its own.
#[pyclass(frozen, module = "lucerna._native")]
pub struct NativeRenderer(Worker<OpenRenderer>);

#[pymethods]
impl NativeRenderer {
    #[new]
    fn new(py: Python, scene: &NativeScene, words: Vec<OsString>) -> PyResult<Self> {
        let scene = scene.0.clone();
        Worker::start(py, move || OpenRenderer::new(&App::new(), &scene, &words)).map(Self)
    }

    fn set_options(&self, py: Python, words: Vec<OsString>) -> PyResult<()> {
        self.0.call(py, move |renderer| renderer.set_options(&words))
    }

    fn set_pass(&self, py: Python, name: String, hlsl: String, inputs: Vec<NamedArray>) -> PyResult<()> {
        let convert = |(name, shape, kind, bytes): NamedArray| Ok((name, number_array(shape, kind, &bytes)?));
        let inputs = inputs.into_iter().map(convert).collect::<PyResult<_>>()?;
        self.0.call(py, move |renderer| renderer.set_pass(&name, hlsl, inputs))
    }

    fn remove_pass(&self, py: Python, name: String) -> PyResult<()> {
        self.0.call(py, move |renderer| renderer.remove_pass(&name))
    }

    fn render(&self, py: Python, progress: Option<&Bound<PyAny>>) -> PyResult<NativeArray> {
        self.0.call_watched(py, progress, |renderer, goes_on| renderer.render(goes_on)).map(NativeArray)
    }

    fn step(&self, py: Python, seconds: f32, names: Vec<String>) -> PyResult<Vec<NativeArray>> {
        let arrays = self.0.call(py, move |renderer| renderer.step(seconds, &names))?;
        Ok(arrays.into_iter().map(NativeArray).collect())
    }

    fn forget_history(&self, py: Python) -> PyResult<()> {
        self.0.call(py, |renderer| {
            renderer.forget_history();
            Ok(())
        })
    }

    fn set_time(&self, py: Python, seconds: f32) -> PyResult<()> {
        self.0.call(py, move |renderer| renderer.set_time(seconds))
    }

    fn pass_times(&self, py: Python) -> PyResult<Vec<(String, f64)>> {
        self.0.call(py, |renderer| Ok(renderer.pass_times().into()))
    }

    fn list_entities(&self, py: Python) -> PyResult<Vec<(u32, &'static str, String, String)>> {
        self.0.call(py, |renderer| Ok(renderer.list_entities()))
    }

    fn find(&self, py: Python, name: String) -> PyResult<u32> {
        self.0.call(py, move |renderer| renderer.find(&name))
    }

    fn camera(&self, py: Python) -> PyResult<Option<u32>> {
        self.0.call(py, |renderer| Ok(renderer.camera()))
    }

    fn transforms(&self, py: Python, ids: &[u8]) -> PyResult<NativeArray> {
        let ids = elements(ids);
        self.0.call(py, move |renderer| Ok(NativeArray::of_matrices(&renderer.transforms(&ids)?)))
    }

    fn set_transforms(&self, py: Python, ids: &[u8], transforms: &[u8]) -> PyResult<()> {
        let (ids, transforms) = (elements(ids), matrices(transforms));
        self.0.call(py, move |renderer| renderer.set_transforms(&ids, &transforms))
    }

    fn look_at(&self, py: Python, id: u32, points: [[f32; 3]; 3]) -> PyResult<()> {
        let [eye, target, up] = points.map(Vec3::from);
        self.0.call(py, move |renderer| renderer.look_at(id, eye, target, up))
    }

    fn fields(&self, py: Python, id: u32, component: String) -> PyResult<Vec<(String, FieldValue)>> {
        self.0.call(py, move |renderer| renderer.fields(id, &component))
    }

    fn set_fields(
        &self,
        py: Python,
        ids: &[u8],
        component: String,
        fields: Vec<(String, Vec<FieldValue>)>,
    ) -> PyResult<()> {
        let ids = elements(ids);
        self.0.call(py, move |renderer| renderer.set_fields(&ids, &component, &fields))
    }

    fn spawn_meshes(
        &self,
        py: Python,
        mesh: [PyBackedBytes; 4],
        transforms: &[u8],
        radiance: Option<[f32; 3]>,
        name: Option<String>,
    ) -> PyResult<Vec<u32>> {
        let ([positions, triangles, normals, uvs], transforms) = (mesh, matrices(transforms));
        let (positions, triangles) = (elements(&positions), elements(&triangles));
        let mesh = MeshArrays { positions, triangles, normals: elements(&normals), uvs: elements(&uvs) };
        self.0.call(py, move |renderer| renderer.spawn_meshes(mesh, &transforms, radiance.map(Vec3::from), name))
    }

    fn spawn_lights(
        &self,
        py: Python,
        kind: String,
        color: [f32; 3],
        transforms: &[u8],
        name: Option<String>,
    ) -> PyResult<Vec<u32>> {
        let transforms = matrices(transforms);
        self.0.call(py, move |renderer| renderer.spawn_lights(&kind, color.into(), &transforms, name))
    }

    fn remove(&self, py: Python, ids: &[u8]) -> PyResult<()> {
        let ids = elements(ids);
        self.0.call(py, move |renderer| renderer.remove(&ids))
    }
}

//! Arrays on their way to NumPy and from it.

use lucerna::framegraph::bytemuck::{Pod, pod_collect_to_vec};
use lucerna::glam::Mat4;
use lucerna::scripting::{ArrayValues, NumberArray};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

/// The version of NumPy's array interface.
const INTERFACE_VERSION: u32 = 3;

/// Owns numbers that `numpy.asarray` then uses where they are.
#[pyclass(module = "lucerna._native")]
pub struct NativeArray(pub NumberArray);

#[pymethods]
impl NativeArray {
    #[getter]
    fn __array_interface__<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        // NumPy keeps this object alive, and nothing here moves or reads the numbers again.
        let (type_code, address) = match &mut self.0.values {
            ArrayValues::Float(values) => ("<f4", values.as_mut_ptr().expose_provenance()),
            ArrayValues::Int(values) => ("<i4", values.as_mut_ptr().expose_provenance()),
            ArrayValues::Uint(values) => ("<u4", values.as_mut_ptr().expose_provenance()),
            ArrayValues::Rows(bytes, _) => ("|u1", bytes.as_mut_ptr().expose_provenance()),
        };
        let (interface, is_read_only) = (PyDict::new(py), false);
        interface.set_item("version", INTERFACE_VERSION)?;
        interface.set_item("shape", pyo3::types::PyTuple::new(py, &self.0.shape)?)?;
        interface.set_item("typestr", type_code)?;
        interface.set_item("data", (address, is_read_only))?;
        Ok(interface)
    }

    /// For the bytes of a buffer's rows: the name, the offset and the type of each column.
    #[getter]
    fn columns(&self) -> Option<Vec<(String, usize, String)>> {
        let ArrayValues::Rows(_, columns) = &self.0.values else { return None };
        Some(columns.iter().map(|column| (column.name.clone(), column.offset, column.type_code.clone())).collect())
    }
}

impl NativeArray {
    pub fn of_matrices(matrices: &[Mat4]) -> Self {
        let values = matrices.iter().flat_map(|matrix| matrix.transpose().to_cols_array()).collect();
        Self(NumberArray { shape: vec![matrices.len(), 4, 4], values: ArrayValues::Float(values) })
    }
}

/// The elements whose bytes these are.
pub fn elements<T: Pod>(bytes: &[u8]) -> Vec<T> {
    pod_collect_to_vec(bytes)
}

/// NumPy stores a matrix row after row.
pub fn matrices(bytes: &[u8]) -> Vec<Mat4> {
    elements::<Mat4>(bytes).iter().map(Mat4::transpose).collect()
}

/// An array of 32-bit numbers of one of NumPy's kinds.
pub fn number_array(shape: Vec<usize>, kind: char, bytes: &[u8]) -> PyResult<NumberArray> {
    let values = match kind {
        'f' => ArrayValues::Float(elements(bytes)),
        'i' => ArrayValues::Int(elements(bytes)),
        'u' => ArrayValues::Uint(elements(bytes)),
        _ => return Err(PyValueError::new_err(format!("`{kind}` is no kind of number that a shader reads"))),
    };
    Ok(NumberArray { shape, values })
}

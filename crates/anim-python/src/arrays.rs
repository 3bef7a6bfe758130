//! To and from NumPy.

use anim_raster::Image;
use anim_skeleton::{Rotation, Vec3};
use numpy::{
    Element, PyArray1, PyArray2, PyArray3, PyArrayMethods, PyReadonlyArray2, PyReadonlyArray3, PyUntypedArrayMethods,
};
use pyo3::prelude::*;

pub(crate) type Column<'py, T> = Bound<'py, PyArray1<T>>;
pub(crate) type Rows<'py, T> = Bound<'py, PyArray2<T>>;
pub(crate) type Block<'py, T> = Bound<'py, PyArray3<T>>;

pub(crate) fn rows<T: Element, const N: usize>(python: Python<'_>, rows: Vec<[T; N]>) -> PyResult<Rows<'_, T>> {
    let count = rows.len();
    PyArray1::from_vec(python, rows.into_flattened()).reshape([count, N])
}

pub(crate) fn vectors(python: Python<'_>, vectors: impl Iterator<Item = Vec3>) -> PyResult<Rows<'_, f32>> {
    rows(python, vectors.map(Vec3::into).collect::<Vec<[f32; 3]>>())
}

pub(crate) fn pixels<'py>(python: Python<'py>, image: &Image) -> PyResult<Block<'py, u8>> {
    PyArray1::from_slice(python, image.pixels().as_flattened()).reshape([
        image.size().height() as usize,
        image.size().width() as usize,
        4,
    ])
}

/// Each quaternion's matrix, row by row.
#[pyfunction]
pub(crate) fn matrices<'py>(quaternions: PyReadonlyArray2<'py, f32>) -> PyResult<Rows<'py, f32>> {
    let matrix = |&parts: &[f32; 4]| Rotation::from_xyzw_or_identity(parts).to_matrix().transpose().to_cols_array();
    rows(quaternions.py(), quaternions.as_slice()?.as_chunks().0.iter().map(matrix).collect())
}

/// A PNG file of rows of RGBA.
#[pyfunction]
pub(crate) fn png(pixels: PyReadonlyArray3<'_, u8>) -> PyResult<Vec<u8>> {
    let [height, width] = [0, 1].map(|axis| pixels.shape()[axis] as u32);
    let picture = anim_media::Picture { width, height, pixels: pixels.as_slice()?.as_chunks().0 };
    let mut file = Vec::new();
    anim_media::png::write(&mut file, picture, true, "")?;
    Ok(file)
}

//! What is handed to Python as dicts.

use std::collections::BTreeMap;

use anim_model::hierarchy::Character;
use anim_particles::Snapshot;
use anim_raster::Instance;
use anim_scene::{Result, Scene};
use numpy::PyArray1;
use pyo3::prelude::*;

use crate::arrays::{Block, Column, Rows, rows, vectors};

#[derive(IntoPyObject)]
pub(crate) struct Particles<'py> {
    pub(crate) ids: Column<'py, u64>,
    pub(crate) positions: Rows<'py, f32>,
    pub(crate) velocities: Rows<'py, f32>,
    pub(crate) spins: Rows<'py, f32>,
    pub(crate) radii: Column<'py, f32>,
    pub(crate) masses: Column<'py, f32>,
}

#[derive(IntoPyObject)]
pub(crate) struct Mesh<'py> {
    pub(crate) name: String,
    pub(crate) vertices: Rows<'py, f32>,
    pub(crate) triangles: Rows<'py, u32>,
}

#[derive(IntoPyObject)]
pub(crate) struct Table<'py> {
    pub(crate) times: Column<'py, f64>,
    pub(crate) names: Vec<String>,
    pub(crate) parents: Column<'py, i64>,
    pub(crate) rows: Block<'py, f32>,
}

#[derive(IntoPyObject)]
pub(crate) struct Contents {
    pub(crate) clips: Vec<String>,
    pub(crate) systems: Vec<String>,
    pub(crate) up: [f32; 3],
    pub(crate) unit: Option<f32>,
}

#[derive(IntoPyObject)]
pub(crate) struct Fit {
    pub(crate) map: BTreeMap<String, String>,
    pub(crate) mean: f32,
    pub(crate) worst: f32,
}

impl<'py> Particles<'py> {
    pub(crate) fn of(python: Python<'py>, snapshot: &Snapshot) -> PyResult<Self> {
        let all = || snapshot.particles.iter();
        Ok(Self {
            ids: PyArray1::from_iter(python, all().map(|own| own.id.0)),
            positions: vectors(python, all().map(|own| own.position))?,
            velocities: vectors(python, all().map(|own| own.velocity))?,
            spins: vectors(python, all().map(|own| own.spin))?,
            radii: PyArray1::from_iter(python, all().map(|own| own.radius)),
            masses: PyArray1::from_iter(python, all().map(|own| own.mass)),
        })
    }
}

impl<'py> Mesh<'py> {
    pub(crate) fn of(python: Python<'py>, name: String, instance: &Instance) -> PyResult<Self> {
        let vertices = instance.mesh.positions().iter().map(|&point| instance.affine.transform_point3(point));
        Ok(Self {
            name,
            vertices: vectors(python, vertices)?,
            triangles: rows(python, instance.mesh.triangles().to_vec())?,
        })
    }
}

impl Contents {
    pub(crate) fn of(scene: &Scene) -> Result<Self> {
        let summary = scene.summary()?;
        Ok(Self {
            up: scene.up().into(),
            unit: summary.figures.first().and_then(|figure| figure.unit),
            clips: summary.figures.into_iter().flat_map(|figure| figure.clips).collect(),
            systems: summary.systems.into_iter().map(|system| system.name).collect(),
        })
    }
}

impl Fit {
    /// None unless its motion is retargeted.
    pub(crate) fn of(figure: &Character) -> Option<Self> {
        let retargeting = figure.performance.retargeting.as_ref()?;
        let [own, other] = [figure.skeleton(), &retargeting.source.model.skeleton].map(|own| own.joints());
        let matches = retargeting.fit.matches.iter();
        Some(Self {
            map: matches.map(|pair| (own[pair.0.index()].name.clone(), other[pair.1.index()].name.clone())).collect(),
            mean: retargeting.fit.mean.to_degrees(),
            worst: retargeting.fit.worst.map_or(0.0, |worst| worst.1).to_degrees(),
        })
    }
}

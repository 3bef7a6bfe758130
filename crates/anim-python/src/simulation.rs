//! A system that is stepped by hand, and views of its columns.

use std::sync::{Arc, Mutex};

use anim_particles::{Particle, ParticleId, Vec3};
use anim_playback::Stepper;
use numpy::ndarray::ArrayView1;
use numpy::{PyArray1, PyArrayMethods, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::arrays::Column;
use crate::scene::Scene;
use crate::worker::{Worker, lock, run};
use crate::{raise, refusal};

#[pyclass(frozen, module = "animator._native")]
pub(crate) struct Simulation {
    stepper: Arc<Mutex<Stepper>>,
    #[pyo3(get)]
    steps_per_second: u32,
}

/// What owns the memory of a view. A stepper that is changed while this lives copies its particles first.
#[pyclass(frozen, module = "animator._native")]
struct Moment(Stepper);

impl Simulation {
    fn change(
        &self,
        python: Python<'_>,
        work: impl FnOnce(&mut Stepper, &Worker) -> anim_scene::Result<()> + Send + 'static,
    ) -> PyResult<()> {
        let stepper = self.stepper.clone();
        run(
            python,
            || (),
            move |worker| {
                let stepper = &mut *lock(&stepper);
                worker.install(|| work(stepper, worker))
            },
        )
    }

    fn now(&self, python: Python<'_>) -> Stepper {
        python.detach(|| lock(&self.stepper).clone())
    }
}

/// Rows of a position, a velocity, a radius and a mass. NaN in the last two leaves those as they are.
fn rows(table: &PyReadonlyArray2<'_, f32>) -> PyResult<Vec<[f32; 8]>> {
    Ok(table.as_slice()?.as_chunks().0.to_vec())
}

fn changed([x, y, z, vx, vy, vz, radius, mass]: [f32; 8], mut particle: Particle) -> Particle {
    particle.position = Vec3::new(x, y, z);
    particle.velocity = Vec3::new(vx, vy, vz);
    particle.radius = if radius.is_nan() { particle.radius } else { radius };
    particle.mass = if mass.is_nan() { particle.mass } else { mass };
    particle
}

#[pymethods]
impl Simulation {
    #[new]
    fn new(python: Python<'_>, scene: &Scene, system: Option<String>) -> PyResult<Self> {
        let scene = scene.scene(python)?;
        let steps_per_second = scene.settings().steps_per_second;
        let id = scene.system(system.as_deref()).map_err(raise)?;
        // A playback of its own, which an interruption of the scene does not cancel.
        let playback = scene.playback().clone().with_cache(None);
        let stepper = run(python, || (), move |worker| worker.install(|| Stepper::new(playback, id)))?;
        Ok(Self { stepper: Arc::new(Mutex::new(stepper)), steps_per_second })
    }

    fn spawn(&self, python: Python<'_>, table: PyReadonlyArray2<'_, f32>) -> PyResult<()> {
        let rows = rows(&table)?;
        self.change(python, move |stepper, _| stepper.spawn(rows.len(), |index, usual| changed(rows[index], usual)))
    }

    /// The rows are in order of id.
    fn replace(&self, python: Python<'_>, table: PyReadonlyArray2<'_, f32>) -> PyResult<()> {
        let rows = rows(&table)?;
        self.change(python, move |stepper, _| {
            let mut ids: Vec<ParticleId> = stepper.particles().ids().to_vec();
            if ids.len() != rows.len() {
                return Err(refusal(format!("there are {} particles, and {} were given", ids.len(), rows.len())));
            }
            ids.sort_unstable();
            stepper
                .particles_mut()
                .edit(|id, particle| *particle = changed(rows[ids.partition_point(|&own| own < id)], *particle));
            Ok(())
        })
    }

    fn step(&self, python: Python<'_>, steps: u64) -> PyResult<()> {
        self.change(python, move |stepper, worker| stepper.advance(steps, || worker.may_go_on()))
    }

    fn time(&self, python: Python<'_>) -> f64 {
        self.now(python).time()
    }

    fn ids<'py>(&self, python: Python<'py>) -> Column<'py, u64> {
        PyArray1::from_iter(python, self.now(python).particles().ids().iter().map(|id| id.0))
    }

    /// Views of x, y, z, vx, vy, vz, the radius and the mass, which cannot be written to.
    #[allow(unsafe_code, reason = "NumPy can be lent memory in no other way, and a copy would cost more than a step")]
    fn columns<'py>(&self, python: Python<'py>) -> PyResult<Vec<Column<'py, f32>>> {
        let moment = Bound::new(python, Moment(self.now(python)))?;
        let particles = moment.get().0.particles();
        let view = |column: &[f32]| {
            // SAFETY: the view keeps `moment` alive, which is frozen, and shares its particles only through an `Arc`.
            let view = unsafe { PyArray1::borrow_from_array(&ArrayView1::from(column), moment.clone().into_any()) };
            view.readwrite().make_nonwriteable();
            view
        };
        Ok(particles
            .positions()
            .into_iter()
            .chain(particles.velocities())
            .chain([particles.radii(), particles.masses()])
            .map(view)
            .collect())
    }
}

//! Particles to start with, from a spreadsheet.

use anim_math::Vec3;
use anim_text::{Column, Remark, read_spreadsheet};

use crate::{MOST_PARTICLES, Particle};

/// The rows of a CSV with the columns `x,y,z`, and optionally `vx,vy,vz,mass,radius`.
///
/// ```
/// use anim_particles::{InitialState, Particle, Simulation, System, Vec3};
///
/// let start = InitialState::from_csv("x;y;z;radius\n0;1,5;0;\n1;2;3;0,1")?;
/// let mut simulation = Simulation::new(240);
/// let system = simulation.add_system(System::default());
/// simulation.spawn_all(system, start.particles(Particle::new(Vec3::ZERO, Vec3::ZERO).with_radius(0.5)))?;
/// assert_eq!(simulation.particles(system).radii(), [0.5, 0.1]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct InitialState {
    /// What a row leaves out is NaN.
    rows: Vec<[f32; 8]>,
    warnings: Vec<Remark>,
}

impl InitialState {
    /// Reads a table as spreadsheets save it. [`decode`](crate::decode) gives the text of a file in any encoding.
    pub fn from_csv(text: &str) -> Result<Self, Remark> {
        let [x, y, z] = ["x", "y", "z"].map(|name| Column::required(name).in_unit("m"));
        let [vx, vy, vz] = ["vx", "vy", "vz"].map(|name| Column::optional(name).in_unit("m/s"));
        let columns =
            [x, y, z, vx, vy, vz, Column::optional("mass").in_unit("kg"), Column::optional("radius").in_unit("m")];
        let mut rows = Vec::new();
        let warnings = read_spreadsheet(text, &columns, |numbers, _| match (numbers[6], numbers[7]) {
            (Some(mass), _) if mass < 1e-30 => Err(format!("`mass` must be above 0, but is {mass}")),
            (_, Some(radius)) if radius < 0.0 => Err(format!("`radius` must be at least 0, but is {radius}")),
            _ if rows.len() == MOST_PARTICLES => {
                Err(format!("the file is past the limit of {MOST_PARTICLES} particles"))
            }
            _ => {
                rows.push(std::array::from_fn(|index| numbers[index].map_or(f32::NAN, |number| number as f32)));
                Ok(())
            }
        })?;
        Ok(Self { rows, warnings })
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// Columns that were passed over, but look like ones that are read.
    pub fn warnings(&self) -> &[Remark] {
        &self.warnings
    }

    /// A particle for each row. What a row leaves out is taken from `usual`.
    pub fn particles(&self, usual: Particle) -> impl ExactSizeIterator<Item = Particle> {
        self.rows.iter().map(move |row| {
            let given = |index: usize, usual: f32| if row[index].is_nan() { usual } else { row[index] };
            let velocity = Vec3::from([0, 1, 2].map(|axis| given(3 + axis, usual.velocity[axis])));
            Particle {
                position: Vec3::from_slice(row),
                velocity,
                mass: given(6, usual.mass),
                radius: given(7, usual.radius),
                ..usual
            }
        })
    }
}

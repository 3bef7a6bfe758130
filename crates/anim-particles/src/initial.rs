//! Particles to start with, from a spreadsheet.

use anim_math::Vec3;
use anim_text::{Column, Remark, read_spreadsheet};

use crate::{MOST_PARTICLES, Particle};

/// The rows of a CSV with the columns `x,y,z`, and optionally `vx,vy,vz,mass,radius` and the spin `wx,wy,wz`.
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
    rows: Vec<[f32; 11]>,
    warnings: Vec<Remark>,
}

impl InitialState {
    /// Reads a table as spreadsheets save it. [`decode`](crate::decode) gives the text of a file in any encoding.
    pub fn from_csv(text: &str) -> Result<Self, Remark> {
        let [x, y, z] = ["x", "y", "z"].map(|name| Column::required(name).in_unit("m"));
        let [vx, vy, vz] = ["vx", "vy", "vz"].map(|name| Column::optional(name).in_unit("m/s"));
        let [wx, wy, wz] = ["wx", "wy", "wz"].map(|name| Column::optional(name).in_unit("rad/s"));
        let [mass, radius] = [Column::optional("mass").in_unit("kg"), Column::optional("radius").in_unit("m")];
        let columns = [x, y, z, vx, vy, vz, mass, radius, wx, wy, wz];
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

    /// Whether any row has a mass.
    pub fn has_mass(&self) -> bool {
        self.rows.iter().any(|row| !row[6].is_nan())
    }

    /// Whether any row has a spin.
    pub fn has_spin(&self) -> bool {
        self.rows.iter().flat_map(|row| &row[8..]).any(|part| part.abs() > 0.0)
    }

    /// Columns that were passed over, but look like ones that are read.
    pub fn warnings(&self) -> &[Remark] {
        &self.warnings
    }

    /// A particle for each row. What a row leaves out is taken from `usual`.
    pub fn particles(&self, usual: Particle) -> impl ExactSizeIterator<Item = Particle> {
        self.particles_of_density(usual, None)
    }

    /// The same, but with a `density` in kg/m³, a row that gives no mass has that of a solid sphere.
    pub fn particles_of_density(
        &self,
        usual: Particle,
        density: Option<f32>,
    ) -> impl ExactSizeIterator<Item = Particle> {
        self.rows.iter().map(move |row| {
            let given = |index: usize, usual: f32| if row[index].is_nan() { usual } else { row[index] };
            let vector = |first: usize, usual: Vec3| Vec3::from([0, 1, 2].map(|axis| given(first + axis, usual[axis])));
            let sized = usual.with_radius(given(7, usual.radius));
            Particle {
                position: Vec3::from_slice(row),
                velocity: vector(3, usual.velocity),
                mass: given(6, density.map_or(usual.mass, |density| sized.with_density(density).mass)),
                spin: vector(8, usual.spin),
                ..sized
            }
        })
    }
}

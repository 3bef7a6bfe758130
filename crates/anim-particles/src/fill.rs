//! Packing a shape with grains.

use std::ops::RangeInclusive;

use anim_math::{Bounds, Random, Vec3};
use anim_mesh::TriangleTree;

use crate::{MOST_PARTICLES, Particle};

/// The lattice is this much wider than the largest grain, which leaves each some room to be out of line.
const SLACK: f32 = 1.04;

/// Grains that fill a closed mesh without touching it or each other.
///
/// They stand on a face-centred cubic lattice that fits the largest, each a little out of line. Away from the walls,
/// equal grains take up 66% of the space, about as much as in a pile that has been shaken down.
///
/// ```
/// use std::sync::Arc;
///
/// use anim_mesh::{Mesh, TriangleTree};
/// use anim_particles::{Fill, Particle, Vec3};
///
/// let crate_of_sand = TriangleTree::new(Arc::new(Mesh::cuboid(Vec3::ONE)));
/// let grains = Fill::new(0.02..=0.02).pack(&crate_of_sand, Particle::new(Vec3::ZERO, Vec3::ZERO))?;
/// assert!((17_000..20_000).contains(&grains.len()));
/// # Ok::<(), anim_particles::FillError>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fill {
    /// Each grain's radius is drawn evenly from this.
    pub radius: RangeInclusive<f32>,
    /// If given, only this many are made, from the bottom up.
    pub count: Option<usize>,
    /// Picks the random numbers.
    pub seed: u64,
}

/// Why a shape cannot be filled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message describes its variant")]
pub enum FillError {
    #[error("grains with no radius cannot fill anything")]
    NoRadius,
    #[error("its box has room for more grains than the limit of {MOST_PARTICLES}")]
    TooManyGrains,
}

impl Fill {
    /// As many grains of these radii as there is room for.
    pub fn new(radius: RangeInclusive<f32>) -> Self {
        Self { radius, count: None, seed: 0 }
    }

    /// The grains inside `shape`, layer by layer from the lowest. All but their positions and radii are as in `usual`.
    pub fn pack(&self, shape: &TriangleTree, usual: Particle) -> Result<Vec<Particle>, FillError> {
        let largest = self.largest();
        if largest <= 0.0 || largest.is_nan() {
            return Err(FillError::NoRadius);
        }
        let room = shape.mesh().bounds().grown(-largest * SLACK * 1.001);
        if room.is_empty() {
            return Ok(Vec::new());
        }
        let counts = (room.size() / self.pitch()).floor() + 1.0;
        let layers = if self.count.is_some() { 1.0 } else { counts.y };
        if counts.with_y(layers).as_dvec3().element_product() > 2.0 * MOST_PARTICLES as f64 {
            return Err(FillError::TooManyGrains);
        }
        let grains = self.pack_lattice(shape, usual, room, counts)?;
        // In a narrow shape the sites may all miss the middle, unless each axis has an odd number.
        let odd = counts - (counts + 1.0) % 2.0;
        if grains.is_empty() && odd != counts { self.pack_lattice(shape, usual, room, odd) } else { Ok(grains) }
    }

    fn largest(&self) -> f32 {
        self.radius.start().max(*self.radius.end())
    }

    /// Sites are the points of a cubic grid of this pitch whose three numbers have an even sum.
    fn pitch(&self) -> f32 {
        self.largest() * SLACK * std::f32::consts::SQRT_2
    }

    /// The grid has `counts` points along each axis of `room`.
    fn pack_lattice(
        &self,
        shape: &TriangleTree,
        usual: Particle,
        room: Bounds,
        counts: Vec3,
    ) -> Result<Vec<Particle>, FillError> {
        let (largest, pitch) = (self.largest(), self.pitch());
        let corner = (room.center() - (counts - 1.0) * (0.5 * pitch)).with_y(room.min.y);
        let [across, up, deep] = counts.as_uvec3().to_array();
        let mut random = Random::new(self.seed);
        let mut grains = Vec::new();
        let mut crossings = Vec::new();
        for (y, z) in (0..up).flat_map(|y| (0..deep).map(move |z| (y, z))) {
            // With a `count`, this is what ends a search of a vast shape that has no inside.
            if (f64::from(y) * f64::from(deep) + f64::from(z)) * f64::from(across) > 2.0 * MOST_PARTICLES as f64 {
                return Err(FillError::TooManyGrains);
            }
            let start = corner + Vec3::new(0.0, y as f32, z as f32) * pitch;
            find_crossings(shape, start, pitch, &mut crossings);
            for x in ((y + z) % 2..across).step_by(2) {
                let site = start + Vec3::X * (x as f32 * pitch);
                if crossings.partition_point(|&at| at < site.x) % 2 == 0 || is_near(shape, site, largest * SLACK) {
                    continue;
                }
                if self.count == Some(grains.len()) {
                    return Ok(grains);
                }
                let radius = random.between(*self.radius.start(), *self.radius.end());
                let position = site + random.in_cone(-1.0) * (largest * SLACK - radius);
                grains.push(Particle { position, radius, ..usual });
            }
        }
        Ok(grains)
    }
}

/// The x, in order, of each place where the line along X through `point` crosses `shape`.
fn find_crossings(shape: &TriangleTree, point: Vec3, pitch: f32, crossings: &mut Vec<f32>) {
    // A line that is a little askew of the lattice misses the edges of a regular mesh.
    let point = point + Vec3::new(0.0, 0.0123, 0.0371) * pitch;
    let line = Bounds { min: point.with_x(f32::MIN), max: point.with_x(f32::MAX) };
    crossings.clear();
    shape.visit(
        |bounds| bounds.overlaps(line),
        |triangle| {
            let [a, b, c] = triangle.0.map(|corner| corner.as_dvec3() - point.with_x(0.0).as_dvec3());
            let weights = [b.cross(c).x, c.cross(a).x, a.cross(b).x];
            if weights.iter().all(|&weight| weight > 0.0) || weights.iter().all(|&weight| weight < 0.0) {
                crossings.push(
                    ((a.x * weights[0] + b.x * weights[1] + c.x * weights[2]) / weights.iter().sum::<f64>()) as f32,
                );
            }
        },
    );
    crossings.sort_unstable_by(f32::total_cmp);
    // A mesh with a hole has no inside along this line.
    if crossings.len() % 2 == 1 {
        crossings.clear();
    }
}

fn is_near(shape: &TriangleTree, point: Vec3, reach: f32) -> bool {
    let around = Bounds::around([point]).grown(reach);
    let mut is_near = false;
    shape.visit(|bounds| bounds.overlaps(around), |triangle| is_near |= triangle.offset_to(point).length() < reach);
    is_near
}

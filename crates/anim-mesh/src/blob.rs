//! A smooth skin round a cloud of points, by surface nets (Gibson 1998) on the sum of a bump at each.
//!
//! Space is cut into bricks, and only those near a point are made, so the work is in proportion to the points.

use std::sync::Arc;

use anim_math::Vec3;
use anim_math::glam::IVec3;
use rayon::prelude::*;

use crate::Mesh;
use crate::normals::Normals;

/// The side of a cell, and the radius of a bump, in spacings.
const CELL: f32 = 0.7;
const REACH: f32 = 1.9;

/// Where the skin is. A full lattice sums to 4.4, and a lone point to 1.
const LEVEL: f32 = 0.8;

/// Cells along a brick. It has samples for one more cell before it, and for the slopes at those.
const BRICK: i32 = 16;
const BEFORE: i32 = 2;
const SIDE: i32 = BRICK + BEFORE + 2;

/// Cells from the origin beyond which an `f32` cannot place a point.
const FARTHEST: f32 = 1e7;

fn index(sample: IVec3) -> usize {
    ((sample.z * SIDE + sample.y) * SIDE + sample.x) as usize
}

impl Mesh {
    /// The surface of a liquid whose particles are at `points`, and `spacing` apart where it is at rest. It is
    /// watertight, but vertices are repeated along some seams.
    pub fn around_points(points: &[Vec3], spacing: f32) -> Self {
        let (cell, reach) = (CELL * spacing, REACH / CELL);
        let mut members: Vec<([i32; 3], u32)> = Vec::new();
        for (point, number) in points
            .iter()
            .map(|&point| point / cell)
            .zip(0..)
            .filter(|own| own.0.abs().cmplt(Vec3::splat(FARTHEST)).all())
        {
            let [low, high] = [-reach - 1.0, reach + BEFORE as f32]
                .map(|margin| ((point + margin) / BRICK as f32).floor().as_ivec3());
            members.extend(cells(low, high).map(|brick| (brick.to_array(), number)));
        }
        members.par_sort_unstable();
        let bricks: Vec<_> = members.chunk_by(|a, b| a.0 == b.0).collect();
        let skin = |members: &[([i32; 3], u32)]| {
            let origin = IVec3::from(members[0].0) * BRICK - BEFORE;
            Net::new(&sum_of_bumps(members.iter().map(|own| points[own.1 as usize] / cell), origin), origin)
        };
        let (mut positions, mut triangles, mut vectors) = (Vec::new(), Vec::new(), Vec::new());
        for net in bricks.into_par_iter().map(skin).collect::<Vec<_>>() {
            triangles.extend(net.triangles.iter().map(|corners| corners.map(|vertex| vertex + positions.len() as u32)));
            vectors.extend(net.vertices.iter().map(|vertex| vertex.1));
            positions.extend(net.vertices.iter().map(|vertex| vertex.0 * cell));
        }
        let triangles: Arc<[[u32; 3]]> = triangles.into();
        Self::from_parts(positions, triangles.clone(), Normals::Shared { vectors, corners: triangles })
    }
}

fn cells(low: IVec3, high: IVec3) -> impl Iterator<Item = IVec3> {
    (low.z..=high.z)
        .flat_map(move |z| (low.y..=high.y).flat_map(move |y| (low.x..=high.x).map(move |x| IVec3::new(x, y, z))))
}

/// Less the level. Points are in cells.
fn sum_of_bumps(points: impl Iterator<Item = Vec3>, origin: IVec3) -> Vec<f32> {
    let (mut field, reach) = (vec![-LEVEL; SIDE.pow(3) as usize], REACH / CELL);
    for point in points {
        let low = ((point - reach).ceil().as_ivec3() - origin).max(IVec3::ZERO);
        let high = ((point + reach).floor().as_ivec3() - origin).min(IVec3::splat(SIDE - 1));
        cells(low, high).for_each(|sample| {
            let height = (1.0 - (origin + sample).as_vec3().distance_squared(point) / (reach * reach)).max(0.0);
            field[index(sample)] += height * height * height;
        });
    }
    field
}

/// The skin within one brick.
#[derive(Default)]
struct Net {
    /// Each with its normal.
    vertices: Vec<(Vec3, Vec3)>,
    triangles: Vec<[u32; 3]>,
}

impl Net {
    fn new(field: &[f32], origin: IVec3) -> Self {
        let (mut net, mut made) = (Self::default(), vec![None; field.len()]);
        cells(IVec3::splat(BEFORE), IVec3::splat(BEFORE + BRICK - 1)).for_each(|sample| {
            let is_inside = field[index(sample)] > 0.0;
            for axis in (0..3).filter(|&axis| is_inside != (field[index(sample + IVec3::AXES[axis])] > 0.0)) {
                let [u, v] = [1, 2].map(|turn| IVec3::AXES[(axis + turn) % 3]);
                let [a, b, c, d] = [sample - u - v, sample - v, sample, sample - u].map(|cell| {
                    *made[index(cell)].get_or_insert_with(|| {
                        net.vertices.push(vertex(field, cell, origin));
                        net.vertices.len() as u32 - 1
                    })
                });
                net.triangles.extend(if is_inside { [[a, b, c], [a, c, d]] } else { [[a, c, b], [a, d, c]] });
            }
        });
        net
    }
}

/// The mean of where the skin cuts a cell's edges, and the normal there.
fn vertex(field: &[f32], cell: IVec3, origin: IVec3) -> (Vec3, Vec3) {
    let (mut place, mut normal, mut cuts) = (Vec3::ZERO, Vec3::ZERO, 0.0);
    let fall = |at: IVec3| Vec3::from(IVec3::AXES.map(|step| field[index(at - step)] - field[index(at + step)]));
    for corner in cells(IVec3::ZERO, IVec3::ONE) {
        for step in IVec3::AXES.into_iter().filter(|step| step.dot(corner) == 0) {
            let [from, to] = [cell + corner, cell + corner + step];
            let (first, second) = (field[index(from)], field[index(to)]);
            if (first > 0.0) != (second > 0.0) {
                let share = first / (first - second);
                place += corner.as_vec3() + step.as_vec3() * share;
                (normal, cuts) = (normal + fall(from) * (1.0 - share) + fall(to) * share, cuts + 1.0);
            }
        }
    }
    ((origin + cell).as_vec3() + place / cuts, normal.normalize_or(Vec3::Y))
}

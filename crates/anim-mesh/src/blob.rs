//! A smooth skin round a cloud of points, by surface nets (Gibson 1998) on the sum of a bump at each.
//!
//! Space is cut into bricks, and only those near a point are made, so the work is in proportion to the points.

use std::collections::BTreeMap;
use std::sync::Arc;

use anim_math::Vec3;
use anim_math::glam::IVec3;
use rayon::prelude::*;

use crate::Mesh;
use crate::fairing::Neighbours;
use crate::normals::Normals;

/// The side of a cell, and the radius of a bump, in spacings.
const CELL: f32 = 0.7;
const REACH: f32 = 1.9;

/// A stream draws its particles apart as it falls, and would look like a rope. So a bump is longer along its velocity, by its
/// speed over this many spacings a second, and at most so many times.
const STREAMING: f32 = 75.0;
const LONGEST: f32 = 2.6;

/// Where the skin is. A full lattice sums to 4.4, and a lone point to 1.
const LEVEL: f32 = 0.8;

/// Cells along a brick. It has samples for one more cell before it, and for the slopes at those.
const BRICK: i32 = 16;
const BEFORE: i32 = 2;
const SIDE: i32 = BRICK + BEFORE + 2;

/// The particles show through as dimples, which refraction makes plain. These rounds of smoothing take them out of the
/// vertices, and out of the normals.
const FAIRINGS: usize = 4;
const NORMAL_FAIRINGS: usize = 10;

/// Cells from the origin beyond which an `f32` cannot place a point.
const FARTHEST: f32 = 1e7;

fn index(sample: IVec3) -> usize {
    ((sample.z * SIDE + sample.y) * SIDE + sample.x) as usize
}

impl Mesh {
    /// The surface of a liquid whose particles are at `points`, and `spacing` apart where it is at rest. It is
    /// watertight.
    pub fn around_points(points: &[Vec3], spacing: f32) -> Self {
        Self::around_confined_points(points, &[], spacing, |_, vertex| vertex)
    }

    /// The same for points that may have `velocities`, within walls. `confine` is given the index of a vertex's nearest point, and the vertex and its normal,
    /// and returns those as they are on that point's side of the walls.
    pub fn around_confined_points(
        points: &[Vec3],
        velocities: &[Vec3],
        spacing: f32,
        confine: impl Fn(usize, [Vec3; 2]) -> [Vec3; 2] + Sync,
    ) -> Self {
        let cell = CELL * spacing;
        let bump = |number: u32| {
            let velocity = velocities.get(number as usize).copied().unwrap_or_default();
            Bump::new(points[number as usize] / cell, velocity / spacing)
        };
        let mut members: Vec<([i32; 3], u32)> = Vec::new();
        for number in 0..points.len() as u32 {
            let Bump { center, extent, .. } = bump(number);
            if !center.abs().cmplt(Vec3::splat(FARTHEST)).all() {
                continue;
            }
            let [low, high] = [-extent - 1.0, extent + BEFORE as f32]
                .map(|margin| ((center + margin) / BRICK as f32).floor().as_ivec3());
            members.extend(cells(low, high).map(|brick| (brick.to_array(), number)));
        }
        members.par_sort_unstable();
        let bricks: Vec<_> = members.chunk_by(|a, b| a.0 == b.0).collect();
        let skin = |members: &[([i32; 3], u32)]| {
            let origin = IVec3::from(members[0].0) * BRICK - BEFORE;
            let field = Field::of(members.iter().map(|own| (own.1, bump(own.1))), origin);
            Net::new(&field, origin)
        };
        let Net { vertices, triangles } = Net::joined(bricks.into_par_iter().map(skin).collect());
        let mut positions: Vec<Vec3> = vertices.iter().map(|vertex| vertex.place * cell).collect();
        let mut vectors: Vec<Vec3> = vertices.iter().map(|vertex| vertex.normal).collect();
        let neighbours = Neighbours::new(vertices.len(), &triangles);
        neighbours.relax(&mut positions, [0.62, -0.66].repeat(FAIRINGS));
        neighbours.relax(&mut vectors, [0.8; NORMAL_FAIRINGS]);
        positions.par_iter_mut().zip(&mut vectors).zip(&vertices).with_min_len(256).for_each(
            |((place, normal), vertex)| {
                // Around a lone drop the normals cancel, and its own are right.
                let smoothed = (*normal + vertex.normal * 0.05).normalize_or(vertex.normal);
                [*place, *normal] = confine(vertex.point as usize, [*place, smoothed]);
            },
        );
        let triangles: Arc<[[u32; 3]]> = triangles.into();
        Self::from_parts(positions, triangles.clone(), Normals::Shared { vectors, corners: triangles })
    }
}

fn cells(low: IVec3, high: IVec3) -> impl Iterator<Item = IVec3> {
    (low.z..=high.z)
        .flat_map(move |z| (low.y..=high.y).flat_map(move |y| (low.x..=high.x).map(move |x| IVec3::new(x, y, z))))
}

/// The ellipsoid round a point, in cells.
struct Bump {
    center: Vec3,
    /// Half of the box round it.
    extent: Vec3,
    axis: Vec3,
    /// The inverse squares of its radii along that axis and across it.
    along: f32,
    across: f32,
}

impl Bump {
    /// The `velocity` is in spacings a second.
    fn new(center: Vec3, velocity: Vec3) -> Self {
        let (axis, speed) = velocity.normalize_and_length();
        let stretch = (speed / STREAMING).clamp(1.0, LONGEST);
        let round = (REACH / CELL) * (REACH / CELL);
        let [long, wide] = [round * stretch * stretch, round / stretch.sqrt()];
        let extent = (axis * axis * (long - wide) + wide).map(f32::sqrt);
        Self { center, extent, axis, along: 1.0 / long, across: 1.0 / wide }
    }

    /// From 1 at its centre to 0 at its surface.
    #[inline]
    fn depth(&self, point: Vec3) -> f32 {
        let offset = point - self.center;
        let ahead = offset.dot(self.axis);
        (1.0 - offset.length_squared() * self.across - ahead * ahead * (self.along - self.across)).max(0.0)
    }
}

/// The samples of one brick.
struct Field {
    /// The sum of the bumps, less the level.
    heights: Vec<f32>,
    /// The highest bump, and the number of its point.
    nearest: Vec<(f32, u32)>,
}

impl Field {
    /// Each bump comes with the number of its point.
    fn of(bumps: impl Iterator<Item = (u32, Bump)>, origin: IVec3) -> Self {
        let mut heights = vec![-LEVEL; SIDE.pow(3) as usize];
        let mut nearest = vec![(0.0, 0); heights.len()];
        for (number, bump) in bumps {
            let low = ((bump.center - bump.extent).ceil().as_ivec3() - origin).max(IVec3::ZERO);
            let high = ((bump.center + bump.extent).floor().as_ivec3() - origin).min(IVec3::splat(SIDE - 1));
            cells(low, high).for_each(|sample| {
                let height = bump.depth((origin + sample).as_vec3());
                heights[index(sample)] += height * height * height;
                if height > nearest[index(sample)].0 {
                    nearest[index(sample)] = (height, number);
                }
            });
        }
        Self { heights, nearest }
    }

    /// The number of the point that is nearest to a corner of a cell.
    fn point_near(&self, cell: IVec3) -> u32 {
        let corners = cells(cell, cell + 1).map(|corner| self.nearest[index(corner)]);
        corners.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |own| own.1)
    }
}

/// The skin within one brick, or within all.
#[derive(Default)]
struct Net {
    vertices: Vec<Vertex>,
    triangles: Vec<[u32; 3]>,
}

#[derive(Clone, Copy)]
struct Vertex {
    /// The cell that it is in, which has no other.
    cell: [i32; 3],
    place: Vec3,
    normal: Vec3,
    /// The number of the nearest point.
    point: u32,
}

impl Net {
    /// One net, in which the vertices that bricks share along their seams are welded.
    fn joined(nets: Vec<Self>) -> Self {
        let mut all = Self::default();
        let mut seams = BTreeMap::new();
        for net in nets {
            let mut number = |vertex: &Vertex| {
                let next = all.vertices.len() as u32;
                let is_shared = vertex.cell.iter().any(|place| place.rem_euclid(BRICK) == BRICK - 1);
                let number = if is_shared { *seams.entry(vertex.cell).or_insert(next) } else { next };
                all.vertices.extend((number == next).then_some(vertex));
                number
            };
            let numbers: Vec<u32> = net.vertices.iter().map(&mut number).collect();
            all.triangles.extend(net.triangles.iter().map(|corners| corners.map(|vertex| numbers[vertex as usize])));
        }
        all
    }

    fn new(samples: &Field, origin: IVec3) -> Self {
        let field = &samples.heights[..];
        let mut net = Self::default();
        let mut made = vec![None; field.len()];
        cells(IVec3::splat(BEFORE), IVec3::splat(BEFORE + BRICK - 1)).for_each(|sample| {
            let is_inside = field[index(sample)] > 0.0;
            for axis in (0..3).filter(|&axis| is_inside != (field[index(sample + IVec3::AXES[axis])] > 0.0)) {
                let [u, v] = [1, 2].map(|turn| IVec3::AXES[(axis + turn) % 3]);
                let [a, b, c, d] = [sample - u - v, sample - v, sample, sample - u].map(|cell| {
                    *made[index(cell)].get_or_insert_with(|| {
                        let [place, normal] = vertex(field, cell, origin);
                        net.vertices.push(Vertex {
                            cell: (origin + cell).to_array(),
                            place,
                            normal,
                            point: samples.point_near(cell),
                        });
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
fn vertex(field: &[f32], cell: IVec3, origin: IVec3) -> [Vec3; 2] {
    let mut place = Vec3::ZERO;
    let mut normal = Vec3::ZERO;
    let mut cuts = 0.0;
    let fall = |at: IVec3| Vec3::from(IVec3::AXES.map(|step| field[index(at - step)] - field[index(at + step)]));
    for corner in cells(IVec3::ZERO, IVec3::ONE) {
        for step in IVec3::AXES.into_iter().filter(|step| step.dot(corner) == 0) {
            let [from, to] = [cell + corner, cell + corner + step];
            let (first, second) = (field[index(from)], field[index(to)]);
            if (first > 0.0) != (second > 0.0) {
                let share = first / (first - second);
                place += corner.as_vec3() + step.as_vec3() * share;
                normal = normal + fall(from) * (1.0 - share) + fall(to) * share;
                cuts += 1.0;
            }
        }
    }
    [(origin + cell).as_vec3() + place / cuts, normal.normalize_or(Vec3::Y)]
}

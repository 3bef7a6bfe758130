//! Finding what is nearest at each sample, among all that is opaque. Pictures and shadow maps both start here.

mod ball;
mod clip;
mod cutout;
mod facets;
mod fill;
mod outline;
mod sight;
mod splats;
mod triangle;
mod visits;

use std::sync::atomic::{AtomicBool, Ordering};

use anim_math::simd::{LANES, SimdLevel, prefetch};
use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

use ball::Ball;
pub(crate) use ball::is_solid;
pub(crate) use outline::Spheres;
pub(crate) use sight::Sight;
use triangle::{Piece, SUBPIXELS, Triangle, Triangles};

use crate::bins::Bins;
use crate::projection::Projection;
use crate::rows::prefetch_shared_normals;
use crate::surface::{Coverage, Material, Placed};
use crate::tile::{Samples, Tile};
use crate::{Look, SurfaceMaterial, Swarm};
use splats::Sheet;
use visits::Visits;

/// What a view holds, and how it is sampled.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub(crate) level: SimdLevel,
    pub(crate) projection: &'a Projection,
    pub(crate) samples: Samples,
    pub(crate) meshes: &'a [Placed<'a>],
    pub(crate) swarms: &'a [Swarm],
    /// The material of each of those.
    pub(crate) swarm_materials: &'a [Material<'a>],
    /// How the picture moves, if it is blurred by that.
    pub(crate) later: Option<&'a Later>,
    /// Whether it is a light's, and has only what casts shadows.
    pub(crate) is_of_light: bool,
}

/// A moving picture's projection some `seconds` after its instant.
pub(crate) struct Later {
    pub(crate) seconds: f32,
    pub(crate) projection: Projection,
}

impl View<'_> {
    fn has(&self, material: &SurfaceMaterial) -> bool {
        material.casts_shadows || !self.is_of_light
    }
}

#[derive(Debug, Default)]
pub(crate) struct Visibility {
    triangles: Bins<Triangle>,
    balls: Bins<Ball, Sheet>,
}

/// What may touch one tile. An item is an index into the triangles, or past them into the balls.
#[derive(Default)]
pub(crate) struct Items<'a> {
    triangles: Vec<&'a Triangle>,
    balls: Vec<&'a Ball>,
    spare: ball::Spare<'a>,
}

impl Visibility {
    /// Returns, for each swarm, whether it has particles that are left to be blended.
    pub(crate) fn bin(&mut self, view: &View<'_>) -> Vec<bool> {
        let triangles = |placed: &Placed<'_>| {
            let is_solid = placed.materials().iter().any(|material| material.coverage != Coverage::Layer);
            if is_solid && view.has(placed.given) { placed.mesh.triangles().len() } else { 0 }
        };
        self.triangles.fill(
            view.projection.size,
            &view.meshes.iter().map(triangles).collect::<Vec<_>>(),
            |mesh, range, bins| {
                dispatch!(view.level.token(), simd => triangle::set_up(simd, view, mesh, range, bins));
            },
        );

        let balls = |swarm: &Swarm| match swarm.look {
            Look::Sphere if view.has(&swarm.material) => swarm.particles.len(),
            Look::Point { .. } if !view.is_of_light => swarm.particles.len(),
            _ => 0,
        };
        let is_flat = |swarm: &Swarm| matches!(swarm.look, Look::Sprite(_) | Look::Streak { .. } | Look::Volume { .. });
        let left: Vec<AtomicBool> = view.swarms.iter().map(|swarm| is_flat(swarm).into()).collect();
        self.balls.extras_mut().for_each(Sheet::clear);
        self.balls.fill(
            view.projection.size,
            &view.swarms.iter().map(balls).collect::<Vec<_>>(),
            |swarm, range, bins| {
                let are_left = dispatch!(view.level.token(), simd => ball::set_up(simd, view, swarm, range, bins));
                left[swarm].fetch_or(are_left, Ordering::Relaxed);
            },
        );
        left.into_iter().map(AtomicBool::into_inner).collect()
    }

    /// Makes `tile` the one at `origin`, and `items` what its samples name.
    #[inline(always)]
    pub(crate) fn draw<'a, S: Simd>(
        &'a self,
        simd: S,
        view: &View<'_>,
        origin: [u32; 2],
        tile: &mut Tile,
        items: &mut Items<'a>,
    ) {
        tile.clear(origin, view.projection.farthest());
        for sheet in self.balls.extras() {
            sheet.lay_over(simd, tile);
        }
        items.triangles.clear();
        items.balls.clear();
        self.triangles.gather(origin, &mut items.triangles);
        self.balls.gather(origin, &mut items.balls);
        ball::sort_roughly(&mut items.balls, &mut items.spare);
        if tile.samples.count() == 1 {
            draw_items::<S, 1>(simd, view, items, tile)
        } else {
            draw_items::<S, 4>(simd, view, items, tile)
        }
    }
}

#[simd]
fn draw_items<S: Simd, const SAMPLES: usize>(simd: S, view: &View<'_>, items: &Items<'_>, tile: &mut Tile) {
    let mut visits = Visits::new();
    for (first, triangles) in (0..).step_by(LANES).zip(items.triangles.chunks(LANES)) {
        prefetch_ahead(simd, &items.triangles, first as usize);
        fill::triangles::<S, SAMPLES>(simd, view, (triangles, first), &mut visits, tile);
    }
    // Triangles share their corners, so a third of them have nearly all.
    for triangle in items.triangles.iter().step_by(3).take_while(|_| !view.is_of_light) {
        prefetch_shared_normals(simd, view.meshes[triangle.mesh as usize].mesh, triangle.index);
    }
    for (first, balls) in (0..).step_by(LANES).zip(items.balls.chunks(LANES)) {
        prefetch_ahead(simd, &items.balls, first);
        ball::fill::<S, SAMPLES>(simd, view, (balls, (items.triangles.len() + first) as u32), &mut visits, tile);
    }
}

/// Has the records that are drawn a little after those from `first` brought into the cache.
#[inline(always)]
fn prefetch_ahead<S: Simd, T>(simd: S, records: &[&T], first: usize) {
    records.iter().skip(first + 3 * LANES).take(LANES).for_each(|&record| prefetch(simd, record));
}

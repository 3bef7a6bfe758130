//! The light that leaves a surface, given what reaches it.

mod lamps;
mod response;
mod sketch;
mod sky;
mod transmittance;

use anim_math::Vec3;
use anim_math::simd::{Lanes, Mask, Vec3Lanes, clamp_unit};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

pub(crate) use lamps::{Lamp, Shadowing};
pub(crate) use response::{Response, fresnel};
pub(crate) use sky::Dome;
pub(crate) use transmittance::{Source, transmittance};

use crate::lanes::{at_least, black, only, peak, reflect, rest, smoothstep};
use crate::rays::World;
use crate::shadow::{Detail, Shadow};
use crate::surface::Surface;
use crate::visibility::View;
use crate::{Background, DrawList, Fog, Light, LightKind};

/// Less light than this changes no pixel.
const FAINTEST: f32 = 1.5e-4;

/// All that lights a picture, and what is behind it, in the eye's frame.
pub(crate) struct Stage<'a> {
    pub(crate) view: View<'a>,
    /// None if no rays are cast.
    pub(crate) world: Option<&'a World<'a>>,
    pub(crate) lamps: Vec<Lamp<'a>>,
    pub(crate) dome: Dome<'a>,
    pub(crate) background: Background,
    pub(crate) gain: f32,
    fog: Option<Fog>,
}

/// What the things around a surface make of the light from one spread of directions.
#[derive(Clone, Copy)]
pub(crate) struct Indirect<S: Simd> {
    /// The share of the sky that they leave.
    pub(crate) open: Vec3Lanes<S>,
    /// The light that they send instead.
    pub(crate) bounce: Vec3Lanes<S>,
}

/// That for a surface's matt part and for its rough gloss.
#[derive(Clone, Copy)]
pub(crate) struct Surround<S: Simd> {
    pub(crate) diffuse: Indirect<S>,
    pub(crate) gloss: Indirect<S>,
}

impl<S: Simd> Surround<S> {
    /// That of a surface which sees this share of the sky on every side, and nothing else.
    #[inline(always)]
    pub(crate) fn open(simd: S, share: f32) -> Self {
        let both = Indirect { open: Vec3Lanes::splat(simd, Vec3::splat(share)), bounce: black(simd) };
        Self { diffuse: both, gloss: both }
    }
}

/// The share of a lamp's light that a particle sends to the eye: a quadratic in the cosine of the angle between them.
#[derive(Clone, Copy)]
pub(crate) struct Phase([f32; 3]);

impl Phase {
    /// Fitted to the mean over the disc of a Lambertian sphere.
    pub(crate) const BALL: Self = Self([0.212, 0.333, 0.121]);
    /// A puff scatters light through itself, so it has much less of a dark side.
    pub(crate) const PUFF: Self = Self([0.66, 0.24, 0.0]);
    /// Smoke whose shadow on itself is worked out scatters a little more onwards than back.
    pub(crate) const SMOKE: Self = Self([0.85, -0.1, 0.15]);

    #[inline(always)]
    pub(crate) fn at<S: Simd>(self, cosine: Lanes<S>) -> Lanes<S> {
        let Self([constant, linear, quadratic]) = self;
        (cosine * quadratic + linear) * cosine + constant
    }
}

impl<'a> Stage<'a> {
    /// `lights` are the list's with its sky's suns, and `shadows` has a place for each.
    pub(crate) fn new(
        list: &'a DrawList,
        view: View<'a>,
        world: Option<&'a World<'a>>,
        lights: &[Light],
        shadows: &'a [Option<Shadow>],
    ) -> Self {
        let gain = list.grade.gain;
        let ambient = lights.iter().filter(|light| light.kind == LightKind::Ambient).map(|light| light.color.0);
        let lamp = |(light, shadow): (&Light, &'a Option<Shadow>)| {
            Lamp::new(light, gain, view.projection.eye, shadow.as_ref())
        };
        Self {
            view,
            world,
            lamps: lights.iter().zip(shadows).filter_map(lamp).collect(),
            dome: Dome::new(list.sky.as_ref(), ambient.sum(), gain),
            background: list.background,
            gain,
            fog: list.fog,
        }
    }

    /// The light of the background at some `places` in the image.
    #[inline(always)]
    pub(crate) fn backdrop<S: Simd>(&self, places: [Lanes<S>; 2]) -> Vec3Lanes<S> {
        match self.background {
            Background::Sky => self.dome.shown(places[0].simd, &self.view.projection.sightlines(places).direction),
            _ => self.painted(places[1] * (0.5 / self.view.projection.center.y)),
        }
    }

    /// The same for rays that have been bent to a `direction`.
    #[inline(always)]
    pub(crate) fn backdrop_along<S: Simd>(&self, direction: Vec3Lanes<S>) -> Vec3Lanes<S> {
        if self.background == Background::Sky {
            return self.dome.shown(direction.x.simd, &direction);
        }
        let projection = self.view.projection;
        let own = direction.turned(&projection.to_view.matrix3);
        let half_height = if projection.is_parallel { 0.4 } else { projection.center.y / projection.focal };
        self.painted(clamp_unit(own.y / at_least(-own.z, 1e-3) * (-0.5 / half_height) + 0.5))
    }

    /// A background of given colours, at some share of the way `down` the picture.
    #[inline(always)]
    fn painted<S: Simd>(&self, down: Lanes<S>) -> Vec3Lanes<S> {
        let simd = down.simd;
        match self.background {
            Background::Flat(color) => Vec3Lanes::splat(simd, color.0),
            Background::Gradient { top, bottom } => {
                // Even in the square root of the light, which is close to even to the eye.
                let [top, bottom] = [top, bottom].map(|color| color.0.max(Vec3::ZERO).map(f32::sqrt));
                let root = Vec3Lanes::splat(simd, top) + Vec3Lanes::splat(simd, bottom - top) * down;
                root.times(root)
            }
            Background::Sky | Background::Transparent => black(simd),
        }
    }

    /// The share of what is at `position` that the fog lets through.
    #[inline(always)]
    pub(crate) fn clarity<S: Simd>(&self, position: Vec3Lanes<S>) -> Lanes<S> {
        let Some(fog) = self.fog else { return Lanes::splat(position.x.simd, 1.0) };
        rest(smoothstep((position.length() - fog.start) * (1.0 / (fog.end - fog.start).max(0.0))))
    }

    /// The light that `surface` sends back along the rays of its `response`, but for what it mirrors sharply and what
    /// comes through it. Only `lanes` need be right.
    #[simd]
    pub(crate) fn shade<S: Simd>(
        &self,
        simd: S,
        surface: &Surface<S>,
        response: &Response<S>,
        surround: &Surround<S>,
        shadowing: Shadowing,
        lanes: Mask<S>,
    ) -> Vec3Lanes<S> {
        let lanes = lanes & surface.is_lit;
        let unlit = surface.color + surface.emission;
        if !lanes.any_true() {
            return unlit;
        }
        let normal = surface.normal;
        let Surround { diffuse, gloss } = surround;
        let mut received = self.dome.ambient(normal);
        if self.dome.has_sky() {
            received += self.dome.sky(normal, Lanes::splat(simd, 1.0)).times(diffuse.open) + diffuse.bounce;
        }
        let mirrored = self.dome.mirrored(reflect(response.direction, normal), surface.roughness);
        let mirrored = (mirrored.times(gloss.open) + gloss.bounce) * rest(response.sharpness);
        let mut light = (response.diffuse.times(received) + response.specular.times(mirrored)) * surface.occlusion;
        // A highlight on glass is too small for a tint to show in it.
        let is_matt = (response.diffuse.x + response.diffuse.y + response.diffuse.z + surface.metallic).simd_gt(0.0);
        for lamp in &self.lamps {
            let (towards, unshaded) = lamp.reaching(surface.position, Detail::Coarse, Mask::splat(simd, false));
            let returned = response.diffuse + response.highlight(surface, towards);
            // Glass returns next to nothing outside its highlights, and shadows need not be found there.
            let lit = lanes & (is_matt | peak(unshaded.times(returned)).simd_gt(FAINTEST));
            if lit.any_true() {
                light += only(lit, lamp.falling_on(self, surface, shadowing, lit, is_matt).1.times(returned));
            }
        }
        Vec3Lanes::select(lanes, light + surface.emission * self.gain, unlit)
    }

    /// The same with no rays cast.
    #[inline(always)]
    pub(crate) fn shade_in_the_open<S: Simd>(&self, surface: &Surface<S>, lanes: Mask<S>) -> Vec3Lanes<S> {
        let response = Response::new(surface, self.view.projection.towards(surface.position));
        self.shade(lanes.token(), surface, &response, &Surround::open(lanes.token(), 1.0), Shadowing::FINE, lanes)
    }

    /// The light that white haze at `position` sends sideways, where nothing shades it.
    #[inline(always)]
    pub(crate) fn in_the_open<S: Simd>(&self, position: Vec3Lanes<S>, phase: Phase) -> Vec3Lanes<S> {
        let simd = position.x.simd;
        let mut light = Vec3Lanes::splat(simd, self.dome.on_a_speck);
        for lamp in &self.lamps {
            light += lamp.reaching(position, Detail::Coarse, Mask::splat(simd, false)).1 * phase.0[0];
        }
        light
    }

    /// The light that white particles at `position` send back along `direction`, where they are too small or soft to have
    /// sides.
    #[simd]
    pub(crate) fn scatter<S: Simd>(
        &self,
        simd: S,
        position: &Vec3Lanes<S>,
        direction: &Vec3Lanes<S>,
        phase: Phase,
        lanes: Mask<S>,
    ) -> Vec3Lanes<S> {
        let mut light = Vec3Lanes::splat(simd, self.dome.on_a_speck);
        for lamp in &self.lamps {
            let (towards, color) = lamp.reaching(*position, Detail::Fine, lanes);
            light += only(lanes, color * phase.at(-towards.dot(*direction)));
        }
        light
    }
}

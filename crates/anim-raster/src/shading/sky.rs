//! The light from far away on every side.

use std::f32::consts::TAU;

use anim_math::simd::{Lanes, Vec3Lanes};
use anim_math::{Rotation, Vec2, Vec3};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use crate::lanes::{black, capped, turns_of};
use crate::{Color, Light, LightKind, Panorama, Shadows, Sky};

/// A mirror shows nothing brighter of a picture. Its suns are lamps, whose highlights do not twinkle.
const BRIGHTEST_MIRRORED: f32 = 8.0;

/// The sky, and the ambient light that nothing hides.
pub(crate) struct Dome<'a> {
    pub(crate) sky: Option<&'a Sky>,
    /// The sky's colour is the first of these, plus the second times `y`, plus the third times `|y|`.
    gradient: [Vec3; 3],
    ambient: Vec3,
    /// What a white speck in the open sends back of both.
    pub(super) on_a_speck: Vec3,
}

impl<'a> Dome<'a> {
    pub(super) fn new(sky: Option<&'a Sky>, ambient: Vec3, gain: f32) -> Self {
        let gradient = sky.map_or([Vec3::ZERO; 3], gradient).map(|term| term * gain);
        let [level, rise, bend] = gradient;
        let picture = sky.and_then(|sky| sky.panorama.as_ref()).map_or(Vec3::ONE, |panorama| {
            [0.0, 0.25, 0.5, 0.75].map(|turns| panorama.blurred(Vec2::new(turns, 0.33), 1.0)).iter().sum::<Vec3>()
                * 0.25
        });
        let on_a_speck = ambient * (0.85 * gain) + (level + rise / 3.0 + bend * 0.5) * picture;
        Self { sky, gradient, ambient: ambient * gain, on_a_speck }
    }

    /// The small bright parts of a sky's picture, as lights.
    pub(crate) fn suns(sky: &Sky) -> impl Iterator<Item = Light> {
        let [level, rise, bend] = gradient(sky);
        sky.panorama.iter().flat_map(|panorama| &panorama.suns).map(move |sun| {
            let towards = Rotation::from_axis_angle(Vec3::Y, sky.turn) * sun.towards;
            let color = Color(sun.color * (level + rise * towards.y + bend * towards.y.abs()));
            Light::new(LightKind::Sun { direction: -towards }, color).with_shadows(Shadows::with_softness(sun.width))
        })
    }

    /// About the most light that a matt surface gathers by rays. What lamps add by bouncing has no bound.
    pub(crate) fn most_gathered(&self) -> f32 {
        const LUMINANCE: Vec3 = Vec3::new(0.2126, 0.7152, 0.0722);
        if self.sky.is_some_and(|sky| sky.bounce > 0.0) { f32::INFINITY } else { self.on_a_speck.dot(LUMINANCE) }
    }

    #[inline(always)]
    pub(crate) fn has_sky(&self) -> bool {
        self.sky.is_some()
    }

    /// The ambient light on a surface that faces along `direction`.
    #[inline(always)]
    pub(crate) fn ambient<S: Simd>(&self, direction: Vec3Lanes<S>) -> Vec3Lanes<S> {
        Vec3Lanes::splat(direction.x.simd, self.ambient) * (direction.y * 0.3 + 0.7)
    }

    /// The sky's light from around `direction`, without its suns, as blurred as `roughness` makes it. At 1, that is what a
    /// matt surface receives.
    #[inline(always)]
    pub(crate) fn sky<S: Simd>(&self, direction: Vec3Lanes<S>, roughness: Lanes<S>) -> Vec3Lanes<S> {
        let Some(sky) = self.sky else { return black(roughness.simd) };
        let color = self.color(direction.y, roughness);
        match &sky.panorama {
            Some(panorama) => color.times(look_up(roughness.simd, panorama, sky.turn, &direction, roughness)),
            None => color,
        }
    }

    /// Both, as a surface mirrors them.
    #[inline(always)]
    pub(crate) fn mirrored<S: Simd>(&self, direction: Vec3Lanes<S>, roughness: Lanes<S>) -> Vec3Lanes<S> {
        self.sky(direction, roughness) + self.ambient(direction)
    }

    /// The sky itself, with its suns.
    #[simd]
    pub(super) fn shown<S: Simd>(&self, simd: S, direction: &Vec3Lanes<S>) -> Vec3Lanes<S> {
        let color = self.color(direction.y, Lanes::splat(simd, 0.0));
        let Some((panorama, sky)) = self.sky.and_then(|sky| Some((sky.panorama.as_ref()?, sky))) else { return color };
        let [across, down] = places(direction, sky.turn);
        color.times(Vec3Lanes::from_fn(simd, |lane| panorama.sharp(Vec2::new(across[lane], down[lane]))))
    }

    /// The gradient's terms are blurred as their spherical harmonics are by the cosine (Ramamoorthi and Hanrahan 2001).
    #[inline(always)]
    fn color<S: Simd>(&self, y: Lanes<S>, roughness: Lanes<S>) -> Vec3Lanes<S> {
        let [level, rise, bend] = self.gradient;
        let bent = (y * y * (15.0 / 64.0) + 27.0 / 64.0 - y.abs()) * roughness + y.abs();
        Vec3Lanes::splat(y.simd, level)
            + Vec3Lanes::splat(y.simd, rise) * (y * (roughness * (-1.0 / 3.0) + 1.0))
            + Vec3Lanes::splat(y.simd, bend) * bent
    }
}

fn gradient(sky: &Sky) -> [Vec3; 3] {
    let [zenith, horizon, nadir] = [sky.zenith.0, sky.horizon.0, sky.nadir.0];
    [horizon, (zenith - nadir) * 0.5, zenith.midpoint(nadir) - horizon]
}

/// Where each `direction` is in a picture that is turned by `turn`, as shares of the way across and down.
#[inline(always)]
fn places<S: Simd>(direction: &Vec3Lanes<S>, turn: f32) -> [Lanes<S>; 2] {
    let &Vec3Lanes { x, y, z } = direction;
    [turns_of(-z, x) + (turn / TAU + 0.5).rem_euclid(1.0), turns_of(y, (x * x + z * z).sqrt()) * 2.0]
}

#[simd]
fn look_up<S: Simd>(
    simd: S,
    panorama: &Panorama,
    turn: f32,
    direction: &Vec3Lanes<S>,
    roughness: Lanes<S>,
) -> Vec3Lanes<S> {
    let [across, down] = places(direction, turn);
    let place = |lane: usize| Vec2::new(across[lane], down[lane]);
    if roughness.simd_eq(0.0).all_true() {
        capped(Vec3Lanes::from_fn(simd, |lane| panorama.sharp(place(lane))), BRIGHTEST_MIRRORED)
    } else {
        Vec3Lanes::from_fn(simd, |lane| panorama.blurred(place(lane), roughness[lane]))
    }
}

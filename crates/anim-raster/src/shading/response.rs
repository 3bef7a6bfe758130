//! How a surface shares out the light that falls on it: glTF's metal and roughness.
//!
//! ```text
//! f = (1 - metallic) (1 - transmission) (1 - S) color / π + k F D V
//! ```
//!
//! `D` is the GGX distribution (Walter and others 2007), with `α` the square of the roughness. `V` is Smith's masking
//! as Hammon (2017) simplifies it, and `F` is Schlick's (1994) Fresnel term. One bounce among the facets returns only a
//! share `E` of white light, so `k = 1 + F0 (1 / E - 1)` makes up for the others (Turquin 2019). `S` is all that the
//! gloss returns, and the matt part has only the rest, so that no light is made or lost.

use anim_math::simd::{Lanes, Mask, Vec3Lanes, clamp_unit};
use fearless_simd::prelude::*;

use crate::lanes::{at_least, at_most, grey, inverse, mix, ones, peak, rest, rests, smoothstep};
use crate::surface::Surface;

/// Highlights are never those of a smoother surface, since a lamp has no size of its own.
const SMOOTHEST: f32 = 0.1;

/// What is mirrored is drawn by each sample's own ray up to the first roughness, and from probes past the second.
const SHARP: [f32; 2] = [0.08, 0.24];

/// What a surface does with light, as it is seen along a direction.
#[derive(Clone, Copy)]
pub(crate) struct Response<S: Simd> {
    /// The way from the viewer, of unit length.
    pub(crate) direction: Vec3Lanes<S>,
    cosine: Lanes<S>,
    /// The share of even light that its matt part returns, and that its gloss does.
    pub(crate) diffuse: Vec3Lanes<S>,
    pub(crate) specular: Vec3Lanes<S>,
    /// `k F` head on, and at a grazing angle.
    head_on: Vec3Lanes<S>,
    grazing: Vec3Lanes<S>,
    /// The share of its gloss that is left to rays.
    pub(crate) sharpness: Lanes<S>,
}

impl<S: Simd> Response<S> {
    #[inline(always)]
    pub(crate) fn new(surface: &Surface<S>, direction: Vec3Lanes<S>) -> Self {
        let &Surface { normal, color, reflectance, roughness, metallic, transmission, .. } = surface;
        let cosine = at_most(at_least(-normal.dot(direction), 0.02), 1.0);
        let alpha = roughness * roughness;
        let head_on = mix(grey(reflectance), color, metallic);
        // No real thing mirrors under 2% head on, so less stands for less gloss at every angle.
        let grazing = grey(clamp_unit(reflectance * 50.0 + metallic));
        let lost = lost(cosine, alpha);
        let boost = head_on * lost + grey(Lanes::splat(cosine.simd, 1.0));
        let specular = mix(head_on, grazing, mean_schlick(cosine, alpha)).times(boost) * inverse(lost + 1.0);
        Self {
            direction,
            cosine,
            diffuse: color.times(rests(specular)) * (rest(metallic) * rest(transmission)),
            specular,
            head_on: head_on.times(boost),
            grazing: grazing.times(boost),
            sharpness: Lanes::splat(cosine.simd, 0.0),
        }
    }

    /// The same, leaving to rays as much of its gloss as is sharp.
    #[inline(always)]
    pub(crate) fn traced(surface: &Surface<S>, direction: Vec3Lanes<S>) -> Self {
        let response = Self::new(surface, direction);
        let mirrors: Mask<S> = surface.is_lit & (peak(response.specular) + surface.transmission).simd_gt(0.002);
        let sharpness = smoothstep((-surface.roughness + SHARP[1]) * (1.0 / (SHARP[1] - SHARP[0]))) * ones(mirrors);
        Self { sharpness, ..response }
    }

    /// `π k F D V` for a lamp that is `towards`.
    #[inline(always)]
    pub(crate) fn highlight(&self, surface: &Surface<S>, towards: Vec3Lanes<S>) -> Vec3Lanes<S> {
        let (schlick, strength) = lobe(surface, self.direction, self.cosine, towards);
        mix(self.head_on, self.grazing, schlick) * strength
    }
}

/// The gloss of a dielectric, whose `k` is near 1, and is left out.
pub(super) struct GreyGloss<S: Simd> {
    direction: Vec3Lanes<S>,
    cosine: Lanes<S>,
    /// `F` at a grazing angle, less `F0`.
    rise: Lanes<S>,
    /// The share of even light that it returns.
    pub(super) specular: Lanes<S>,
}

impl<S: Simd> GreyGloss<S> {
    #[inline(always)]
    pub(super) fn new(surface: &Surface<S>, direction: Vec3Lanes<S>) -> Self {
        let cosine = at_most(at_least(-surface.normal.dot(direction), 0.02), 1.0);
        let alpha = surface.roughness * surface.roughness;
        let rise = at_most(surface.reflectance * 50.0, 1.0) - surface.reflectance;
        let specular = (surface.reflectance + rise * mean_schlick(cosine, alpha)) / (lost(cosine, alpha) + 1.0);
        Self { direction, cosine, rise, specular }
    }

    #[inline(always)]
    pub(super) fn highlight(&self, surface: &Surface<S>, towards: Vec3Lanes<S>) -> Lanes<S> {
        let (schlick, strength) = lobe(surface, self.direction, self.cosine, towards);
        (surface.reflectance + self.rise * schlick) * strength
    }
}

/// Schlick's fifth power, and `π D V`, for a lamp that is `towards` and a view along `direction` at this `cosine`.
#[inline(always)]
fn lobe<S: Simd>(
    surface: &Surface<S>,
    direction: Vec3Lanes<S>,
    cosine: Lanes<S>,
    towards: Vec3Lanes<S>,
) -> (Lanes<S>, Lanes<S>) {
    let roughness = at_least(surface.roughness, SMOOTHEST);
    let alpha = roughness * roughness;
    // At an outline a pixel covers a long way, and that much widening would draw a bright rim.
    let spread = at_most(alpha * alpha + surface.variance * cosine * cosine, 1.0);
    // The halfway vector is left at its length, which is twice the cosine between it and the light.
    let halfway = towards - direction;
    let squared = halfway.dot(halfway) + 1e-6;
    let along = surface.normal.dot(halfway);
    let width = along * along * (spread - 1.0) + squared;
    let facing = at_least(surface.normal.dot(towards), 0.0);
    let smooth = facing * cosine * 2.0;
    let masking = (facing + cosine - smooth) * alpha + smooth + 1e-4;
    let slant = rest(at_most(squared.sqrt() * 0.5, 1.0));
    ((slant * slant) * (slant * slant) * slant, spread * squared * squared * 0.5 / (width * width * masking))
}

/// A least-squares fit to `1 / E - 1`, which leaves white metal within 8% of white.
#[inline(always)]
fn lost<S: Simd>(cosine: Lanes<S>, alpha: Lanes<S>) -> Lanes<S> {
    (rest(cosine) * 3.07 / (cosine + alpha * 5.42) + (cosine * 2.75 - 0.43) * alpha) * alpha
}

/// The mean of Schlick's fifth power over the light that is mirrored: a least-squares fit to its integral.
#[inline(always)]
fn mean_schlick<S: Simd>(cosine: Lanes<S>, alpha: Lanes<S>) -> Lanes<S> {
    let slant = rest(cosine);
    let square = slant * slant;
    let smooth = square * square * slant;
    smooth / ((square * 15.24 + alpha * 26.0 - 7.517) * alpha + 1.0) + alpha * slant * (alpha * -0.0414 + 0.0513)
}

/// The share of unpolarised light that a smooth face mirrors, by Fresnel's equations, and the cosine of the refracted ray.
/// `ratio` is the index of refraction on the light's side over that on the other.
#[inline(always)]
pub(crate) fn fresnel<S: Simd>(cosine: Lanes<S>, ratio: Lanes<S>) -> (Lanes<S>, Lanes<S>) {
    let cosine = at_least(cosine, 1e-4);
    let beyond = at_least(rest(ratio * ratio * rest(cosine * cosine)), 0.0).sqrt();
    let across = (ratio * cosine - beyond) / (ratio * cosine + beyond);
    let along = (cosine - ratio * beyond) / (cosine + ratio * beyond);
    ((across * across + along * along) * 0.5, beyond)
}

/// The same by the equations, one point at a time.
#[cfg(test)]
mod plain {
    use std::f32::consts::{PI, TAU};

    use anim_math::simd::{LANES, SimdLevel};
    use anim_math::{Random, Vec3};
    use fearless_simd::dispatch;

    use super::*;
    use crate::SurfaceMaterial;
    use crate::surface::Material;

    fn square(number: f32) -> f32 {
        number * number
    }

    /// `π F D V`, about a normal of +Y.
    fn single_bounce(to_eye: Vec3, to_lamp: Vec3, roughness: f32, head_on: f32) -> f32 {
        let halfway = (to_eye + to_lamp).normalize();
        let alpha = square(roughness);
        let distribution = square(alpha) / square(square(halfway.y) * (square(alpha) - 1.0) + 1.0);
        let masking = 0.5 / (2.0 * to_eye.y * to_lamp.y * (1.0 - alpha) + (to_eye.y + to_lamp.y) * alpha);
        (head_on + (1.0 - head_on) * libm::powf(1.0 - halfway.dot(to_eye), 5.0)) * distribution * masking
    }

    fn surface<S: Simd>(simd: S, roughness: f32, metallic: f32, color: f32) -> Surface<S> {
        let given =
            SurfaceMaterial { roughness: Some(roughness), metallic: Some(metallic), ..SurfaceMaterial::default() };
        let [position, normal, color] = crate::rows::splat(simd, [Vec3::ZERO, Vec3::Y, Vec3::splat(color)]);
        Surface::new(position, normal, color, &Material::plain(&given))
    }

    #[test]
    fn a_highlight_follows_its_equation() {
        let mut random = Random::new(2);
        let mut above = || (random.in_cube().normalize() + Vec3::Y * 1.2).normalize();
        for (level, roughness) in SimdLevel::available().into_iter().flat_map(|level| [(level, 0.3), (level, 0.9)]) {
            dispatch!(level.token(), simd => {
                let surface = surface(simd, roughness, 1.0, 0.5);
                let to_eye = Vec3Lanes::from_fn(simd, |_| above());
                let to_lamp = Vec3Lanes::from_fn(simd, |_| above());
                let response = Response::new(&surface, to_eye * -1.0);
                let got = response.highlight(&surface, to_lamp);
                for lane in 0..LANES {
                    let boost = response.grazing.x[lane];
                    let want = boost * single_bounce(to_eye.lane(lane), to_lamp.lane(lane), roughness, 0.5);
                    assert!((got.x[lane] - want).abs() <= 2e-3 * want, "{} {want}", got.x[lane]);
                }
            });
        }
    }

    #[test]
    fn a_grey_gloss_is_near_the_full_one() {
        let mut random = Random::new(3);
        let mut above = || (random.in_cube().normalize() + Vec3::Y * 1.2).normalize();
        for (level, roughness) in SimdLevel::available().into_iter().flat_map(|level| [(level, 0.4), (level, 1.0)]) {
            dispatch!(level.token(), simd => {
                let surface = surface(simd, roughness, 0.0, 0.5);
                let direction = Vec3Lanes::from_fn(simd, |_| -above());
                let to_lamp = Vec3Lanes::from_fn(simd, |_| above());
                let full = Response::new(&surface, direction);
                let grey = GreyGloss::new(&surface, direction);
                let highlights = grey.highlight(&surface, to_lamp) / full.highlight(&surface, to_lamp).x;
                for lane in 0..LANES {
                    assert!((grey.specular[lane] - full.specular.x[lane]).abs() < 0.003);
                    assert!((0.9..1.01).contains(&highlights[lane]), "{}", highlights[lane]);
                }
            });
        }
    }

    #[test]
    fn the_gloss_under_even_light_is_the_sum_of_its_highlights() {
        const STEPS: usize = 256;
        let cases = [0.35, 0.6, 1.0].into_iter().flat_map(|own| [(own, 0.0, 0.012), (own, 1.0, 0.08)]);
        for (roughness, metallic, tolerance) in cases {
            dispatch!(SimdLevel::best().token(), simd => {
                let surface = surface(simd, roughness, metallic, 1.0);
                let response = Response::new(&surface, Vec3Lanes::splat(simd, Vec3::new(0.75, -0.66, 0.0)));
                let mut sum = 0.0;
                for index in 0..STEPS * STEPS {
                    let (level, up) = libm::sincosf(((index / STEPS) as f32 + 0.5) / STEPS as f32 * 0.5 * PI);
                    let (z, x) = libm::sincosf((index % STEPS) as f32 / STEPS as f32 * TAU);
                    let to_lamp = Vec3Lanes::splat(simd, Vec3::new(x * level, up, z * level));
                    sum += response.highlight(&surface, to_lamp).x[0] * up * level * PI / (STEPS * STEPS) as f32;
                }
                assert!((sum - response.specular.x[0]).abs() < tolerance, "{roughness}: {sum} {}", response.specular.x[0]);
            });
        }
    }
}

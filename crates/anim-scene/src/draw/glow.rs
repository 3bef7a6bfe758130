//! The light of hot gas.

use anim_math::Vec3;
use anim_raster::Color;

/// The temperature of the air around, in kelvins.
const AIR: f32 = 293.0;

/// Nothing glows below the first temperature (Draper 1847). At the second, its red is as bright as white.
const DULL_RED: f32 = 798.0;
const FULL_RED: f32 = 1400.0;

/// A body at this temperature looks white, as it does to eyes that are used to lamplight.
const WHITE: f32 = 3600.0;

/// Planck's second constant over the wavelengths of red, green and blue, in kelvins.
const WIEN: Vec3 = Vec3::new(14_388.0 / 0.61, 14_388.0 / 0.55, 14_388.0 / 0.465);

/// The light of each particle, from its kelvins above the air. It is empty if none glows.
pub(super) fn of_gas(temperatures: &[f32], strength: f32) -> Vec<Color> {
    let glows = temperatures.iter().any(|rise| rise + AIR > DULL_RED) && strength > 0.0;
    temperatures.iter().take_while(|_| glows).map(|rise| Color(incandescence(rise + AIR) * strength)).collect()
}

/// The hue is that of Wien's law. The brightness rises as a square, since the true rise is far too steep for a picture.
fn incandescence(kelvins: f32) -> Vec3 {
    let heat = ((kelvins - DULL_RED) / (FULL_RED - DULL_RED)).max(0.0);
    let hue = (WIEN * (1.0 / WHITE - 1.0 / kelvins.max(DULL_RED))).map(libm::expf);
    hue * (heat * heat / hue.max_element())
}

//! What strands, cloth, soft bodies, liquids and gases are made of, and what heats a gas. These may change from step to step.

use anim_math::Vec3;

/// What some [`Matter`](crate::Matter) is made of during one step.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's type describes it")]
pub enum Substance {
    Fibre(Fibre),
    Fabric(Fabric),
    Jelly(Jelly),
    Fluid(Fluid),
    Smoke(Smoke),
}

anim_math::content!(
    enum Substance {
        Fibre(own),
        Fabric(own),
        Jelly(own),
        Fluid(own),
        Smoke(own),
    }
);

/// What a [`Strand`](crate::Strand) is made of.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fibre {
    /// The spring constant of each segment, in N/m.
    pub stiffness: f32,
    /// The damping of each segment, along it, in N s/m.
    pub damping: f32,
    /// The force that straightens it, in N for each metre that a particle is off the line of the two before it.
    pub bend: f32,
}

anim_math::content!(struct Fibre { stiffness, damping, bend });

impl Default for Fibre {
    fn default() -> Self {
        Self { stiffness: 1000.0, damping: 0.0, bend: 0.0 }
    }
}

/// What a [`Cloth`](crate::Cloth) is made of. The default is like cotton.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fabric {
    /// The stiffness along its threads, in N/m.
    pub stretch: f32,
    /// The stiffness across its threads, in N/m.
    pub shear: f32,
    /// Its bending stiffness, in N m.
    pub bend: f32,
    /// The rate at which its parts come to move together, in 1/s.
    pub damping: f32,
}

anim_math::content!(struct Fabric { stretch, shear, bend, damping });

impl Default for Fabric {
    fn default() -> Self {
        Self { stretch: 10_000.0, shear: 10.0, bend: 1e-5, damping: 0.5 }
    }
}

/// What a [`SoftBody`](crate::SoftBody) is made of.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Jelly {
    /// About Young's modulus, in Pa.
    pub stiffness: f32,
    /// The rate at which its wobbling dies, in 1/s.
    pub damping: f32,
}

anim_math::content!(struct Jelly { stiffness, damping });

impl Default for Jelly {
    fn default() -> Self {
        Self { stiffness: 50_000.0, damping: 3.0 }
    }
}

/// What a [`Liquid`](crate::Liquid) is made of. The default is like water.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fluid {
    /// Kinematic, in m²/s. The default is above water's, to stand for the eddies that are finer than particles.
    pub viscosity: f32,
    /// In N/m.
    pub surface_tension: f32,
}

anim_math::content!(struct Fluid { viscosity, surface_tension });

impl Default for Fluid {
    fn default() -> Self {
        Self { viscosity: 5e-4, surface_tension: 0.072 }
    }
}

impl Fluid {
    pub(crate) fn in_step(substance: Option<Substance>) -> Self {
        if let Some(Substance::Fluid(fluid)) = substance { fluid } else { Self::default() }
    }
}

/// How a [`Gas`](crate::Gas) behaves.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Smoke {
    /// The rate at which it loses its heat, in 1/s.
    pub cooling: f32,
    /// How strongly the small eddies that the grid blurs are fed, in 1/s.
    pub vorticity: f32,
}

anim_math::content!(struct Smoke { cooling, vorticity });

impl Default for Smoke {
    fn default() -> Self {
        Self { cooling: 0.5, vorticity: 3.0 }
    }
}

/// A ball in which a [`Gas`](crate::Gas) is kept hot.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Heater {
    /// Its centre.
    pub position: Vec3,
    /// Its radius.
    pub radius: f32,
    /// The temperature, in kelvins above the air around, which is at 293 K. Below zero it chills.
    pub temperature: f32,
    /// If given, the gas there is driven at this velocity.
    pub velocity: Option<Vec3>,
}

anim_math::content!(struct Heater { position, radius, temperature, velocity });

impl Heater {
    /// One that does not blow.
    pub fn new(position: Vec3, radius: f32, temperature: f32) -> Self {
        Self { position, radius, temperature, velocity: None }
    }
}

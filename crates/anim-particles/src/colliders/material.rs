//! How a contact bounces and grips.

/// How a contact bounces and grips.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// The share of the speed of approach that is given back, from 0 to 1.
    pub restitution: f32,
    /// Coulomb's coefficient, for sticking and for sliding.
    pub friction: f32,
    /// Spheres that spin are held back by a torque of this times the normal force and the radius. A collider's is not
    /// used, and between two systems the greater is.
    pub rolling_friction: f32,
}

anim_math::content!(struct Material { restitution, friction, rolling_friction });

impl Material {
    /// A material with this restitution and no friction.
    pub const fn bouncing(restitution: f32) -> Self {
        Self { restitution, friction: 0.0, rolling_friction: 0.0 }
    }

    /// The same with this friction.
    pub const fn with_friction(self, friction: f32) -> Self {
        Self { friction, ..self }
    }

    /// The same with this rolling friction.
    pub const fn with_rolling_friction(self, rolling_friction: f32) -> Self {
        Self { rolling_friction, ..self }
    }

    pub(crate) fn meeting(self, other: Self) -> Self {
        let mean = |a: f32, b: f32| if a == b { a } else { (a * b).sqrt() };
        Self {
            restitution: mean(self.restitution, other.restitution),
            friction: mean(self.friction, other.friction),
            rolling_friction: self.rolling_friction.max(other.rolling_friction),
        }
    }
}

impl Default for Material {
    /// Restitution and friction of 0.3.
    fn default() -> Self {
        Self::bouncing(0.3).with_friction(0.3)
    }
}

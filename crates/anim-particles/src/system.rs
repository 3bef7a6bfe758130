//! Systems: sets of particles that are stepped in one way.

/// A system's place in its simulation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SystemId(pub(crate) u32);

anim_math::content!(newtype SystemId);

impl SystemId {
    /// How many systems were added before this one.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// How free particles take a step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Integrator {
    /// Explicit Euler: moves by the old velocity. First order, and gains energy.
    Euler,
    /// Moves by the new velocity. First order, and keeps orbits and springs bounded.
    #[default]
    SymplecticEuler,
    /// Classical Runge-Kutta. Fourth order; evaluates every force four times.
    Rk4,
}

anim_math::content!(
    enum Integrator {
        Euler,
        SymplecticEuler,
        Rk4,
    }
);

/// What is fixed about a system for its whole life.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct System {
    /// Not used where the system collides: the contact solver has its own scheme.
    pub integrator: Integrator,
    /// Whether its particles collide with each other, and with those of other such systems.
    pub collides: bool,
    /// Whether a particle dies when it hits a collider.
    pub dies_on_hit: bool,
    /// Whether its particles are solid spheres that friction can turn. It is not used unless the system collides.
    pub spins: bool,
    /// Whether [`Simulation::hits`](crate::Simulation::hits) lists its hits.
    pub records_hits: bool,
    /// Whether its particles count in [`Simulation::loads`](crate::Simulation::loads). They then never sleep.
    pub records_loads: bool,
    /// Whether its particles are an effect, like sparks. They then bounce off cloth and soft bodies, pass through strands
    /// and fluids, and push none of those.
    pub is_effect: bool,
}

anim_math::content!(struct System { integrator, collides, dies_on_hit, spins, records_hits, records_loads, is_effect });

impl System {
    /// Particles that pass through each other.
    pub fn free(integrator: Integrator) -> Self {
        Self { integrator, ..Self::default() }
    }

    /// Spheres that collide with each other.
    pub fn colliding() -> Self {
        Self { collides: true, ..Self::default() }
    }

    /// Solid spheres that collide, spin and roll.
    pub fn rolling() -> Self {
        Self { spins: true, ..Self::colliding() }
    }

    /// The same, with its hits listed.
    pub fn recording_hits(self) -> Self {
        Self { records_hits: true, ..self }
    }

    /// The same, with its loads on the colliders summed.
    pub fn recording_loads(self) -> Self {
        Self { records_loads: true, ..self }
    }
}

//! Which systems a force, a collider or a constraint acts on.

use std::sync::Arc;

use crate::SystemId;

/// A force, a collider or a constraint, and the systems that it acts on.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Acting<T> {
    /// What acts.
    pub what: T,
    /// The systems that it acts on.
    pub affects: Affects,
}

impl<T: anim_math::Content> anim_math::Content for Acting<T> {
    fn append_to(&self, bytes: &mut Vec<u8>) {
        let Self { what, affects } = self;
        (what, affects).append_to(bytes);
    }
}

impl<T> Acting<T> {
    /// Pairs the two.
    pub fn new(what: T, affects: Affects) -> Self {
        Self { what, affects }
    }
}

/// Those of `list` that act on `system`.
pub(crate) fn acting_on<T>(list: &[Acting<T>], system: SystemId) -> impl Iterator<Item = &T> {
    list.iter().filter(move |acting| acting.affects.includes(system)).map(|acting| &acting.what)
}

/// A choice of systems.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Affects {
    /// Every system.
    #[default]
    All,
    /// Only these.
    Only(Arc<[SystemId]>),
}

anim_math::content!(
    enum Affects {
        All,
        Only(own),
    }
);

impl Affects {
    /// Whether `system` is chosen.
    pub fn includes(&self, system: SystemId) -> bool {
        match self {
            Self::All => true,
            Self::Only(systems) => systems.contains(&system),
        }
    }
}

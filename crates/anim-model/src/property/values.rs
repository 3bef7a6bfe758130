//! Every number of a scene at one time.

use anim_math::{DVec3, Rotation, Vec3};

use super::{Angles, Keyed, PropertyId, Quantity, Registry};

/// The numbers that may move, each with its place in [`Values`]. So a pose costs what moves, and not what there is.
#[derive(Debug)]
pub(crate) struct Slots {
    ids: Vec<PropertyId>,
    /// Each property's slot, by [`PropertyId::index`]. It is empty where there are so few that they are searched.
    places: Vec<Option<u32>>,
}

const FEW: usize = 32;

static NO_SLOTS: Slots = Slots { ids: Vec::new(), places: Vec::new() };

impl Slots {
    /// `may_move` is by [`PropertyId::index`].
    pub(crate) fn new(may_move: &[bool]) -> Self {
        let ids: Vec<PropertyId> = (0..may_move.len()).filter(|&index| may_move[index]).map(PropertyId).collect();
        let mut places = Vec::new();
        if ids.len() > FEW {
            places.resize(may_move.len(), None);
            (0..).zip(&ids).for_each(|(place, id)| places[id.0] = Some(place));
        }
        Self { ids, places }
    }

    fn of(&self, index: usize) -> Option<usize> {
        match self.places.get(index) {
            Some(place) => place.map(|place| place as usize),
            None => self.ids.binary_search(&PropertyId(index)).ok(),
        }
    }
}

/// A scene's numbers at one time.
///
/// A clip or a slerp curve gives a node a quaternion. It is kept as one, and becomes angles only if they are asked for.
#[derive(Clone, Debug)]
pub struct Values<'a> {
    registry: &'a Registry,
    slots: &'a Slots,
    time: f64,
    /// The numbers, by slot.
    numbers: Vec<f64>,
    /// The rotations, by the slot of the first of three angles.
    quaternions: Vec<Option<Rotation>>,
}

impl<'a> Values<'a> {
    /// The values as the file and the settings give them.
    pub fn unanimated(registry: &'a Registry) -> Self {
        Self::movable(registry, &NO_SLOTS, 0.0)
    }

    /// The same, but those that have `slots` can be set.
    pub(crate) fn movable(registry: &'a Registry, slots: &'a Slots, time: f64) -> Self {
        let numbers = slots.ids.iter().map(|id| registry.properties[id.0].value).collect();
        Self { registry, slots, time, numbers, quaternions: vec![None; slots.ids.len()] }
    }

    /// The value of a table's key.
    pub fn get<T: Quantity>(&self, keyed: Keyed<T>) -> T {
        let count = T::COMPONENTS.len().max(1);
        T::from_numbers(&[0, 1, 2].map(|part| if part < count { self.stored(keyed.first + part) } else { 0.0 }))
    }

    /// The rotation that three angles stand for. Those that are not a node's are in the order XYZ.
    pub(crate) fn rotation(&self, angles: Keyed<Angles>) -> Rotation {
        self.rotation_from(angles.id(0))
    }

    /// The same, by the first of the angles.
    pub(crate) fn rotation_from(&self, first: PropertyId) -> Rotation {
        self.quaternion(first.0).unwrap_or_else(|| {
            let radians = [0, 1, 2].map(|axis| self.stored(first.0 + axis).to_radians());
            Rotation::from_euler(self.registry.order_of(first).unwrap_or_default(), radians.into())
        })
    }

    pub(crate) fn number(&self, id: PropertyId) -> f64 {
        self.angles_of_quaternion(id).map_or_else(|| self.stored(id.0), |(first, angles)| angles[id.0 - first])
    }

    /// Clamps `value` to the property's range.
    pub(crate) fn set(&mut self, id: PropertyId, value: f64) {
        if let Some((first, angles)) = self.angles_of_quaternion(id) {
            self.store_angles(first, angles);
        }
        let range = &self.registry.properties[id.0].range;
        self.store(id.0, value.clamp(*range.start(), *range.end()));
    }

    /// `angle` is any of the node's three.
    pub(crate) fn set_rotation(&mut self, angle: PropertyId, quaternion: Rotation) {
        if let Some(slot) = self.registry.angles_of(angle).and_then(|angles| self.slots.of(angles.first)) {
            self.quaternions[slot] = Some(quaternion);
        }
    }

    /// Sets all three angles, in degrees, whatever drove them.
    pub(crate) fn set_angles(&mut self, angles: Keyed<Angles>, degrees: DVec3) {
        self.store_angles(angles.first, degrees);
    }

    /// Whether a number is one that may be set.
    pub(crate) fn is_movable(&self, id: PropertyId) -> bool {
        self.slots.of(id.0).is_some()
    }

    pub(crate) fn set_vector(&mut self, vector: Keyed<Vec3>, value: Vec3) {
        (0..3).for_each(|axis| self.set(vector.id(axis), value[axis].into()));
    }

    fn stored(&self, index: usize) -> f64 {
        self.slots.of(index).map_or_else(|| self.registry.properties[index].value, |slot| self.numbers[slot])
    }

    fn store(&mut self, index: usize, value: f64) {
        debug_assert!(self.slots.of(index).is_some(), "`{}` has no slot", self.registry.properties[index].path);
        self.slots.of(index).inspect(|&slot| self.numbers[slot] = value);
    }

    fn store_angles(&mut self, first: usize, degrees: DVec3) {
        self.slots.of(first).inspect(|&slot| self.quaternions[slot] = None);
        (0..3).for_each(|axis| self.store(first + axis, degrees[axis]));
    }

    fn quaternion(&self, first: usize) -> Option<Rotation> {
        self.quaternions[self.slots.of(first)?]
    }

    fn angles_of_quaternion(&self, id: PropertyId) -> Option<(usize, DVec3)> {
        let angles = self.registry.angles_of(id)?;
        let quaternion = self.quaternion(angles.first)?;
        Some((angles.first, angles.winding.as_ref()?.angles(quaternion, self.time)))
    }
}

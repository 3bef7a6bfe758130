//! Every number of a scene at one time.

use anim_math::{DVec3, Rotation, Vec3};

use super::{Angles, Keyed, PropertyId, Quantity, Registry};

/// A clip or a slerp curve gives a node a quaternion. It is kept as one, and becomes angles only if they are asked for.
#[derive(Clone, Debug)]
pub(crate) struct Values<'a> {
    registry: &'a Registry,
    time: f64,
    numbers: Vec<f64>,
    quaternions: Vec<Option<Rotation>>,
}

impl<'a> Values<'a> {
    /// As the file and the settings give them.
    pub(crate) fn unanimated(registry: &'a Registry, time: f64) -> Self {
        let numbers = registry.properties.iter().map(|property| property.value).collect();
        Self { registry, time, numbers, quaternions: vec![None; registry.rotations.len()] }
    }

    pub(crate) fn get<T: Quantity>(&self, keyed: Keyed<T>) -> T {
        T::from_numbers(&self.numbers[keyed.first..])
    }

    pub(crate) fn rotation(&self, angles: Keyed<Angles>) -> Rotation {
        let Some(rotation) = self.registry.properties[angles.first].rotation else { return Rotation::IDENTITY };
        let from_angles =
            || Rotation::from_euler(self.registry.rotations[rotation].order, self.get(angles).0.map(f64::to_radians));
        self.quaternions[rotation].unwrap_or_else(from_angles)
    }

    pub(crate) fn number(&self, id: PropertyId) -> f64 {
        self.angles_of_quaternion(id).map_or(self.numbers[id.0], |(first, angles)| angles[id.0 - first])
    }

    /// Clamps `value` to the property's range.
    pub(crate) fn set(&mut self, id: PropertyId, value: f64) {
        let property = &self.registry.properties[id.0];
        if let (Some(rotation), Some((first, angles))) = (property.rotation, self.angles_of_quaternion(id)) {
            angles.write_to_slice(&mut self.numbers[first..]);
            self.quaternions[rotation] = None;
        }
        self.numbers[id.0] = value.clamp(*property.range.start(), *property.range.end());
    }

    /// `angle` is any of the node's three.
    pub(crate) fn set_rotation(&mut self, angle: PropertyId, quaternion: Rotation) {
        if let Some(rotation) = self.registry.properties[angle.0].rotation {
            self.quaternions[rotation] = Some(quaternion);
        }
    }

    /// Sets all three angles, in degrees, whatever drove them.
    pub(crate) fn set_angles(&mut self, angles: Keyed<Angles>, degrees: DVec3) {
        self.registry.properties[angles.first].rotation.inspect(|&rotation| self.quaternions[rotation] = None);
        degrees.write_to_slice(&mut self.numbers[angles.first..]);
    }

    pub(crate) fn set_vector(&mut self, vector: Keyed<Vec3>, value: Vec3) {
        (0..3).for_each(|axis| self.set(vector.id(axis), value[axis].into()));
    }

    fn angles_of_quaternion(&self, id: PropertyId) -> Option<(usize, DVec3)> {
        let rotation = self.registry.properties[id.0].rotation?;
        let (angles, quaternion) = (&self.registry.rotations[rotation], self.quaternions[rotation]?);
        Some((angles.first, angles.winding.as_ref()?.angles(quaternion, self.time)))
    }
}

//! Every number of one scene, by path.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use anim_document::{Origin, canonical_path, join_path};
use anim_math::{DVec3, EulerOrder, Rotation};

use super::{Angles, Keyed, Winding};
use crate::Result;

/// Names a [`Property`] of one scene, and of its clones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PropertyId(pub(crate) usize);

impl PropertyId {
    /// How many of the scene's numbers come before it.
    pub fn index(self) -> usize {
        self.0
    }
}

/// One number of a scene.
#[derive(Clone, Debug)]
pub struct Property {
    pub(crate) path: String,
    pub(crate) description: &'static str,
    pub(crate) range: RangeInclusive<f64>,
    /// Where no curve or clip moves it.
    pub(crate) value: f64,
    pub(crate) is_keyable: bool,
    /// Where that value was written.
    pub(crate) origin: Origin,
    /// If it is one of a node's three angles, which node's, by its index in [`Registry::rotations`].
    pub(crate) rotation: Option<usize>,
}

impl Property {
    /// Its name in curves and settings, such as `node.arm.rotation.z`.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// What it means, in the words of the scene reference.
    pub fn description(&self) -> &str {
        self.description.trim()
    }

    /// The values that it may take. A curve that leaves this range is clamped to it.
    pub fn range(&self) -> RangeInclusive<f64> {
        self.range.clone()
    }

    /// Its value where no curve or clip moves it.
    pub fn value(&self) -> f64 {
        self.value
    }

    /// Where its value was written.
    pub fn origin(&self) -> &Origin {
        &self.origin
    }

    /// Whether it may change with time. Counts, sizes in pixels and the scene's timing may not.
    pub fn is_keyable(&self) -> bool {
        self.is_keyable
    }
}

/// What a path names: one number, or the components of a vector.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub(crate) first: usize,
    /// Empty for one number.
    pub components: &'static [&'static str],
}

impl Target {
    pub(crate) fn len(self) -> usize {
        self.components.len().max(1)
    }

    /// Its numbers.
    pub fn ids(self) -> impl Iterator<Item = PropertyId> {
        (self.first..self.first + self.len()).map(PropertyId)
    }
}

/// A node's three angles.
#[derive(Clone, Debug)]
pub(crate) struct NodeAngles {
    pub(crate) first: usize,
    pub(crate) order: EulerOrder,
    /// Where a quaternion drives them.
    pub(super) winding: Option<Arc<Winding>>,
}

/// Every number of one scene, by path.
#[derive(Clone, Debug, Default)]
pub struct Registry {
    pub(crate) properties: Vec<Property>,
    pub(crate) rotations: Vec<NodeAngles>,
    targets: BTreeMap<String, Target>,
}

impl Registry {
    /// Adds a number, or a vector's `components`, each like `model` but for its path, value and origin.
    pub(crate) fn add(
        &mut self,
        model: &Property,
        components: &'static [&'static str],
        values: Vec<(f64, Origin)>,
    ) -> usize {
        let first = self.properties.len();
        self.targets.insert(model.path.clone(), Target { first, components });
        for (index, (value, origin)) in values.into_iter().enumerate() {
            let path = components.get(index).map_or_else(|| model.path.clone(), |name| join_path(&model.path, name));
            self.targets.insert(path.clone(), Target { first: first + index, components: &[] });
            self.properties.push(Property { path, value, origin, ..model.clone() });
        }
        first
    }

    pub(crate) fn add_alias(&mut self, path: String, id: PropertyId) {
        self.targets.insert(path, Target { first: id.0, components: &[] });
    }

    /// Makes the numbers whose paths start with `prefix` unable to change with time.
    pub(crate) fn freeze(&mut self, prefix: &str) {
        let frozen: Vec<PropertyId> = self.under(prefix).collect();
        frozen.into_iter().for_each(|id| self.properties[id.0].is_keyable = false);
    }

    /// The numbers whose paths start with `prefix`. Some come twice.
    pub(crate) fn under(&self, prefix: &str) -> impl Iterator<Item = PropertyId> {
        let targets = self.targets.range(prefix.to_owned()..).take_while(move |(path, _)| path.starts_with(prefix));
        targets.map(|(_, target)| PropertyId(target.first))
    }

    /// Changes those components that the file leaves out.
    pub(crate) fn change_default<T>(&mut self, vector: Keyed<T>, default: DVec3) {
        let components = self.properties[vector.first..].iter_mut().zip(default.to_array());
        components
            .filter(|(property, _)| !property.origin.is_given())
            .for_each(|(property, value)| property.value = value);
    }

    /// Changes numbers that have turned out to be other than they were read.
    pub(crate) fn restate<'a>(&mut self, numbers: impl IntoIterator<Item = (&'a str, f64)>) {
        for (path, value) in numbers {
            self.targets.get(path).inspect(|target| self.properties[target.first].value = value);
        }
    }

    /// Whether the file or a setting states any of three numbers.
    pub fn is_given<T>(&self, vector: Keyed<T>) -> bool {
        self.properties[vector.first..][..3].iter().any(|property| property.origin.is_given())
    }

    /// Lets a quaternion stand in for three angles.
    pub(crate) fn add_rotation(&mut self, angles: Keyed<Angles>, order: EulerOrder) {
        self.properties[angles.first..][..3].iter_mut().for_each(|angle| angle.rotation = Some(self.rotations.len()));
        self.rotations.push(NodeAngles { first: angles.first, order, winding: None });
    }

    /// Notes the quaternion `motion` that drives the node of which `angle` is one.
    pub(crate) fn follow(
        &mut self,
        angle: PropertyId,
        times: RangeInclusive<f64>,
        motion: impl Fn(f64) -> Rotation + Send + Sync + 'static,
    ) {
        if let Some(angles) = self.properties[angle.0].rotation.map(|rotation| &mut self.rotations[rotation]) {
            angles.winding = Some(Arc::new(Winding::new(angles.order, times, motion)));
        }
    }

    /// The order of a node's angles, if `id` is one.
    pub fn order_of(&self, id: PropertyId) -> Option<EulerOrder> {
        Some(self.angles_of(id)?.order)
    }

    /// The node's angles of which `id` is one.
    pub(super) fn angles_of(&self, id: PropertyId) -> Option<&NodeAngles> {
        Some(&self.rotations[self.properties[id.0].rotation?])
    }

    /// `path` is in its one spelling.
    pub fn find(&self, path: &str) -> Option<Target> {
        self.targets.get(path).copied()
    }

    /// The vector of which `path` is a component, or else what it names itself; with the path of that.
    pub fn whole_of(&self, path: &str) -> Option<(String, Target)> {
        let own = self.find(path)?;
        let parent = path.rsplit_once('.').map_or("", |(parent, _)| parent);
        let vector = self.find(parent).filter(|vector| !vector.components.is_empty());
        Some(vector.map_or((path.to_owned(), own), |vector| (parent.to_owned(), vector)))
    }

    pub(crate) fn target(&self, path: &str, origin: &Origin) -> Result<Target> {
        let path = canonical_path(path);
        self.targets.get(&path).copied().ok_or_else(|| {
            // Among paths of the same depth, so that a slip in a name is not answered with a shorter path.
            let depth = |path: &str| path.matches('.').count();
            let alike =
                self.targets.keys().map(String::as_str).filter(|known| depth(known) == depth(&path)).take(20_000);
            let error = origin.error(format!("the scene has no number `{path}`"));
            if path.split('.').any(|key| key == "world") {
                return error.with_help(
                    "an expression reads a place in the world as `node.NAME.world.x`, and `pose` prints it",
                );
            }
            if let Some((table, _)) =
                path.split_once(".morph").filter(|(table, _)| self.under(&format!("{table}.morph.")).next().is_some())
            {
                let prefix = format!("{table}.morph.");
                let targets = self.targets.range(prefix.clone()..).map_while(|(path, _)| path.strip_prefix(&prefix));
                return error.with_help(format!(
                    "its morph targets are `{}`",
                    targets.take(60).collect::<Vec<_>>().join("`, `")
                ));
            }
            let (table, key) = path.split_at(path.rfind('.').map_or(0, |dot| dot + 1));
            let mut siblings = alike.clone().filter_map(|known| known.strip_prefix(table)).peekable();
            if siblings.peek().is_some()
                && key.len() > 4
                && siblings.all(|known| strsim::damerau_levenshtein(known, key) > 2)
            {
                return error
                    .with_help("check its spelling; a key with no default must be given a value before it is keyed");
            }
            error.suggesting(&path, alike)
        })
    }

    pub(crate) fn number(&self, path: &str, origin: &Origin) -> Result<PropertyId> {
        match self.target(path, origin)? {
            Target { first, components: [] } => Ok(PropertyId(first)),
            Target { first, .. } => {
                let help = format!("name one of them, such as `{}`", self.properties[first].path);
                Err(origin.error(format!("`{path}` is several numbers")).with_help(help))
            }
        }
    }
}

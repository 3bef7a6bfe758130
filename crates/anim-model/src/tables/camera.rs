//! Cameras, and the cuts between them.

use std::collections::BTreeMap;

use anim_document::{Data, Item, Name, join_path, split_path};
use anim_math::{DVec3, Rotation, Vec3};
use anim_raster as raster;
use anim_skeleton::JointId;

use crate::property::{Keyed, Reader, choice, declare, name, number, optional, required, vector};
use crate::{Placed, PropertyId, Result};

/// What `cuts` calls the default camera.
const DEFAULT: &str = "camera";

declare! {
    /// A point of view. `[camera]` is the one that a scene starts with, and `cuts` names it `"camera"`.
    struct Camera {
        /// Where it is; on a node, by default `[0, 0, 0]`.
        position: Keyed<Vec3> = vector([0.0, 2.0, 6.0]),
        /// What it points at; on a node, by default 6 m along -Z from `position`. Shadows are cast around here.
        look_at: Keyed<Vec3> = vector([0.0, 1.0, 0.0]),
        /// Degrees clockwise about its line of sight, as seen from behind it.
        roll: Keyed<f32> = number(0.0),
        /// The vertical field of view, in degrees.
        fov: Keyed<f32> = number(40.0).within(0.01, 179.0),
        /// With `"orthographic"`, things are the same size at any distance.
        projection: Projection = choice(&[("perspective", Projection::Perspective), ("orthographic", Projection::Orthographic)]),
        /// Instead of `fov`, the metres from the bottom of the picture to its top, at `look_at`.
        height: Option<Keyed<f32>> = optional(required().positive()),
        /// The diameter of its lens, in metres. The wider it is, the more it blurs what is out of focus.
        aperture: Keyed<f32> = number(0.0).at_least(0.0),
        /// The distance that is sharp; by default, that of `look_at`.
        focus: Option<Keyed<f32>> = optional(required().positive()),
        /// The node that it rides on. `position`, `look_at` and up are then in that node's frame.
        node: Option<JointId> = optional(name()),
        /// The node that it follows, staying upright. `look_at` is then in that node's frame, and by default `[0, 0, 0]`.
        target: Option<JointId> = optional(name()),
    }
}

/// How a camera takes the world to its picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Projection {
    /// Its rays meet at its position.
    Perspective,
    /// Its rays are parallel.
    Orthographic,
}

impl Camera {
    /// The camera at one time.
    pub fn at(&self, state: &Placed<'_>) -> raster::Camera {
        let position = state.point(self.node, self.position);
        let target = state.point(self.target.or(self.node), self.look_at);
        let mut camera = raster::Camera::looking_at(position, target);
        camera.rotation = Rotation::looking(target - position, self.up(state)) * self.roll(state);
        self.fit(state, camera)
    }

    /// A `camera` that has its place and its aim, with this one's field of view and lens.
    pub fn fit(&self, state: &Placed<'_>, mut camera: raster::Camera) -> raster::Camera {
        let to_fit = |height: Keyed<f32>| 2.0 * libm::atanf(0.5 * state.get(height) / camera.focus);
        let aperture = state.get(self.aperture);
        let distance = self.focus.map_or(camera.focus, |focus| state.get(focus));
        camera.fov = self.height.map_or(state.get(self.fov).to_radians(), to_fit);
        camera.is_orthographic = self.projection == Projection::Orthographic;
        camera.lens = (aperture > 0.0).then_some(raster::Lens::new(aperture, distance));
        camera
    }

    /// The numbers of its position, its aim and its roll.
    pub fn pose_numbers(&self) -> [PropertyId; 7] {
        let Self { position, look_at, roll, .. } = self;
        [position.id(0), position.id(1), position.id(2), look_at.id(0), look_at.id(1), look_at.id(2), roll.id(0)]
    }

    /// Before its roll.
    pub fn up(&self, state: &Placed<'_>) -> Vec3 {
        state.frame(self.node.filter(|_| self.target.is_none())).rotation * Vec3::Y
    }

    /// In its own frame.
    pub fn roll(&self, state: &Placed<'_>) -> Rotation {
        Rotation::from_axis_angle(Vec3::NEG_Z, state.get(self.roll).to_radians())
    }
}

/// A scene's cameras.
#[derive(Debug)]
pub struct Cameras {
    /// The default one first.
    all: Vec<Camera>,
    names: BTreeMap<String, usize>,
    /// In order of time.
    cuts: Vec<(f64, usize)>,
}

impl Cameras {
    pub(crate) fn read(root: &Item, cuts: &[(f64, Name)], reader: &mut Reader) -> Result<Self> {
        let mut all: Vec<Camera> = vec![reader.single(root, DEFAULT)?];
        let mut names = BTreeMap::from([(DEFAULT.to_owned(), 0)]);
        for (name, camera) in reader.group(root, "cameras")? {
            if names.insert(name.text, all.len()).is_some() {
                return Err(name.origin.error(format!("`{DEFAULT}` is the name of `[{DEFAULT}]`; choose another")));
            }
            all.push(camera);
        }
        for camera in &all {
            if camera.node.is_some() {
                reader.registry.change_default(camera.position, DVec3::ZERO);
                let position =
                    DVec3::from([0, 1, 2].map(|axis| reader.registry.properties[camera.position.id(axis).0].value));
                reader.registry.change_default(camera.look_at, position + DVec3::NEG_Z * 6.0);
            }
            camera.target.inspect(|_| reader.registry.change_default(camera.look_at, DVec3::ZERO));
        }
        let cuts = cuts.iter().map(|(time, name)| Ok((*time, name.find("camera", &names)?))).collect::<Result<_>>()?;
        Ok(Self { all, names, cuts })
    }

    /// The one that is in use at `time`. A cut that a frame misses only by rounding is made on that frame.
    pub fn at(&self, time: f64) -> &Camera {
        let made = &self.cuts[..self.cuts.partition_point(|cut| cut.0 <= time + 1e-6)];
        &self.all[made.last().map_or(0, |cut| cut.1)]
    }

    /// The path of the table of the one that is in use at `time`.
    pub fn table_at(&self, time: f64) -> String {
        match self.all().find(|(_, own)| std::ptr::eq(*own, self.at(time))) {
            Some((name, _)) if name != DEFAULT => join_path("cameras", name),
            _ => DEFAULT.to_owned(),
        }
    }

    /// The one whose table has this path.
    pub fn of_table(&self, table: &str) -> Option<&Camera> {
        match &split_path(table)[..] {
            [own] if own == DEFAULT => self.all.first(),
            [group, name] if group == "cameras" => Some(&self.all[*self.names.get(name)?]),
            _ => None,
        }
    }

    /// Each with its name, from the default one on.
    pub fn all(&self) -> impl Iterator<Item = (&str, &Camera)> {
        let mut names: Vec<_> = self.names.iter().collect();
        names.sort_by_key(|name| name.1);
        names.into_iter().map(|(name, &index)| (name.as_str(), &self.all[index]))
    }

    /// Whether the scene ever changes camera.
    pub fn has_cuts(&self) -> bool {
        !self.cuts.is_empty()
    }

    /// The camera that a cut or a shot names.
    pub fn named(&self, name: &Name) -> Result<&Camera> {
        Ok(&self.all[name.find("camera", &self.names)?])
    }
}

/// In order of time.
pub(crate) fn read_cuts(item: &Item, key: &str) -> Result<Vec<(f64, Name)>> {
    let cut = |cut: &Item| match cut.whole(key)? {
        Data::List(pair) if pair.len() == 2 => Ok((
            required().check(pair[0].number("a cut's time")?, key, &pair[0].origin)?,
            Name::of(&pair[1], "a cut's camera")?,
        )),
        _ => Err(cut.origin.error("a cut is a time and a camera, such as `[2.5, \"close\"]`")),
    };
    let mut cuts = item.list(key, "a list of `[time, \"camera\"]`")?.iter().map(cut).collect::<Result<Vec<_>>>()?;
    cuts.sort_by(|a, b| a.0.total_cmp(&b.0));
    match cuts.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        Some(pair) => Err(pair[1].1.origin.error(format!("there are two cuts at {} s", pair[1].0))),
        None => Ok(cuts),
    }
}

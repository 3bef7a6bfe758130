//! A skeleton with its clips and its meshes.

use anim_math::{Affine3, Rotation, Transform, Vec3};

use crate::{Camera, Clip, JointId, Light, Part, Skeleton};

/// What a model's file takes another file for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resource {
    /// Numbers. Any bytes at all will do for these, so a loader should be wary of where they come from.
    Buffer,
    /// A texture.
    Picture,
}

/// Gives the bytes of a file, by its path from the model's folder.
#[cfg(any(feature = "fbx", feature = "gltf"))]
pub(crate) type Load<'a> = dyn FnMut(&str, Resource) -> std::io::Result<Vec<u8>> + 'a;

/// What a glTF or an FBX file holds. Every node of the file is a joint.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Model {
    /// Parents first.
    pub skeleton: Skeleton,
    /// Its joints in the order of the file.
    pub listed: Vec<JointId>,
    /// The clips, in the order of the file.
    pub clips: Vec<Clip>,
    /// Those of the file's default scene.
    pub parts: Vec<Part>,
    /// Likewise.
    pub cameras: Vec<Camera>,
    /// Likewise.
    pub lights: Vec<Light>,
    /// The metres in its unit, if the file says that apart from its format.
    pub unit: Option<f32>,
    /// Its up axis, likewise.
    pub up: Option<Vec3>,
    /// Empty where the file gives none.
    pub copyright: String,
    /// The program that a written file is to name as its maker; "Animator" if this is empty.
    pub generator: String,
    /// What could not be read, and is left out.
    pub warnings: Vec<String>,
    /// What the file holds that a model has no place for, such as "its other scenes".
    pub unread: Vec<String>,
}

impl Model {
    /// One with no meshes.
    pub fn new(skeleton: Skeleton, clips: Vec<Clip>) -> Self {
        Self { listed: skeleton.ids().collect(), skeleton, clips, ..Self::default() }
    }

    /// The clip of that name, or else of that index.
    pub fn clip(&self, name_or_index: &str) -> Option<&Clip> {
        let by_index = || self.clips.get(name_or_index.trim_start_matches('#').parse::<usize>().ok()?);
        self.clips.iter().find(|clip| clip.name() == name_or_index).or_else(by_index)
    }

    /// The same figure and motion in other axes and units: every vector is turned by `turn`, which takes axes to axes,
    /// and every length is multiplied by `factor`.
    pub fn converted(&self, turn: Rotation, factor: f32) -> Self {
        let matrix = anim_math::Mat3::from_cols_array(&turn.to_matrix().to_cols_array().map(f32::round));
        let convert = |local: Transform| Transform {
            translation: matrix * local.translation * factor,
            rotation: {
                let [x, y, z, w] = local.rotation.to_xyzw();
                Rotation::from_xyzw_or_identity((matrix * Vec3::new(x, y, z)).extend(w).to_array())
            },
            scale: matrix.abs() * local.scale,
        };
        let mut skeleton = self.skeleton.clone();
        for id in self.skeleton.ids() {
            let joint = skeleton.joint_mut(id);
            (joint.rest, joint.tip) = (convert(joint.rest), joint.tip.map(|tip| matrix * tip * factor));
        }
        Self {
            skeleton,
            listed: self.listed.clone(),
            clips: self.clips.iter().map(|clip| clip.converted(matrix, factor)).collect(),
            parts: Part::all_moved(&self.parts, |joint| joint, Affine3::from_mat3(matrix * factor)),
            cameras: self.cameras.iter().map(|camera| camera.converted(turn, factor)).collect(),
            lights: self.lights.iter().map(|light| light.converted(turn, factor)).collect(),
            unit: self.unit.map(|unit| unit / factor),
            up: self.up.map(|up| matrix * up),
            copyright: self.copyright.clone(),
            generator: self.generator.clone(),
            ..Self::default()
        }
    }
}

//! What the ids in a draw list stand for.

use anim_document::join_path;
use anim_model::{Model, ParticleSystemId};
use anim_raster::ObjectId;
use anim_skeleton::JointId;

/// What picking found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Subject<'a> {
    /// The shape of the node with this name, or a limb or mesh that hangs from it.
    Node(&'a str),
    /// One of a system's particles.
    Particles(ParticleSystemId),
}

/// Nodes have the even ids, and systems the odd ones.
impl<'a> Subject<'a> {
    /// The id that a node's shape, limbs and meshes are drawn with.
    pub fn of_node(id: JointId) -> ObjectId {
        ObjectId(2 * id.index() as u32)
    }

    /// The id that a system is drawn with.
    pub fn of_system(id: ParticleSystemId) -> ObjectId {
        ObjectId(2 * id.index() as u32 + 1)
    }

    pub(crate) fn of(model: &'a Model, ObjectId(id): ObjectId) -> Option<Self> {
        let index = id as usize / 2;
        if id % 2 == 1 {
            return model.effects().all().nth(index).map(|(system, _)| Self::Particles(system));
        }
        model.hierarchy().skeleton.joints().get(index).map(|joint| Self::Node(&joint.name))
    }

    /// The path of its table in `model`: `node.NAME`, `cloth.NAME` and so on.
    pub fn table(self, model: &Model) -> String {
        match self {
            Self::Node(name) => join_path("node", name),
            Self::Particles(id) => {
                let system = &model.effects().systems[id.index()];
                join_path(system.group, &system.name.text)
            }
        }
    }
}

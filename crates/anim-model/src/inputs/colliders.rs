//! Colliders through a step.

use anim_math::{Bounds, Transform, Vec3};
use anim_particles::{self as engine, Sampled, Shape};

use super::instants::{Instants, frame};
use super::jumps::continuous_motion;
use crate::effects::Obstacle;
use crate::tables::collider::ColliderKind;
use crate::{Result, State};

/// A shape's numbers, in the form in which jumps are looked for.
fn dimensions(shape: &Shape) -> Transform {
    let (translation, radius) = match *shape {
        Shape::Plane { normal, .. } => (normal, 0.0),
        Shape::Sphere { radius, .. } => (Vec3::ZERO, radius),
        Shape::Capsule { ends, radius } | Shape::Cylinder { ends, radius } | Shape::Drum { ends, radius } => {
            (ends[1], radius)
        }
        Shape::Box(bounds) | Shape::Room(bounds) => (bounds.max, 0.0),
        _ => (Vec3::ZERO, 0.0),
    };
    Transform { translation, scale: Vec3::splat(radius), ..Transform::IDENTITY }
}

/// The collider whose frame and shape at an instant are what is `placed`.
pub(super) fn moving_collider(
    states: Instants<'_>,
    material: engine::Material,
    placed: &dyn Fn(&State<'_>) -> (Transform, Shape),
) -> Result<engine::Collider> {
    let mut shapes = states.map(|state| placed(state).1);
    if continuous_motion(states, |state| dimensions(&placed(state).1))?.0 != shapes.each_ref().map(dimensions) {
        shapes = [1, 1, 1].map(|middle| shapes[middle].clone());
    }
    let mut collider = engine::Collider::new(shapes[0].clone(), material);
    (collider.shape, collider.motion) = (Sampled(shapes), continuous_motion(states, |state| placed(state).0)?);
    Ok(collider)
}

impl Obstacle {
    pub(super) fn is_visible(&self, state: &State<'_>) -> bool {
        let stand = self.character.and_then(|index| state.model.hierarchy().characters[index].stand);
        self.table.node.into_iter().chain(stand).all(|frame| state.is_visible(frame))
    }

    /// Its colliders, or none while it is hidden.
    pub(super) fn shown_colliders(&self, states: Instants<'_>) -> Result<Vec<engine::Collider>> {
        if self.is_visible(states[1]) { self.colliders(states) } else { Ok(Vec::new()) }
    }

    pub(super) fn colliders(&self, states: Instants<'_>) -> Result<Vec<engine::Collider>> {
        let material = self.table.surface.at(&states[1].values);
        let collider = |placed: &dyn Fn(&State<'_>) -> (Transform, Shape)| moving_collider(states, material, placed);
        let (Some(character), ColliderKind::Figure(bones)) = (self.character, &self.table.kind) else {
            return Ok(vec![collider(&|state| self.placed(state))?]);
        };
        let character = &states[0].model.hierarchy().characters[character];
        let bone = |limb| {
            collider(&|state| {
                let (node, ends, radius) = state.model.hierarchy().capsule(character, limb, state);
                (
                    frame(state, Some(node), Vec3::ZERO, Vec3::ONE),
                    Shape::Capsule { ends, radius: radius * state.get(bones.thickness) },
                )
            })
        };
        character.limbs.iter().map(bone).collect()
    }

    /// The shape about its own middle, so that a jump of the middle is seen as one of the frame.
    fn placed(&self, state: &State<'_>) -> (Transform, Shape) {
        let (middle, shape) = match (&self.table.kind, &self.tree) {
            (ColliderKind::Plane(plane), _) => {
                (state.get(plane.point), Shape::Plane { point: Vec3::ZERO, normal: state.get(plane.normal) })
            }
            (ColliderKind::Sphere(sphere), _) => {
                (state.get(sphere.center), Shape::Sphere { center: Vec3::ZERO, radius: state.get(sphere.radius) })
            }
            (ColliderKind::Capsule(capsule), _) => {
                let (from, to) = (state.get(capsule.from), state.get(capsule.to));
                (
                    from.midpoint(to),
                    Shape::Capsule { ends: [(from - to) * 0.5, (to - from) * 0.5], radius: state.get(capsule.radius) },
                )
            }
            (ColliderKind::Cylinder(cylinder), _) => {
                let (from, to) = (state.get(cylinder.from), state.get(cylinder.to));
                let ends = [(from - to) * 0.5, (to - from) * 0.5];
                let radius = state.get(cylinder.radius);
                (
                    from.midpoint(to),
                    if cylinder.inside { Shape::Drum { ends, radius } } else { Shape::Cylinder { ends, radius } },
                )
            }
            (ColliderKind::Box(cuboid), _) => {
                let bounds = Bounds::around([state.get(cuboid.min), state.get(cuboid.max)]);
                let centred = Bounds { min: bounds.size() * -0.5, max: bounds.size() * 0.5 };
                (bounds.center(), if cuboid.inside { Shape::Room(centred) } else { Shape::Box(centred) })
            }
            (_, Some(tree)) => {
                return (frame(state, self.table.node, Vec3::ZERO, tree.scale(state)), Shape::Mesh(tree.built.clone()));
            }
            (ColliderKind::Mesh(_) | ColliderKind::Figure(_), None) => {
                unreachable!("meshes have trees, and figures are split into bones")
            }
        };
        (frame(state, self.table.node, middle, Vec3::ONE), shape)
    }
}

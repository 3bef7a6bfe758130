//! A camera, a floor and an upright pose for a bare capture or mesh. None of it is in the scene's numbers.

use std::f32::consts::TAU;
use std::sync::Arc;

use anim_math::{Affine3, Bounds, Rotation, Transform, Vec2, Vec3};
use anim_mesh::Mesh;
use anim_raster::{Camera, Checker, Color, DrawList, Fog, Instance, LightKind, Size};

use super::DEFAULT_SUN;
use crate::scene::Character;
use crate::{Scene, State, tables};

const MOST_SAMPLES: u32 = 2000;

/// The camera follows the subject's mean place over about this many seconds on each side.
const SMOOTHING: f64 = 0.6;

#[derive(Debug)]
pub(crate) struct Staging {
    /// Takes the file's up to +Y.
    upright: Rotation,
    /// The subject's box at evenly spaced times, upright.
    boxes: Vec<Bounds>,
    interval: f64,
    /// Half the size of a box about the camera's target that always holds the subject.
    reach: Vec3,
    floor: f32,
    /// The angle about Y from which it is seen. A mesh has none, and is seen from all round.
    bearing: Option<f32>,
}

impl Staging {
    pub(super) fn new(scene: &Scene) -> Self {
        let is_still =
            |character: &Character| character.performance.clip.frames() == 1 && !character.file.model.parts.is_empty();
        let (character, up) =
            (scene.parts.hierarchy.characters.first().filter(|character| !is_still(character)), scene.up());
        let (upright, count) =
            (Rotation::between(up, Vec3::Y), if character.is_some() { scene.frames().min(MOST_SAMPLES) } else { 1 });
        let (interval, mut leftwards) = (scene.duration() / f64::from(count), Vec3::ZERO);
        let mut boxes = Vec::new();
        for state in (0..=count).filter_map(|sample| scene.at(f64::from(sample) * interval).ok()) {
            boxes.push(subject_bounds(&state, upright));
            leftwards +=
                upright * state.nodes().map(|(name, placement)| placement.position() * side_of(name)).sum::<Vec3>();
        }
        let floor = boxes.iter().map(|bounds| bounds.min.y).fold(f32::INFINITY, f32::min);
        // Three quarters on, from the front.
        let facing = leftwards.cross(Vec3::Y).normalize_or(Vec3::Z);
        let bearing = character.map(|_| libm::atan2f(facing.x, facing.z) + 0.7);
        let mut staging = Self { upright, boxes, interval, reach: Vec3::ZERO, floor, bearing };
        let reach = |(sample, bounds): (usize, &Bounds)| {
            let target = staging.target(sample as f64 * interval);
            (bounds.max - target).max(target - bounds.min)
        };
        let reach = staging.boxes.iter().enumerate().map(reach).fold(Vec3::ZERO, Vec3::max);
        staging.reach = if reach.max_element() > 0.0 { reach } else { Vec3::ONE };
        staging
    }

    fn target(&self, time: f64) -> Vec3 {
        let width = (2.0 * SMOOTHING).max(2.0 * self.interval);
        let first = ((time - width) / self.interval) as usize;
        let near = self.boxes.iter().enumerate().skip(first).take((2.0 * width / self.interval) as usize + 2);
        let (sum, total) = near.fold((Vec3::ZERO, 0.0), |(sum, total), (sample, bounds)| {
            let distance = ((sample as f64 * self.interval - time) / width) as f32;
            let weight = (1.0 - distance * distance).max(0.0);
            (sum + bounds.center() * (weight * weight), total + weight * weight)
        });
        sum / total
    }

    pub(super) fn dress(&self, list: &mut DrawList, state: &State<'_>, camera: &tables::camera::Camera, size: Size) {
        let turn = Transform { rotation: self.upright, ..Transform::IDENTITY }.to_affine();
        list.meshes.iter_mut().for_each(|instance| instance.affine = turn * instance.affine);
        for particle in list.swarms.iter_mut().flat_map(|swarm| &mut swarm.particles) {
            (particle.center, particle.velocity) = (self.upright * particle.center, self.upright * particle.velocity);
        }
        list.lines.iter_mut().for_each(|line| line.ends = line.ends.map(|end| self.upright * end));

        let bearing = self.bearing.unwrap_or(0.6 + TAU * (state.time / state.scene.duration()) as f32);
        let (around, target) = (Rotation::from_axis_angle(Vec3::Y, bearing), self.target(state.time));
        let (across, aspect) =
            (Vec2::new(self.reach.x, self.reach.z).length(), size.width() as f32 / size.height() as f32);
        let half_height = (self.reach.y + 0.1 * across).max(across / aspect) * 1.08;
        let distance = half_height / list.camera.half_height() + 0.25 * across;
        let own = list.camera;
        let is_set = |id| state.scene[id].origin.is_given();
        list.camera = Camera::looking_at(target + around * Vec3::new(0.0, 0.25, 0.97) * distance, target);
        list.camera.fov = own.fov;
        list.camera.rotation =
            list.camera.rotation * Rotation::from_axis_angle(Vec3::NEG_Z, state.get(camera.roll).to_radians());
        if (0..3).any(|axis| is_set(camera.position.id(axis)) || is_set(camera.look_at.id(axis))) {
            list.camera = own;
        }
        if camera.node.or(camera.target).is_some() {
            let position = if camera.node.is_some() { self.upright * own.position } else { list.camera.position };
            list.camera = Camera::looking_at(position, self.upright * own.target());
            list.camera.fov = own.fov;
        }
        if let Some(sun) = list.lights.first_mut().filter(|light| **light == DEFAULT_SUN) {
            sun.kind = LightKind::Sun { direction: around * Vec3::new(0.7, -1.0, -0.6) };
        }

        // The floor moves with the camera by whole pairs of squares, so that it seems to stand still.
        let square = 0.5 * self.reach.max_element();
        let middle = ((target / (2.0 * square)).round() * (2.0 * square)).with_y(self.floor);
        let mut floor = Instance::new(
            Arc::new(Mesh::plane(Vec2::splat(20.0 * distance))),
            Affine3::from_translation(middle),
            Color::from_srgb8([222, 224, 226]),
        );
        floor.checker = Some(Checker { size: Vec2::splat(square), color: Color::from_srgb8([190, 195, 202]) });
        (floor.finish.casts_shadows, floor.finish.specular) = (false, 0.0);
        list.meshes.push(floor);
        list.fog.get_or_insert(Fog { start: distance + across, end: 5.0 * distance });
    }
}

fn subject_bounds(state: &State<'_>, upright: Rotation) -> Bounds {
    let turn = Transform { rotation: upright, ..Transform::IDENTITY }.to_affine();
    let shapes = state.shapes().map(|(_, instance)| instance.mesh.bounds().transformed(&(turn * instance.affine)));
    let limbs =
        state.scene.parts.hierarchy.characters.iter().filter(|character| state.shows_limbs(character)).flat_map(
            |character| {
                character.limbs.iter().map(|limb| {
                    let (node, ends, radius) = character.capsule(limb, state);
                    Bounds::around(ends.map(|end| (turn * state.world[node.index()].affine).transform_point3(end)))
                        .grown(radius)
                })
            },
        );
    let joints = Bounds::around(state.nodes().map(|(_, placement)| upright * placement.position()));
    shapes.chain(limbs).reduce(Bounds::union).unwrap_or(joints)
}

/// 1 for a shoulder or a hip on the left, -1 on the right, and otherwise 0.
fn side_of(name: &str) -> f32 {
    let name = name.to_lowercase();
    let is_wide = ["arm", "shoulder", "leg", "hip", "thigh"].iter().any(|part| name.contains(part));
    let is_on =
        |word: &str, suffixes: [&str; 2]| name.contains(word) || suffixes.iter().any(|suffix| name.ends_with(suffix));
    f32::from(is_wide) * (f32::from(is_on("left", [".l", "_l"])) - f32::from(is_on("right", [".r", "_r"])))
}

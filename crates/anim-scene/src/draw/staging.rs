//! A camera, a floor and an upright pose for a bare capture or mesh. None of it is in the scene's numbers.

use std::f32::consts::TAU;
use std::sync::Arc;

use anim_math::{Affine3, Bounds, Rotation, Transform, Vec2, Vec3};
use anim_mesh::Mesh;
use anim_model::hierarchy::Character;
use anim_model::{Model, tables};
use anim_playback::Playback;
use anim_raster::{Camera, Checker, Color, DrawList, Fog, Instance, Light, LightKind, Size};

use super::figures::shows_limbs;
use crate::State;

const MOST_SAMPLES: u32 = 2000;

/// The camera follows the subject's mean place over about this many seconds on each side.
const SMOOTHING: f64 = 0.6;

/// The picture is this much wider than the subject's box needs.
const MARGIN: f32 = 1.04;

/// The floor is this share of a square below the subject, so that it does not cut through a face that lies on it.
const CLEARANCE: f32 = 0.005;

/// About the field of view along a row of poses, in radians.
const ROW_FOV: f32 = 0.4;

/// Poses keep their places in a strobe if this share of their path is gained.
const ONWARDS: f32 = 0.7;

/// A label takes about this share of the upper half of a picture.
const HEADROOM: f32 = 0.18;

/// Subjects whose sizes differ by more than this factor are taken to be in unknown units, and are framed apart.
const LIKE_SIZES: f32 = 3.0;

/// A second light, which keeps the side away from the sun readable.
const FILL: Color = Color(Vec3::new(0.2, 0.2, 0.21));

#[derive(Clone, Debug)]
pub(crate) struct Staging {
    /// Takes the file's up to +Y.
    upright: Rotation,
    /// The subject's box at evenly spaced times, upright.
    boxes: Vec<Bounds>,
    interval: f64,
    /// Half the size of a box about the camera's target that always holds the subject.
    reach: Vec3,
    floor: f32,
    /// The side of a square of the floor.
    square: f32,
    /// What [`Staging::corners_seen`] gives.
    corners: Vec<Vec3>,
    /// The angle about Y from which it is seen. A mesh has none, and is seen from all round.
    bearing: Option<f32>,
    /// Whether it is a row of poses, which a long lens shows all from the same side.
    is_row: bool,
    /// The share of the picture's upper half that is kept clear.
    headroom: f32,
}

impl Staging {
    /// For all of a `cast` at once, each upright and enlarged by its factor. What is dressed is in the frame of the first.
    pub(crate) fn new(cast: &[(&Playback, f32)]) -> Self {
        let models = || cast.iter().map(|own| own.0.model());
        let is_still =
            |character: &Character| character.performance.clip.frames() == 1 && !character.file.model.parts.is_empty();
        let character =
            models().find_map(|scene| scene.hierarchy().characters.first().filter(|character| !is_still(character)));
        let upright = upright(cast[0].0.model());
        let count =
            if character.is_some() { models().map(Model::frames).fold(1, u32::max).min(MOST_SAMPLES) } else { 1 };
        let interval = models().map(Model::duration).fold(0.0, f64::max) / f64::from(count);
        let mut leftwards = Vec3::ZERO;
        let mut boxes = Vec::new();
        for (index, &(playback, factor)) in cast.iter().enumerate() {
            let own = self::upright(playback.model());
            let states = (0..=count).filter_map(|sample| playback.at(f64::from(sample) * interval).ok());
            for (sample, state) in states.enumerate() {
                let bounds = subject_bounds(&state, own).transformed(&Affine3::from_scale(Vec3::splat(factor)));
                match boxes.get_mut(sample) {
                    Some(all) => *all = bounds.union(*all),
                    None => boxes.push(bounds),
                }
                if index == 0 {
                    leftwards +=
                        own * state.nodes().map(|(name, placement)| placement.position() * side_of(name)).sum::<Vec3>();
                }
            }
        }
        let floor = boxes.iter().map(|bounds| bounds.min.y).fold(f32::INFINITY, f32::min);
        // Three quarters on, from the front.
        let facing = leftwards.cross(Vec3::Y).normalize_or(Vec3::Z);
        let bearing = character.map(|_| libm::atan2f(facing.x, facing.z) + 0.7);
        let mut staging = Self {
            upright,
            boxes,
            interval,
            reach: Vec3::ZERO,
            floor,
            square: 0.0,
            corners: Vec::new(),
            is_row: false,
            headroom: 0.0,
            bearing,
        };
        let reach = |(sample, bounds): (usize, &Bounds)| {
            let target = staging.target(sample as f64 * interval);
            (bounds.max - target).max(target - bounds.min)
        };
        let reach = staging.boxes.iter().enumerate().map(reach).fold(Vec3::ZERO, Vec3::max);
        staging.reach = if reach.max_element() > 0.0 { reach } else { Vec3::ONE };
        staging.square = 0.5 * staging.reach.max_element();
        staging.corners = staging.corners_seen();
        staging
    }

    /// Gives `panels` the view and the scale of the first, with room for a label. Each comes with the metres in its unit.
    pub(crate) fn match_views(panels: &mut [(Self, f32)]) {
        let Some((first, first_unit)) = panels.first().cloned() else { return };
        let is_alike = |(own, unit): &(Self, f32)| {
            let ratio = own.square * unit / (first.square * first_unit);
            own.bearing.is_some() == first.bearing.is_some() && (1.0 / LIKE_SIZES..=LIKE_SIZES).contains(&ratio)
        };
        let mut corners = Vec::new();
        for (own, unit) in panels.iter_mut().filter(|panel| is_alike(panel)) {
            own.bearing = first.bearing;
            corners.extend(own.corners_seen().into_iter().map(|corner| corner * *unit));
        }
        for panel in panels {
            if is_alike(panel) {
                panel.0.corners = corners.iter().map(|corner| corner / panel.1).collect();
                panel.0.square = first.square * first_unit / panel.1;
            }
            panel.0.headroom = HEADROOM;
        }
    }

    /// The same with a camera that stands still and sees all of `poses` in a row from left to right, and how far each is to
    /// be moved. Those that travel less than their own size, or turn back, are spread out.
    pub(crate) fn for_strobe(self, poses: &[State<'_>]) -> (Self, Vec<Vec3>) {
        let mut boxes: Vec<Bounds> = poses.iter().map(|state| subject_bounds(state, self.upright)).collect();
        let size = boxes.iter().map(|own| own.size().max_element()).fold(0.0, f32::max);
        let travel = (boxes[boxes.len() - 1].center() - boxes[0].center()).with_y(0.0);
        let path: f32 = boxes.windows(2).map(|pair| (pair[1].center() - pair[0].center()).with_y(0.0).length()).sum();
        let goes_on = travel.length() > size.max(ONWARDS * path);
        let bearing = if goes_on { libm::atan2f(-travel.z, travel.x) } else { self.bearing.unwrap_or(0.6) };
        let to_camera = Transform { rotation: view_from(bearing).inverse(), ..Transform::IDENTITY }.to_affine();
        let width = boxes.iter().map(|own| own.transformed(&to_camera).size().x).sum::<f32>() / boxes.len() as f32;
        let step = view_from(bearing) * Vec3::X * width.max(0.3 * size);
        let into_row = |place: usize| (boxes[0].center() - boxes[place].center()).with_y(0.0) + step * place as f32;
        let shifts: Vec<Vec3> =
            (0..boxes.len()).map(|place| if goes_on { Vec3::ZERO } else { into_row(place) }).collect();
        boxes
            .iter_mut()
            .zip(&shifts)
            .for_each(|(own, &shift)| *own = own.transformed(&Affine3::from_translation(shift)));
        let whole = boxes.iter().copied().fold(boxes[0], Bounds::union);
        let corners = boxes
            .iter()
            .flat_map(|own| own.corners())
            .map(|corner| to_camera.transform_point3(corner - whole.center()));
        let back = self.upright.inverse();
        let staging = Self {
            corners: corners.collect(),
            boxes: vec![whole; self.boxes.len()],
            reach: self.reach.max(0.5 * whole.size()),
            bearing: Some(bearing),
            is_row: true,
            ..self
        };
        (staging, shifts.into_iter().map(|shift| back * shift).collect())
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

    /// The offsets from the target to each corner of each box, in the frame of a camera that has it in view.
    fn corners_seen(&self) -> Vec<Vec3> {
        let bearings: Vec<f32> =
            self.bearing.map_or_else(|| (0..36).map(|step| step as f32 * TAU / 36.0).collect(), |only| vec![only]);
        let mut corners = Vec::new();
        for to_camera in bearings.into_iter().map(|bearing| view_from(bearing).inverse()) {
            for (sample, bounds) in self.boxes.iter().enumerate() {
                let target = self.target(sample as f64 * self.interval);
                corners.extend(bounds.corners().map(|corner| to_camera * (corner - target)));
            }
        }
        corners
    }

    /// The least distance from which all of those are inside a picture of `size`, with a margin.
    fn distance(&self, camera: &Camera, size: Size) -> f32 {
        let half = Vec2::new(size.width() as f32 / size.height() as f32, 1.0) * (camera.half_height() / MARGIN);
        let needed = self.corners.iter().map(|corner| {
            let height = (corner.y / (1.0 - self.headroom)).max(-corner.y);
            corner.z + (Vec2::new(corner.x.abs(), height) / half).max_element()
        });
        Some(needed.fold(0.0, f32::max)).filter(|distance| *distance > 0.0).unwrap_or(3.0)
    }

    /// Moves all of `list` upright, and adds the stage. The list's camera is that of the table `camera`.
    pub(crate) fn dress(&self, list: &mut DrawList, state: &State<'_>, camera: &tables::camera::Camera, size: Size) {
        move_all(list, self.upright, 1.0, Vec3::ZERO);

        let bearing = self.bearing.unwrap_or(0.6 + TAU * (state.time / state.model.duration()) as f32);
        let is_lens_chosen = camera.height.is_some() || state.model[camera.fov.id(0)].origin().is_given();
        let long_lens = (self.is_row && !is_lens_chosen)
            .then(|| ROW_FOV * size.height() as f32 / size.width().max(size.height()) as f32);
        let mut own = list.camera;
        own.fov = long_lens.unwrap_or(own.fov);
        let target = self.target(state.time);
        let distance = self.distance(&own, size);
        let is_set = |vector| state.model.registry().is_given(vector);
        let position = match camera.node {
            Some(_) => self.upright * own.position,
            None if is_set(camera.position) => own.position,
            None => target + view_from(bearing) * Vec3::Z * distance,
        };
        let aim = match camera.target.or(camera.node) {
            Some(_) => self.upright * own.target(),
            None if is_set(camera.look_at) => own.target(),
            None => target,
        };
        list.camera = camera.fit(state, Camera::looking_at(position, aim));
        list.camera.rotation = list.camera.rotation * camera.roll(state);
        list.camera.fov = long_lens.unwrap_or(list.camera.fov);
        list.sky = state.sky(&list.camera);

        if state.model.picture().lights.is_empty() {
            let from = |way: Vec3| LightKind::Sun { direction: Rotation::from_axis_angle(Vec3::Y, bearing) * -way };
            list.lights[0].kind = from(Vec3::new(-0.7, 1.0, 0.6));
            list.lights.push(Light::new(from(Vec3::new(0.8, 0.1, 0.7)), FILL));
        }

        // The floor moves with the camera by whole pairs of squares, so that it seems to stand still.
        let square = self.square;
        let far = distance.max(position.distance(target));
        let middle = ((target / (2.0 * square)).round() * (2.0 * square)).with_y(self.floor - CLEARANCE * square);
        let mut floor = Instance::new(
            Arc::new(Mesh::plane(Vec2::splat(20.0 * far))),
            Affine3::from_translation(middle),
            Color::from_srgb8([222, 224, 226]),
        );
        floor.checker = Some(Checker::new(Vec2::splat(square), Color::from_srgb8([190, 195, 202])));
        floor.material.specular = 0.0;
        list.meshes.extend((!state.model.picture().render.transparent).then_some(floor));
        list.fog.get_or_insert(Fog::new(far + self.reach.length(), 5.0 * far + self.reach.length()));
    }
}

/// The turn that takes a scene's up to +Y.
pub(crate) fn upright(scene: &Model) -> Rotation {
    Rotation::between(scene.up(), Vec3::Y)
}

/// Turns, enlarges and then shifts all the things of a list.
pub(crate) fn move_all(list: &mut DrawList, rotation: Rotation, factor: f32, shift: Vec3) {
    let affine = Transform { translation: shift, rotation, scale: Vec3::splat(factor) }.to_affine();
    let moved = |point: Vec3| rotation * point * factor + shift;
    list.meshes.iter_mut().for_each(|instance| instance.affine = affine * instance.affine);
    for particle in list.swarms.iter_mut().flat_map(|swarm| &mut swarm.particles) {
        particle.center = moved(particle.center);
        particle.velocity = rotation * particle.velocity * factor;
        particle.radius *= factor;
    }
    list.lines.iter_mut().for_each(|line| line.ends = line.ends.map(moved));
}

/// A camera's rotation at a bearing, looking a little down.
fn view_from(bearing: f32) -> Rotation {
    Rotation::from_axis_angle(Vec3::Y, bearing) * Rotation::from_axis_angle(Vec3::X, -0.25)
}

fn subject_bounds(state: &State<'_>, upright: Rotation) -> Bounds {
    let turn = Transform { rotation: upright, ..Transform::IDENTITY }.to_affine();
    let shapes = state.shapes().map(|(_, instance)| instance.mesh.bounds().transformed(&(turn * instance.affine)));
    let limbs = state.model.hierarchy().characters.iter().filter(|character| shows_limbs(state, character)).flat_map(
        |character| {
            character.limbs.iter().map(|limb| {
                let (node, ends, radius) = state.model.hierarchy().capsule(character, limb, state);
                let affine = turn * state.world(node).affine;
                Bounds::around(ends.map(|end| affine.transform_point3(end)))
                    .grown(radius * affine.matrix3.x_axis.length())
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

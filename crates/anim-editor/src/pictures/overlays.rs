//! What the editor adds to a picture: a grid, the selected node's outline and path, and onion skins.

use anim_math::Vec3;
use anim_raster::{
    Background, Color, DrawList, Image, Line, Look, ObjectId, ObjectMap, Particle, Quality, Renderer, Swarm,
};
use anim_scene::{Diagnostic, Scene};

use super::Order;
use crate::widgets::{AXES, GOLD};

/// A path reaches this many seconds before the time and after it, with at most this many points on each side.
const PATH_SECONDS: f64 = 1.5;
const PATH_POINTS: f64 = 45.0;

/// Each skin's seconds from the time, its tint, and its strength.
const SKINS: [(f64, [u8; 3], f32); 4] =
    [(-0.2, EARLIER, 0.25), (0.2, LATER, 0.25), (-0.1, EARLIER, 0.45), (0.1, LATER, 0.45)];
const EARLIER: [u8; 3] = [255, 110, 90];
const LATER: [u8; 3] = [80, 200, 255];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Overlays {
    pub(crate) has_grid: bool,
    pub(crate) has_path: bool,
    pub(crate) has_onion_skins: bool,
}

impl Overlays {
    pub(super) fn draw(
        self,
        renderer: &mut Renderer,
        (scene, time): (&Scene, f64),
        list: &mut DrawList,
        order: &Order,
    ) -> Result<(Image, ObjectMap), Diagnostic> {
        let active = order.selected.last().map_or("", String::as_str);
        if self.has_grid {
            add_grid(list);
        }
        if self.has_path {
            add_path(list, scene, order, active)?;
        }
        list.lines.extend(
            solved_path(scene, active)?.windows(2).map(|ends| Line::new([ends[0], ends[1]], Color::from_srgb8(LATER))),
        );
        let (mut image, objects) = renderer.render_with_objects(list, order.shot.size, order.shot.quality);
        let selected = crate::outline::objects_under(scene, &order.selected);
        let is_selected =
            |object: Option<ObjectId>| object.is_some_and(|object| selected.binary_search(&object).is_ok());
        if selected.is_empty() {
            return Ok((image, objects));
        }
        let mut inside = Vec::with_capacity(image.pixels().len());
        for run in objects.pixels().chunk_by(|a, b| a == b) {
            inside.extend(std::iter::repeat_n(is_selected(run[0]), run.len()));
        }

        for (offset, tint, strength) in
            SKINS.into_iter().filter(|skin| self.has_onion_skins && scene.checked_time(time + skin.0).is_ok())
        {
            let mut skin = scene.draw_list(time + offset, order.shot.size, &Default::default())?;
            (skin.camera, skin.background, skin.fog) = (list.camera, Background::Transparent, None);
            skin.meshes.retain(|mesh| is_selected(mesh.object));
            skin.swarms.retain(|swarm| is_selected(swarm.object));
            skin.lights.iter_mut().for_each(|light| light.shadows = None);
            skin.lines.clear();
            let skin = renderer.render(&skin, order.shot.size, Quality::Draft);
            for ((pixel, ghost), _) in image
                .pixels_mut()
                .iter_mut()
                .zip(skin.pixels())
                .zip(&inside)
                .filter(|((_, ghost), inside)| ghost[3] > 0 && !**inside)
            {
                (0..3).for_each(|part| {
                    pixel[part] = (f32::from(pixel[part]) * (1.0 - strength)
                        + f32::from(ghost[part].midpoint(tint[part])) * strength)
                        as u8
                });
            }
        }
        outline(&mut image, &inside);
        Ok((image, objects))
    }
}

/// Colours the pixels that are just outside those that are `inside`.
fn outline(image: &mut Image, inside: &[bool]) {
    let width = image.size().width() as usize;
    let rows: Vec<&[bool]> = inside.chunks(width).collect();
    for (y, pixels) in image.pixels_mut().chunks_mut(width).enumerate() {
        let [above, own, below] = [y.saturating_sub(1), y, y + 1].map(|row| rows[row.min(rows.len() - 1)]);
        for (x, pixel) in pixels.iter_mut().enumerate() {
            if (above[x] | below[x] | own[x.saturating_sub(1)] | own[(x + 1).min(width - 1)]) & !own[x] {
                *pixel = GOLD.to_array();
            }
        }
    }
}

/// The ground's squares, in a size that suits the view, with X and Z in their colours. Seen along the ground, it stands
/// behind the scene instead.
fn add_grid(list: &mut DrawList) {
    const REACH: i8 = 20;
    let camera = list.camera;
    let back = camera.rotation * Vec3::Z;
    let spacing = libm::exp10f(libm::log10f(0.9 * camera.focus * camera.half_height()).floor()).clamp(1e-4, 1e6);
    let normal = if camera.is_orthographic && back.y.abs() < 1e-3 { back.abs().max_position() } else { 1 };
    let mut middle = (camera.target() / spacing).round() * spacing;
    // Just off the ground, so that a floor does not hide it.
    middle[normal] = if normal == 1 {
        1e-3 * camera.focus * back.y.signum()
    } else {
        (camera.target() - back * 2.0 * camera.focus)[normal]
    };
    for [along, across] in [[1, 2], [2, 1]].map(|axes| axes.map(|axis| (normal + axis) % 3)) {
        for step in -REACH..=REACH {
            let center = middle + Vec3::AXES[across] * (spacing * f32::from(step));
            let is_axis = center[across].abs() < 0.5 * spacing;
            let [red, green, blue, _] = if is_axis { AXES[along] } else { egui::Color32::from_gray(128) }.to_array();
            let ends = [-REACH, REACH].map(|end| center + Vec3::AXES[along] * (spacing * f32::from(end)));
            let mut line = Line::new(ends, Color::from_srgb8([red, green, blue]));
            line.opacity = if is_axis { 0.5 } else { 0.25 };
            list.lines.push(line);
        }
    }
}

/// Draws the motion path, with a dot at each frame, whose spacing shows the speed.
fn add_path(list: &mut DrawList, scene: &Scene, order: &Order, table: &str) -> Result<(), Diagnostic> {
    let reach = (PATH_SECONDS * scene.fps()) as u32;
    let mut dots = Vec::<Particle>::new();
    let stride = (f64::from(reach) / PATH_POINTS).ceil().max(1.0) as u32;
    let now = order.moment.frame;
    for frame in
        (now.saturating_sub(reach).next_multiple_of(stride)..=scene.frames().min(now + reach)).step_by(stride as usize)
    {
        let state = if order.particles == Some(order.moment) {
            scene.at(scene.time_of(frame))
        } else {
            scene.keyed_at(scene.time_of(frame))
        };
        let Some(place) = state?.placement_of(table) else { return Ok(()) };
        let color = Color::from_srgb8(if frame <= now { EARLIER } else { LATER });
        list.lines.extend(dots.last().map(|last| Line::new([last.center, place.position()], color)).map(|mut line| {
            (line.is_on_top, line.width) = (true, 1.5);
            line
        }));
        dots.push(Particle::new(place.position(), 0.0, color));
    }
    list.swarms.push(Swarm::new(Look::Point { pixels: 4.0 }, dots));
    Ok(())
}

/// The path through the world of what the table of a trajectory or a jumper moves; empty for any other.
fn solved_path(scene: &Scene, table: &str) -> Result<Vec<Vec3>, Diagnostic> {
    const SEGMENTS: u32 = 200;
    let mut tasks =
        scene.tasks().motions.iter().filter(|task| !matches!(task.kind, anim_model::tasks::Kind::Adjust(_)));
    let Some(node) = tasks.find(|task| task.table() == table).map(|task| task.nodes()[0]) else {
        return Ok(Vec::new());
    };
    let solved = scene.playback().solved()?;
    let time_of = |point: u32| scene.duration() * f64::from(point) / f64::from(SEGMENTS);
    (0..=SEGMENTS).map(|point| Ok(scene.pose(time_of(point), &solved)?.world(node).position())).collect()
}

//! Handles on the selected table's own points: a cage's vertices, edges and faces, or a task's waypoints.

use anim_math::Vec3;
use anim_scene::edit::{CageOutline, Command, Point};
use egui::{Color32, Painter, Pos2, Shape, Stroke};

use super::Screen;
use crate::session::Session;
use crate::widgets::GOLD;

/// How near the pointer must be to a handle, in points.
const NEAR: f32 = 9.0;

const WIRE: Color32 = Color32::from_rgb(150, 200, 255);
const CREASE: Color32 = Color32::from_rgb(255, 90, 200);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Handle {
    Point(usize),
    Edge([u32; 2]),
    Face(usize),
}

/// A point, or a face's points, being dragged across the view.
pub(super) struct Grip {
    /// Each with its place at the start.
    points: Vec<(usize, Vec3)>,
    screen: Screen,
    /// Where the handle was seen, its depth, and where the pointer was.
    start: (Pos2, f32, Pos2),
    last: Pos2,
}

pub(super) struct Handles {
    points: Vec<Point>,
    cage: Option<CageOutline>,
    /// The edges that have some sharpness now.
    creases: Vec<[u32; 2]>,
    /// For each face, whether it is turned to the eye.
    fronts: Vec<bool>,
    screen: Screen,
}

impl Handles {
    /// A cage has handles only if it `is_wanted`, as they would hide the node's own.
    pub(super) fn of(session: &Session, screen: Screen, is_wanted: bool) -> Option<Self> {
        if session.selected.starts_with("node.") && !is_wanted {
            return None;
        }
        let state = session.scene().keyed_at(session.time()).ok()?;
        let points = anim_scene::edit::Point::all_of(&state, &session.selected);
        let cage = anim_scene::edit::CageOutline::of(session.scene(), &session.selected);
        let creases = cage.iter().flat_map(|cage| &cage.creases).filter(|crease| state.number(crease.1) > 0.0);
        let mut handles =
            Self { creases: creases.map(|crease| crease.0).collect(), points, cage, fronts: Vec::new(), screen };
        handles.fronts = handles.fronts();
        Some(handles).filter(|handles| !handles.points.is_empty())
    }

    /// Outwards is taken from the sign of the volume, and a sheet that is seen from behind is all front.
    fn fronts(&self) -> Vec<bool> {
        let center = self.points.iter().map(|point| point.position).sum::<Vec3>() / self.points.len() as f32;
        let plane = |face: &Vec<u32>| {
            let middle = self.middle(face);
            let arm = |vertex: u32| self.points[vertex as usize].position - middle;
            (middle, sides(face).map(|[a, b]| arm(a).cross(arm(b))).sum::<Vec3>())
        };
        let volume: f32 = self.faces().map(plane).map(|(middle, area)| area.dot(middle - center)).sum();
        let is_front =
            |(middle, area): (Vec3, Vec3)| area.dot(self.screen.camera.position - middle) * volume.signum() > 0.0;
        let fronts: Vec<bool> = self.faces().map(plane).map(is_front).collect();
        if fronts.contains(&true) { fronts } else { vec![true; fronts.len()] }
    }

    fn middle(&self, vertices: &[u32]) -> Vec3 {
        vertices.iter().map(|&vertex| self.points[vertex as usize].position).sum::<Vec3>() / vertices.len() as f32
    }

    fn faces(&self) -> impl Iterator<Item = &Vec<u32>> {
        self.cage.iter().flat_map(|cage| &cage.faces)
    }

    fn front_faces(&self) -> impl Iterator<Item = (usize, &Vec<u32>)> {
        self.faces().enumerate().filter(|(index, _)| self.fronts[*index])
    }

    /// Each handle but those on the far side of a cage, where it is seen, and its depth.
    fn all(&self) -> impl Iterator<Item = (Handle, (Pos2, f32))> {
        let mut is_shown = vec![self.cage.is_none(); self.points.len()];
        self.front_faces().flat_map(|face| face.1).for_each(|&vertex| is_shown[vertex as usize] = true);
        let points = self.points.iter().enumerate().filter(move |(index, _)| is_shown[*index]);
        let points = points.map(|(index, point)| (Handle::Point(index), point.position));
        let edges = self.front_faces().flat_map(|face| sides(face.1));
        let edges = edges.map(|[a, b]| (Handle::Edge([a.min(b), a.max(b)]), self.middle(&[a, b])));
        let faces = self.front_faces().map(|(index, face)| (Handle::Face(index), self.middle(face)));
        points.chain(edges).chain(faces).filter_map(|(handle, place)| Some((handle, self.screen.of(place)?)))
    }

    /// The handle under the pointer. Of those about as near, a point comes first, and then the nearest to the eye.
    pub(super) fn at(&self, pointer: Pos2) -> Option<Handle> {
        let rank = |(handle, (seen, depth)): &(Handle, (Pos2, f32))| {
            (!matches!(handle, Handle::Point(_)), (seen.distance(pointer) / 4.0) as u32, depth.to_bits())
        };
        self.all().filter(|(_, (seen, _))| seen.distance(pointer) <= NEAR).min_by_key(rank).map(|own| own.0)
    }

    pub(super) fn grip(&self, handle: Handle, pointer: Pos2) -> Option<Grip> {
        let vertices = match handle {
            Handle::Point(index) => vec![index as u32],
            Handle::Edge(ends) => ends.into(),
            Handle::Face(face) => self.faces().nth(face)?.clone(),
        };
        let (seen, depth) = self.screen.of(self.middle(&vertices))?;
        let points = vertices.iter().map(|&vertex| (vertex as usize, self.points[vertex as usize].position)).collect();
        Some(Grip { points, screen: self.screen, start: (seen, depth, pointer), last: pointer })
    }

    pub(super) fn paint(&self, painter: &Painter, lit: [Option<Handle>; 2]) {
        let seen = |vertex: u32| Some(self.screen.of(self.points[vertex as usize].position)?.0);
        let wires = self.faces().zip(&self.fronts).flat_map(|(face, &is_front)| {
            sides(face).map(move |edge| (edge, Stroke::new(1.0, WIRE.gamma_multiply(if is_front { 0.6 } else { 0.1 }))))
        });
        for ([a, b], stroke) in wires.chain(self.creases.iter().map(|&edge| (edge, Stroke::new(2.5, CREASE)))) {
            painter.extend(seen(a).zip(seen(b)).map(|ends| Shape::line_segment(ends.into(), stroke)));
        }
        for (handle, (place, _)) in self.all() {
            let is_lit = lit.contains(&Some(handle));
            let radius = if self.cage.is_some() { 3.5 } else { 6.0 };
            match handle {
                Handle::Point(_) => {
                    _ = painter.circle(
                        place,
                        radius,
                        if is_lit { GOLD } else { Color32::WHITE },
                        Stroke::new(1.0, Color32::BLACK),
                    )
                }
                _ if is_lit => _ = painter.circle_filled(place, 5.0, GOLD),
                Handle::Face(_) => _ = painter.circle_filled(place, 1.8, WIRE),
                Handle::Edge(_) => {}
            }
        }
    }
}

fn sides(face: &[u32]) -> impl Iterator<Item = [u32; 2]> {
    (0..face.len()).map(|corner| [face[corner], face[(corner + 1) % face.len()]])
}

impl Grip {
    pub(super) fn follow(&mut self, session: &mut Session, pointer: Pos2) {
        let (seen, depth, start) = self.start;
        if pointer == self.last || (self.last == start && pointer.distance(start) < 2.0) {
            return;
        }
        let mut shift = self.screen.point(seen + (pointer - start), depth) - self.screen.point(seen, depth);
        // A jumper's contact slides along the ground, in its own plane.
        if session.selected.starts_with("jumper.") {
            shift *= Vec3::X;
        }
        self.last = pointer;
        session.clock.is_playing = false;
        let table = &session.selected;
        let time = session.time();
        let keying = session.keying();
        let moved = |&(index, from): &(usize, Vec3)| Command::MovePoint {
            table: table.clone(),
            index,
            position: from + shift,
            time,
            keying,
        };
        session.apply(&Command::All(self.points.iter().map(moved).collect()));
    }
}

//! Icons and wires for what has no shape to be seen by: lights, cameras, emitters, forces, colliders, goals and paths.

use std::f32::consts::TAU;

use anim_document::split_path;
use anim_math::{Affine3, Bounds, Rotation, Vec3};
use anim_scene::State;
use anim_scene::edit::{Point, PointKind};
use egui::{Align2, Color32, FontId, Painter, Pos2, Stroke, Vec2, vec2};

use super::Screen;
use crate::outline::{OutlineItem, outline};
use crate::session::Session;
use crate::widgets::GOLD;

/// An icon's radius, in points.
const RADIUS: f32 = 10.0;

/// Past this many, only what is selected has a guide.
const MOST_GUIDES: usize = 150;

pub(super) struct Guide {
    pub(super) table: String,
    icon: Icon,
    /// What acts everywhere has no place, and its icon stands in a corner.
    pub(super) place: Option<Vec3>,
    pub(super) wires: Vec<Vec<Vec3>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Icon {
    Light,
    Camera,
    Emitter,
    Force,
    Collider,
    Goal,
    Path,
    Matter,
    Empty,
}

pub(super) fn guides(session: &Session, state: &State<'_>) -> Vec<Guide> {
    let mut things: Vec<(Icon, OutlineItem)> =
        outline(&session.editor).into_iter().filter_map(|own| Some((icon(session, &own)?, own))).collect();
    if things.len() > MOST_GUIDES {
        things.retain(|(_, thing)| session.is_selected(&thing.table));
    }
    things.into_iter().map(|(icon, thing)| Guide::of(session, state, icon, thing.table)).collect()
}

fn icon(session: &Session, thing: &OutlineItem) -> Option<Icon> {
    let hierarchy = session.scene().hierarchy();
    let item = || session.editor.document().root.at(&split_path(&thing.table));
    Some(match thing.group {
        "" if thing.table == "camera" => Icon::Camera,
        "cameras" => Icon::Camera,
        "light" => Icon::Light,
        "emitter" | "heater" => Icon::Emitter,
        "force" => Icon::Force,
        // One that only follows a shape is moved with that.
        "collider"
            if ["mesh", "figure"].contains(&item()?.word("kind")?)
                || (item()?.word("kind")? == "plane" && item()?.get("node").is_some()) =>
        {
            return None;
        }
        "collider" => Icon::Collider,
        "goal" | "aim" | "adjust" => Icon::Goal,
        "trajectory" | "jumper" => Icon::Path,
        "constraint" => {
            [("path", Icon::Path), ("sphere", Icon::Collider)]
                .into_iter()
                .find(|own| item().and_then(|item| item.word("kind")) == Some(own.0))?
                .1
        }
        "figure" => {
            if item()?.get("path").is_some() {
                Icon::Path
            } else {
                Icon::Empty
            }
        }
        "particles" => item()?.get("fill").map(|_| Icon::Matter)?,
        "strand" | "cloth" | "soft" | "liquid" | "gas" => Some(Icon::Matter)
            .filter(|_| item().is_some_and(|item| item.get("node").is_none()) || session.is_selected(&thing.table))?,
        "node" if !thing.is_joint => {
            let id = hierarchy.frame_of(&split_path(&thing.table))?;
            (hierarchy.node(id)?.shape.is_none() && hierarchy.skeleton.children(id).is_empty())
                .then_some(Icon::Empty)?
        }
        _ => return None,
    })
}

fn ring(center: Vec3, normal: Vec3, radius: f32) -> Vec<Vec3> {
    let normal = normal.normalize_or(Vec3::Y);
    (0..=32)
        .map(|step| {
            center
                + Rotation::from_axis_angle(normal, step as f32 * TAU / 32.0) * normal.any_orthonormal_vector() * radius
        })
        .collect()
}

fn box_edges(frame: Affine3, [min, max]: [Vec3; 2]) -> Vec<Vec<Vec3>> {
    let corner = |bits: usize| {
        frame.transform_point3(Vec3::from(
            [0, 1, 2].map(|axis| if bits >> axis & 1 == 0 { min[axis] } else { max[axis] }),
        ))
    };
    let edges = (0..8).flat_map(|bits| {
        [1, 2, 4].into_iter().filter(move |axis| bits & axis == 0).map(move |axis| [bits, bits | axis])
    });
    edges.map(|ends| ends.map(corner).into()).collect()
}

impl Guide {
    fn of(session: &Session, state: &State<'_>, icon: Icon, table: String) -> Self {
        let scene = state.model;
        let points = session.editor.points(state, &table);
        let of_kind = |kind: PointKind| points.iter().filter(move |point| point.kind == kind);
        let places: Vec<Vec3> = of_kind(PointKind::Place).map(|point| point.position).collect();
        let waypoints: Vec<Vec3> = of_kind(PointKind::Waypoint).map(|point| point.position).collect();
        let middle = (!places.is_empty()).then(|| Bounds::around(places.iter().copied()).center());
        let place = state.placement_of(&table).map(|own| own.position()).or(middle).or(waypoints.first().copied());
        let number = |key: &str| Some(state.number(scene.property(&format!("{table}.{key}")).ok()?) as f32);
        let named = |key: &str| {
            let name = session.editor.document().root.at(&split_path(&table))?.word(key)?;
            Some(state.world(scene.hierarchy().frame_of(&["node".to_owned(), name.to_owned()])?).position())
        };

        let mut wires = Vec::new();
        for Point { path, position, kind, frame, .. } in &points {
            let start = frame.translation;
            match kind {
                PointKind::Target => wires.extend(place.map(|place| vec![place, *position])),
                PointKind::Direction | PointKind::Vector => wires.push(vec![start, *position]),
                PointKind::Radius => wires.extend(
                    places
                        .iter()
                        .flat_map(|&center| Vec3::AXES.map(|axis| ring(center, axis, start.distance(*position)))),
                ),
                PointKind::Place if path.ends_with(".max") => {
                    wires.extend(box_edges(
                        *frame,
                        [places[0], *position].map(|corner| frame.inverse().transform_point3(corner)),
                    ));
                }
                PointKind::Place if path.ends_with(".to") => wires.push(places.clone()),
                _ => {}
            }
            if path.ends_with(".normal") {
                wires.push(ring(start, *position - start, 1.0));
            }
        }
        if let Ok(path) = anim_skeleton::Path::through(&waypoints) {
            let along = (0..=64).map(|step| path.at(path.length() * f64::from(step) / 64.0).0);
            wires.extend(
                (icon == Icon::Path && !table.starts_with("trajectory.") && !table.starts_with("jumper."))
                    .then(|| along.collect()),
            );
        }
        let tip = named("target").or(of_kind(PointKind::Direction).next().map(|point| point.position));
        if let (Icon::Light, Some(angle), Some(place), Some(tip)) = (icon, number("angle"), place, tip) {
            let rim = ring(tip, tip - place, place.distance(tip) * libm::tanf(angle.min(80.0).to_radians()));
            wires.extend(rim.iter().step_by(8).map(|&point| vec![place, point]).chain([rim.clone()]));
        }
        if let Some(camera) = scene.picture().cameras.of_table(&table).map(|camera| camera.at(state)) {
            let aspect = scene.size().width() as f32 / scene.size().height() as f32;
            let corners = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0]];
            let corners = corners.map(|[x, y]| camera.unproject([x * aspect, y].into(), 0.15 * camera.focus));
            wires.extend(corners.iter().map(|&corner| vec![camera.position, corner]).chain([corners.into()]));
        }
        wires.extend(place.zip(named("node")).filter(|_| icon == Icon::Goal).map(|(goal, node)| vec![goal, node]));
        // A pin that is off has nothing to show.
        let is_idle = icon == Icon::Goal && number("influence") == Some(0.0) && !session.is_selected(&table);
        Self { icon, place: if is_idle { Some(Vec3::NAN) } else { place }, wires, table }
    }
}

/// Each guide that is in view, with where its icon is.
pub(super) fn icons(guides: &[Guide], screen: Screen) -> impl Iterator<Item = (&Guide, Pos2)> {
    let mut corner = (1..).map(move |place| screen.rect.min + vec2(place as f32 * 2.4 * RADIUS - 6.0, 18.0));
    // A goal's stands beside its place, which is on a joint that must stay within reach.
    let aside = |guide: &Guide| if guide.icon == Icon::Goal { vec2(14.0, 14.0) } else { Vec2::ZERO };
    guides.iter().filter_map(move |guide| {
        Some((guide, guide.place.map_or_else(|| corner.next(), |place| Some(screen.of(place)?.0 + aside(guide)))?))
    })
}

pub(super) fn guide_at(guides: &[Guide], screen: Screen, pointer: Pos2) -> Option<&Guide> {
    let near =
        icons(guides, screen).map(|(guide, place)| (place.distance(pointer), guide)).filter(|found| found.0 <= RADIUS);
    near.min_by(|a, b| a.0.total_cmp(&b.0)).map(|found| found.1)
}

/// Wires show for what is selected or `lit`, and for paths.
pub(super) fn paint(painter: &Painter, guides: &[Guide], session: &Session, screen: Screen, lit: Option<&str>) {
    let color_of = |guide: &Guide| if session.is_selected(&guide.table) { GOLD } else { Color32::from_gray(225) };
    for guide in
        guides.iter().filter(|own| session.is_selected(&own.table) || lit == Some(&own.table) || own.icon == Icon::Path)
    {
        guide
            .wires
            .iter()
            .for_each(|wire| screen.line(painter, wire, Stroke::new(1.2, color_of(guide).gamma_multiply(0.8))));
    }
    for (guide, place) in icons(guides, screen) {
        painter.circle_filled(place, RADIUS, Color32::from_black_alpha(150));
        for line in guide.icon.lines() {
            painter.line(line.into_iter().map(|point| place + point).collect(), Stroke::new(1.3, color_of(guide)));
        }
        if lit == Some(&guide.table) {
            let name = painter.layout_no_wrap(guide.table.clone(), FontId::proportional(12.0), Color32::WHITE);
            let rect = Align2::LEFT_TOP.anchor_size(place + vec2(RADIUS, RADIUS + 4.0), name.size());
            painter.rect_filled(rect.expand(3.0), 3.0, Color32::from_black_alpha(200));
            painter.galley(rect.min, name, Color32::WHITE);
        }
    }
}

impl Icon {
    /// Its strokes, in points from its middle.
    fn lines(self) -> Vec<Vec<Vec2>> {
        let circle =
            |radius: f32| (0..=12).map(|step| Vec2::angled(step as f32 * TAU / 12.0) * radius).collect::<Vec<_>>();
        let rays = |count: u8, from: f32, to: f32| {
            (0..count).map(move |ray| {
                [from, to].map(|own| Vec2::angled(f32::from(ray) * TAU / f32::from(count)) * own).to_vec()
            })
        };
        let lines = |lines: &[&[[i8; 2]]]| {
            lines.iter().map(|line| line.iter().map(|&[x, y]| vec2(x.into(), y.into())).collect()).collect()
        };
        match self {
            Self::Light => rays(8, 4.5, 7.5).chain([circle(2.5)]).collect(),
            Self::Goal => rays(4, 2.0, 8.0).chain([circle(5.0)]).collect(),
            Self::Empty => rays(4, 0.0, 6.0).collect(),
            Self::Camera => {
                lines(&[&[[-6, -4], [2, -4], [2, 4], [-6, 4], [-6, -4]], &[[2, 0], [7, -3], [7, 3], [2, 0]]])
            }
            Self::Emitter => lines(&[&[[0, 6], [0, -6]], &[[0, 6], [-2, 0], [-6, -3]], &[[0, 6], [2, 0], [6, -3]]]),
            Self::Force => lines(&[&[[0, -6], [0, 6]], &[[-4, 2], [0, 6], [4, 2]]]),
            Self::Collider => lines(&[&[[-6, 5], [6, 5]], &[[-5, -4], [0, 4], [5, -4]]]),
            Self::Path => lines(&[&[[-6, 5], [-4, 0], [0, 0], [4, 0], [6, -5]]]),
            Self::Matter => lines(&[&[[0, -7], [4, 1], [3, 4], [0, 6], [-3, 4], [-4, 1], [0, -7]]]),
        }
    }
}

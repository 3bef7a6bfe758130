//! The tables that a scene may have at its top.

use super::{
    body, camera, collider, constraint, curve, emitter, figure, film, force, goal, light, line, matter, node,
    particles, render, settings, task,
};
use crate::property::{Declared, Section};

/// A key at the top of a scene that is not among its settings.
pub(super) struct Group {
    pub(super) key: &'static str,
    /// Whether it holds tables `[key.NAME]`, rather than being one.
    pub(super) has_members: bool,
    pub(super) section: fn() -> Section,
}

const fn one<T: Declared>(key: &'static str) -> Group {
    Group { key, has_members: false, section: Section::of::<T> }
}

const fn named<T: Declared>(key: &'static str) -> Group {
    Group { has_members: true, ..one::<T>(key) }
}

pub(super) const GROUPS: &[Group] = &[
    one::<camera::Camera>("camera"),
    named::<camera::Camera>("cameras"),
    one::<render::Render>("render"),
    one::<render::Sound>("sound"),
    named::<light::Light>("light"),
    named::<line::Lines>("line"),
    named::<node::Node>("node"),
    named::<figure::Figure>("figure"),
    named::<figure::Layer>("layer"),
    named::<figure::Warp>("warp"),
    named::<goal::Goal>("goal"),
    named::<settings::Control>("control"),
    named::<curve::CurveTable>("curve"),
    named::<particles::Particles>("particles"),
    named::<matter::Strand>("strand"),
    named::<matter::Cloth>("cloth"),
    named::<matter::Soft>("soft"),
    named::<matter::Liquid>("liquid"),
    named::<matter::Gas>("gas"),
    named::<matter::Heater>("heater"),
    named::<body::Joint>("joint"),
    named::<task::Trajectory>("trajectory"),
    named::<task::Jumper>("jumper"),
    named::<task::Adjust>("adjust"),
    named::<task::Aim>("aim"),
    named::<emitter::Emitter>("emitter"),
    named::<force::Force>("force"),
    named::<collider::Collider>("collider"),
    named::<constraint::Constraint>("constraint"),
];

/// The keys at the top of a scene that are not among its settings.
pub(crate) fn other_keys() -> Vec<&'static str> {
    ["format"].into_iter().chain(GROUPS.iter().map(|group| group.key)).collect()
}

/// The groups of named tables.
pub fn named_groups() -> impl Iterator<Item = &'static str> {
    GROUPS.iter().filter(|group| group.has_members).map(|group| group.key)
}

/// The keys of the tables of a group, or for `""` of the top level; `"film"` and `"shot"` are a film file's.
pub fn section_of(key: &str) -> Option<Section> {
    match key {
        "" => Some(Section::of::<settings::Settings>()),
        "film" => Some(Section::of::<film::Film>()),
        "shot" => Some(Section::of::<film::Shot>()),
        _ => GROUPS.iter().find(|group| group.key == key).map(|group| (group.section)()),
    }
}

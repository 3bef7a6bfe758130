//! The scene reference, written from the declarations.

use std::fmt::Write;

use super::{
    body, cage, camera, collider, curve, emitter, figure, film, force, goal, light, line, matter, node, particles,
    render, settings, shape, task,
};
use crate::property::{Declared, Section};

const INTRODUCTION: &str = "# Scene reference

Every table and key of a scene file. `animator reference` prints this page; [the scene file](scenes.md) explains how
they fit together. Units are metres, seconds, kilograms and degrees. A colour is `\"#rrggbb\"`, or sRGB `[r, g, b]` from
0 to 1. A key marked ◆ can be driven by a curve.
";

/// The Markdown page that lists every table and key of a scene file.
pub fn reference() -> String {
    let sections = [
        ("Top level", section::<settings::Settings>()),
        ("`[camera]`, `[cameras.NAME]`", section::<camera::Camera>()),
        ("`[render]`", section::<render::Render>()),
        ("`[sound]`", section::<render::Sound>()),
        ("`[light.NAME]`", section::<light::Light>()),
        ("`[line.NAME]`", section::<line::Lines>()),
        ("`[node.NAME]`", section::<node::Node>()),
        ("Shapes", Section { description: "Each is centred on its node.", ..section::<shape::ShapeKeys>() }),
        ("Creases", section::<cage::CreaseKeys>()),
        ("`[figure.NAME]`", section::<figure::Figure>()),
        ("`[layer.NAME]`", section::<figure::Layer>()),
        ("`[warp.NAME]`", section::<figure::Warp>()),
        ("`[goal.NAME]`", section::<goal::Goal>()),
        ("Freedom", section::<goal::Dof>()),
        ("`[control.NAME]`", section::<settings::Control>()),
        ("`[curve.\"PATH\"]`", section::<curve::CurveTable>()),
        ("`[particles.NAME]`", section::<particles::Particles>()),
        ("`[strand.NAME]`", section::<matter::Strand>()),
        ("`[cloth.NAME]`", section::<matter::Cloth>()),
        ("`[soft.NAME]`", section::<matter::Soft>()),
        ("`[liquid.NAME]`", section::<matter::Liquid>()),
        ("`[gas.NAME]`", section::<matter::Gas>()),
        ("`[heater.NAME]`", section::<matter::Heater>()),
        ("Bodies", section::<body::Body>()),
        ("`[joint.NAME]`", section::<body::Joint>()),
        ("`[emitter.NAME]`", section::<emitter::Emitter>()),
        ("Emitter shapes", Section { description: "Each is filled evenly.", ..section::<emitter::Region>() }),
        ("Triggers", section::<emitter::Trigger>()),
        ("`[force.NAME]`", section::<force::Force>()),
        ("`[collider.NAME]`", section::<collider::Collider>()),
        ("`[constraint.NAME]`", section::<collider::Constraint>()),
        ("`[trajectory.NAME]`", section::<task::Trajectory>()),
        ("Waypoints", section::<task::Waypoint>()),
        ("`[jumper.NAME]`", section::<task::Jumper>()),
        ("Links", section::<task::Link>()),
        ("Contacts", section::<task::Contact>()),
        ("`[adjust.NAME]`", section::<task::Adjust>()),
        ("Moves", section::<task::Move>()),
        ("`[aim.NAME]`", section::<task::Aim>()),
        ("Film files", section::<film::Film>()),
        ("`[[shot]]`", section::<film::Shot>()),
    ];
    let mut page = INTRODUCTION.to_owned();
    for (title, section) in sections {
        write_section(&mut page, &format!("## {title}"), &section);
        let mut written: Vec<(&str, &Section)> = Vec::new();
        for alike in section.kinds.chunk_by(|a, b| a.1 == b.1) {
            let kinds: Vec<String> = alike.iter().map(|(word, _)| format!("`\"{word}\"`")).collect();
            let (heading, (word, kind)) = (format!("### `kind` = {}", kinds.join(", ")), &alike[0]);
            // Keys that an earlier kind has listed are not listed again.
            let shared =
                written.iter().find(|(_, earlier)| earlier.fields.len() > 2 && kind.fields.ends_with(&earlier.fields));
            let own = kind.fields[..kind.fields.len() - shared.map_or(0, |(_, earlier)| earlier.fields.len())].to_vec();
            write_section(
                &mut page,
                &heading,
                &Section { description: kind.description, fields: own, kinds: Vec::new() },
            );
            if let Some((earlier, _)) = shared {
                let _ = writeln!(page, "\nIt takes the keys of `\"{earlier}\"`.");
            }
            written.push((word, kind));
        }
    }
    page
}

/// The keys of the tables of a group, or for `""` of the top level.
pub(crate) fn section_of(group: &str) -> Option<Section> {
    Some(match group {
        "" => section::<settings::Settings>(),
        "camera" | "cameras" => section::<camera::Camera>(),
        "render" => section::<render::Render>(),
        "sound" => section::<render::Sound>(),
        "light" => section::<light::Light>(),
        "line" => section::<line::Lines>(),
        "node" => section::<node::Node>(),
        "figure" => section::<figure::Figure>(),
        "layer" => section::<figure::Layer>(),
        "warp" => section::<figure::Warp>(),
        "goal" => section::<goal::Goal>(),
        "control" => section::<settings::Control>(),
        "curve" => section::<curve::CurveTable>(),
        "particles" => section::<particles::Particles>(),
        "strand" => section::<matter::Strand>(),
        "cloth" => section::<matter::Cloth>(),
        "soft" => section::<matter::Soft>(),
        "liquid" => section::<matter::Liquid>(),
        "gas" => section::<matter::Gas>(),
        "heater" => section::<matter::Heater>(),
        "joint" => section::<body::Joint>(),
        "trajectory" => section::<task::Trajectory>(),
        "jumper" => section::<task::Jumper>(),
        "adjust" => section::<task::Adjust>(),
        "aim" => section::<task::Aim>(),
        "emitter" => section::<emitter::Emitter>(),
        "force" => section::<force::Force>(),
        "collider" => section::<collider::Collider>(),
        "constraint" => section::<collider::Constraint>(),
        _ => return None,
    })
}

fn section<T: Declared>() -> Section {
    let mut section = Section::default();
    T::describe(&mut section);
    section
}

fn write_section(page: &mut String, heading: &str, section: &Section) {
    let _ = writeln!(page, "\n{heading}");
    if !section.description.is_empty() {
        let _ = writeln!(page, "\n{}", section.description.trim());
    }
    if !section.fields.is_empty() {
        page.push_str("\n| key | value | default | meaning |\n|---|---|---|---|\n");
    }
    for (key, description, field) in &section.fields {
        let default = match field.default.as_deref() {
            None => "required".to_owned(),
            Some("") => String::new(),
            Some(default) => format!("`{default}`"),
        };
        let (mark, description) = (if field.is_keyable { " ◆" } else { "" }, description.trim().replace('|', "\\|"));
        let _ = writeln!(page, "| `{key}`{mark} | {} | {default} | {description} |", field.value);
    }
}

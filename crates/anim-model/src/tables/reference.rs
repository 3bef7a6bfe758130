//! The scene reference, written from the declarations.

use std::fmt::Write;

use super::{
    body, cage, camera, collider, curve, emitter, figure, film, force, goal, light, line, matter, node, particles,
    render, settings, shape, task,
};
use crate::property::Section;

const INTRODUCTION: &str = "# Scene reference

Every table and key of a scene file. `animator reference` prints this page; [the scene file](scenes.md) explains how
they fit together. Units are metres, seconds, kilograms and degrees. A colour is `\"#rrggbb\"`, or sRGB `[r, g, b]` from
0 to 1. A key marked ◆ can be driven by a curve.
";

/// The Markdown page that lists every table and key of a scene file.
pub fn reference() -> String {
    let sections = [
        ("Top level", Section::of::<settings::Settings>()),
        ("`[camera]`, `[cameras.NAME]`", Section::of::<camera::Camera>()),
        ("`[render]`", Section::of::<render::Render>()),
        ("`[sound]`", Section::of::<render::Sound>()),
        ("`[light.NAME]`", Section::of::<light::Light>()),
        ("`[line.NAME]`", Section::of::<line::Lines>()),
        ("`[node.NAME]`", Section::of::<node::Node>()),
        (
            "Shapes",
            Section {
                description: "Each but a lathe, a text and a mesh is centred on its node.",
                ..Section::of::<shape::ShapeKeys>()
            },
        ),
        ("Haloes", Section::of::<node::Halo>()),
        ("Copies", Section::of::<node::Copies>()),
        ("Skins", Section::of::<node::Binding>()),
        ("Creases", Section::of::<cage::CreaseKeys>()),
        ("`[figure.NAME]`", Section::of::<figure::Figure>()),
        ("`[layer.NAME]`", Section::of::<figure::Layer>()),
        ("`[warp.NAME]`", Section::of::<figure::Warp>()),
        ("`[goal.NAME]`", Section::of::<goal::Goal>()),
        ("Freedom", Section::of::<goal::Dof>()),
        ("`[constraint.NAME]`", Section::of::<super::constraint::Constraint>()),
        ("`[control.NAME]`", Section::of::<settings::Control>()),
        ("`[curve.\"PATH\"]`", Section::of::<curve::CurveTable>()),
        ("`[particles.NAME]`", Section::of::<particles::Particles>()),
        ("Fills", Section::of::<particles::Fill>()),
        ("`[strand.NAME]`", Section::of::<matter::Strand>()),
        ("`[cloth.NAME]`", Section::of::<matter::Cloth>()),
        ("`[soft.NAME]`", Section::of::<matter::Soft>()),
        ("`[liquid.NAME]`", Section::of::<matter::Liquid>()),
        ("`[gas.NAME]`", Section::of::<matter::Gas>()),
        ("`[heater.NAME]`", Section::of::<matter::Heater>()),
        ("Bodies", Section::of::<body::Body>()),
        ("Ragdolls", Section::of::<body::Ragdoll>()),
        ("`[joint.NAME]`", Section::of::<body::Joint>()),
        ("`[emitter.NAME]`", Section::of::<emitter::Emitter>()),
        ("Emitter shapes", Section { description: "Each is filled evenly.", ..Section::of::<emitter::Region>() }),
        ("Triggers", Section::of::<emitter::Trigger>()),
        ("`[force.NAME]`", Section::of::<force::Force>()),
        ("`[collider.NAME]`", Section::of::<collider::Collider>()),
        ("`[trajectory.NAME]`", Section::of::<task::Trajectory>()),
        ("Waypoints", Section::of::<task::Waypoint>()),
        ("`[jumper.NAME]`", Section::of::<task::Jumper>()),
        ("Links", Section::of::<task::Link>()),
        ("Contacts", Section::of::<task::Contact>()),
        ("`[adjust.NAME]`", Section::of::<task::Adjust>()),
        ("Moves", Section::of::<task::Move>()),
        ("`[aim.NAME]`", Section::of::<task::Aim>()),
        ("Film files", Section::of::<film::Film>()),
        ("`[[shot]]`", Section::of::<film::Shot>()),
    ];
    let mut page = INTRODUCTION.to_owned();
    for (title, section) in sections {
        write_section(&mut page, &format!("## {title}"), &section);
        let mut written: Vec<(&str, &Section)> = Vec::new();
        for alike in section.kinds.chunk_by(|a, b| a.1 == b.1) {
            let kinds: Vec<String> = alike.iter().map(|(word, _)| format!("`\"{word}\"`")).collect();
            let heading = format!("### `kind` = {}", kinds.join(", "));
            let (word, kind) = &alike[0];
            // Keys that an earlier kind has listed are not listed again.
            let shared =
                written.iter().find(|(_, earlier)| earlier.fields.len() > 2 && kind.fields.ends_with(&earlier.fields));
            let own = kind.fields[..kind.fields.len() - shared.map_or(0, |(_, earlier)| earlier.fields.len())].to_vec();
            write_section(
                &mut page,
                &heading,
                &Section { description: kind.description, fields: own, ..Section::default() },
            );
            if let Some((earlier, _)) = shared {
                let _ = writeln!(page, "\nIt takes the keys of `\"{earlier}\"`.");
            }
            written.push((word, kind));
        }
    }
    page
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
        let mark = if field.is_keyable { " ◆" } else { "" };
        let description = description.trim().replace('|', "\\|");
        let _ = writeln!(page, "| `{key}`{mark} | {} | {default} | {description} |", field.value);
    }
}

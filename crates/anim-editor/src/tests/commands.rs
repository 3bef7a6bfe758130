//! Random commands, on whatever the panels offer.

use std::path::Path;

use anim_curves::{Continuity, Handle, Side};
use anim_math::{Random, Rotation, Vec3};
use anim_raster::Camera;
use anim_scene::edit::{Command, Editor, Keying, Posture, Template};
use anim_scene::{Document, Scene};

use crate::outline::{curve_kinds, outline, settings};

fn set(path: &str, value: f64, time: f64) -> Command {
    Command::SetNumbers { numbers: vec![(path.to_owned(), value)], time, keying: Keying::IfKeyed }
}

fn pose(posture: Posture, time: f64, keying: Keying) -> Command {
    Command::Pose { postures: vec![posture], time, keying }
}

/// Any command, about things that the scene has. It need not make sense.
fn any_command(editor: &Editor, random: &mut Random) -> Command {
    let mut pick = |count: usize| random.bits() as usize % count;
    let scene = editor.scene();
    let things = outline(editor);
    let kinds = curve_kinds();
    let numbers: Vec<_> = scene.properties().filter(|(_, property)| property.is_keyable()).collect();
    let curved: Vec<_> =
        numbers.iter().filter_map(|(id, property)| Some((property.path().to_owned(), scene.curve_of(*id)?))).collect();
    let table = things[pick(things.len())].table.clone();
    let path = numbers[pick(numbers.len())].1.path().to_owned();
    let name = ["a", "é \"b\".c", "x-1", "#]"][pick(4)].to_owned();
    let time = pick(8) as f64 * 0.25;
    let value = pick(100) as f64 / 70.0;
    let keying = [Keying::IfKeyed, Keying::Auto, Keying::Always][pick(3)];
    let position = Vec3::splat(value as f32);
    let node = things[pick(things.len())].name.clone();
    let offered = settings(editor, &table);
    let curve = curved.get(pick(curved.len().max(1))).cloned();
    let setting = &offered[pick(offered.len())];
    let key_time = curve.as_ref().and_then(|(_, curve)| curve.key_times().last().copied()).unwrap_or(time);
    let view = Camera::looking_at(position + Vec3::Z, Vec3::ZERO);
    let other = things[pick(things.len())].table.clone();
    match (pick(22), curve) {
        (0, _) => Command::Add {
            template: Template::all()[pick(Template::all().len())],
            selected: vec![table, other],
            view,
            time,
        },
        (1, _) => Command::Delete { tables: vec![table, other][..1 + pick(2)].to_vec(), time },
        (2, _) => Command::Rename { table, name },
        (3, _) => Command::Reparent { table, parent: Some(node).filter(|_| pick(3) > 0), time },
        (4, _) => pose(Posture { table, position: Some(position), ..Posture::default() }, time, keying),
        (5, _) => pose(
            Posture { table, rotation: Some(Rotation::from_scaled_axis(position)), ..Posture::default() },
            time,
            keying,
        ),
        (6, _) => Command::Reach { table, position, time, keying },
        (7, _) => Command::KeyCamera { table: "camera".to_owned(), view, time },
        (16, _) => Command::Paste { text: editor.copy(&[table, other]), time },
        (17, _) => Command::Pin { table, is_pinned: pick(3) > 0, time },
        (18, _) => Command::Key { paths: vec![path], time },
        (19, _) => Command::MovePoints { table, moves: vec![(pick(2), position)], time, keying },
        (20, _) => Command::ResetPose { tables: vec![table], time },
        (8, _) => Command::Reset { path: setting.path.clone() },
        (9, _) => Command::Set {
            path: setting.path.clone(),
            value: setting.choices.get(pick(4)).map_or(value.to_string(), |choice| choice.value.clone()),
        },
        (10, Some((_, curve))) => {
            Command::SetKind { curve: curve.path().to_owned(), kind: kinds[pick(kinds.len())].to_owned() }
        }
        (11, Some((path, _))) => {
            Command::RemoveKeys { paths: vec![path], time: Some(key_time).filter(|_| pick(3) > 0) }
        }
        (12, Some((path, _))) => {
            Command::SetHandle { path, time: key_time, side: Side::Before, handle: Handle { time: -0.1, value } }
        }
        (13, Some((path, _))) => Command::SetContinuity { path, time: key_time, continuity: Continuity::Broken },
        (14 | 15, Some((path, _))) => set(&path, value, time),
        _ => Command::SetNumbers { numbers: vec![(path, value)], time, keying },
    }
}

fn numbers(scene: &Scene) -> Vec<(String, u64)> {
    let Ok(state) = scene.keyed_at(0.7) else { return Vec::new() };
    scene
        .properties()
        .filter(|(_, property)| property.is_keyable())
        .map(|(id, property)| (property.path().to_owned(), state.number(id).to_bits()))
        .collect()
}

#[test]
fn after_any_commands_the_scene_is_that_of_the_text_and_as_many_undos_restore_every_byte() {
    let mut done = 0;
    for (seed, name) in (0..).zip(["arm", "train", "curves", "fountain", "encore", "warp", "boxes", "hand"].repeat(3)) {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../examples/{name}.toml"));
        let text = std::fs::read_to_string(&path)
            .unwrap()
            .replace('\r', "")
            .replace('\n', if seed % 3 == 0 { "\r\n" } else { "\n" });
        let mut editor = Editor::from_text(&path, &text).unwrap();
        let mut random = Random::new(seed);
        let mut texts = vec![text];
        for _ in 0..40 {
            let command = any_command(&editor, &mut random);
            let outcome = editor.apply(&command);
            editor.seal();
            let fresh = Scene::compile(&Document::parse(&path, editor.text()).unwrap())
                .unwrap_or_else(|error| panic!("{command:?}\n{error}"));
            assert!(numbers(&fresh) == numbers(editor.scene()), "{command:?}");
            if texts.last().unwrap() != editor.text() {
                outcome.unwrap();
                texts.push(editor.text().to_owned());
            } else if let Err(error) = outcome {
                let is_bad_toml = ["duplicate", "expected", "invalid", "missing", "unclosed"]
                    .iter()
                    .any(|word| error.message().starts_with(word));
                assert!(!is_bad_toml, "{command:?}\n{error}");
            }
        }
        done += texts.len();
        for text in texts.iter().rev().skip(1) {
            editor.undo().unwrap();
            assert_eq!(editor.text(), text);
        }
        texts.iter().for_each(|_| editor.redo().unwrap());
        assert_eq!(editor.text(), texts.last().unwrap());
    }
    assert!(done > 400, "only {done} commands did anything");
}

#[test]
fn a_node_is_offered_the_keys_that_it_takes_from_another() {
    let text = "format = 1\nduration = 1\nnode.first.shape.kind = 'cone'\nnode.second.like = 'first'";
    let editor = Editor::from_text("scene.toml", text).unwrap();
    assert!(settings(&editor, "node.second").iter().any(|setting| setting.label == "shape.height"));
}

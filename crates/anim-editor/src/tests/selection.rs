use anim_math::Vec3;
use egui::{Event, Key, Modifiers, Vec2};

use super::rig::*;

const TOYS: &str = "node.ball = { shape.kind = 'sphere', position = [-2, 1, 0] }\nnode.crate = { shape.kind = 'box', position = [1, 1, 0] }\n\
    node.lid = { parent = 'crate', position = [0, 1, 0] }\ncurve.'node.lid.rotation.z' = { kind = 'linear', keys = [[0, 0], [4, 40]] }\n\
    light.lamp = { kind = 'point', position = [0, 2.5, 0] }\n";

#[test]
fn several_things_are_moved_and_deleted_together() {
    let mut rig = Rig::editor(&format!("{FRONT}{TOYS}"), "lamp (light)");
    rig.click_at(rig.center("lid"), Modifiers::COMMAND);
    for place in [[1.3, 0.7, 0.5], [-2.2, 0.8, 0.4]] {
        rig.click_at(rig.on_screen(place), Modifiers::SHIFT);
    }
    let ball = rig.on_screen([-2.0, 1.0, 0.0]);
    rig.in_one_step(|rig| rig.drag(LEFT, PLAIN, ball, rig.on_screen([-1.0, 1.0, 0.0]) - ball));
    for (table, x) in [("node.ball", -1.0), ("node.crate", 2.0), ("node.lid", 2.0)] {
        assert_near(rig.place(table, 0.0).x.into(), x, 0.01);
    }
    assert_near(rig.number("light.lamp.position.x", 0.0), 1.0, 0.01);
    rig.in_one_step(|rig| rig.press(Key::Delete));
    assert_eq!(rig.body(), FRONT);
}

#[test]
fn the_trees_menu_duplicates_a_node_with_its_children_and_curves_and_renames_the_copy() {
    let mut rig = Rig::editor(TOYS, "scene");
    rig.drag(RIGHT, PLAIN, rig.center("crate"), Vec2::ZERO);
    rig.in_one_step(|rig| rig.choose("Duplicate"));
    rig.drag(RIGHT, PLAIN, rig.center("crate2"), Vec2::ZERO);
    rig.choose("Rename");
    rig.send(Event::Text("chest".to_owned()));
    rig.press(Key::Enter);
    rig.enter("node.chest.position.x", "5");
    assert_eq!([rig.place("node.lid", 0.0).x, rig.place("node.lid2", 0.0).x], [1.0, 5.0]);
    assert_eq!(rig.number("node.lid2.rotation.z", 2.0), 20.0);
}

#[test]
fn a_figure_is_cut_and_pasted_into_a_scene_in_another_folder() {
    let mut first = Rig::editor("", "scene");
    std::fs::write(first.path("sway.bvh"), include_str!("../../../../examples/sway.bvh")).unwrap();
    let text = "[figure.f]\nfile = 'sway.bvh'\n[node.hat]\nparent = 'f/Head'\n[curve.'node.\"f/Head\".rotation']\nkind = 'step'\nkeys = [[0, 0, 45, 0]]";
    first.send(Event::Paste(text.to_owned()));
    let hat = first.place("node.hat", 1.0);
    first.in_one_step(|first| first.send(Event::Cut));
    let mut other = Rig::editor("", "scene");
    for _ in 0..2 {
        other.send(Event::Paste(first.app().clipboard.text.clone()));
    }
    assert_eq!([other.place("node.hat", 1.0), other.place("node.hat2", 1.0)], [hat; 2]);
    assert_eq!(other.number("node.\"f2/Head\".rotation.y", 0.0), 45.0);
    other.send(Event::Paste("Dear Sir".to_owned()));
    assert!(other.app().session.message.as_ref().unwrap().contains("nothing of a scene"));
}

#[test]
fn a_keyed_node_keeps_its_motion_under_a_new_parent_and_back_again() {
    for parent in ["position = [3, 1, 0]", "position = [3, 1, 0], rotation = [20, 50, 0], scale = [2, 2, 2]"] {
        let mover = "node.ball.rotation = [0, 10, 0]\ncurve.'node.ball.position.x' = { kind = 'monotone', keys = [[0, 0], [1, 2], [4, -1]] }";
        let mut rig = Rig::editor(&format!("node.tray = {{ {parent} }}\n{mover}"), "ball");
        let path = |rig: &Rig| [0.0, 0.6, 2.0, 4.0].map(|time| rig.place("node.ball", time));
        let before = path(&rig);
        let is_same = |now: [Vec3; 4]| now.iter().zip(before).all(|(now, before)| now.abs_diff_eq(before, 1e-3));
        rig.in_one_step(|rig| rig.drag(LEFT, PLAIN, rig.center("ball"), rig.center("tray") - rig.center("ball")));
        assert!(is_same(path(&rig)) && rig.body().contains("parent = \"tray\""), "{}", rig.body());
        assert_eq!(rig.body().contains("ball-frame"), parent.contains("rotation"));
        rig.drag(RIGHT, PLAIN, rig.center("ball"), Vec2::ZERO);
        rig.click("Free from its parent");
        assert!(is_same(path(&rig)) && !rig.body().contains("\"tray\""), "{}", rig.body());
    }
}

#[test]
fn a_menu_pastes_what_is_on_the_systems_clipboard() {
    let mut rig = Rig::editor("node.ball.shape.kind = 'sphere'\n", "ball");
    rig.harness.state_mut().take_clipboard("[node.crate]\nshape.kind = 'box'\n".to_owned());
    rig.click("Change");
    rig.choose("Paste");
    rig.assert_has("crate");
}

use anim_math::Vec3;
use anim_raster::Camera;
use anim_scene::Player;
use anim_scene::edit::{Command, Editor, Template};

use super::rig::*;

#[test]
fn every_group_of_tables_is_offered_and_each_template_plays_with_no_warning() {
    for group in anim_model::tables::named_groups().filter(|group| !["figure", "curve"].contains(group)) {
        assert!(Template::all().iter().any(|template| template.group() == group), "{group}");
    }
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/new.toml");
    let cast = "figure.f = { file = 'stride.bvh', scale = 0.01 }\nnode.ball = { shape.kind = 'sphere', position = [2, 1, 0] }\n";
    let view = Camera::looking_at(Vec3::new(0.0, 2.0, 6.0), Vec3::Y);
    for &template in Template::all() {
        let selected: &[&str] = match (template.group(), template.name()) {
            _ if template.hint().is_empty() => &[],
            ("goal" | "adjust", _) => &["node.'f/LeftHand'"],
            (_, "parent") => &["node.ball", "node.'f/LeftHand'"],
            _ => &["node.ball"],
        };
        let selected: Vec<String> = selected.iter().map(|table| anim_document::canonical_path(table)).collect();
        let mut editor = Editor::from_text(path, &format!("format = 1\nduration = 2\n{cast}")).unwrap();
        // Twice, so that its names must be made free. A scene has one sky, and one thing solves each motion.
        for _ in 0..if ["sky", "move"].contains(&template.name()) { 1 } else { 2 } {
            let outcome = editor.apply(&Command::Add { template, selected: selected.clone(), view, time: 0.5 });
            outcome.unwrap_or_else(|error| panic!("{template:?}\n{error}"));
        }
        assert!(editor.scene().warnings().is_empty(), "{template:?}\n{}", editor.scene().warnings()[0]);
        Player::new(editor.scene().clone()).simulated(0.02).unwrap_or_else(|error| panic!("{template:?}\n{error}"));
    }
}

#[test]
fn a_body_cloth_and_water_fall_and_land() {
    let mut rig = Rig::editor("", "scene");
    rig.press(egui::Key::P);
    rig.in_one_step(|rig| rig.clicks(["Add", "node", "rigid"]));
    assert_near(rig.place("node.rigid", 3.0).y.into(), 0.25, 0.01);
    for template in [["cloth", "sheet"], ["liquid", "drop"]] {
        rig.undo();
        rig.clicks(["Add", template[0], template[1]]);
        let particles = Player::new(rig.app().editor().scene().clone()).all_particles(0.9).unwrap().remove(0).particles;
        let mean = particles.iter().map(|own| own.position.y).sum::<f32>() / particles.len() as f32;
        assert!((0.0..0.15).contains(&mean) && rig.app().session.active().starts_with(template[0]), "{mean}");
    }
}

#[test]
fn what_was_weightless_stays_so() {
    let mut rig =
        Rig::editor("particles.dust = {}\nnode.ball = { shape.kind = 'sphere', position = [0, 2, 0] }\n", "ball");
    rig.clicks(["node.ball.body", "on", "Add", "node", "rigid"]);
    rig.assert_has("affects = [\"ball\", \"rigid\"]");
    assert_near(rig.place("node.ball", 3.0).y.into(), 0.5, 0.3);
    assert_eq!(rig.body().matches("kind = \"plane\"").count(), 2, "one floor, with its collider");
}

#[test]
fn a_first_light_leaves_the_sun_and_the_sky_as_they_were() {
    let mut rig =
        Rig::editor(&format!("{FRONT}node.ball = {{ shape.kind = 'sphere', position = [0, 1, 0] }}\n"), "scene");
    let shades = |rig: &Rig| [[0.25, 1.25, 0.35], [-0.3, 0.7, 0.25]].map(|place| rig.pixel(rig.on_screen(place))[1]);
    let before = shades(&rig);
    rig.in_one_step(|rig| rig.clicks(["Add", "light", "spot"]));
    rig.click("spot (light)");
    rig.enter("light.spot.intensity", "0");
    assert!(
        shades(&rig).into_iter().zip(before).all(|(now, before)| now.abs_diff(before) <= 3),
        "{:?} {before:?}",
        shades(&rig)
    );
}

#[test]
fn what_needs_a_selection_says_so() {
    let mut rig = Rig::editor("", "scene");
    rig.clicks(["Add", "goal", "reach"]);
    assert!(rig.body().is_empty() && rig.app().session.message.as_ref().unwrap().contains("select a node"));
}

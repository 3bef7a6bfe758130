use crate::support::*;

#[test]
fn one_path_serves_a_setting_a_curve_and_a_slider_for_every_keyable_number() {
    let body = std::fs::read_to_string(repository().join("examples/fountain.toml"))
        .unwrap()
        .replace("format = 1\nduration = 5", "");
    let folder = Folder::new();
    let mut tried = 0;
    let mut plain = folder.scene(&body);
    let ids: Vec<_> = plain
        .properties()
        .filter(|(id, property)| property.is_keyable() && !plain.is_animated(*id))
        .map(|(id, _)| id)
        .collect();
    for id in ids {
        let path = plain[id].path().to_owned();
        let keyed = folder.scene(&format!("{body}\n[curve.'{path}']\nkind = 'linear'\nkeys = [[0, 0.25], [1, 0.75]]"));
        plain.set(id, 0.5);
        for scene in [&folder.compile(&body, &[&format!("{path}=0.5")]).unwrap(), &keyed, &plain] {
            assert_number(scene, &path, 0.5, 0.5);
        }
        tried += 1;
    }
    assert!(tried > 100);
}

#[test]
fn later_wins_and_an_overruled_setting_is_warned_of() {
    let body = r#"
        node.a.position = [1, 2, 3]
        node.a.scale.y = 7
        curve."node.a.position.y" = { kind = "step", keys = [[0, 20]] }
        curve."node.a.position" = { kind = "step", keys = [[0, 10, 10, 10]] }"#;
    let scene = Folder::new()
        .compile(body, &["node.a.position.x=5", "node.a.scale.z=.5", "node.a.color=#ff0000", "node.a.color.g=1"])
        .unwrap();
    assert_node_at(&scene, "a", 0.0, [10.0, 20.0, 10.0]);
    for (path, want) in
        [("scale.x", 1.0), ("scale.y", 7.0), ("scale.z", 0.5), ("color.r", 1.0), ("color.g", 1.0), ("color.b", 0.0)]
    {
        assert_number(&scene, &format!("node.a.{path}"), 0.0, want);
    }
    assert!(matches!(scene.warnings(), [warning] if warning.message().contains("curve wins")));
}

#[test]
fn names_are_quoted_as_toml_quotes_them() {
    let body = r#"
        node."Bone.001" = {}
        curve.'node."Bone.001".scale.x' = { kind = "step", keys = [[0, 2]] }"#;
    let scene = Folder::new().compile(body, &["node.'Bone.001'.position.y=3"]).unwrap();
    assert_number(&scene, "node . 'Bone.001' . scale.x", 0.0, 2.0);
    assert_node_at(&scene, "Bone.001", 0.0, [0.0, 3.0, 0.0]);
}

#[test]
fn a_curve_that_overshoots_is_clamped_to_the_range() {
    let scene = scene(
        r#"collider.c.kind = "plane"
        curve."collider.c.restitution" = { kind = "catmull-rom", keys = [[0, 0], [1, 1], [3, 1], [4, 0]] }"#,
    );
    assert_number(&scene, "collider.c.restitution", 2.0, 1.0);
}

#[test]
fn a_squashed_parent_shears_children_that_are_listed_first() {
    let scene = scene(
        r#"node.hand = { parent = "arm", position = [1, 0, 0] }
        node.arm = { parent = "body", rotation = [0, 0, 30] }
        node.body.scale = [2, 0.5, 1]"#,
    );
    assert_node_at(&scene, "hand", 0.0, [3f32.sqrt(), 0.25, 0.0]);
    assert_eq!(scene.at(0.0).unwrap().nodes().map(|node| node.0).collect::<Vec<_>>(), ["hand", "arm", "body"]);
}

#[test]
fn only_rounding_may_pass_the_ends_of_the_scene() {
    assert_eq!(scene("").checked_time(4.000_000_1).unwrap(), 4.0);
    assert!([-0.01, 4.01, f64::NAN].into_iter().all(|time| scene("").checked_time(time).is_err()));
}

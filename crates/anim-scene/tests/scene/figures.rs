use anim_raster::{Quality, Renderer, Size};
use anim_scene::{Player, Scene};

use crate::support::*;

const ARM: &str = "HIERARCHY\nROOT Arm\n{\nOFFSET 0 100 0\nCHANNELS 1 Zrotation\nJOINT Hand\n{\nOFFSET 100 0 0\nCHANNELS 0\n\
    JOINT Hand\n{\nOFFSET 10 0 0\nCHANNELS 0\n}\n}\n}\nMOTION\nFrames: 2\nFrame Time: 1\n0\n90\n";

#[test]
fn joints_are_nodes_and_what_hangs_from_them_is_in_metres() {
    let folder = Folder::new();
    folder.write("arm.bvh", ARM);
    let body = r#"
        node.sword = { parent = "f/Hand", position = [0.5, 0, 0] }
        figure.f = { file = "arm.bvh", scale = 0.01, position = [0, 0, 3] }
        node."f/Hand".position.x = 200"#;
    let scene = folder.scene(body);
    assert_node_at(&scene, "sword", 3.0, [0.0, 3.5, 3.0]);
    assert_number(&scene, "node.f/Arm.rotation.z", 0.5, 45.0);
    assert_eq!(
        scene.at(0.0).unwrap().nodes().map(|node| node.0).collect::<Vec<_>>(),
        ["sword", "f/Arm", "f/Hand", "f/Hand#2"]
    );
    assert_number(&folder.compile(body, &["figure.f.repeat=true"]).unwrap(), "node.f/Arm.rotation.z", 2.5, 45.0);
    assert!(
        folder
            .compile(&body.replace("node.\"f/Hand", "node.\"f/Hnad"), &[])
            .unwrap_err()
            .to_string()
            .contains("did you mean `f/Hand`")
    );
}

#[test]
fn a_bare_capture_keeps_its_names_units_and_rate() {
    let folder = Folder::new();
    let scene = Scene::open(folder.write("a 'b'.BVH", ARM.replace("Time: 1", "Time: 0.0083333"))).unwrap();
    assert_eq!((scene.frames(), scene.fps()), (2, 1.0 / 0.008_333_3));
    assert_node_at(&scene, "Hand", scene.time_of(1), [0.0, 200.0, 0.0]);
}

#[test]
fn a_bare_capture_is_upright_and_in_view_throughout_whichever_way_is_up() {
    let folder = Folder::new();
    let y_up = std::fs::read_to_string(repository().join("examples/sway.bvh")).unwrap();
    let turned = y_up
        .replacen("ROOT Hips", "ROOT Turn { OFFSET 0 0 0 CHANNELS 1 Xrotation\nJOINT Hips", 1)
        .replace("MOTION", "}\nMOTION");
    let (header, rows) = turned.split_at(turned.find("Frame Time").unwrap());
    for text in [y_up, format!("{header}{}", rows.trim_end().replace('\n', "\n90 "))] {
        let mut player = Player::new(Scene::open(folder.write("dance.bvh", text)).unwrap());
        let size = Size::new(160, 90).unwrap();
        for time in [0.0, 0.7, 1.9, 3.3] {
            let image = Renderer::new().render(&player.draw_list(time, size).unwrap(), size, Quality::Final);
            let is_figure = |y: &u32| (0..160).map(|x| image.pixel(x, *y)).any(|[r, _, b, _]| r > b.saturating_add(30));
            let rows: Vec<u32> = (0..90).filter(is_figure).collect();
            assert!(rows.len() > 45 && rows[0] > 0 && rows[rows.len() - 1] < 89, "{rows:?}");
        }
    }
}

#[test]
fn angles_follow_a_capture_past_a_quarter_turn_so_a_curve_on_one_does_not_flip_it() {
    let folder = Folder::new();
    folder.write(
        "turn.bvh",
        ARM.replace("1 Zrotation", "3 Zrotation Yrotation Xrotation").replace("\n0\n90\n", "\n0 60 0\n0 180 0\n"),
    );
    let scene = folder.scene("figure.f.file = 'turn.bvh'\ncurve.'node.f/Arm.rotation.x' = { kind = 'step', keys = [[0, 0]] }\nnode.up = { parent = 'f/Arm', position = [0, 1, 0] }");
    assert_number(&scene, "node.f/Arm.rotation.y", 0.5, 120.0);
    assert_node_at(&scene, "up", 0.5, [0.0, 101.0, 0.0]);
}

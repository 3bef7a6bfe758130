use anim_math::Vec3;
use anim_mesh::Mesh;
use anim_raster::Size;
use anim_scene::edit::{Command, Editor, Keying};
use anim_scene::{Player, Scene};

use crate::support::*;

const TENT: &str = "v 0 0 0\nv 2 0 0\nv 2 0 2\nv 0 0 2\nv 1 3 1\nf 1 2 3 4\nf 2 1 5\nf 3 2 5\nf 4 3 5\nf 1 4 5\n";

fn mesh(scene: &Scene, time: f64) -> Mesh {
    Mesh::clone(&Player::new(scene.clone()).draw_list(time, Size::clamped(9, 9)).unwrap().meshes[0].mesh)
}

#[test]
fn curves_move_a_cages_vertices_and_its_sharpness_and_files_number_from_one() {
    let folder = Folder::new();
    folder.write("tent.obj", TENT);
    let body = "node.a.shape = { kind = 'mesh', file = 'tent.obj', subdivide = 1, corners = [5], creases = [{ edge = [1, 2] }] }\n\
                curve.'node.a.shape.vertices.4.y' = { kind = 'linear', keys = [[0, 3], [1, 5]] }\n\
                curve.'node.a.shape.creases.0.sharpness' = { kind = 'linear', keys = [[0, 0], [1, 1]] }";
    let tent = folder.compile(body, &["node.a.shape.vertices.4.x=7"]).unwrap();
    assert!(mesh(&tent, 0.5).positions().contains(&Vec3::new(7.0, 4.0, 1.0)));
    assert_eq!([0.0, 1.0].map(|time| mesh(&tent, time).positions().contains(&Vec3::X)), [false, true]);
}

#[test]
fn a_primitive_keeps_its_keyed_size_and_cloth_is_refined_after_it_moves() {
    let growing = scene(
        "node.a.shape = { kind = 'box', subdivide = 1 }\ncurve.'node.a.shape.size.x' = { kind = 'linear', keys = [[0, 1], [1, 3]] }",
    );
    assert_close(mesh(&growing, 1.0).bounds().max, [1.5, 0.5, 0.5], 1e-6);
    let fallen = mesh(&scene("force.g.kind = 'gravity'\ncloth.a = { resolution = [3, 3], subdivide = 2 }"), 1.0);
    assert!(fallen.positions().len() == 81 && (fallen.bounds().max.y + 4.9).abs() < 0.02);
}

#[test]
fn a_cage_is_edited_by_commands_that_undo() {
    let text = format!(
        "{HEADER}[node.a]\nposition = [10, 0, 0]\nshape = {{ kind = \"box\", size = [2, 2, 2], subdivide = 1 }} # kept\n"
    );
    let mut editor = Editor::from_text("shot.toml", &text).unwrap();
    let table = "node.a".to_owned();
    let moved = |index, position| Command::MovePoints {
        table: table.clone(),
        moves: vec![(index, position)],
        time: 0.0,
        keying: Keying::IfKeyed,
    };
    let sharpness = Command::SetNumbers {
        numbers: vec![("node.a.shape.creases.1.sharpness".into(), 2.0)],
        time: 1.0,
        keying: Keying::Always,
    };
    for command in [
        moved(7, Vec3::new(12.0, 1.0, 1.0)),
        Command::ToggleCrease { table: table.clone(), edge: [0, 1] },
        Command::ToggleCrease { table: table.clone(), edge: [0, 2] },
        sharpness,
        Command::ToggleCrease { table: table.clone(), edge: [1, 0] },
        Command::Extrude { table: table.clone(), face: 0 },
        moved(8, Vec3::new(5.0, 0.0, 0.0)),
        Command::Extrude { table: table.clone(), face: 0 },
    ] {
        editor.apply(&command).unwrap_or_else(|error| panic!("{command:?}: {error}"));
    }
    let cage = anim_scene::edit::CageOutline::of(editor.scene(), &table).unwrap();
    let points = editor.points(&editor.scene().at(0.0).unwrap(), &table);
    assert_eq!(
        (cage.faces.len(), cage.creases[1].0, points[7].position.x, points[8].position.x),
        (14, [0, 2], 12.0, 5.0)
    );
    assert_number(editor.scene(), "node.a.shape.creases.0.sharpness", 0.0, 0.0);
    assert_number(editor.scene(), "node.a.shape.creases.1.sharpness", 0.0, 2.0);
    assert!(mesh(editor.scene(), 0.0).open_edge().is_none() && editor.text().contains("# kept"));
    editor.undo().unwrap();
    assert_eq!(editor.text(), text);
}

#[test]
fn an_edit_of_a_cage_that_would_lose_something_says_so() {
    let folder = Folder::new();
    folder.write("tent.obj", format!("mtllib tent.mtl\nusemtl red\n{TENT}"));
    folder.write("tent.mtl", "newmtl red\nKd 1 0 0\n");
    folder.write("box.toml", "format = 1\nnode.a.shape = { kind = 'box', subdivide = 2, scheme = 'loop' }");
    let open = |body: &str| Editor::open(folder.write("shot.toml", format!("{HEADER}{body}"))).unwrap();
    let extrude = Command::Extrude { table: "node.a".into(), face: 0 };

    let warning = open("node.a.shape = { kind = 'mesh', file = 'tent.obj', subdivide = 1 }").apply(&extrude).unwrap();
    assert!(warning.unwrap().to_string().contains("materials"));
    let mut included = open("include = 'box.toml'");
    included.apply(&extrude).unwrap();
    assert_eq!(mesh(included.scene(), 0.0).triangles().len(), 10 * 2 * 16);
    let keyed = |path: &str| {
        open(&format!(
            "node.a.shape = {{ kind = 'box', subdivide = 1, creases = [{{ edge = [0, 1] }}] }}\ncurve.'node.a.shape.{path}' = {{ kind = 'linear', keys = [[0, 1]] }}"
        ))
    };
    let toggle = Command::ToggleCrease { table: "node.a".into(), edge: [0, 1] };
    for (path, command) in [("size.x", extrude), ("creases.0.sharpness", toggle)] {
        assert!(keyed(path).apply(&command).unwrap_err().to_string().contains(&format!("{path}` has a curve")));
    }
}

#[test]
fn mistakes_are_named() {
    for (keys, words) in [
        ("subdivide = 1, creases = [{ edge = [0, 7] }]", "no edge from vertex 0 to 7"),
        ("subdivide = 1, corners = [8]", "no vertex 8"),
        ("subdivide = 12", "limit of 4000000"),
        ("creases = [{ edge = [0, 1] }]", "needs `subdivide`"),
        ("subdivide = 1, vertices.8 = [0, 0, 0]", "no vertex `8`"),
    ] {
        let error = Folder::new().compile(&format!("node.a.shape = {{ kind = 'box', {keys} }}"), &[]).unwrap_err();
        assert!(error.to_string().contains(words) && error.place().unwrap().1 == 3, "{error}");
    }
}

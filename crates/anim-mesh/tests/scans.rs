//! STL and PLY files.

use anim_mesh::{Mesh, ScanError, Vec3, read_ply, read_stl};
use proptest::prelude::*;

/// A square of 2 by 3, as two triangles.
const SQUARE: [[[f32; 3]; 3]; 2] =
    [[[0.0, 0.0, 0.0], [2.0, 0.0, 0.0], [2.0, 3.0, 0.0]], [[-0.0, 0.0, 0.0], [2.0, 3.0, 0.0], [0.0, 3.0, 0.0]]];

const PLY_HEADER: &str = "element vertex 4\nproperty double x\nproperty double y\nproperty double z\nproperty uchar red\n\
    property uchar green\nproperty uchar blue\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n";
const CORNERS: [[f64; 3]; 4] = [[0.0, 0.0, 0.0], [2.0, 0.0, 0.0], [2.0, 3.0, 0.0], [0.0, 3.0, 0.0]];

fn is_the_square(mesh: &Mesh) -> bool {
    (mesh.positions().len(), mesh.triangles().len(), mesh.bounds().max, mesh.normals(0)[0])
        == (4, 2, Vec3::new(2.0, 3.0, 0.0), Vec3::Z)
}

fn binary_stl() -> Vec<u8> {
    let mut file = format!("{:80}", "solid or not\n").into_bytes();
    file.extend(2u32.to_le_bytes());
    for triangle in SQUARE {
        file.extend(
            [0.0; 3].iter().chain(triangle.as_flattened()).flat_map(|number: &f32| number.to_le_bytes()).chain([0; 2]),
        );
    }
    file
}

/// Each triangle is a solid of its own.
fn text_stl() -> String {
    let vertex = |[x, y, z]: [f32; 3]| format!("    VERTEX {x:e} {y} {z}\r\n");
    let solid = |triangle: [_; 3]| {
        format!(
            "solid\r\nfacet normal nan nan nan\r\nouter loop\r\n{}endloop\r\nendfacet\r\nendsolid\r\n",
            triangle.map(vertex).concat()
        )
    };
    format!("\u{feff}{}", SQUARE.map(solid).concat())
}

fn binary_ply() -> Vec<u8> {
    let mut file = format!("ply\nformat binary_big_endian 1.0\n{PLY_HEADER}").into_bytes();
    file.extend(
        CORNERS.iter().flat_map(|corner| corner.iter().flat_map(|number| number.to_be_bytes()).chain([255, 0, 0])),
    );
    file.extend([4].into_iter().chain((0..4).flat_map(i32::to_be_bytes)));
    file
}

fn text_ply() -> String {
    format!(
        "ply\nformat ascii 1.0\ncomment a square\n{PLY_HEADER}{}4 0 1 2 3\n",
        CORNERS.map(|[x, y, z]| format!("{x} {y} {z} 255 0 0\n")).concat()
    )
}

#[test]
fn an_stl_of_either_kind_is_welded_and_keeps_all_its_solids() {
    assert!(is_the_square(&read_stl(&binary_stl()).unwrap()));
    assert!(is_the_square(&read_stl(text_stl().as_bytes()).unwrap()));
}

#[test]
fn a_ply_of_either_kind_keeps_its_polygons_and_colours() {
    for file in [binary_ply(), text_ply().into_bytes(), text_ply().replace('\n', "\r\n").into_bytes()] {
        let mesh = read_ply(&file).unwrap();
        assert!(is_the_square(&mesh) && mesh.faces().count() == 1);
        assert_eq!(mesh.paint().unwrap().tints, [Vec3::X; 4]);
    }
}

#[test]
fn a_ply_keeps_the_colours_of_its_faces() {
    let file = "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\nelement face 2\n\
        property list uchar int vertex_indices\nproperty uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n\
        0 0 0\n1 0 0\n1 1 0\n0 1 0\n3 0 1 2 255 0 0\n3 0 2 3 0 0 255\n";
    let mesh = read_ply(file.as_bytes()).unwrap();
    let tints = |triangle: &[u32; 3]| triangle.map(|vertex| mesh.paint().unwrap().tints[vertex as usize]);
    assert_eq!(mesh.triangles().iter().map(tints).collect::<Vec<_>>(), [[Vec3::X; 3], [Vec3::Z; 3]]);
}

#[test]
fn a_fault_is_named_with_its_line() {
    assert!(matches!(read_stl(&binary_stl()[..150]), Err(ScanError::CutShort { promised: 2, .. })));
    assert!(matches!(
        read_stl(text_stl().replace("0e0 3", "x 3").as_bytes()),
        Err(ScanError::Damaged { line: Some(11), .. })
    ));
    let ply = |old: &str, new: &str| read_ply(text_ply().replace(old, new).as_bytes()).unwrap_err();
    assert!(matches!(ply("vertex 4", "vertex 4000000000000"), ScanError::CutShort { .. }));
    assert!(
        matches!(ply("2 3 0", "2 three 0"), ScanError::Damaged { line: Some(16), .. }),
        "{:?}",
        ply("2 3 0", "2 three 0")
    );
    assert!(matches!(ply("1 2 3\n", "1 2 -1\n"), ScanError::Mesh(_)));
    assert_eq!(ply("face 1", "face 0"), ScanError::NoFaces);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_spoiled_file_gives_an_error_or_a_finite_mesh(kind in 0..4usize, changes in prop::collection::vec(any::<(usize, u8)>(), 1..4)) {
        let mut file = [binary_stl(), text_stl().into_bytes(), binary_ply(), text_ply().into_bytes()][kind].clone();
        let len = file.len();
        changes.into_iter().for_each(|(place, byte)| file[place % len] = byte);
        let mesh = if kind < 2 { read_stl(&file) } else { read_ply(&file) };
        prop_assert!(mesh.iter().flat_map(Mesh::positions).all(|point| point.is_finite()));
    }
}

//! Meshes against closed forms and brute force.

use std::f32::consts::PI;
use std::sync::Arc;

use anim_math::{Bounds, Random, Vec2, Vec3};
use anim_mesh::{Footprint, Mesh, MeshError, ObjFault, Triangle, TriangleTree, parse_obj};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn triangles(mesh: &Mesh) -> impl Iterator<Item = Triangle> {
    (0..mesh.triangles().len()).map(|index| mesh.triangle(index))
}

fn area(mesh: &Mesh) -> f32 {
    triangles(mesh).map(|triangle| triangle.area()).sum()
}

#[test]
fn primitives_are_closed_face_outwards_and_hold_their_volume() {
    let table = [
        (Mesh::cuboid(Vec3::new(1.0, 2.0, 3.0)), 6.0),
        (Mesh::sphere(1.0), 4.0 * PI / 3.0),
        (Mesh::capsule(1.0, 2.0), 4.0 * PI / 3.0 + 2.0 * PI),
        (Mesh::cylinder(1.0, 2.0), 2.0 * PI),
        (Mesh::cone(1.0, 3.0), PI),
        (Mesh::torus(2.0, 0.5), PI * PI),
    ];
    for (mesh, want) in table {
        let volume: f32 = triangles(&mesh).map(|Triangle([a, b, c])| a.cross(b).dot(c) / 6.0).sum();
        assert!((0.96..=1.0001).contains(&(volume / want)), "{volume} for {want}");
        let edges: Vec<_> = mesh.triangles().iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]).collect();
        assert!(edges.iter().all(|&(a, b)| edges.contains(&(b, a))));
    }
}

fn normals(mesh: &Mesh) -> impl Iterator<Item = [Vec3; 3]> {
    (0..mesh.triangles().len()).map(|triangle| mesh.normals(triangle))
}

#[test]
fn normals_are_smooth_on_a_sphere_and_split_on_a_box() {
    let sphere = Mesh::sphere(1.0);
    let cube = Mesh::cuboid(Vec3::ONE);
    assert!(
        triangles(&sphere).zip(normals(&sphere)).all(|(triangle, normals)| triangle.0[0].distance(normals[0]) < 0.02)
    );
    assert!(
        triangles(&cube)
            .zip(normals(&cube))
            .all(|(triangle, normals)| triangle.normal_or_zero().distance(normals[1]) < 1e-6)
    );
}

#[test]
fn obj_is_read_as_exporters_write_it() {
    let clean = parse_obj("v 0 0 0\nv 1.5 0 0\nv 0 2 0\nf 1 2 3\nv 9 9 9\n").unwrap();
    let quirky = "\u{feff}# made by hand\r\nv 0 0 0 1 0 0\rv 1,5 0 0\nvn 0 0 1\nv 0 \\\n 2e0 0\nf -3//1 -2/1/1 -1 # tri\nv 9 9 9";
    let read = parse_obj(quirky).unwrap();
    assert_eq!((read.positions(), read.triangles()), (clean.positions(), clean.triangles()));
    assert_eq!(
        read.paint().unwrap().color_at(0, [0, 1, 2], Footprint::point(Vec2::new(0.5, 0.0))).0,
        Vec3::new(1.0, 0.5, 0.5)
    );
    assert_eq!(clean.bounds().max, Vec3::new(1.5, 2.0, 0.0));
}

#[test]
fn obj_errors_name_the_line() {
    for (face, word) in [("f 0 1 2", "0"), ("f 1 2 4", "4"), ("f -4 1 2", "-4"), ("f 1 2 x", "x")] {
        let error = parse_obj(&format!("v 0 0 0\nv 1 0 0\nv 0 1 0\n{face}")).unwrap_err();
        assert_eq!((error.line, error.fault), (4, ObjFault::NoSuchVertex { word: word.to_owned(), count: 3 }));
    }
    assert_eq!(parse_obj("\nv 0 nan 0").unwrap_err().line, 2);
    assert_eq!(parse_obj("").unwrap_err().fault, ObjFault::NoFaces);
    assert_eq!(Mesh::from_polygons(vec![Vec3::ZERO], [[0, 0]]), Err(MeshError::CornerCount { face: 0, corners: 2 }));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_concave_face_is_covered_exactly(radii in prop::collection::vec(0.1f32..1.0, 4..40)) {
        let count = radii.len();
        let corner = |index: usize| {
            let (sin, cos) = libm::sincosf(2.0 * PI * index as f32 / count as f32);
            Vec3::new(cos, 0.0, sin) * radii[index % count]
        };
        let want: f32 = (0..count).map(|index| corner(index).cross(corner(index + 1)).length() / 2.0).sum();
        let mesh = Mesh::from_polygons((0..count).map(corner).collect(), [(0..count as u32).collect::<Vec<_>>()]).unwrap();
        prop_assert_eq!(mesh.triangles().len(), count - 2);
        prop_assert!((area(&mesh) - want).abs() < 1e-5);
    }

    #[test]
    fn the_tree_finds_what_brute_force_finds(seed in any::<u64>(), count in 0u32..200) {
        let mut random = Random::new(seed);
        let centers: Vec<Vec3> = (0..count).map(|_| random.in_cube()).collect();
        let positions = centers.iter().flat_map(|&center| [(); 3].map(|()| center + 0.2 * random.in_cube())).collect();
        let mesh = Arc::new(Mesh::from_polygons(positions, (0..count).map(|i| [3 * i, 3 * i + 1, 3 * i + 2])).unwrap());
        let query = Bounds::around([random.in_cube(), random.in_cube()]);
        let mut found = Vec::new();
        TriangleTree::new(mesh.clone()).visit(|bounds| bounds.overlaps(query), |triangle| found.push(*triangle));
        let want: Vec<_> = triangles(&mesh).filter(|triangle| triangle.bounds().overlaps(query)).collect();
        prop_assert!(found.len() == want.len() && want.iter().all(|triangle| found.contains(triangle)));
    }

    #[test]
    fn no_point_of_a_triangle_is_nearer_than_its_nearest(seed in any::<u64>(), is_degenerate in any::<bool>()) {
        let mut random = Random::new(seed);
        let [a, b, c, point] = [(); 4].map(|()| random.in_cube());
        let c = if is_degenerate { b } else { c };
        let grid = (0..=60u8).flat_map(|i| (0..=60 - i).map(move |j| a + ((b - a) * f32::from(i) + (c - a) * f32::from(j)) / 60.0));
        let sampled = grid.map(|sample| sample.distance(point)).fold(f32::MAX, f32::min);
        prop_assert!((-1e-5..0.04).contains(&(sampled - Triangle([a, b, c]).offset_to(point).length())));
    }

    #[test]
    fn any_text_is_a_mesh_or_an_error_on_one_of_its_lines(text in r"(v 0 0 0\n|v 1 2 3\n|f 1 2 |f -1 |[-0-3/ \\\n]|1e39){0,20}") {
        match parse_obj(&text) {
            Ok(mesh) => prop_assert!(area(&mesh).is_finite()),
            Err(error) => prop_assert!(error.line <= text.lines().count().max(1)),
        }
    }
}

const PAINTED: &str = "mtllib my colours.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0.25 0.75\nvt 0.75 0.25\nusemtl red\nf 1 2 3\nusemtl a map\nf 1/1 2/2 3/-1\n";

fn load(name: &str) -> std::io::Result<Vec<u8>> {
    let mut file = Vec::new();
    match name {
        "my colours.mtl" => {
            file.extend(b"newmtl red\r\nKd 1 0 0\r\nnewmtl a map\r\nmap_Kd -s 1 1 1 -clamp on four squares.png")
        }
        "four squares.png" => png::Encoder::new(&mut file, 2, 2).write_header()?.write_image_data(&[255, 0, 0, 0])?,
        _ => return Err(std::io::ErrorKind::NotFound.into()),
    }
    Ok(file)
}

#[test]
fn materials_give_colours_and_textures_and_a_missing_library_is_a_warning() {
    let obj = anim_mesh::Obj::parse(PAINTED, load).unwrap();
    let color = |triangle: usize, shares: [f32; 2]| {
        obj.mesh.paint().unwrap().color_at(triangle, [0, 1, 2], Footprint::point(shares.into())).0
    };
    assert_eq!([color(0, [0.0; 2]), color(1, [0.0; 2]), color(1, [1.0, 0.0])], [Vec3::X, Vec3::ONE, Vec3::ZERO]);
    let plain = anim_mesh::Obj::parse(&PAINTED.replace("my colours", "gone"), load).unwrap();
    assert!(
        obj.warnings.is_empty()
            && !plain.mesh.paint().unwrap().has_colors()
            && plain.warnings[0].to_string().contains("`gone.mtl`")
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_mutated_obj_names_one_of_its_lines_or_is_written_back_whole(start in 0..PAINTED.len(), cut in 0..9usize, put in "[/\\\\#\n é0-9.e-]{0,3}") {
        let text = format!("{}{put}{}", &PAINTED[..start], &PAINTED[(start + cut).min(PAINTED.len())..]);
        match anim_mesh::Obj::parse(&text, load) {
            Ok(obj) => {
                let mut written = Vec::new();
                anim_mesh::write_obj(&mut written, [("a #name", &obj.mesh, anim_math::Affine3::IDENTITY)]).unwrap();
                let copy = parse_obj(std::str::from_utf8(&written).unwrap()).unwrap();
                prop_assert_eq!((copy.positions(), copy.triangles()), (obj.mesh.positions(), obj.mesh.triangles()));
            }
            Err(error) => prop_assert!((1..=text.lines().count() + 1).contains(&error.line)),
        }
    }
}

//! Subdivision surfaces, and other meshes that are made from points.

use std::collections::BTreeSet;

use anim_math::{Affine3, Mat3, Random, Vec2, Vec3};
use anim_mesh::{Crease, Mesh, Scheme, Subdivision, SubdivisionError, parse_obj};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn cube() -> Mesh {
    Mesh::cuboid(Vec3::splat(2.0))
}

fn edges(mesh: &Mesh) -> BTreeSet<[u32; 2]> {
    let sides = mesh
        .faces()
        .flat_map(|face| (0..face.len()).map(move |corner| [face[corner], face[(corner + 1) % face.len()]]));
    sides.map(|[a, b]| [a.min(b), a.max(b)]).collect()
}

fn creased(cage: &Mesh, levels: u32, sharpness: impl Fn([Vec3; 2]) -> f32) -> Mesh {
    let crease = |edge: [u32; 2]| Crease::new(edge, sharpness(edge.map(|end| cage.positions()[end as usize])));
    let plain = Subdivision::new(cage, Scheme::CatmullClark, levels).unwrap();
    plain.with_creases(&edges(cage).into_iter().map(crease).collect::<Vec<_>>(), &[]).unwrap().mesh(cage.positions())
}

fn has(mesh: &Mesh, point: [f32; 3]) -> bool {
    mesh.positions().iter().any(|own| own.abs_diff_eq(point.into(), 1e-6))
}

#[test]
fn one_level_of_a_cube_and_of_an_octahedron_has_the_known_points() {
    let rounded = creased(&cube(), 1, |_| 0.0);
    assert!(
        rounded.positions().len() == 26
            && [[1.0, 0.0, 0.0], [0.75, -0.75, 0.0], [5.0 / 9.0; 3]].iter().all(|&point| has(&rounded, point))
    );
    let corners = Vec3::AXES.into_iter().chain(Vec3::AXES.map(|axis| -axis)).collect();
    let faces = [[0, 1, 2], [1, 3, 2], [3, 4, 2], [4, 0, 2], [1, 0, 5], [3, 1, 5], [4, 3, 5], [0, 4, 5]];
    let octahedron = Mesh::from_polygons(corners, faces).unwrap();
    let rounded = Subdivision::new(&octahedron, Scheme::Loop, 1).unwrap().mesh(octahedron.positions());
    assert!(
        rounded.triangles().len() == 32 && has(&rounded, [33.0 / 64.0, 0.0, 0.0]) && has(&rounded, [0.375, 0.375, 0.0])
    );
}

#[test]
fn a_fraction_of_sharpness_blends_the_rules_and_a_whole_one_lasts_a_level() {
    let rim = |sharpness: f32| move |[a, b]: [Vec3; 2]| if a.y + b.y == 2.0 { sharpness } else { 0.0 };
    let blended = creased(&cube(), 1, rim(0.25));
    let corner = |sharp: f32| 0.25 * sharp + 0.75 * 5.0 / 9.0;
    assert!(has(&blended, [0.8125, 0.8125, 0.0]) && has(&blended, [corner(0.75), corner(1.0), corner(0.75)]));
    assert_eq!(creased(&cube(), 2, rim(2.0)).positions(), creased(&cube(), 2, rim(10.0)).positions());
    let flat = |sharpness: f32| {
        creased(&cube(), 3, rim(sharpness)).positions().iter().filter(|point| (point.y - 1.0).abs() < 1e-6).count()
    };
    assert_eq!([flat(10.0), flat(2.0)], [81, 49]);
}

#[test]
fn normals_split_at_creases_and_nowhere_else() {
    let normals = |mesh: &Mesh| (0..mesh.triangles().len()).flat_map(|own| mesh.normals(own)).collect::<Vec<_>>();
    let sharp = creased(&cube(), 2, |_| 10.0);
    assert!(normals(&sharp).iter().all(|normal| (normal.abs().max_element() - 1.0).abs() < 1e-6));
    let round = creased(&cube(), 3, |_| 0.0);
    let at_corners = normals(&round);
    let mut corners = round.triangles().as_flattened().iter().zip(&at_corners);
    assert!(corners.all(|(&vertex, normal)| round.positions()[vertex as usize].normalize().dot(*normal) > 0.995));
}

#[test]
fn a_grid_keeps_its_corners_and_its_texture_and_a_fixed_vertex_stays() {
    let grid = Mesh::grid(Vec3::ZERO, [Vec3::X, Vec3::Z], [3, 3]);
    for scheme in [Scheme::CatmullClark, Scheme::Loop] {
        let fine = Subdivision::new(&grid, scheme, 2).unwrap().mesh(grid.positions());
        assert!(has(&fine, [1.0, 0.0, 0.0]) && fine.paint().unwrap().coordinates.len() == 128);
        for (index, places) in
            fine.paint().unwrap().coordinates.iter().enumerate().filter(|_| scheme == Scheme::CatmullClark)
        {
            assert!(
                fine.triangle(index)
                    .0
                    .iter()
                    .zip(places)
                    .all(|(point, place)| place.abs_diff_eq(Vec2::new(point.x, point.z), 1e-6))
            );
        }
    }
    assert!(has(
        &Subdivision::new(&cube(), Scheme::CatmullClark, 3)
            .unwrap()
            .with_creases(&[], &[7])
            .unwrap()
            .mesh(cube().positions()),
        [1.0; 3]
    ));
}

#[test]
fn a_fin_is_sharp_and_bad_requests_are_refused() {
    let fins = parse_obj("v 0 0 0\nv 0 1 0\nv 1 0 0\nv 0 0 1\nv -1 0 1\nf 1 2 3\nf 1 2 4\nf 1 2 5\nf 3 3 3").unwrap();
    assert!(has(&Subdivision::new(&fins, Scheme::CatmullClark, 2).unwrap().mesh(fins.positions()), [0.0, 0.5, 0.0]));
    assert!(matches!(Subdivision::new(&cube(), Scheme::Loop, u32::MAX), Err(SubdivisionError::TooManyFaces { .. })));
    let plain = Subdivision::new(&cube(), Scheme::CatmullClark, 1).unwrap();
    assert_eq!(
        plain.with_creases(&[Crease::new([0, 3], 1.0)], &[]).unwrap_err(),
        SubdivisionError::NoSuchEdge { crease: 0 }
    );
}

#[test]
fn welding_closes_the_seams_of_loose_faces() {
    let loose = Mesh::from_polygons(
        cube().faces().flatten().map(|&vertex| cube().positions()[vertex as usize]).collect(),
        (0..6).map(|face| [0, 1, 2, 3].map(|corner| 4 * face + corner)),
    );
    let loose = loose.unwrap();
    let welded = Subdivision::welded(&loose, Scheme::CatmullClark, 2).unwrap().mesh(loose.positions());
    assert!(welded.open_edge().is_none() && (welded.volume() - creased(&cube(), 2, |_| 0.0).volume()).abs() < 1e-5);
    let on_surface: Vec<Vec3> =
        welded.triangles().iter().flatten().map(|&own| welded.positions()[own as usize]).collect();
    assert!(welded.positions().iter().all(|point| on_surface.contains(point)));
}

#[test]
fn short_edges_keep_a_mesh_closed_and_a_skin_holds_the_volume_of_its_points() {
    let cut = Mesh::cylinder(0.5, 2.0).with_short_edges(0.2);
    assert!(cut.open_edge().is_none() && (cut.volume() / Mesh::cylinder(0.5, 2.0).volume() - 1.0).abs() < 1e-5);
    assert!(edges(&cut).iter().all(|&[a, b]| cut.positions()[a as usize].distance(cut.positions()[b as usize]) < 0.2));
    let points: Vec<Vec3> = (0..27_000)
        .map(|index| Vec3::from([index % 30, index / 30 % 30, index / 900].map(|n| n as f32 * 0.1 - 1.0)))
        .collect();
    let skin = Mesh::around_points(&points, 0.1);
    // Each side is from a half to a whole spacing beyond the outermost points.
    assert!((3.0..3.11).contains(&libm::cbrtf(skin.volume())), "{}", skin.volume());
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(11), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_surface_is_affine_in_its_cage_stays_in_its_hull_and_keeps_its_euler_characteristic(seed: u64, shape in 0..5usize, is_loop: bool, levels in 1..3u32) {
        let mut random = Random::new(seed);
        let scheme = if is_loop { Scheme::Loop } else { Scheme::CatmullClark };
        let house = || parse_obj("v 0 0 0\nv 1 0 0\nv 1 1 0\nv .5 2 0\nv 0 1 0\nv 2 0 0\nf 1 2 3 4 5\nf 2 6 3").unwrap();
        let cage = [cube(), Mesh::torus(1.0, 0.3), Mesh::cone(1.0, 1.0), Mesh::grid(Vec3::ZERO, [Vec3::X, Vec3::Y], [4, 3]), house()][shape].clone();
        let points: Vec<Vec3> = cage.positions().iter().map(|&point| point + random.in_cube()).collect();
        let creases: Vec<Crease> = edges(&cage).into_iter().map(|edge| Crease::new(edge, random.between(-4.0, 3.0))).collect();
        let subdivision = Subdivision::new(&cage, scheme, levels).unwrap().with_creases(&creases, &[1]).unwrap();
        let surface = subdivision.mesh(&points);

        let affine = Affine3::from_mat3_translation(Mat3::from_cols(random.in_cube(), random.in_cube(), random.in_cube()), random.in_cube());
        let moved = subdivision.points(&points.iter().map(|&point| affine.transform_point3(point)).collect::<Vec<_>>());
        prop_assert!(surface.positions().iter().zip(moved).all(|(&point, moved)| affine.transform_point3(point).abs_diff_eq(moved, 1e-5)));
        for way in (0..20).map(|_| random.in_cube()) {
            let reach = |points: &[Vec3]| points.iter().map(|point| point.dot(way)).fold(f32::MIN, f32::max);
            prop_assert!(reach(surface.positions()) <= reach(&points) + 1e-5);
        }
        let characteristic = |mesh: &Mesh| (mesh.positions().len() + mesh.faces().count()) as i64 - edges(mesh).len() as i64;
        prop_assert_eq!(characteristic(&surface), characteristic(&cage));
    }
}

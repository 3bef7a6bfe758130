//! What OBJ and MTL files say beyond their faces, and the pictures that they name.

use std::io::{Cursor, ErrorKind};

use anim_math::{Affine3, Vec2, Vec3};
use anim_mesh::{AlphaMode, Footprint, Mesh, Obj, Slot, Texture, Wrapping, parse_obj, write_obj_with_materials};

/// Two faces that meet along Y at a right angle.
const ROOF: &str = "v -1 0 0\nv 0 0 1\nv 1 0 0\nv 0 1 1\nvt 0.25 0.25\n";

/// Red and then blue, as TGA.
const TGA: [u8; 24] = [0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 1, 0, 24, 0, 0, 0, 255, 255, 0, 0];

fn with_library(faces: &str, library: &str) -> Obj {
    let load = |name: &str| match name {
        "a.mtl" => Ok(library.into()),
        "a.tga" => Ok(TGA.into()),
        _ => Err(ErrorKind::NotFound.into()),
    };
    Obj::parse(&format!("mtllib a.mtl # colours\n{ROOF}{faces}"), load).unwrap()
}

fn color(texture: &Texture, across: f32, down: f32) -> Vec3 {
    texture.color_at(Footprint::point(Vec2::new(across, down)), [Wrapping::Clamp; 2])
}

#[test]
fn given_normals_overrule_smoothing_groups_which_overrule_the_angle() {
    let face = Vec3::new(-1.0, 0.0, 1.0).normalize();
    let ridge = Vec3::Z;
    for (faces, want) in [
        ("f 1 2 4\nf 2 3 4", face),
        ("s 1\nf 1 2 4\nf 2 3 4", ridge),
        ("s 1\nf 1 2 4\ns 2\nf 2 3 4", face),
        ("vn 0 2 0\ns 1\nf 1 2//-1 4\nf 2 3 4", Vec3::Y),
        ("vn nan nan nan\ns 1\nf 1 2//1 4\nf 2 3 4", ridge),
    ] {
        assert!(parse_obj(&format!("{ROOF}{faces}")).unwrap().normals(0)[1].abs_diff_eq(want, 1e-6), "{faces}");
    }
    let gentle = parse_obj(&format!("{}s off\nf 1 2 4\nf 2 3 4", ROOF.replace(" 1\nv", " 0.1\nv"))).unwrap();
    assert!(gentle.normals(0).iter().all(|normal| normal.abs_diff_eq(gentle.triangle(0).normal_or_zero(), 1e-6)));
}

#[test]
fn a_hash_may_be_part_of_a_name_or_start_a_comment() {
    for (defined, used) in [
        (["<Mat#1>", "<Mat#2>"], ["<Mat#1>", "<Mat#2>"]),
        (["Material #1", "Material #2"], ["Material #1", "Material #2 # blue"]),
        (["a #red", "b # blue"], ["a", "b #blue"]),
    ] {
        let library = format!("newmtl {}\nKd 1 0 0 # red\nnewmtl {}\nKd 0 0 1", defined[0], defined[1]);
        let mesh = with_library(&format!("usemtl {}\nf 1 2 4\nusemtl {}\nf 2 3 4", used[0], used[1]), &library).mesh;
        assert_eq!(
            [0, 1].map(|face| mesh.paint().unwrap().material(face).unwrap().color),
            [Vec3::X, Vec3::Z],
            "{used:?}"
        );
    }
}

#[test]
fn a_material_that_no_library_has_is_named_with_its_line() {
    let warnings = with_library("usemtl None\nf 1 2 4\nusemtl gold\nf 2 3 4", "").warnings;
    assert!(
        matches!(&warnings[..], [only] if only.to_string().starts_with("line 9: no library has the material `gold`"))
    );
}

#[test]
fn all_that_an_mtl_file_says_is_read_and_written() {
    let library = "newmtl m\nKa 0.25\nKd 1 0 0\nKs 0.5\nKe 0 2 0\nNs 30\nNi 1.25\nTr 0.25\nTf 1 1 0\nillum 4\nPm 1\nPc 0.5\n\
        map_Kd -s 2 4 1 -o 0.25 0.5 -clamp on a.tga\nbump -bm 2 -mm 0 1 a.tga\nmap_d a.tga\nhalo 1";
    let first = with_library("usemtl m\nf 1/1 2/1 4/1", library);
    assert_eq!(first.unread, ["the MTL option `-mm`", "the MTL statement `halo`"]);
    let material = |mesh: &Mesh| mesh.paint().unwrap().material(0).unwrap().clone();
    let own = material(&first.mesh);
    assert_eq!((own.opacity, own.alpha_mode, own.roughness, own.metallic), (0.75, AlphaMode::Blend, Some(0.5), 1.0));
    // Upwards from the bottom, (0.25, 0.25) goes to (0.75, 1.5).
    let moved = own.maps.get(Slot::Color).unwrap().transform.apply(Footprint::point(Vec2::new(0.25, 0.75)));
    assert_eq!(moved.center, Vec2::new(0.75, -0.5));
    assert_eq!(first.mesh.paint().unwrap().color_at(0, [0, 1, 3], Footprint::point(Vec2::ZERO)).0, Vec3::Z);

    let mut obj = Vec::new();
    let mut mtl = Vec::new();
    let written = write_obj_with_materials(&mut obj, [("roof", &first.mesh, Affine3::IDENTITY)], "a.mtl").unwrap();
    written.write(&mut mtl, |_| "a.tga".to_owned()).unwrap();
    assert_eq!(written.losses().count(), 0);
    assert_eq!(material(&with_library("usemtl m\nf 1/1 2/1 4/1", str::from_utf8(&mtl).unwrap()).mesh), own);
}

#[test]
fn tga_and_bmp_are_read_and_are_passed_on_as_png() {
    let mut bmp = Cursor::new(Vec::new());
    image::RgbImage::from_raw(2, 1, vec![255, 0, 0, 0, 0, 255])
        .unwrap()
        .write_to(&mut bmp, image::ImageFormat::Bmp)
        .unwrap();
    for file in [TGA.to_vec(), bmp.into_inner()] {
        assert!(
            (0..file.len()).all(|length| length + 2 >= file.len() || Texture::decode(file[..length].to_vec()).is_err())
        );
        let texture = Texture::decode(file).unwrap();
        let (png, kind) = texture.portable_file();
        for texture in [&texture, &Texture::open(png.to_vec()).unwrap()] {
            assert_eq!((color(texture, 0.0, 0.5), color(texture, 1.0, 0.5), kind), (Vec3::X, Vec3::Z, "image/png"));
        }
    }
}

#[test]
fn a_jpeg_is_turned_as_its_exif_data_asks() {
    // It is 16 by 8, with its left half white, and asks for a quarter turn clockwise.
    let texture = Texture::decode(include_bytes!("turned.jpg").to_vec()).unwrap();
    assert_eq!((texture.size(), texture.portable_file().1), (Vec2::new(8.0, 16.0), "image/png"));
    assert!(color(&texture, 0.5, 0.2).x > 0.9 && color(&texture, 0.5, 0.8).x < 0.1);
}

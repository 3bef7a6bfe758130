use std::f32::consts::PI;

use anim_math::Vec3;
use anim_raster::{Color, DrawList, Image, Quality, Renderer, Size};
use anim_scene::{Player, Scene};
use serde_json::json;

use crate::support::*;

/// A metre is 20 pixels, at any depth.
const STAGE: &str = "camera = { position = [0, 0, 10], look_at = [0, 0, 0], projection = 'orthographic', height = 5 }
render = { background = '#000', tone_map = 'none', bloom = 0 }
";

const SIZE: [u32; 2] = [160, 100];

fn list(scene: Scene) -> DrawList {
    Player::new(scene).draw_list(0.0, Size::clamped(SIZE[0], SIZE[1])).unwrap()
}

fn picture(scene: Scene) -> Image {
    Renderer::new().render(&list(scene), Size::clamped(SIZE[0], SIZE[1]), Quality::Final)
}

fn light_at(image: &Image, x: u32, y: u32) -> Vec3 {
    let [red, green, blue, _] = image.pixel(x, y);
    Color::from_srgb8([red, green, blue]).0
}

#[test]
fn a_scene_with_no_lights_is_darker_where_things_meet() {
    let wall = "node.wall = { position = [0, 0, -0.5], shape = { kind = 'box', size = [9, 9, 1] } }\n";
    let shelf =
        "node.shelf = { position = [0, -1, 0.5], shape = { kind = 'box', size = [9, 0.1, 1] }, color = '#000' }";
    let [bare, with] = ["", shelf].map(|more| picture(scene(&format!("{STAGE}{wall}{more}"))));
    let loss = |y: u32| light_at(&bare, 80, y).y - light_at(&with, 80, y).y;
    assert!(loss(67) > 0.03 && loss(67) > 3.0 * loss(20), "{} {}", loss(67), loss(20));
}

#[test]
fn water_is_clear_unless_it_is_given_a_colour() {
    let wall = "node.wall = { position = [0, 0, -2], shape = { kind = 'box', size = [9, 9, 0] }, color = '#fff', unlit = true }\n";
    let through = |color: &str| {
        let water = format!("[liquid.p]\nmin = [-1, -1, -0.5]\nmax = [1, 1, 0.5]\nspacing = 0.1\n{color}");
        light_at(&picture(scene(&format!("{STAGE}{wall}{water}"))), 80, 50)
    };
    assert!(through("").min_element() > 0.7, "{}", through(""));
    let wine = through("color = '#c02030'");
    assert!(wine.x > 0.4 && wine.y < 0.4 * wine.x, "{wine}");
}

#[test]
fn a_model_is_cut_out_blended_and_one_sided_as_its_material_says() {
    for (mode, alpha, turn, sides, want) in [
        ("OPAQUE", 0.2, 0, false, 1.0),
        ("MASK", 0.4, 0, false, 0.0),
        ("MASK", 0.6, 0, false, 1.0),
        ("BLEND", 0.4, 0, false, 0.4),
        ("OPAQUE", 1.0, 180, false, 0.0),
        ("OPAQUE", 1.0, 180, true, 1.0),
    ] {
        let (mut document, bytes) = gltf(&[]);
        document["meshes"][0]["primitives"][0]["material"] = json!(0);
        document["materials"] = json!([{
            "pbrMetallicRoughness": { "baseColorFactor": [1, 1, 1, alpha] },
            "alphaMode": mode,
            "doubleSided": sides,
            "extensions": { "KHR_materials_unlit": {} },
        }]);
        let folder = Folder::new();
        folder.gltf(&(document, bytes));
        let node = format!("figure.a = {{ rotation = [0, {turn}, 0], file = 'model.gltf', color = '#fff' }}");
        let got = light_at(&picture(folder.scene(&format!("{STAGE}{node}"))), if turn == 0 { 85 } else { 75 }, 45).y;
        assert!((got - want).abs() < 0.01, "{mode} {alpha} {turn} {sides}: {got}");
    }
}

#[test]
fn text_is_a_closed_solid_that_reads_from_the_front() {
    let text = |words: &str| {
        scene(&format!("{STAGE}node.a = {{ shape = {{ kind = 'text', text = '{words}', size = 3 }}, unlit = true }}"))
    };
    for words in ["L", "B8&", "Grüße, 10%"] {
        let mesh = &list(text(words)).meshes[0].mesh;
        assert!(mesh.is_nearly_closed() && mesh.volume() > 0.0, "{words}");
    }
    let image = picture(text("L"));
    let ink = |columns: std::ops::Range<u32>, y: u32| columns.filter(|&x| image.pixel(x, y)[0] > 99).count();
    assert!(ink(0..80, 20) > 0 && ink(80..160, 20) == 0 && ink(80..160, 48) > 8 && ink(0..160, 52) == 0);
}

/// By Pappus's theorem.
#[test]
fn a_lathe_makes_the_volume_of_its_profile_whichever_way_that_runs() {
    for (profile, volume) in [
        ("[[0, 0], [1, 0], [1, 2], [0, 2]]", 2.0 * PI),
        ("[[0, 2], [1, 0], [0, 0]]", 2.0 * PI / 3.0),
        ("[[1, 0], [2, 0], [2, 1], [1, 1], [1, 0]]", 3.0 * PI),
    ] {
        let mesh = &list(scene(&format!("node.a.shape = {{ kind = 'lathe', profile = {profile} }}"))).meshes[0].mesh;
        assert!(mesh.is_nearly_closed() && (mesh.volume() / volume - 1.0).abs() < 0.01, "{profile}: {}", mesh.volume());
    }
}

#[test]
fn a_broken_sky_or_font_is_named_with_its_line() {
    let folder = Folder::new();
    folder.write("dusk.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 8 +X 16\nabc");
    folder.write("serif.ttf", "not a font");
    for (body, file) in [
        ("light.sky = { kind = 'environment', file = 'dusk.hdr' }", "dusk.hdr"),
        ("light.sky = { kind = 'environment', file = 'none.hdr' }", "none.hdr"),
        ("node.a.shape = { kind = 'text', text = 'a', font = 'serif.ttf' }", "serif.ttf"),
    ] {
        let message = folder.compile(body, &[]).err().unwrap().to_string();
        assert!(message.contains(file) && message.contains("scene.toml:3"), "{message}");
    }
}

#[test]
fn a_drink_that_is_flush_with_its_glass_is_mirrored_in_the_base_with_no_speckles() {
    let tumbler = |bottom: f32| {
        let glass = "[[0, 0], [0.35, 0], [0.42, 1], [0.39, 1], [0.325, 0.1], [0, 0.1]]";
        let drink = format!("[[0, {bottom}], [0.326, {bottom}], [0.37, 0.7], [0, 0.7]]");
        picture(scene(&format!(
            "camera = {{ position = [0, 1.5, 2.2], look_at = [0, 0.04, 0.3], fov = 4 }}
node.glass = {{ transmission = 1, shape = {{ kind = 'lathe', profile = {glass} }} }}
node.drink = {{ transmission = 1, ior = 1.33, shape = {{ kind = 'lathe', profile = {drink} }} }}"
        )))
    };
    let [flush, sunk] = [0.1, 0.0998].map(tumbler);
    let unlike = flush.pixels().iter().zip(sunk.pixels()).filter(|(flush, sunk)| flush[1].abs_diff(sunk[1]) > 20);
    assert!(unlike.clone().count() < 100, "{}", unlike.count());
}

use std::io::ErrorKind;

use anim_math::{Random, Vec3};
use anim_skeleton::{FbxError, Model, Skinning};

/// A strip of 2 by 1 inches. From 10 s to 11 s, its far end turns by 100 degrees about (1, 0, 0), and its last corner, which
/// no bone holds, rises by 4 halfway and by 6 in all.
const STRIP: &[u8] = include_bytes!("strip.fbx");

fn read(file: &[u8]) -> Result<Model, FbxError> {
    Model::from_fbx(file, |_| Err(ErrorKind::NotFound.into()))
}

#[test]
fn pivots_skins_and_shapes_between_move_a_mesh_as_they_should() {
    let model = read(STRIP).unwrap();
    let (clip, part) = (&model.clips[0], &model.parts[0]);
    assert_eq!((clip.name(), clip.frames(), model.clips[1].name()), ("turn", 25, "empty"));
    assert_eq!((model.unit, model.up, part.morphs[1].name.as_str()), (Some(0.0254), Some(Vec3::Z), "lift"));
    for (time, lift) in [(0.0, 0.0), (0.25, 2.0), (0.5, 4.0), (0.75, 5.0), (1.0, 6.0)] {
        let mut world = Vec::new();
        model.skeleton.place(&clip.pose(&model.skeleton, time), &mut world);
        let weight = |shape| clip.weight(part.joint, shape, clip.locate(time));
        let mesh = part.posed(|joint| world[joint.index()].affine, weight, Skinning::Linear).0;
        let angle = (100.0 * time as f32).to_radians();
        for want in [Vec3::ZERO, Vec3::new(1.0 + libm::cosf(angle), libm::sinf(angle), 0.0), Vec3::new(0.0, 1.0, lift)]
        {
            assert!(
                mesh.positions().iter().any(|own| own.distance(want) < 1e-4),
                "{time}: no {want} in {:?}",
                mesh.positions()
            );
        }
    }
    let material = &part.mesh.paint().unwrap().materials[0];
    assert_eq!((material.color, material.opacity), (Vec3::new(0.5, 0.25, 0.0), 0.75));
}

#[test]
fn an_array_that_unpacks_past_the_limit_is_refused() {
    let node = |start: usize, name: &str, properties: (u32, &[u8]), children: &[u8]| {
        let end = start + 13 + name.len() + properties.1.len() + children.len();
        let head = [end as u32, properties.0, properties.1.len() as u32].map(u32::to_le_bytes).concat();
        [&head, &[name.len() as u8][..], name.as_bytes(), properties.1, children].concat()
    };
    // 2^28 doubles, deflated.
    let array = [&b"d"[..], &[1 << 28, 1, 1 << 22].map(u32::to_le_bytes).concat(), &vec![0; 1 << 22]].concat();
    let geometry = node(47, "Geometry", (0, &[]), &node(68, "Vertices", (1, &array), &[]));
    let file = [
        &b"Kaydara FBX Binary  \0\x1a\0"[..],
        &7400u32.to_le_bytes(),
        &node(27, "Objects", (0, &[]), &geometry),
        &[0; 13],
    ]
    .concat();
    assert_eq!(read(&file).unwrap_err(), FbxError::TooLarge);
    assert_eq!(read(b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n").unwrap_err(), FbxError::OtherFormat);
}

#[test]
fn a_spoiled_file_gives_an_error_or_a_finite_model() {
    let mut random = Random::new(3);
    let digits: Vec<usize> = (0..STRIP.len()).filter(|&place| STRIP[place].is_ascii_digit()).collect();
    let spoiled = |_| {
        let mut file = STRIP.to_vec();
        for _ in 0..3 {
            file[digits[random.between(0.0, digits.len() as f32 - 1.0) as usize]] =
                b"0123456789-e,"[random.between(0.0, 12.9) as usize];
        }
        read(&file).ok()
    };
    let models: Vec<Model> = (0..1000).filter_map(spoiled).collect();
    assert!(models.len() > 200);
    assert!(
        models
            .iter()
            .flat_map(|model| &model.parts)
            .flat_map(|part| part.mesh.positions())
            .all(|point| point.is_finite())
    );
}

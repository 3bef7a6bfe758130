//! Any bytes, as an OBJ file and as the MTL file that it names, are refused or can be written and read again.

#![no_main]

use std::io::{ErrorKind, Result};

use anim_math::Affine3;
use anim_mesh::{Obj, write_obj_with_materials};

/// One white pixel, as TGA.
const PICTURE: [u8; 21] = [0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 24, 0, 255, 255, 255];

fn load(library: &[u8], name: &str) -> Result<Vec<u8>> {
    match name.rsplit('.').next() {
        Some("mtl") => Ok(library.to_vec()),
        Some("tga") => Ok(PICTURE.to_vec()),
        _ => Err(ErrorKind::NotFound.into()),
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(Obj { mesh, .. }) = Obj::parse(&anim_text::decode(bytes.to_vec()), |name| load(bytes, name)) else { return };
    let (mut obj, mut mtl) = (Vec::new(), Vec::new());
    let library = write_obj_with_materials(&mut obj, [("mesh", &mesh, Affine3::IDENTITY)], "a.mtl").unwrap();
    library.write(&mut mtl, |_| "a.tga".to_owned()).unwrap();
    let again = Obj::parse(&anim_text::decode(obj), |name| load(&mtl, name)).unwrap();
    assert!(again.warnings.is_empty() && again.mesh.faces().eq(mesh.faces()));
    let color = |mesh: &anim_mesh::Mesh| Some(mesh.paint()?.material(0)?.color);
    assert_eq!(color(&again.mesh), color(&mesh));
});

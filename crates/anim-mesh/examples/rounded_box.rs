//! A box as the cage of a subdivision surface, with a sharp rim round its base. It is written as an OBJ file.

use anim_math::{Affine3, Vec3};
use anim_mesh::{Crease, Mesh, Scheme, Subdivision, write_obj};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let square = [(0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0)];
    let corners = [0.0, 1.0].into_iter().flat_map(|y| square.map(|(x, z)| Vec3::new(x, y, z))).collect();
    // Anticlockwise from outside: the base, the top and the four sides.
    let faces = [[0, 1, 2, 3], [7, 6, 5, 4], [0, 4, 5, 1], [1, 5, 6, 2], [2, 6, 7, 3], [3, 7, 4, 0]];
    let cage = Mesh::from_polygons(corners, faces)?;

    let rim = [[0, 1], [1, 2], [2, 3], [3, 0]].map(|edge| Crease::new(edge, Crease::SHARP));
    let smooth = Subdivision::new(&cage, Scheme::CatmullClark, 3)?;
    let creased = smooth.with_creases(&rim, &[])?;

    // A subdivision is worked out once, and then takes any positions of its cage.
    let ball = smooth.mesh(cage.positions());
    let dome = creased.mesh(cage.positions());
    for (name, mesh) in [("cage", &cage), ("smooth", &ball), ("creased", &dome)] {
        println!("{name:8}{:4} triangles, volume {:.3}", mesh.triangles().len(), mesh.volume());
    }

    let path = std::env::temp_dir().join("rounded_box.obj");
    let mut file = Vec::new();
    write_obj(&mut file, [("dome", &dome, Affine3::IDENTITY)])?;
    std::fs::write(&path, file)?;
    println!("wrote {}", path.display());
    Ok(())
}

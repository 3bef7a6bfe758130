//! Snapshots as binary PLY point clouds.

use std::io::{Result, Write};

use crate::{Snapshot, SnapshotParticle};

const PROPERTIES: &str = "\
property float x\nproperty float y\nproperty float z\n\
property float vx\nproperty float vy\nproperty float vz\n\
property float radius\nproperty float age\n\
property uchar red\nproperty uchar green\nproperty uchar blue\nproperty uchar alpha\n\
property uint id\n\
property float mass\nproperty float wx\nproperty float wy\nproperty float wz\n";

impl Snapshot {
    /// Writes a vertex for each particle, with its velocity, age, id, mass and spin, and with the radius and the sRGB
    /// colour and alpha that `look` gives it. `file` should be buffered.
    pub fn write_ply(&self, file: impl Write, look: impl Fn(&SnapshotParticle) -> (f32, [u8; 4])) -> Result<()> {
        self.write_ply_with_comment(file, "", look)
    }

    /// The same, with the lines of `comment` in its header.
    pub fn write_ply_with_comment(
        &self,
        mut file: impl Write,
        comment: &str,
        look: impl Fn(&SnapshotParticle) -> (f32, [u8; 4]),
    ) -> Result<()> {
        writeln!(file, "ply\nformat binary_little_endian 1.0")?;
        comment.lines().try_for_each(|line| writeln!(file, "comment {line}"))?;
        write!(file, "element vertex {}\n{PROPERTIES}end_header\n", self.particles.len())?;
        self.particles.iter().try_for_each(|particle| {
            let (radius, color) = look(particle);
            let x = particle.position;
            let v = particle.velocity;
            let numbers = [x.x, x.y, x.z, v.x, v.y, v.z, radius, (self.time - particle.birth) as f32];
            file.write_all(numbers.map(f32::to_le_bytes).as_flattened())?;
            file.write_all([color, (particle.id.0 as u32).to_le_bytes()].as_flattened())?;
            let spin = particle.spin;
            file.write_all([particle.mass, spin.x, spin.y, spin.z].map(f32::to_le_bytes).as_flattened())
        })
    }
}

//! Particle frames as binary PLY point clouds.

use std::io::Write;
use std::ops::Range;
use std::path::Path;

use super::{create_folder, write_atomically};
use crate::{Diagnostic, ParticleSystemId, Player, Result};

const PROPERTIES: &str = "\
property float x\nproperty float y\nproperty float z\n\
property float vx\nproperty float vy\nproperty float vz\n\
property float radius\nproperty float age\n\
property uchar red\nproperty uchar green\nproperty uchar blue\nproperty uchar alpha\n\
property uint id\n";

/// Writes `frame_0000.ply` and so on, by frame number: a vertex for each living particle, in order of id, with the
/// radius and colour that it is drawn in. `on_progress` is told how many of the frames are done.
pub fn write_ply_frames(
    player: &mut Player,
    system: ParticleSystemId,
    frames: Range<u32>,
    folder: &Path,
    mut on_progress: impl FnMut(u32),
) -> Result<()> {
    player.scene().check_frames(&frames)?;
    create_folder(folder)?;
    for (done, frame) in (1..).zip(frames) {
        let (time, path) = (player.scene().time_of(frame), folder.join(format!("frame_{frame:04}.ply")));
        let (particles, state) = (player.particles(system, time)?.particles, player.scene().at(time)?);
        let appearance = player.scene().parts.effects.systems[system.0].table.appearance(&state.values, time);
        let write = |file: &mut dyn Write| {
            write!(
                file,
                "ply\nformat binary_little_endian 1.0\nelement vertex {}\n{PROPERTIES}end_header\n",
                particles.len()
            )?;
            particles.iter().try_for_each(|particle| {
                let (sphere, x, v) = (appearance(particle), particle.position, particle.velocity);
                let numbers = [x.x, x.y, x.z, v.x, v.y, v.z, sphere.radius, (time - particle.birth) as f32];
                let [red, green, blue] = sphere.color.to_srgb8();
                file.write_all(numbers.map(f32::to_le_bytes).as_flattened())?;
                file.write_all(
                    [[red, green, blue, (sphere.opacity * 255.0).round() as u8], (particle.id.0 as u32).to_le_bytes()]
                        .as_flattened(),
                )
            })
        };
        write_atomically(&path, |file| write(file).map_err(|error| Diagnostic::io("write", &path, &error)))?;
        on_progress(done);
    }
    Ok(())
}

//! `sample` and `particles`: CSV whose numbers read back as the same bits.

use std::borrow::Cow;
use std::io::{BufWriter, Write, stdout};

use anim_scene::Scene;
use anim_scene::export::write_ply_frames;
use rayon::prelude::*;

use crate::arguments::{FrameRange, Options, Particles, Times};
use crate::failure::{Failure, Outcome, say};
use crate::progress;

impl Times {
    fn ranges(&self, scene: &Scene) -> Vec<std::ops::Range<u32>> {
        let given = if self.frames.is_empty() { &[FrameRange::default()][..] } else { &self.frames };
        given.iter().map(|range| range.within(scene.frames())).collect()
    }

    /// All are checked before anything is printed.
    pub(super) fn resolve(&self, scene: &Scene) -> Outcome<Vec<f64>> {
        if !self.at.is_empty() {
            return Ok(self.at.iter().map(|&time| scene.checked_time(time)).collect::<Result<_, _>>()?);
        }
        let ranges = self.ranges(scene);
        ranges.iter().try_for_each(|range| scene.check_frames(range))?;
        Ok(ranges.into_iter().flatten().map(|frame| scene.time_of(frame)).collect())
    }
}

/// A name as a cell that stays text: quoted where it must be, and never a formula to a spreadsheet.
pub(super) fn cell(name: &str) -> Cow<'_, str> {
    let name: Cow<'_, str> =
        if name.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{name}").into() } else { name.into() };
    if name.contains([',', ';', '\t', '"', '\n', '\r']) {
        format!("\"{}\"", name.replace('"', "\"\"")).into()
    } else {
        name
    }
}

pub(super) fn sample(scene: &Scene, paths: &[String], times: &Times) -> Outcome {
    let ids = super::numbers(scene, paths)?;
    let times = times.resolve(scene)?;
    let mut out = BufWriter::new(stdout().lock());
    writeln!(out, "time,{}", ids.iter().map(|&id| cell(scene[id].path())).collect::<Vec<_>>().join(","))?;
    for time in times {
        let state = scene.at(time)?;
        writeln!(
            out,
            "{time},{}",
            ids.iter().map(|&id| (state.number(id) + 0.0).to_string()).collect::<Vec<_>>().join(",")
        )?;
    }
    Ok(out.flush()?)
}

pub(super) fn particles(arguments: &Particles, options: &Options) -> Outcome {
    let mut player = options.player(&arguments.file)?;
    let system = player.scene().system(arguments.system.as_deref())?;
    let times = arguments.times.resolve(player.scene())?;
    if let Some(folder) = &arguments.output {
        if folder.extension().is_some_and(|extension| extension == "ply" || extension == "csv") {
            return Err(Failure::Usage(
                "`-o` takes a folder for PLY frames, such as `ply/`; CSV goes to standard output".to_owned(),
            ));
        }
        let bar = progress::bar("writing", times.len() as u64);
        let mut outdated = 0;
        for frames in arguments.times.ranges(player.scene()) {
            outdated += write_ply_frames(&mut player, system, frames, folder, |_| bar.inc(1))?;
        }
        drop(bar);
        super::render::report_outdated(outdated, folder);
        say(format_args!("wrote {}", folder.display()));
        return Ok(());
    }

    let mut out = stdout();
    writeln!(out, "time,id,x,y,z,vx,vy,vz{}", if arguments.all_columns { ",radius,mass,wx,wy,wz" } else { "" })?;
    for time in times {
        let snapshot = player.particles(system, time)?;
        let time = time.to_string();
        for page in snapshot.particles.chunks(1 << 16) {
            let rows = page.par_chunks(1 << 11).map(|particles| {
                let mut text = Vec::with_capacity(96 * particles.len());
                for particle in particles {
                    let ([x, y, z], [vx, vy, vz]) = (particle.position.to_array(), particle.velocity.to_array());
                    let _ = write!(text, "{time},{},{x},{y},{z},{vx},{vy},{vz}", particle.id.0);
                    if arguments.all_columns {
                        let [wx, wy, wz] = particle.spin.to_array();
                        let _ = write!(text, ",{},{},{wx},{wy},{wz}", particle.radius, particle.mass);
                    }
                    text.push(b'\n');
                }
                text
            });
            rows.collect::<Vec<_>>().iter().try_for_each(|text| out.write_all(text))?;
        }
    }
    Ok(out.flush()?)
}

//! A mesh that changes its shape, as a morph target for each shape that it takes.

use anim_math::Vec3;
use anim_mesh::Mesh;
use anim_skeleton::{JointId, Morph, Part};

use super::{Converted, Job, Losses};
use crate::Result;

/// The weights grow as the square of the frames.
const MOST_FRAMES: usize = 2000;

/// Vertices times frames.
const MOST_POINTS: usize = 20_000_000;

/// A step is placed to within a frame's time over two to this power.
const HALVINGS: usize = 26;

/// How a part goes through its morph targets.
pub(super) struct Deformation {
    pub(super) joint: JointId,
    /// Each time of the clip at which it is wholly one target, or with none, as it starts.
    pub(super) keys: Vec<(f32, Option<usize>)>,
    pub(super) targets: usize,
    /// How far its vertices are from their places between those.
    pub(super) worst: Converted,
}

/// A mesh through time.
pub(super) struct Changing<'a, F> {
    pub(super) name: &'a str,
    /// Gives it at a time of the scene.
    pub(super) mesh_at: F,
    /// The length in the scene of a unit of the mesh.
    pub(super) unit: f32,
    /// Whether it is keyed, and so may have steps, and is as quick to ask about one time as another.
    pub(super) is_keyed: bool,
}

/// The times at which a mesh that is simulated is asked for, in order.
pub(super) fn sample_times(job: &Job<'_>) -> Vec<f64> {
    if job.count > MOST_FRAMES {
        return vec![job.start];
    }
    let frames = (0..job.count).map(|frame| job.start + frame as f64 * job.frame_time);
    let times = frames.chain(job.instants().map(|instant| instant.time));
    let mut times: Vec<f64> = times.map(|time| time.min(job.scene.duration())).collect();
    times.sort_by(f64::total_cmp);
    times.dedup();
    times
}

/// Why a mesh has no morph targets.
enum Stop {
    OtherFaces { time: f64 },
    Failed(crate::Diagnostic),
}

/// A mesh at a time of the scene.
type Sample = (f64, Mesh);

impl<F: FnMut(f64) -> Result<Option<Mesh>>> Changing<'_, F> {
    /// Gives `part` its morph targets. If it can have none, the losses say why.
    pub(super) fn record(mut self, job: &Job<'_>, part: &mut Part, losses: &mut Losses) -> Result<Option<Deformation>> {
        let name = self.name;
        if job.count > MOST_FRAMES || (job.count - 1) * part.mesh.positions().len() > MOST_POINTS {
            losses.warn(format!(
                "`{name}` keeps its first shape, since its motion is past the limit of {MOST_FRAMES} frames or \
                 {MOST_POINTS} vertices times frames; `--frames` or `--fps` takes fewer"
            ));
            return Ok(None);
        }
        match self.follow(job, part) {
            Ok(deformation) => Ok((deformation.targets > 0).then_some(deformation)),
            Err(Stop::Failed(error)) => Err(error),
            Err(Stop::OtherFaces { time }) => {
                part.morphs.clear();
                losses.warn(format!("`{name}` keeps its first shape, since it has other faces at {time:.3} s"));
                Ok(None)
            }
        }
    }

    fn follow(&mut self, job: &Job<'_>, part: &mut Part) -> std::result::Result<Deformation, Stop> {
        let first = part.mesh.clone();
        let mut instants = job.instants().peekable();
        let first_normals = vertex_normals(&first);
        let mut deformation =
            Deformation { joint: part.joint, keys: vec![(0.0, None)], targets: 0, worst: Converted::default() };
        let mut last: Sample = (job.start, Mesh::clone(&first));
        for frame in 1..job.count {
            let time = job.start + frame as f64 * job.frame_time;
            // The true shapes on the way come first, since a simulation is slow to go back.
            let on_the_way = std::iter::from_fn(|| instants.next_if(|instant| instant.time < time));
            let truths = on_the_way.map(|instant| Ok((instant, self.sample(job, instant.time, &first)?.1)));
            let mut truths = truths.collect::<std::result::Result<Vec<_>, Stop>>()?.into_iter().peekable();
            let next = self.sample(job, time, &first)?;
            let step = if self.is_keyed { self.find_step(job, &last, &next)? } else { None };
            for (index, next) in step.clone().into_iter().flatten().chain([next]).enumerate() {
                while let Some((instant, truth)) = truths.next_if(|(instant, _)| instant.time < next.0) {
                    let error = error_between(&last, &next, instant.time, &truth) * self.unit * job.scale;
                    deformation.worst.note(error, self.name, instant);
                }
                let (before, mut target) = deformation.keys[deformation.keys.len() - 1];
                if next.1.positions() != last.1.positions() {
                    target = Some(part.morphs.len());
                    part.morphs.push(morph_between(&first, &first_normals, &next.1));
                }
                let key = (next.0 - job.start) as f32;
                let key = if step.is_some() && index == 0 { key.next_down() } else { key };
                deformation.keys.pop_if(|_| before >= key && key > 0.0);
                deformation.keys.push((key.max(0.0), target));
                last = next;
            }
        }
        Ok(Deformation { targets: part.morphs.len(), ..deformation })
    }

    fn sample(&mut self, job: &Job<'_>, time: f64, like: &Mesh) -> std::result::Result<Sample, Stop> {
        let mesh = (self.mesh_at)(time.min(job.scene.duration())).map_err(Stop::Failed)?;
        mesh.filter(|mesh| mesh.triangles() == like.triangles())
            .map(|mesh| (time, mesh))
            .ok_or(Stop::OtherFaces { time })
    }

    /// The shapes on each side of a jump, by bisection. Smooth motion halves with the interval, and a jump does not.
    fn find_step(
        &mut self,
        job: &Job<'_>,
        start: &Sample,
        end: &Sample,
    ) -> std::result::Result<Option<[Sample; 2]>, Stop> {
        let change = distance(&start.1, &end.1);
        let mut sides = [start.clone(), end.clone()];
        if change <= 1e-5 * start.1.bounds().size().max_element() {
            return Ok(None);
        }
        for _ in 0..HALVINGS {
            let middle = self.sample(job, sides[0].0.midpoint(sides[1].0), &start.1)?;
            let [early, late] = sides.each_ref().map(|side| distance(&side.1, &middle.1));
            if early.max(late) < 0.3 * change {
                return Ok(None);
            }
            sides[usize::from(early > late)] = middle;
        }
        sides[0].0 = sides[1].0;
        Ok(Some(sides))
    }
}

/// The farthest that a vertex moves.
fn distance(a: &Mesh, b: &Mesh) -> f32 {
    a.positions().iter().zip(b.positions()).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max)
}

/// How far the straight way from one shape to the next is from the `truth` at `time`.
fn error_between(last: &Sample, next: &Sample, time: f64, truth: &Mesh) -> f32 {
    let share = ((time - last.0) / (next.0 - last.0)) as f32;
    let blended = last.1.positions().iter().zip(next.1.positions()).map(|(last, next)| last.lerp(*next, share));
    blended.zip(truth.positions()).map(|(blended, truth)| blended.distance(*truth)).fold(0.0, f32::max)
}

fn morph_between(first: &Mesh, first_normals: &[Vec3], later: &Mesh) -> Morph {
    let less = |later: &[Vec3], first: &[Vec3]| later.iter().zip(first).map(|(&later, &first)| later - first).collect();
    let mut morph = Morph::new(less(later.positions(), first.positions()));
    morph.normal_offsets = less(&vertex_normals(later), first_normals);
    morph
}

/// The mean at each vertex of its corners' normals, which differ only along creases.
fn vertex_normals(mesh: &Mesh) -> Vec<Vec3> {
    let mut sums = vec![Vec3::ZERO; mesh.positions().len()];
    for (triangle, vertices) in mesh.triangles().iter().enumerate() {
        vertices.iter().zip(mesh.normals(triangle)).for_each(|(&vertex, normal)| sums[vertex as usize] += normal);
    }
    sums.into_iter().map(Vec3::normalize_or_zero).collect()
}

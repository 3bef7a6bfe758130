//! The example lamps, checked from their poses alone, with masses and inertias from closed forms.

use std::f32::consts::PI;

use anim_math::{Vec2, Vec3};
use anim_raster::Size;
use anim_scene::{Player, Scene};

use crate::support::*;

const FRAME: f64 = 1.0 / 60.0;

/// A node, its volume, the height of its centre of mass in its frame, and its squared radius of gyration about Z.
type Part = (&'static str, f32, f32, f32);

fn ball(name: &'static str, radius: f32) -> Part {
    (name, 4.0 / 3.0 * PI * radius * radius * radius, 0.0, 0.4 * radius * radius)
}

fn parts(base: f32) -> Vec<(Part, f32)> {
    let arm = |name| (name, 0.02 * 0.25 * 0.03, 0.0, (0.02 * 0.02 + 0.25 * 0.25) / 12.0);
    let foot = ("foot", PI * 0.12 * 0.12 * 0.03, 0.0, (3.0 * 0.12 * 0.12 + 0.03 * 0.03) / 12.0);
    let shade = ("shade", PI * 0.085 * 0.085 * 0.05, -0.0375, 0.15 * 0.085 * 0.085 + 0.0375 * 0.15 * 0.15);
    let links = [
        (base, vec![foot, ball("ankle", 0.022)]),
        (0.25, vec![arm("shin")]),
        (0.25, vec![arm("thigh"), ball("knee", 0.022)]),
        (0.4, vec![shade, ball("neck", 0.032), ball("bulb", 0.035)]),
    ];
    links
        .iter()
        .flat_map(|(mass, parts)| {
            parts.iter().map(move |&part| (part, mass * part.1 / parts.iter().map(|own| own.1).sum::<f32>()))
        })
        .collect()
}

struct Lamp(Scene, Vec<(Part, f32)>);

impl Lamp {
    fn open(name: &str, base: f32) -> Self {
        Self(Scene::open(repository().join(format!("examples/lamp-{name}.toml"))).unwrap(), parts(base))
    }

    /// Each part's centre and its own Y axis.
    fn places(&self, time: f64) -> Vec<[Vec2; 2]> {
        let state = self.0.at(time).unwrap();
        let place = |part: &Part| state.nodes().find(|node| node.0 == part.0).unwrap().1.affine;
        self.1
            .iter()
            .map(|(part, _)| {
                [place(part).transform_point3(Vec3::Y * part.2).truncate(), place(part).matrix3.y_axis.truncate()]
            })
            .collect()
    }

    fn centre(&self, time: f64) -> Vec2 {
        self.places(time).iter().zip(&self.1).map(|(place, own)| place[0] * own.1).sum::<Vec2>()
            / self.1.iter().map(|own| own.1).sum::<f32>()
    }

    /// Each part's angular momentum about the centre of mass, over the frame from `time`.
    fn spins(&self, time: f64) -> Vec<f32> {
        let [(before, first), (after, second)] =
            [time, time + FRAME].map(|time| (self.places(time), self.centre(time)));
        let spin = |index: usize| {
            let ((.., gyration), mass) = self.1[index];
            let [a, b] = [before[index], after[index]];
            mass * ((a[0] - first).perp_dot(b[0] - second) + gyration * libm::asinf(a[1].perp_dot(b[1]))) / FRAME as f32
        };
        (0..self.1.len()).map(spin).collect()
    }

    fn assert_flies_freely(&self, from: f64, to: f64) {
        let start = self.centre(from);
        let end = self.centre(to);
        let length = (to - from) as f32;
        let times = || (0..((to - from) / FRAME).round() as u32).map(|frame| from + f64::from(frame) * FRAME);
        let scale = times().map(|time| self.spins(time).iter().map(|spin| spin.abs()).sum::<f32>()).fold(0.0, f32::max);
        for time in times() {
            let since = (time - from) as f32;
            let arc = start.lerp(end, since / length) + Vec2::Y * (4.9 * since * (length - since));
            assert!(self.centre(time).distance(arc) < 0.005 * 4.9 * length * length / 4.0, "{time}");
            let [first, now] = [from, time].map(|time| self.spins(time).iter().sum::<f32>());
            assert!((now - first).abs() < 0.02 * scale, "{time}: {first} {now} of {scale}");
        }
    }

    /// Of the lamp's shapes, at each frame and between.
    fn vertices(&self) -> Vec<Vec3> {
        let mut player = Player::new(self.0.clone());
        let lists = (0..=240).map(|step| player.draw_list(f64::from(step) / 120.0, Size::clamped(9, 9)).unwrap());
        let is_own = |mesh: &anim_raster::Instance| {
            self.1.iter().any(|(part, _)| {
                self.0.subject(mesh.object.unwrap()).unwrap().table(&self.0) == format!("node.{}", part.0)
            })
        };
        let meshes = lists.flat_map(|list| list.meshes).filter(is_own);
        meshes
            .flat_map(|own| {
                own.mesh.positions().iter().map(|&point| own.affine.transform_point3(point)).collect::<Vec<_>>()
            })
            .collect()
    }
}

#[test]
fn it_crouches_flies_freely_and_gives_on_landing_and_a_heavier_base_costs_more() {
    let lamps = [Lamp::open("jump", 0.5), Lamp::open("heavy", 1.5)];
    for lamp in &lamps {
        lamp.assert_flies_freely(0.85, 1.2);
        let lowest = |from: f64| {
            (0..39).map(|frame| lamp.centre(from + f64::from(frame) * FRAME).y).fold(f32::MAX, f32::min)
                / lamp.centre(0.0).y
        };
        assert!(lowest(0.2) < 0.9 && lowest(1.2) < 0.9, "{} {}", lowest(0.2), lowest(1.2));
        assert!(lamp.vertices().iter().all(|point| point.y > -1e-3));
        assert_node_at(&lamp.0, "base", 1.2, [0.55, 0.0, 0.0]);
    }
    let [light, heavy] = lamps.map(|lamp| lamp.0.solve(|_, _| ()).unwrap()[0].effort);
    assert!(heavy > 1.2 * light, "{light} {heavy}");
}

#[test]
fn it_clears_the_hurdle() {
    let lamp = Lamp::open("hurdle", 0.5);
    lamp.assert_flies_freely(0.8, 1.25);
    let over = lamp
        .vertices()
        .into_iter()
        .filter(|point| (point.x - 0.3).abs() < 0.018)
        .map(|point| point.y)
        .fold(f32::MAX, f32::min);
    assert!(over > 0.235, "{over}");
}

#[test]
fn on_skis_it_gathers_speed_as_the_slope_has_it() {
    let lamp = Lamp::open("ski", 0.5);
    lamp.assert_flies_freely(0.95, 1.4);
    let (sin, cos) = libm::sincosf(20f32.to_radians());
    let slid = (lamp.centre(0.9) - lamp.centre(0.3)).dot(Vec2::new(cos, -sin));
    assert!((slid / (0.5 * 9.8 * sin * 0.6 * (0.6 + FRAME as f32)) - 1.0).abs() < 0.01, "{slid}");
}

#[test]
fn a_wall_beside_its_plane_stops_it_only_if_it_is_within_its_width() {
    let beside = |near: f32| {
        let lamp = repository().join("examples/lamp-jump.toml");
        let wall = format!("collider.wall = {{ kind = 'box', min = [0.25, 0, {near}], max = [0.3, 2, 1] }}");
        scene(&format!("include = {lamp:?}\n{wall}\njumper.lamp.rate = 30")).solve(|_, _| ())
    };
    let [near, far] = [0.13, 0.9].map(|near| beside(near).unwrap()[0].effort);
    assert!((near / far - 1.0).abs() < 0.01, "{near} {far}");
    let error = beside(0.03).unwrap_err();
    assert!(error.to_string().contains("cannot be done"), "{error}");
}

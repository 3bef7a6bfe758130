//! Things of different kinds that push each other, against Newton's laws and Archimedes'.

use anim_math::{Random, Vec3};
use anim_particles::SnapshotParticle;
use anim_scene::{Cache, Player, Scene};

use crate::support::*;

const WEIGHT: &str = "force.weight.kind = 'gravity'\n";
const FLOOR: &str = "collider.floor = { kind = 'plane', friction = 0.5 }\n";
const POOL: &str = "collider.tank = { kind = 'box', min = [0, 0, 0], max = [0.26, 2, 0.26], inside = true }\n";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Body,
    Grains,
    Cloth,
    Jelly,
    Liquid,
    Strand,
}

/// Something about 0.2 m across, whose middle is at `x`.
#[derive(Debug)]
struct Thing {
    name: &'static str,
    kind: Kind,
    x: f32,
    speed: f32,
    mass: f32,
}

/// The sums of what is kept.
#[derive(Clone, Copy, Debug, Default)]
struct Totals {
    momentum: Vec3,
    energy: f32,
}

const BALL: f32 = 0.07;

impl Thing {
    /// Cloth and strands cannot be given a velocity, so they are only ever struck.
    fn text(&self) -> String {
        let Self { name, x, speed, mass, .. } = *self;
        let velocity = format!("velocity = [{speed}, 0, 0]");
        let cube = format!("shape = {{ kind = 'box', size = [0.16, 0.16, 0.16] }}, position = [{x}, 0, 0]");
        let density = mass / 0.004;
        match self.kind {
            Kind::Body => format!(
                "node.{name} = {{ position = [{x}, 0.01, 0], shape = {{ kind = 'sphere', radius = {BALL} }}, body = {{ mass = {mass}, {velocity} }} }}\n"
            ),
            Kind::Grains => format!(
                "particles.{name} = {{ collide = true, radius = 0.015, density = {density}, fill = {{ {cube}, {velocity} }} }}\n"
            ),
            Kind::Cloth => format!(
                "cloth.{name} = {{ corner = [{x}, -0.2, -0.2], u = [0, 0.4, 0], v = [0, 0, 0.4], resolution = [12, 12], density = {} }}\n",
                mass / 0.16
            ),
            Kind::Jelly => format!("soft.{name} = {{ {cube}, spacing = 0.04, density = {density}, {velocity} }}\n"),
            Kind::Liquid => format!(
                "liquid.{name} = {{ min = [{}, -0.08, -0.08], max = [{}, 0.08, 0.08], density = {density}, {velocity} }}\n",
                x - 0.08,
                x + 0.08
            ),
            Kind::Strand => {
                format!(
                    "strand.{name} = {{ position = [{x}, 0.5, 0], length = 0.7, segments = 14, radius = 0.01, mass = {} }}\n",
                    mass / 14.0
                )
            }
        }
    }

    fn totals(&self, player: &mut Player, time: f64) -> Totals {
        if self.kind != Kind::Body {
            let all = of(player, self.name, time);
            let energy = all.iter().map(|own| 0.5 * own.mass * own.velocity.length_squared()).sum();
            return Totals { momentum: all.iter().map(|own| own.velocity * own.mass).sum(), energy };
        }
        let [before, after] = [time, time + 1.0 / 240.0]
            .map(|time| player.scene().at(time).unwrap().nodes().find(|node| node.0 == self.name).unwrap().1);
        let velocity = (after.position() - before.position()) * 240.0;
        let rim = before.rotation.angle_to(after.rotation) * 240.0 * BALL;
        Totals {
            momentum: velocity * self.mass,
            energy: 0.5 * self.mass * (velocity.length_squared() + 0.4 * rim * rim),
        }
    }
}

fn of(player: &mut Player, name: &str, time: f64) -> Vec<SnapshotParticle> {
    player.particles(player.scene().system(Some(name)).unwrap(), time).unwrap().particles
}

fn heights(scene: &Scene, name: &str, time: f64) -> Vec<f32> {
    of(&mut Player::new(scene.clone()), name, time).iter().map(|own| own.position.y).collect()
}

fn mean(values: &[f32]) -> f32 {
    values.iter().sum::<f32>() / values.len() as f32
}

fn height(scene: &Scene, name: &str, time: f64) -> f32 {
    scene.at(time).unwrap().nodes().find(|node| node.0 == name).unwrap().1.position().y
}

fn cube(name: &str, position: [f32; 3], side: f32, mass: f32) -> String {
    format!(
        "node.{name} = {{ position = {position:?}, shape = {{ kind = 'box', size = {:?} }}, body.mass = {mass} }}\n",
        [side; 3]
    )
}

fn net(name: &str, height: f32, side: f32, keys: &str) -> String {
    let frame = format!("corner = [{0}, {height}, {0}], u = [{side}, 0, 0], v = [0, 0, {side}]", -0.5 * side);
    format!("cloth.{name} = {{ {frame}, resolution = [16, 16], damping = 3, {keys} }}\n")
}

const CORNERS: &str = "pins = [[0, 0], [15, 0], [0, 15], [15, 15]]";

/// A strand's root takes momentum from the world, so only its energy is held.
#[test]
fn a_collision_of_any_two_kinds_keeps_momentum_and_gains_no_energy() {
    const KINDS: [Kind; 6] = [Kind::Body, Kind::Grains, Kind::Jelly, Kind::Liquid, Kind::Cloth, Kind::Strand];
    let mut random = Random::new(20);
    let mut faults = Vec::new();
    for (place, &first) in KINDS[..4].iter().enumerate() {
        for (&second, ratio) in KINDS[place..].iter().flat_map(|kind| [0.001, 1.0, 1000.0].map(|ratio| (kind, ratio))) {
            let mass = random.between(0.5, 2.0) / f32::sqrt(ratio);
            let things = [
                Thing { name: "a", kind: first, x: -0.25, speed: random.between(1.0, 2.0), mass },
                Thing { name: "b", kind: second, x: 0.0, speed: 0.0, mass: mass * ratio },
            ];
            let mut player = Player::new(scene(&(things[0].text() + &things[1].text())));
            let start = things[0].totals(&mut player, 0.0);
            let mut struck = 0.0f32;
            let case = format!("{first:?} on {second:?} of {ratio} times its mass");
            for time in [0.15, 0.3, 0.5] {
                let [own, other] = things.each_ref().map(|thing| thing.totals(&mut player, time));
                // Positions are rounded in every substep, which alone moves woven matter by a fraction of a millimetre a second.
                let woven = things.iter().filter(|own| matches!(own.kind, Kind::Jelly | Kind::Cloth));
                let rounding: f32 = woven.map(|own| 2e-4 * own.mass).sum();
                let error =
                    ((own.momentum + other.momentum - start.momentum).length() - rounding) / start.momentum.length();
                let energy = (own.energy + other.energy) / start.energy;
                let is_kept = (second == Kind::Strand || error < 0.03) && energy < 1.02;
                faults
                    .extend((!is_kept).then(|| format!("{case} at {time}: momentum off by {error}, energy {energy}")));
                struck = struck.max(other.momentum.length() / start.momentum.length());
            }
            faults
                .extend((struck < 0.02 * f32::min(ratio, 1.0)).then(|| format!("{case}: only {struck} was handed on")));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn cloth_and_strands_that_fall_on_each_other_gain_no_energy_and_are_held() {
    let rope = "strand.{} = { position = [-0.4, 1.1, 0.02], direction = [1, 0, 0], length = 0.7, segments = 14, mass = 0.002, damping = 0.2 }\n";
    let held = "node.end.position = [0, 1, 0.4]\nstrand.b = { position = [0, 1, -0.4], direction = [0, 0, 1], length = 0.8, mass = 0.01, holds = 'end' }\n";
    let sheet = net("b", 1.0, 1.0, CORNERS);
    for (upper, lower) in
        [(net("a", 1.1, 0.4, ""), &*sheet), (rope.replace("{}", "a"), &sheet), (rope.replace("{}", "a"), held)]
    {
        let mut player = Player::new(scene(&format!("{WEIGHT}{upper}{lower}")));
        let mut energy = |time| {
            let all = [of(&mut player, "a", time), of(&mut player, "b", time)].concat();
            all.iter().map(|own| own.mass * (9.8 * own.position.y + 0.5 * own.velocity.length_squared())).sum::<f32>()
        };
        let start = energy(0.0);
        assert!([0.2, 0.4, 1.0].into_iter().all(|time| energy(time) < start * 1.001), "{upper}{lower}");
        assert!(mean(&heights(player.scene(), "a", 1.0)) > 0.9, "{upper}{lower}");
    }
}

#[test]
fn a_block_floats_at_its_draught_wherever_it_starts_and_a_stone_reaches_the_floor() {
    for (density, start) in [(500.0, 0.25), (500.0, 0.05), (900.0, 0.08), (1150.0, 0.12), (2500.0, 0.2)] {
        let water = "liquid.w = { min = [0, 0, 0], max = [0.26, 0.18, 0.26] }\n";
        let pool = scene(&format!("{WEIGHT}{POOL}{water}{}", cube("a", [0.13, start, 0.13], 0.1, density / 1000.0)));
        let draught = density / 1e4;
        let level = (heights(&pool, "w", 0.1).len() as f32 * 8e-6 + 0.01 * draught) / (0.26 * 0.26);
        let want = if density < 1000.0 { level + 0.05 - draught } else { 0.05 };
        let got = height(&pool, "a", 3.5);
        assert!((got - want).abs() < 0.012, "at {density} kg/m³ from {start}: {got}, want {want}");
    }
}

#[test]
fn oil_rises_over_water_and_both_keep_their_volume() {
    let water = "liquid.water = { min = [0, 0.1, 0], max = [0.26, 0.2, 0.26] }\n";
    let oil = "liquid.oil = { min = [0, 0, 0], max = [0.26, 0.1, 0.26], density = 900 }\n";
    let layers = scene(&format!("{WEIGHT}{POOL}{water}{oil}"));
    let depth = 0.1;
    assert!((mean(&heights(&layers, "water", 3.0)) - 0.5 * depth).abs() < 0.012);
    assert!((mean(&heights(&layers, "oil", 3.0)) - 0.5 * (depth + 0.2)).abs() < 0.012);
}

#[test]
fn a_film_of_honey_flows_at_nusselts_speed() {
    for viscosity in [0.1, 1.0] {
        let slope = "force.weight = { kind = 'gravity', acceleration = [2, -9.8, 0] }\n";
        let gutter =
            "collider.t = { kind = 'box', inside = true, min = [-1, -1, 0], max = [2, 1, 0.05], friction = 0 }\n";
        let honey = format!(
            "liquid.p = {{ min = [-0.4, 0, 0], max = [0.4, 0.05, 0.05], spacing = 0.01, viscosity = {viscosity} }}"
        );
        let all = particles(&scene(&format!("{slope}{FLOOR}{gutter}{honey}")), 0.3);
        let speeds: Vec<f32> = all.iter().filter(|own| own.position.x.abs() < 0.1).map(|own| own.velocity.x).collect();
        let want = 2.0 * 0.05 * 0.05 / (3.0 * viscosity);
        assert!((mean(&speeds) / want - 1.0).abs() < 0.2, "{} for {want}", mean(&speeds));
    }
}

/// The shape of a drop follows `cos(ω t)` until it is damped, with Rayleigh's `ω² = 8 σ / (ρ R³)`.
#[test]
fn surface_tension_rounds_a_drop_at_rayleighs_pace() {
    let drop = scene(
        "liquid.p = { min = [-0.03, -0.024, -0.024], max = [0.03, 0.024, 0.024], spacing = 0.004, surface_tension = 1, viscosity = 1e-6 }",
    );
    let radius_cubed = 0.06 * 0.048 * 0.048 / 4.19;
    let pace = f64::sqrt(8e-3 / radius_cubed);
    let stretch = |time| {
        let squares: Vec3 = particles(&drop, time).iter().map(|own| own.position * own.position).sum();
        ((squares.x / squares.y).sqrt() - 1.0) / 0.25
    };
    assert!((stretch(1.0 / pace) - 0.54).abs() < 0.2, "{}", stretch(1.0 / pace));
    assert!(stretch(8.0 / pace).abs() < 0.45);
}

#[test]
fn a_hammock_holds_any_mass_and_a_strand_stretches_by_hookes_law() {
    for mass in [0.01, 10.0] {
        let ball = format!(
            "node.a = {{ position = [0, 1.2, 0], shape = {{ kind = 'sphere', radius = 0.15 }}, body.mass = {mass} }}\n"
        );
        let held = height(&scene(&format!("{WEIGHT}{ball}{}", net("n", 1.0, 1.0, CORNERS))), "a", 1.5);
        assert!((0.6..1.16).contains(&held), "{held}");
    }
    let rope =
        "strand.s = { position = [0, 2, 0], holds = 'a', segments = 4, stiffness = 400, mass = 0.01, damping = 20 }\n";
    let hung = scene(&format!("{WEIGHT}{rope}{}", cube("a", [0.0, 1.0, 0.0], 0.1, 1.0)));
    assert!((height(&hung, "a", 4.0) - (1.0 - 9.8 * 4.1 / 400.0)).abs() < 0.005);
}

fn ball(position: [f32; 3], radius: f32, keys: &str) -> String {
    format!(
        "node.a = {{ position = {position:?}, shape = {{ kind = 'sphere', radius = {radius} }}, body = {{ {keys} }} }}\n"
    )
}

/// A square metre at a height of 1 m, pinned all round.
fn trampoline(points: u32, keys: &str) -> String {
    let last = points - 1;
    let corners = [[0, 0], [0, last], [last, last], [last, 0]];
    let pins = [0, 1, 2, 3].map(|side| format!("{{ at = {:?}, to = {:?} }}", corners[side], corners[(side + 1) % 4]));
    format!(
        "cloth.n = {{ corner = [-0.5, 1, -0.5], resolution = [{points}, {points}], pins = [{}], {keys} }}\n",
        pins.join(", ")
    )
}

#[test]
fn a_ball_stops_bobbing_on_cloth_whose_points_then_have_no_speed() {
    let text = format!(
        "{WEIGHT}{}{}",
        ball([0.02, 1.11, 0.0], 0.1, "mass = 5, spin_damping = 3"),
        trampoline(16, "damping = 3")
    );
    let laden = scene(&text);
    let heights: Vec<_> = (0..10).map(|frame| height(&laden, "a", 3.5 + 0.05 * f64::from(frame))).collect();
    assert!(heights.iter().all(|own| (own - mean(&heights)).abs() < 2e-3), "{heights:?}");
    let fastest = of(&mut Player::new(laden), "n", 4.0).iter().map(|own| own.velocity.length()).fold(0.0, f32::max);
    assert!(fastest < 0.5, "{fastest}");
}

#[test]
fn cloth_stops_a_small_fast_ball_a_ball_that_stretches_it_far_and_every_spark() {
    let mut random = Random::new(2);
    for _ in 0..4 {
        let aim = (random.in_cube() * 0.1).with_y(1.5).to_array();
        let shot = format!("{WEIGHT}{}{}", ball(aim, 0.012, "mass = 0.05, velocity = [0, -25, 0]"), trampoline(32, ""));
        assert!(height(&scene(&shot), "a", 0.1) > 0.7, "{aim:?}");
        for (radius, points, stretch) in [(0.1, 32, "stretch = 400"), (0.05, 16, "stretch = 1000")] {
            let sunk = scene(&format!("{WEIGHT}{}{}", ball(aim, radius, "mass = 25"), trampoline(points, stretch)));
            let highest =
                [1.0, 1.1, 1.2, 1.3, 1.4].map(|time| height(&sunk, "a", time)).into_iter().fold(-1.0, f32::max);
            assert!((1.0..1.5).contains(&highest), "{aim:?} {stretch}: {highest}");
        }
    }
    let sparks = "particles.p = { radius = 0.004, lifetime = 0.1 }
        emitter.e = { particles = 'p', position = [0, 1.5, 0], velocity = [0, -10, 0], spread = 20, rate = 20000 }\n";
    let mut player = Player::new(scene(&format!("{WEIGHT}{sparks}{}", trampoline(24, ""))));
    for time in [0.1, 0.2, 0.3, 0.4] {
        assert!(of(&mut player, "p", time).iter().all(|own| own.position.y > 0.9), "at {time}");
    }
}

#[test]
fn a_sack_keeps_all_its_sand_and_does_not_throw_it_higher_than_it_fell_from() {
    let sack =
        "cloth.c = { shape = { kind = 'sphere', radius = 0.2 }, pins = [{ min = [-1, 0.16, -1], max = [1, 1, 1] }] }\n";
    let sand = "particles.p = { collide = true, radius = 0.01, density = 2500, fill.shape = { kind = 'sphere', radius = 0.15 } }\n";
    let mut player = Player::new(scene(&format!("{WEIGHT}{sack}{sand}")));
    let mut energy = |time| {
        let all = of(&mut player, "p", time);
        assert!(all.iter().all(|own| own.position.with_y(0.0).length() < 0.25 && own.position.y > -0.4), "at {time}");
        mean(&all.iter().map(|own| 9.8 * own.position.y + 0.5 * own.velocity.length_squared()).collect::<Vec<_>>())
    };
    let start = energy(0.0);
    for time in [0.25, 0.3, 0.35, 0.5] {
        assert!(energy(time) < start, "at {time}");
    }
}

#[test]
fn water_comes_to_rest_round_a_stone() {
    let water = "liquid.p = { min = [0, 0, 0], max = [0.26, 0.24, 0.26] }\n";
    let pool = scene(&format!("{WEIGHT}{POOL}{water}{}", cube("a", [0.13, 0.3, 0.13], 0.1, 2.5)));
    let speed = mean(&particles(&pool, 3.0).iter().map(|own| own.velocity.length()).collect::<Vec<_>>());
    assert!(speed < 0.01, "{speed}");
}

#[test]
fn what_starts_inside_something_parts_gently() {
    let post = "collider.post = { kind = 'capsule', from = [0, 0, 0], to = [0, 2, 0], radius = 0.05 }\n";
    let table = "collider.table = { kind = 'box', min = [-0.2, 0, -0.2], max = [0.2, 0.2, 0.2] }\n";
    let jelly =
        "soft.j = { shape = { kind = 'box', size = [0.3, 0.3, 0.3] }, position = [0, 0.16, 0], spacing = 0.06 }\n";
    for other in [post, table, jelly, &cube("a", [0.0, 0.1, 0.0], 0.2, 1.0)] {
        let mut player = Player::new(scene(&format!("{WEIGHT}{FLOOR}{other}{}", net("n", 0.12, 0.6, ""))));
        for time in [0.05, 0.2, 0.5, 1.0] {
            assert!(of(&mut player, "n", time).iter().all(|own| own.velocity.length() < 5.0), "{other} at {time}");
        }
    }
}

#[test]
fn affects_and_effects_leave_things_alone() {
    let shot = |keys: &str, body: &str| {
        let gun = "emitter.e = { particles = 'p', position = [-0.5, 1, 0], rate = 100, velocity = [5, 0, 0] }\n";
        let target = format!(
            "node.a = {{ position = [0, 1, 0], shape = {{ kind = 'sphere', radius = 0.2 }}, body = {{ {body} }} }}\n"
        );
        let range = scene(&format!("particles.p = {{ {keys} }}\n{gun}{target}"));
        let moved = range.at(0.5).unwrap().nodes().next().unwrap().1.position().x > 0.0;
        (moved, particles(&range, 0.5)[0].velocity.x < 4.9)
    };
    assert_eq!(shot("mass = 0.01", ""), (true, true));
    assert_eq!(shot("", ""), (false, true));
    assert_eq!(shot("mass = 0.01, affects = []", ""), (false, false));
    assert_eq!(shot("mass = 0.01", "stops_particles = false"), (false, false));
}

#[test]
fn a_ragdoll_flies_on_keeps_its_bones_and_comes_to_rest() {
    let file = repository().join("examples/stride.bvh");
    let figure =
        |keys| scene(&format!("{WEIGHT}{FLOOR}figure.w = {{ file = {file:?}, scale = 0.01, cycle = true, {keys} }}"));
    let [keyed, doll] = ["", "ragdoll.release = 0.5"].map(figure);
    let places =
        |scene: &Scene, time| scene.at(time).unwrap().nodes().map(|node| node.1.position()).collect::<Vec<_>>();
    let farthest = |a: Vec<Vec3>, b: Vec<Vec3>| a.iter().zip(b).map(|(a, b)| a.distance(b)).fold(0.0, f32::max);
    assert!(farthest(places(&keyed, 0.4), places(&doll, 0.4)) < 1e-4);
    assert!(farthest(places(&keyed, 0.52), places(&doll, 0.52)) < 0.02);
    assert!(farthest(places(&doll, 3.9), places(&doll, 4.0)) < 0.01);
    let place = |name: &str, time| doll.at(time).unwrap().nodes().find(|node| node.0 == name).unwrap().1.position();
    let shin = |time| place("w/LeftLeg", time).distance(place("w/LeftFoot", time));
    assert!((shin(4.0) - shin(0.0)).abs() < 0.005 && (0.0..0.5).contains(&place("w/Head", 4.0).y));
}

#[test]
fn a_coupled_bake_gives_the_same_bits_after_it_is_resumed() {
    let water = "liquid.p = { min = [0, 0, 0], max = [0.26, 0.1, 0.26] }\n";
    let grains = "particles.g = { collide = true, radius = 0.01, density = 800, fill = { shape = { kind = 'sphere', radius = 0.04 }, position = [0.13, 0.4, 0.13] } }\n";
    let rag = "cloth.c = { corner = [0.03, 0.3, 0.03], u = [0.2, 0, 0], v = [0, 0, 0.2], resolution = [8, 8] }\n";
    let text = format!("{WEIGHT}{POOL}{water}{grains}{rag}{}", cube("a", [0.13, 0.05, 0.13], 0.1, 0.5));
    let folder = Folder::new();
    let cache = Cache::writable(folder.path("cache"), 1 << 30);
    Player::with_cache(folder.compile(&text, &["duration=1.2"]).unwrap(), &cache).unwrap().bake(|_| ()).unwrap();
    let longer = || folder.compile(&text, &["duration=1.5"]).unwrap();
    let mut resumed = Player::with_cache(longer(), &cache).unwrap();
    let mut fresh = Player::new(longer());
    assert!(["p", "g", "c"].into_iter().all(|name| of(&mut resumed, name, 1.45) == of(&mut fresh, name, 1.45)));
    assert_eq!(height(resumed.scene(), "a", 1.45), height(fresh.scene(), "a", 1.45));
}

#[test]
fn coins_stack_and_a_chain_hangs() {
    let coin = |level: u8| {
        let shape = "shape = { kind = 'cylinder', radius = 0.012, height = 0.002 }";
        format!(
            "node.c{level} = {{ position = [0, {}, 0], {shape}, body.mass = 0.007 }}\n",
            0.001 + 0.002 * f64::from(level)
        )
    };
    let stack = scene(&format!("{WEIGHT}{FLOOR}{}", (0..10).map(coin).collect::<String>()));
    assert!((height(&stack, "c9", 2.0) - 0.019).abs() < 0.001);
    let link = |level: u16| {
        let place = format!(
            "position = [0, {}, 0], rotation = [90, {}, 0], order = 'YXZ'",
            -0.07 * f64::from(level),
            level * 90
        );
        let shape = "shape = { kind = 'torus', radius = 0.05, tube = 0.01 }";
        format!("node.l{level} = {{ {place}, {shape}, body = {{ mass = 0.2, keyed = {} }} }}\n", level == 0)
    };
    let chain = scene(&format!("{WEIGHT}{}", (0..6).map(link).collect::<String>()));
    assert!((height(&chain, "l5", 2.0) + 5.0 * 0.08).abs() < 0.01);
}

#[test]
fn a_fast_ball_passes_its_momentum_along_a_row_and_never_through_a_plate() {
    let ball = |name: &str, x: f32, speed: f32| {
        let body = format!("body = {{ restitution = 1, velocity = [{speed}, 0, 0] }}");
        format!("node.{name} = {{ position = [{x}, 0, 0], shape = {{ kind = 'sphere', radius = 0.05 }}, {body} }}\n")
    };
    let along =
        |scene: &Scene, name: &str| scene.at(1.0).unwrap().nodes().find(|node| node.0 == name).unwrap().1.position().x;
    let row = scene(&[ball("a", -0.2, 1.0), ball("b", 0.0, 0.0), ball("c", 0.1, 0.0), ball("d", 0.2, 0.0)].concat());
    assert!((along(&row, "d") - 1.1).abs() < 0.02 && (along(&row, "c") - 0.1).abs() < 0.02);
    let plate = "node.plate = { shape = { kind = 'box', size = [0.002, 1, 1] }, body.mass = 5 }\n";
    let shot = scene(&(ball("a", -1.0, 300.0) + plate));
    assert!(along(&shot, "a") < along(&shot, "plate"));
}

//! The kernels of contacts, held to `law`, which solves one contact at a time.

use anim_math::simd::{OCTET, SimdLevel};
use anim_math::{Random, Vec3};
use fearless_simd::dispatch;

use super::batches::{BATCH_PAIRS, Batches, Pages};
use super::history::History;
use super::law::{Contact, Impulses, Side};
use super::packing::{self, Sources, Tallies};
use super::records::{Body, BodyOf, Rotor, Row};
use super::regions::Region;
use super::spheres::{Spheres, Status};
use super::substeps::Substep;
use super::walls::{WallContact, WallPass};
use super::{pairs, walls};
use crate::Material;
use crate::colliders::Wall;

const MATERIAL: Material = Material::bouncing(0.0).with_friction(0.4).with_rolling_friction(0.1);

/// Nothing is fast enough to strike, so every contact is left to the pass.
const SUBSTEP: Substep<'static> = Substep {
    seconds: 1e-4,
    later: 0.0,
    resting_speed: 100.0,
    least_radius: 0.01,
    has_sleepers: false,
    common: Some(MATERIAL),
    materials: &[],
};

fn spheres(count: usize, spins: bool, random: &mut Random) -> Spheres {
    let mut spheres = Spheres::default();
    spheres.resize(count, spins);
    spheres.status.fill(Status::sorted(OCTET));
    for body in &mut spheres.bodies {
        let [radius, inverse_mass] = [0.1, 1.0].map(|least| random.between(least, 2.0 * least));
        *body = Body { position: random.in_cube(), velocity: random.in_cube(), radius, inverse_mass };
    }
    for (rotor, body) in spheres.rotors.iter_mut().zip(&spheres.bodies) {
        rotor.rim_velocity = random.in_cube();
        rotor.mobility = 2.5 * body.inverse_mass;
        rotor.inverse_radius = 1.0 / body.radius;
    }
    spheres
}

fn side(spheres: &Spheres, slot: usize) -> Side {
    Side::sphere(&spheres.bodies[slot], &spheres.rotors.get(slot).copied().unwrap_or_default())
}

#[track_caller]
fn assert_alike(got: Side, want: Side) {
    assert!(got.velocity.abs_diff_eq(want.velocity, 1e-3), "{got:?} {want:?}");
    assert!(got.rim_velocity.abs_diff_eq(want.rim_velocity, 3e-3), "{got:?} {want:?}");
}

#[test]
fn a_batch_of_pairs_is_solved_as_each_would_be_alone() {
    let mut random = Random::new(1);
    for (level, spins) in SimdLevel::available().into_iter().flat_map(|level| [(level, false), (level, true)]) {
        let mut spheres = spheres(2 * BATCH_PAIRS, spins, &mut random);
        let mut pages = Pages::default();
        pages.has_rolling = spins;
        let mut batches = Batches::default();
        let slots = [0, 1].map(|end| std::array::from_fn(|pair| (2 * pair + end) as u32));
        let mut batch = batches.push(&slots, u32::MAX, &pages);
        let mut wanted = Vec::new();
        for pair in 0..BATCH_PAIRS {
            let [first, second] = [0, 1].map(|end| spheres.bodies[2 * pair + end]);
            let normal = random.in_cone(-1.0);
            let gap = random.between(-5e-5, 5e-5);
            spheres.bodies[2 * pair + 1].position = first.position + normal * (first.radius + second.radius + gap);
            let linear = (normal + random.in_cube() * 0.2) * (0.3 / SUBSTEP.seconds);
            batch.set_forces(pair, Impulses { linear, rolling: random.in_cube() * (0.01 / SUBSTEP.seconds) });

            // The gap as rounding has left it.
            let gap = spheres.bodies[2 * pair + 1].position.distance(first.position) - (first.radius + second.radius);
            let allowed_closing = gap.max(0.0) / SUBSTEP.seconds;
            let contact =
                Contact { normal, allowed_closing, lever: first.radius.min(second.radius), material: MATERIAL };
            let mut sides = [0, 1].map(|end| side(&spheres, 2 * pair + end));
            wanted.push((contact.solve(&mut sides, batch.forces(pair).times(SUBSTEP.seconds)), sides));
        }
        dispatch!(level.token(), simd => pairs::solve(simd, &SUBSTEP, &mut batches, spheres.all()));
        for (pair, (impulses, sides)) in wanted.into_iter().enumerate() {
            (0..2).for_each(|end| assert_alike(side(&spheres, 2 * pair + end), sides[end]));
            assert!(batches.get(0).forces(pair).times(SUBSTEP.seconds).linear.abs_diff_eq(impulses.linear, 1e-3));
        }
    }
}

#[test]
fn a_row_of_walls_is_solved_as_each_would_be_alone() {
    let mut random = Random::new(2);
    for level in SimdLevel::available() {
        let mut spheres = spheres(3 * OCTET, true, &mut random);
        let mut contacts = Vec::new();
        let mut wanted = Vec::new();
        for (slot, body) in spheres.bodies.iter().enumerate() {
            let wall = Wall {
                distance: body.radius - 1e-3,
                normal: random.in_cone(-1.0),
                velocity: random.in_cube(),
                spin: Vec3::ZERO,
                friction: MATERIAL.friction,
                is_thin: false,
                is_hollow: false,
                collider: 0,
            };
            let old = Impulses { linear: (wall.normal + random.in_cube() * 0.2) * 0.3, rolling: Vec3::ZERO };
            contacts.push(WallContact::new(slot, body.position, body.radius, &wall));
            contacts[slot].force = old.linear / SUBSTEP.seconds;

            let fixed = Body { velocity: wall.velocity, ..Body::default() };
            let mut sides = [Side::sphere(&fixed, &Rotor::default()), side(&spheres, slot)];
            Contact { normal: wall.normal, allowed_closing: 0.0, lever: body.radius, material: MATERIAL }
                .solve(&mut sides, old);
            wanted.push(sides[1]);
        }
        let pass = WallPass { substep: &SUBSTEP, elapsed: 0.0, report: None };
        dispatch!(level.token(), simd => walls::solve::<_, true>(simd, &pass, &mut contacts, &mut spheres.all()));
        wanted.into_iter().enumerate().for_each(|(slot, want)| assert_alike(side(&spheres, slot), want));
    }
}

#[test]
fn records_go_into_lanes_and_back_as_indexing_would_take_them() {
    let bodies = spheres(24, false, &mut Random::new(3)).bodies;
    let from = [5, 0, 23, 7, 8, 1, 16, 9];
    let to = [3, 4, 2, 20, 11, 0, 6, 17];
    let mut want = bodies.clone();
    (0..OCTET).for_each(|lane| want[to[lane] as usize] = bodies[from[lane] as usize]);
    for level in SimdLevel::available() {
        let mut got = bodies.clone();
        dispatch!(level.token(), simd => {
            let row = BodyOf::gather(simd, &bodies, &from);
            (0..OCTET).for_each(|lane| assert_eq!(row.velocity.lane(lane), bodies[from[lane] as usize].velocity));
            row.scatter(simd, &mut got, &to);
        });
        assert_eq!(bytemuck::cast_slice::<_, u32>(&got), bytemuck::cast_slice::<_, u32>(&want));
    }
}

#[test]
fn packing_keeps_every_pair_once_and_no_sphere_twice_in_a_batch() {
    let mut random = Random::new(4);
    let mut spheres = spheres(80, false, &mut random);
    let all = (0..80).flat_map(|second| (0..second).map(move |first| [first, second]));
    let mut pairs: Vec<[u32; 2]> = all.filter(|pair| pair[0] == 0 || random.unit() < 0.1).collect();
    let mut region = Region { slots: 0..80, waiting: pairs.clone(), ..Region::default() };
    let sources = Sources { history: &History::default(), old_slots: None, pages: &Pages::default() };
    let tallies = Tallies { span: spheres.all(), colours: &mut [0; 80] };
    dispatch!(SimdLevel::best().token(), simd => packing::pack(simd, sources, None, &mut region, tallies));

    let mut packed = Vec::new();
    for index in 0..region.batches.len() {
        let batch = region.batches.get(index);
        let own: Vec<[usize; 2]> = (0..batch.live.count_ones()).map(|pair| batch.pairs.slots(pair as usize)).collect();
        assert_eq!(own.iter().flatten().collect::<std::collections::BTreeSet<_>>().len(), 2 * own.len());
        packed.extend(own.into_iter().map(|pair| pair.map(|slot| slot as u32)));
    }
    packed.sort_unstable();
    pairs.sort_unstable();
    assert_eq!(packed, pairs);
}

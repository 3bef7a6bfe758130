//! Pins, and long-range attachments to them (Kim, Chentanez and Müller 2012): no particle may be farther from a pin
//! than it is along the cloth. One pass of constraints carries a load only one thread, and these carry it the rest.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use anim_math::simd::{LANES, Lanes, Vec3Lanes, max};
use anim_math::{Affine3, Block, Bounds, Vec3};
use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::Topology;
use super::palette::Palette;
use crate::Particles;
use crate::chunks::{Divisible, Rows};
use crate::matter::AnchorId;
use crate::matter::step::Step;
use crate::vectors::VectorsMut;

/// A particle's second tether goes to a pin that is at least this share of the cloth's size from its first.
const PINS_APART: f32 = 0.3;

#[derive(Clone, Copy, Debug)]
pub(in crate::matter) struct Pin {
    pub(in crate::matter) vertex: u32,
    pub(in crate::matter) anchor: Option<AnchorId>,
    /// The pinned point, in the anchor's frame.
    pub(in crate::matter) point: Vec3,
}

anim_math::content!(struct Pin { vertex, anchor, point });

/// One tether for each particle of a block.
#[derive(Clone, Debug)]
struct Bundle {
    block: u32,
    /// Where its pins are among the group's `points`.
    points: u32,
}

/// All that is fixed to one anchor, in the order of the rows.
#[derive(Clone, Debug, Default)]
struct Group {
    pins: Vec<(usize, Vec3)>,
    bundles: Vec<Bundle>,
    /// The tethers' lengths for each bundle; an unused lane's is endless.
    lengths: Vec<Block>,
    points: Vec<[Block; 3]>,
}

#[derive(Clone, Debug)]
pub(in crate::matter) struct Tethers {
    groups: BTreeMap<Option<AnchorId>, Group>,
    /// The size of the cloth.
    pub(in crate::matter) size: f32,
}

impl Tethers {
    pub(in crate::matter) fn new(topology: &Topology, pins: &[Pin]) -> Self {
        let layout = &topology.layout;
        let size = Bounds::around(topology.positions.iter().copied()).size();
        let mut tethers = Self { groups: BTreeMap::new(), size: size.max_element() };
        let mut is_pinned = vec![false; topology.positions.len()];
        for pin in pins {
            is_pinned[pin.vertex as usize] = true;
            tethers.groups.entry(pin.anchor).or_default().pins.push((layout.row(pin.vertex), pin.point));
        }
        tethers.groups.values_mut().for_each(|group| group.pins.sort_by_key(|pin| pin.0));
        let mut bundles = BTreeMap::new();
        for (vertex, nearest) in (0..).zip(nearest_pins(topology, pins, PINS_APART * tethers.size)) {
            let row = layout.row(vertex);
            for (rank, (pin, length)) in
                nearest.into_iter().flatten().enumerate().filter(|_| !is_pinned[vertex as usize])
            {
                let empty = ([Block::default(); 3], Block([f32::INFINITY; LANES]));
                let (points, lengths) = bundles.entry((pins[pin].anchor, row / LANES, Reverse(rank))).or_insert(empty);
                (0..3).for_each(|axis| points[axis].0[row % LANES] = pins[pin].point[axis]);
                lengths.0[row % LANES] = length;
            }
        }
        let mut palettes = BTreeMap::<_, Palette>::new();
        for ((anchor, block, _), (points, lengths)) in bundles {
            let group = tethers.groups.entry(anchor).or_default();
            let points = palettes.entry(anchor).or_default().place(&points, || group.points.push(points));
            group.bundles.push(Bundle { block: block as u32, points });
            group.lengths.push(lengths);
        }
        tethers
    }

    /// If the anchors start the step away from where the last left them, takes the whole cloth along.
    pub(in crate::matter) fn follow_jump(&self, step: &Step<'_>, particles: &mut Particles) {
        let count = particles.len();
        let mut positions = VectorsMut::of(&mut particles.table, 0);
        let mut sum = Vec3::ZERO;
        let mut pins = 0.0;
        for (&anchor, group) in &self.groups {
            let frame = step.anchor(anchor).0[0].to_affine();
            group.pins.iter().for_each(|&(row, point)| sum += frame.transform_point3(point) - positions.at(row));
            pins += group.pins.len() as f32;
        }
        if sum.length() > 1e-3 * self.size * pins {
            (0..count).for_each(|row| positions.add(row, sum / pins));
        }
    }

    /// Puts the pins among `positions` where they are at a `share` of the step, and draws in what is more than `reach`
    /// times its length from one.
    pub(in crate::matter) fn hold(&self, step: &Step<'_>, positions: &mut Rows<'_, 3>, share: f32, reach: f32) {
        let rows = positions.first_row(0)..positions.first_row(positions.blocks());
        for (&anchor, group) in &self.groups {
            let frame = step.anchor(anchor).at(share).to_affine();
            let mut values = VectorsMut(positions.values());
            let pins = group.pins[group.pins.partition_point(|pin| pin.0 < rows.start)..].iter();
            for &(row, point) in pins.take_while(|pin| pin.0 < rows.end) {
                values.set(row - rows.start, frame.transform_point3(point));
            }
            dispatch!(step.level.token(), simd => draw_in(simd, group, positions, anchor.map(|_| &frame), reach));
        }
    }
}

#[simd]
fn draw_in<S: Simd>(simd: S, group: &Group, positions: &mut Rows<'_, 3>, frame: Option<&Affine3>, reach: f32) {
    let first = positions.first_block;
    let [x, y, z] = &mut positions.columns;
    let [from, to] =
        [first, first + x.len()].map(|end| group.bundles.partition_point(|bundle| (bundle.block as usize) < end));
    for (bundle, lengths) in group.bundles[from..to].iter().zip(&group.lengths[from..to]) {
        let block = bundle.block as usize - first;
        let mut pin = Vec3Lanes::load(simd, group.points[bundle.points as usize].each_ref());
        if let Some(frame) = frame {
            pin = pin.transformed(frame);
        }
        let position = Vec3Lanes::load(simd, [&x[block], &y[block], &z[block]]);
        let out = position - pin;
        let length = lengths.load(simd) * reach;
        // To first order this is 1 - length / |out|. It is never more, and needs no square root.
        let excess = max((-(length * length / out.dot(out)) + 1.0) * 0.5, Lanes::splat(simd, 0.0));
        (position - out * excess).store([&mut x[block], &mut y[block], &mut z[block]]);
    }
}

/// Each vertex's nearest pin, and the nearest that is `apart` from that, each with its distance along the cloth.
fn nearest_pins(topology: &Topology, pins: &[Pin], apart: f32) -> Vec<[Option<(usize, f32)>; 2]> {
    let mut links: Vec<[u32; 2]> =
        topology.stretch.iter().flat_map(|tie| [tie.vertices, [tie.vertices[1], tie.vertices[0]]]).collect();
    links.sort_unstable();
    let mut firsts = vec![links.len(); topology.positions.len()];
    links.iter().enumerate().rev().for_each(|(index, link)| firsts[link[0] as usize] = index);
    let point = |vertex: u32| topology.positions[vertex as usize];
    let is_wanted = |found: &[Option<(usize, f32)>; 2], pin: usize| match found {
        [Some((first, _)), second] => {
            second.is_none() && point(pins[*first].vertex).distance(point(pins[pin].vertex)) > apart
        }
        _ => true,
    };
    // Dijkstra's search. Distances are not below zero, so their bits are in their order.
    let mut waiting: BinaryHeap<_> =
        pins.iter().enumerate().map(|(index, pin)| Reverse((0, pin.vertex, index))).collect();
    let mut nearest = vec![[None; 2]; topology.positions.len()];
    while let Some(Reverse((bits, vertex, pin))) = waiting.pop() {
        let found = &mut nearest[vertex as usize];
        let distance = f32::from_bits(bits);
        if !is_wanted(found, pin) {
            continue;
        }
        found[usize::from(found[0].is_some())] = Some((pin, distance));
        for &[_, next] in links[firsts[vertex as usize]..].iter().take_while(|link| link[0] == vertex) {
            if is_wanted(&nearest[next as usize], pin) {
                let (from, so_far) = if topology.is_grid { (pins[pin].vertex, 0.0) } else { (vertex, distance) };
                waiting.push(Reverse(((so_far + point(from).distance(point(next))).to_bits(), next, pin)));
            }
        }
    }
    nearest
}

/// One tether at a time.
#[cfg(test)]
mod plain {
    use anim_math::simd::SimdLevel;
    use anim_math::{Columns, Random};

    use super::*;
    use crate::vectors::Vectors;

    #[test]
    fn a_block_is_drawn_in_to_the_sphere_about_each_of_its_pins() {
        let mut random = Random::new(1);
        let [pins, points] = [(); 2].map(|()| [(); LANES].map(|()| random.in_cube()));
        let frame = Affine3::from_translation(Vec3::X * 0.3);
        // The kernel is right only to first order in the excess.
        let length = |row: usize| points[row].distance(frame.transform_point3(pins[row])) / 1.1;
        let lengths = Block(std::array::from_fn(|row| length(row) * random.between(0.99, 1.01)));
        let group = Group {
            bundles: vec![Bundle { block: 0, points: 0 }],
            lengths: vec![lengths],
            points: vec![[0, 1, 2].map(|axis| Block(pins.map(|pin| pin[axis])))],
            ..Group::default()
        };
        let mut table = Columns::new(3);
        table.resize(LANES);
        (0..LANES).for_each(|row| VectorsMut::of(&mut table, 0).set(row, points[row]));
        dispatch!(SimdLevel::best().token(), simd => draw_in(simd, &group, &mut Rows::of(&mut table), Some(&frame), 1.1));
        for row in 0..LANES {
            let pin = frame.transform_point3(pins[row]);
            let want = pin + (points[row] - pin).clamp_length_max(1.1 * lengths.0[row]);
            assert!(Vectors::of(&table, 0).at(row).abs_diff_eq(want, 4e-4));
        }
    }
}

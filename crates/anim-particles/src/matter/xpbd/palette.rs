//! Blocks of constants that are kept once, however often they are used. A grid has only a few kinds of each, and a
//! large one would otherwise spend most of its time reading them from memory.

use std::collections::BTreeMap;

use anim_math::Block;

/// Numbers each different run of blocks that it is shown, from 0.
#[derive(Default)]
pub(super) struct Palette(BTreeMap<Vec<u8>, u32>);

impl Palette {
    /// The number of `blocks`. If they are new, `keep` is called to store them.
    pub(super) fn place(&mut self, blocks: &[Block], keep: impl FnOnce()) -> u32 {
        let next = self.0.len() as u32;
        *self.0.entry(bytemuck::cast_slice(blocks).to_vec()).or_insert_with(|| {
            keep();
            next
        })
    }
}

//! Any bytes are refused with one of their lines, or give a motion that can be posed, written and read again.

#![no_main]

use anim_skeleton::{Bvh, write_bvh};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = anim_text::decode(bytes.to_vec());
    let bvh = match Bvh::parse(&text) {
        Ok(bvh) => bvh,
        Err(error) => return assert!((1..=text.lines().count() + 1).contains(&error.line), "{error}"),
    };
    let (skeleton, clip) = (bvh.skeleton(), bvh.clip(bvh.position_channels()));
    let mut world = Vec::new();
    skeleton.place(&clip.pose(skeleton, clip.duration() / 3.0), &mut world);
    let mut written = Vec::new();
    write_bvh(&mut written, skeleton, &clip).unwrap();
    let again = Bvh::parse(&anim_text::decode(written)).unwrap();
    assert_eq!(again.skeleton().roots().count(), 1);
    assert_eq!(again.clip(again.position_channels()).frames(), clip.frames());
});

use anim_math::Affine3;
use anim_skeleton::{Bone, Skin, SkinError};

use crate::support::*;

#[test]
fn a_skin_that_cannot_be_made_says_why() {
    let bones = vec![Bone::new(walker().ids().next().unwrap(), Affine3::IDENTITY)];
    let fault = |width, influences: &[(u16, f32)]| Skin::new(bones.clone(), width, influences.to_vec()).err();
    assert_eq!(fault(2, &[(0, 1.0), (7, 0.0)]), None);
    assert_eq!(fault(1, &[(0, 1.0), (7, 0.5)]), Some(SkinError::NoSuchBone { vertex: 1, bone: 7 }));
    assert_eq!(fault(2, &[(0, 1.0), (0, -1.0)]), Some(SkinError::Weight { vertex: 0, weight: -1.0 }));
    assert!(matches!(fault(1, &[(0, f32::NAN)]), Some(SkinError::Weight { vertex: 0, .. })));
    assert_eq!(fault(2, &[(0, 1.0)]), Some(SkinError::Uneven { influences: 1, width: 2 }));
    assert_eq!(fault(0, &[]), Some(SkinError::Uneven { influences: 0, width: 0 }));
    assert_eq!(Skin::new(Vec::new(), 1, Vec::new()), Err(SkinError::NoBones));
}

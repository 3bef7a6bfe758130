//! The `HIERARCHY` section.

use anim_math::{EulerOrder, Transform, Vec3};
use anim_text::parse_finite_f32;

use super::words::Words;
use super::{BvhError, BvhFault, Channel};
use crate::skeleton::{MOST_JOINTS, MOST_LEVELS};
use crate::{Joint, JointId, Skeleton};

/// Reads up to and including the word `MOTION`.
pub(super) fn parse(words: &mut Words<'_>) -> Result<(Skeleton, Vec<Channel>), BvhError> {
    let mut skeleton = Skeleton::new();
    let mut channels = Vec::new();
    let mut open: Vec<JointId> = Vec::new();
    words.keyword("`HIERARCHY`")?;
    loop {
        let expected = match (open.is_empty(), skeleton.joints().is_empty()) {
            (true, true) => "`ROOT`",
            (true, false) => "`MOTION` or `ROOT`",
            (false, _) => "`OFFSET`, `CHANNELS`, `JOINT`, `End Site` or `}`",
        };
        let word = words.word(expected)?;
        match (word.to_ascii_uppercase().as_str(), open.last().copied()) {
            ("ROOT" | "JOINT", parent) => {
                if open.len() == MOST_LEVELS || skeleton.joints().len() == MOST_JOINTS {
                    return Err(words.error(BvhFault::TooLarge));
                }
                open.push(skeleton.push(Joint::new(words.name(), parent, Transform::IDENTITY)));
                words.keyword("`{`")?;
            }
            ("OFFSET", Some(joint)) => skeleton.joint_mut(joint).rest.translation = offset(words)?,
            ("CHANNELS", Some(joint)) => {
                let first = channels.len();
                for _ in 0..words.read("a number of channels", |word| word.parse::<u8>().ok())? {
                    channels.push(words.read("a channel such as `Xrotation`", |word| channel(joint, word))?);
                }
                skeleton.joint_mut(joint).order = euler_order(&channels[first..]);
            }
            ("END" | "ENDSITE", Some(joint)) => {
                words.name();
                words.keyword("`{`")?;
                words.keyword("`OFFSET`")?;
                skeleton.joint_mut(joint).tip = Some(offset(words)?);
                words.keyword("`}`")?;
            }
            ("}", Some(_)) => open.truncate(open.len() - 1),
            ("MOTION", None) if !skeleton.joints().is_empty() => return Ok((skeleton, channels)),
            _ => return Err(words.unexpected(expected, word)),
        }
    }
}

fn offset(words: &mut Words<'_>) -> Result<Vec3, BvhError> {
    let mut coordinate = || words.read("a finite number", parse_finite_f32);
    Ok(Vec3::new(coordinate()?, coordinate()?, coordinate()?))
}

fn channel(joint: JointId, word: &str) -> Option<Channel> {
    let word = word.to_ascii_lowercase();
    let (axis, kind) = word.split_at_checked(1)?;
    let is_rotation = ["position", "rotation"].iter().position(|known| *known == kind)? == 1;
    Some(Channel { joint, is_rotation, axis: "xyz".find(axis)? })
}

/// The order that starts with the axes listed.
fn euler_order(channels: &[Channel]) -> EulerOrder {
    let axes: Vec<usize> = channels.iter().filter(|channel| channel.is_rotation).map(|channel| channel.axis).collect();
    EulerOrder::ALL.into_iter().find(|order| order.axes().starts_with(&axes)).unwrap_or_default()
}

//! What a joint's name says. Schemes disagree on which bone a "shoulder" or a "leg" is, so those words say nothing here.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Side {
    Left,
    Right,
}

/// A name's side, and the rest of it.
pub(crate) type Reading = (Option<Side>, String);

/// The words for the top, the middle and the end of a leg, and of an arm.
pub(super) const LEG: [&[&str]; 3] = [
    &["upleg", "upperleg", "thigh", "femur"],
    &["knee", "lowleg", "lowerleg", "shin", "calf", "tibia"],
    &["foot", "ankle"],
];
pub(super) const ARM: [&[&str]; 3] = [
    &["uparm", "upperarm", "shldr", "humerus"],
    &["elbow", "forearm", "lowarm", "lowerarm", "radius"],
    &["hand", "wrist"],
];

/// Whether a name has one of `words`, and is not that of an animator's handle.
pub(crate) fn says((_, name): &Reading, words: &[&str]) -> bool {
    let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
    has(words) && !has(&["ik", "target", "pole"])
}

/// A name's side, and the rest of it in lower case without marks or a namespace.
pub(crate) fn reading(name: &str) -> Reading {
    let name = name.rsplit([':', '|', '/']).next().unwrap_or(name);
    let mut words = vec![String::new()];
    let mut before = ' ';
    let letters: Vec<char> = name.chars().collect();
    for (index, &letter) in letters.iter().enumerate() {
        let starts_word = letter.is_uppercase()
            && (!before.is_uppercase() || letters.get(index + 1).is_some_and(|next| next.is_lowercase()));
        if starts_word || !letter.is_alphanumeric() {
            words.push(String::new());
        }
        words
            .last_mut()
            .into_iter()
            .for_each(|word| word.extend(letter.to_lowercase().filter(|letter| letter.is_alphanumeric())));
        before = letter;
    }
    let whole = words.concat();
    for (side, word) in [(Side::Left, "left"), (Side::Right, "right")] {
        if whole.contains(word) {
            return (Some(side), whole.replacen(word, "", 1));
        }
        if let Some(place) = words.iter().position(|own| *own == word[..1]) {
            words.remove(place);
            return (Some(side), words.concat());
        }
    }
    // The CMU library's own names, such as `lfemur`.
    let is_bone = |rest: &str| {
        ["femur", "tibia", "foot", "toe", "humerus", "radius", "wrist", "hand"]
            .iter()
            .any(|bone| rest.starts_with(bone))
    };
    match whole.split_at_checked(1) {
        Some(("l", rest)) if is_bone(rest) => (Some(Side::Left), rest.to_owned()),
        Some(("r", rest)) if is_bone(rest) => (Some(Side::Right), rest.to_owned()),
        _ => (None, whole),
    }
}

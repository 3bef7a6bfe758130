//! Names in OBJ and MTL files, in which `#` may be a letter or may start a comment.

/// The name that `words` spell. A `#` that stands alone starts a comment; `Material #25` and `<Mat#1>` are names.
pub(super) fn name_of(words: &[&str]) -> String {
    words.split(|&word| word == "#").next().unwrap_or_default().join(" ")
}

/// What `name` is if its first word that starts with `#` starts a comment after all.
pub(super) fn without_comment(name: &str) -> &str {
    name.split_once(" #").map_or(name, |(name, _)| name).trim_matches('"')
}

/// A name as one word that every reader takes whole.
pub(super) fn as_word(name: &str) -> String {
    name.replace(|letter: char| letter.is_whitespace() || letter.is_control() || matches!(letter, '#' | '\\'), "_")
}

//! Changes to TOML text that leave every other byte as it was. What is added follows the style around it.

mod scan;

use std::ops::Range;

pub use scan::{Entry, Scanned, entries, items};

/// A list that would make its line longer than this is given a line for each item.
const LONGEST_LINE: usize = 110;

/// Groups whose tables have no names.
const SINGLES: [&str; 3] = ["camera", "render", "sound"];

/// `path` as a dotted key.
pub fn dotted(path: &[impl AsRef<str>]) -> String {
    path.iter().fold(String::new(), |parent, key| join_path(&parent, key.as_ref()))
}

/// How many keys of `path` name the table that would have a header of its own.
pub fn owner_length(path: &[String]) -> usize {
    let length = if path.first().is_some_and(|group| SINGLES.contains(&group.as_str())) { 1 } else { 2 };
    if path.len() == 1 && length == 2 { 0 } else { length }
}

/// Gives `path` a `value`, which is TOML. For a whole named table, `{}` makes an empty one.
pub fn set(text: &mut String, path: &[String], value: &str) {
    if set_in_list(text, path, value).is_some() {
        return;
    }
    let all = entries(text);
    if let Some(old) = all.iter().find(|entry| entry.path == path).and_then(|entry| entry.value.clone()) {
        return text.replace_range(old, value);
    }
    if all.iter().any(|entry| entry.path.starts_with(path)) {
        remove(text, path);
        return set(text, path, value);
    }
    let holds = |entry: &Entry| {
        path.starts_with(&entry.path) && entry.value.as_ref().is_none_or(|value| text[value.clone()].starts_with('{'))
    };
    let holder = (0..all.len()).filter(|&index| holds(&all[index])).max_by_key(|&index| all[index].path.len());
    let depth = holder.map_or(0, |holder| all[holder].path.len());
    let owner = &path[..owner_length(path).min(path.len())];
    let end = line_end(text);
    let mut members = all.iter().filter(|entry| entry.holder == holder && entry.value.is_some());
    let pair = format!("{} = {value}", dotted(&path[depth..]));
    if let Some(table) = holder.and_then(|holder| all[holder].value.clone()) {
        return match members.next_back() {
            Some(last) => text.insert_str(last.span.end, &format!(", {pair}")),
            None => text.replace_range(table, &format!("{{ {pair} }}")),
        };
    }

    let sibling = members.clone().rfind(|entry| depth < owner.len() && entry.path.starts_with(owner));
    let (after, line) = if sibling.is_some() || depth >= owner.len() {
        (sibling.or(members.next_back()).or(holder.map(|holder| &all[holder])), pair)
    } else if let Some(header) = holder {
        let inner =
            if path == owner { value.to_owned() } else { format!("{{ {} = {value} }}", dotted(&path[owner.len()..])) };
        (members.next_back().or(Some(&all[header])), format!("{} = {inner}", dotted(&owner[depth..])))
    } else {
        let in_section =
            |entry: &&Entry| entry.value.is_none() || entry.holder.is_some_and(|holder| all[holder].value.is_none());
        let last = all.iter().filter(in_section).rfind(|entry| entry.path[0] == path[0]);
        let body =
            if path == owner { String::new() } else { format!("{end}{} = {value}", dotted(&path[owner.len()..])) };
        let at = last.map_or(text.trim_end_matches(['\r', '\n']).len(), |last| end_of_line(text, last.span.end));
        return text.insert_str(at, &format!("{end}{end}[{}]{body}", dotted(owner)));
    };
    match after {
        Some(after) => text
            .insert_str(end_of_line(text, after.span.end), &format!("{end}{}{line}", indent(text, after.span.start))),
        None => text.insert_str(0, &format!("{line}{end}")),
    }
}

/// Removes `path` and all that is under it. Comments on lines of their own stay.
pub fn remove(text: &mut String, path: &[String]) {
    let all = entries(text);
    let is_inline = |entry: &Entry| entry.holder.is_some_and(|holder| all[holder].value.is_some());
    let goes = |entry: &&Entry| {
        entry.path.starts_with(path)
            && !(is_inline(entry) && entry.holder.is_some_and(|holder| all[holder].path.starts_with(path)))
    };
    for entry in all.iter().filter(goes).rev() {
        if is_inline(entry) {
            remove_item(text, entry.span.clone());
            continue;
        }
        let mut start = start_of_line(text, entry.span.start);
        if entry.value.is_none() && start > 0 && text[start_of_line(text, start - 1)..start].trim().is_empty() {
            start = start_of_line(text, start - 1);
        }
        text.replace_range(start..next_line(text, entry.span.end), "");
    }
}

/// None unless `path` leads into an item of a list.
fn set_in_list(text: &mut String, path: &[String], value: &str) -> Option<()> {
    let depth = (1..path.len()).find(|&depth| depth > 2 && path[depth].parse::<usize>().is_ok())?;
    let list = entries(text)
        .into_iter()
        .find(|entry| entry.path == path[..depth])?
        .value
        .filter(|list| text[list.clone()].starts_with('['))?;
    let item = items(text, &list).get(path[depth].parse::<usize>().ok()?)?.clone();
    let mut alone = format!("item = {}\n", &text[item.clone()]);
    let own = [&["item".to_owned()], &path[depth + 1..]].concat();
    set(&mut alone, &own, value);
    text.replace_range(item, Scanned::new(alone).value_at(&own[..1])?);
    Some(())
}

/// Makes `path` a list of `new` items. Those that it has already at either end are not touched.
pub fn set_list(text: &mut String, path: &[String], new: &[String]) {
    let all = entries(text);
    set_list_among(text, &all, path, new);
}

/// The same, given `all` the [`entries`] of `text`.
pub fn set_list_among(text: &mut String, all: &[Entry], path: &[String], new: &[String]) {
    let end = line_end(text);
    let found = all.iter().find(|entry| entry.path == path);
    let list = found.and_then(|entry| entry.value.clone()).filter(|list| text[list.clone()].starts_with('['));
    let is_long = new.iter().map(|item| item.len() + 2).sum::<usize>() > LONGEST_LINE;
    let old = list.as_ref().map(|list| items(text, list)).unwrap_or_default();
    let is_upright = list.is_some_and(|list| text[list].contains('\n'));
    if old.is_empty() || new.is_empty() || (is_long && !is_upright && new.len() > old.len()) {
        let list = if is_long {
            format!("[{end}  {},{end}]", new.join(&format!(",{end}  ")))
        } else {
            format!("[{}]", new.join(", "))
        };
        return set(text, path, &list);
    }
    let is_same = |(old, new): &(&Range<usize>, &String)| text[(*old).clone()] == **new;
    let head = old.iter().zip(new).take_while(is_same).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(is_same).count();
    let old_end = old.len() - tail;
    let new_end = new.len() - tail;

    // From the end backwards, so that the places stay right.
    let beside = &old[old_end.max(1) - 1];
    let gap = match indent(text, beside.start) {
        indent if start_of_line(text, beside.start) + indent.len() == beside.start => format!("{end}{indent}"),
        _ => " ".to_owned(),
    };
    for item in new.get(old_end..new_end).unwrap_or_default().iter().rev() {
        match old.get(old_end) {
            Some(next) => text.insert_str(next.start, &format!("{item},{gap}")),
            None => append_item(text, beside.end, item, &gap),
        }
    }
    old.get(new_end..old_end).unwrap_or_default().iter().rev().for_each(|item| remove_item(text, item.clone()));
    let old = &old[head..old_end];
    let new = &new[head..new_end];
    let mut comments = if old.len() == new.len() { comments_for(text, old, new) } else { Vec::new() };
    for (old, new) in old.iter().zip(new).rev() {
        comments.pop().into_iter().for_each(|(place, comment)| text.replace_range(place, &comment));
        text.replace_range(old.clone(), new);
    }
}

/// Where items that each end a line are put in another order: the place of each one's comment, and the comment of the
/// item that comes there. Those that have changed take, in order, the comments that are left over.
fn comments_for(text: &str, old: &[Range<usize>], new: &[String]) -> Vec<(Range<usize>, String)> {
    let place = |item: &Range<usize>| {
        let rest = item.end + usize::from(text[item.end..].starts_with(','))..end_of_line(text, item.end);
        matches!(text[rest.clone()].trim_start().bytes().next(), None | Some(b'#')).then_some(rest)
    };
    let Some(places) = old.iter().map(place).collect::<Option<Vec<_>>>() else { return Vec::new() };
    let mut left: std::collections::BTreeMap<&str, usize> =
        old.iter().map(|item| &text[item.clone()]).zip(0..).collect();
    let sources: Vec<Option<usize>> = new.iter().map(|item| left.remove(item.as_str())).collect();
    let mut spare: Vec<usize> = left.into_values().collect();
    spare.sort_unstable_by(|a, b| b.cmp(a));
    let comment = |source: Option<usize>| {
        source.or_else(|| spare.pop()).map_or(String::new(), |source| text[places[source].clone()].to_owned())
    };
    places.iter().cloned().zip(sources.into_iter().map(comment)).collect()
}

/// Adds an item after the item that ends at `end`, and after its comment if the new one gets a line of its own.
fn append_item(text: &mut String, end: usize, item: &str, gap: &str) {
    let rest = text[end..end_of_line(text, end)].trim_start();
    let is_last_on_line =
        matches!(rest.strip_prefix(',').map(str::trim_start).map(|rest| rest.bytes().next()), Some(None | Some(b'#')));
    if gap != " " && is_last_on_line {
        text.insert_str(end_of_line(text, end), &format!("{gap}{item},"));
    } else {
        text.insert_str(end, &format!(",{gap}{item}"));
    }
}

/// An item of a list or a pair of an inline table, with one comma, and its line if that is left empty.
fn remove_item(text: &mut String, item: Range<usize>) {
    let mut cut = item.clone();
    match scan::comma_after(text, item.end) {
        Some(comma) if text[item.end..comma].trim().is_empty() => {
            cut.end = text.len() - text[comma + 1..].trim_start_matches(' ').len()
        }
        Some(comma) => drop(text.remove(comma)),
        None => cut.start = text[..item.start].trim_end_matches(' ').strip_suffix(',').map_or(item.start, str::len),
    }
    text.replace_range(cut.clone(), "");
    let line = start_of_line(text, cut.start)..next_line(text, cut.start);
    if text[line.clone()].trim().is_empty() {
        text.replace_range(line, "");
    }
}

fn line_end(text: &str) -> &'static str {
    if text.find('\n').is_some_and(|first| text[..first].ends_with('\r')) { "\r\n" } else { "\n" }
}

fn start_of_line(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |end| end + 1)
}

/// Where the line ends, before its line break.
fn end_of_line(text: &str, at: usize) -> usize {
    text[at..].find(['\r', '\n']).map_or(text.len(), |end| at + end)
}

fn next_line(text: &str, at: usize) -> usize {
    text[at..].find('\n').map_or(text.len(), |end| at + end + 1)
}

fn indent(text: &str, at: usize) -> &str {
    let line = &text[start_of_line(text, at)..at];
    &line[..line.len() - line.trim_start().len()]
}

/// A number to six figures.
pub fn rounded(number: f64) -> f64 {
    let decimals = 5 - (libm::log10(number.abs()).floor() as i32).clamp(-3, 5);
    format!("{number:.*}", decimals as usize).parse::<f64>().unwrap_or(number) + 0.0
}

/// `[a, b, c]`.
pub fn list_of(numbers: impl IntoIterator<Item = f64>) -> String {
    format!("[{}]", numbers.into_iter().map(number).collect::<Vec<_>>().join(", "))
}

/// The number as TOML that reads back as the same bits.
pub fn number(number: f64) -> String {
    if number == 0.0 || (1e-6..1e15).contains(&number.abs()) { number.to_string() } else { format!("{number:e}") }
}

/// The text as a TOML string.
pub fn quoted(text: &str) -> String {
    toml_edit::Value::from(text).to_string()
}

#[cfg(test)]
mod tests;

use crate::join_path;

//! Reading a curve's keys, from the scene or from a CSV.

use anim_curves::{Continuity, Ease, Handle, Key, unwrap_angles, unwrap_euler};
use anim_document::{Data, Item, Origin};
use anim_text::{Column, read_spreadsheet};

use super::{Keyframe, Plain};
use crate::Result;
use crate::property::{choice, read_numbers, required};

pub(crate) const CONTINUITIES: &[(&str, Continuity)] =
    &[("broken", Continuity::Broken), ("aligned", Continuity::Aligned), ("c2", Continuity::C2)];
pub(crate) const EASES: &[(&str, Ease)] =
    &[("in", Ease::In), ("out", Ease::Out), ("in-out", Ease::InOut), ("hold", Ease::Hold)];
const EXTRAS: [&str; 4] = ["before", "after", "continuity", "ease"];

/// A key as it was written.
#[derive(Clone)]
pub struct WrittenKey {
    pub(super) origin: Origin,
    /// Its index in the list, which may be in any order of time.
    pub place: usize,
    /// Its time, values and handles.
    pub key: Keyframe,
}

impl WrittenKey {
    pub(super) fn component(&self, index: usize) -> Key {
        Key::new(self.key.time, self.key.values[index])
    }
}

impl Plain {
    /// The keys, in order of time. `table` is where the curve is written, and `paths` are the numbers that it drives.
    pub(super) fn read(
        &self,
        table: &Origin,
        paths: &[&str],
        components: &[&str],
        has_handles: bool,
    ) -> Result<Vec<WrittenKey>> {
        let (mut keys, origin) = match (&self.keys, &self.file) {
            (Some(list), None) => {
                let read = |(place, item): (usize, &Item)| {
                    Ok(WrittenKey { origin: item.origin.clone(), place, key: read_key(item, components, has_handles)? })
                };
                let keys = list.list("keys", "a list of keys")?.iter().enumerate().map(read);
                (keys.collect::<Result<Vec<_>>>()?, &list.origin)
            }
            (None, Some(file)) => {
                let source = file.read()?;
                let mut names = vec!["time"];
                match (&self.columns, components) {
                    (Some(columns), _) => match columns.list("columns", "a list of names")? {
                        list if list.len() == components.len().max(1) => {
                            names.extend(list.iter().map(|name| name.text("columns")).collect::<Result<Vec<_>>>()?);
                        }
                        _ => return Err(columns.must_be("columns", &format!("a list of {}", components.len().max(1)))),
                    },
                    // What `animator sample` writes is read back as it is.
                    _ if paths.first().is_some_and(|path| source.text.contains(&path.replace('"', "\"\""))) => {
                        names.extend(paths)
                    }
                    (None, []) => names.push("value"),
                    (None, _) => names.extend(components),
                }
                let column =
                    |name| if name == "time" { Column::required(name).in_unit("s") } else { Column::required(name) };
                let mut keys = Vec::new();
                read_spreadsheet(&source.text, &names.into_iter().map(column).collect::<Vec<_>>(), |numbers, start| {
                    let time = numbers[0].unwrap_or_default();
                    let values = numbers[1..].iter().flatten().copied().collect();
                    let origin = Origin::File(source.clone(), start..source.text.len());
                    keys.push(WrittenKey {
                        origin,
                        place: keys.len(),
                        key: Keyframe { time, values, ..Keyframe::default() },
                    });
                    Ok(())
                })
                .map_err(|remark| source.diagnose(crate::Cause::Input, &remark))?;
                (keys, &file.origin)
            }
            _ => return Err(table.error("this curve needs either `keys` or `file`")),
        };
        if keys.is_empty() {
            return Err(origin.error("this curve has no `keys`; it needs at least one"));
        }
        keys.sort_by(|a, b| a.key.time.total_cmp(&b.key.time));
        Ok(keys)
    }
}

fn read_key(key: &Item, components: &[&str], has_handles: bool) -> Result<Keyframe> {
    let origin = &key.origin;
    if !key.is_table() {
        return read_point(key, "keys", components);
    }
    for entry in key.entries.iter().filter(|entry| entry.key != "time" && entry.key != "value") {
        if !EXTRAS.contains(&entry.key.as_str()) {
            let error = entry.origin.error(format!("a key has no `{}`", entry.key));
            return Err(error.suggesting(&entry.key, ["time", "value"].into_iter().chain(EXTRAS)));
        }
        if !has_handles {
            let help = "the kinds `handles` and `auto-clamped` take handles and eases";
            return Err(entry
                .origin
                .error(format!("keys of this kind of curve have no `{}`", entry.key))
                .with_help(help));
        }
    }
    let part = |name: &str| key.get(name).ok_or_else(|| origin.error(format!("this key needs a `{name}`")));
    let handle = |name: &str| {
        let point = key.get(name).map(|handle| read_point(handle, name, components)).transpose()?;
        Ok::<_, crate::Diagnostic>(point.map(|Keyframe { time, values, .. }| Handle { time, value: values }))
    };
    Ok(Keyframe {
        time: read_value(part("time")?, "time", &[])?[0],
        values: read_value(part("value")?, "value", components)?,
        handles: [handle("before")?, handle("after")?],
        continuity: key.get("continuity").map(|word| choice(CONTINUITIES).of(word, "continuity")).transpose()?,
        ease: key.get("ease").map(|word| choice(EASES).of(word, "ease")).transpose()?,
    })
}

/// `[time, x, y, z]`, or `[time, value]` where the value is a number, a list or a colour.
fn read_point(item: &Item, name: &str, components: &[&str]) -> Result<Keyframe> {
    let form = format!("`[time, {}]`", if components.is_empty() { "value".to_owned() } else { components.join(", ") });
    let number = |item: &Item| match item.data {
        Data::Flag(is_on) => Ok(is_on.into()),
        _ => Ok(read_value(item, name, &[])?[0]),
    };
    let wrong = || item.origin.error(format!("in `{name}`, this must be {form}"));
    match item.list(name, "").map_err(|_| wrong())? {
        [time, values @ ..] if values.len() == components.len().max(1) => Ok(Keyframe {
            time: number(time)?,
            values: values.iter().map(number).collect::<Result<_>>()?,
            ..Keyframe::default()
        }),
        [time, value @ Item { data: Data::List(_) | Data::Text(_), .. }] => {
            Ok(Keyframe { time: number(time)?, values: read_value(value, name, components)?, ..Keyframe::default() })
        }
        _ => Err(wrong()),
    }
}

pub(super) fn read_value(item: &Item, name: &str, components: &[&str]) -> Result<Vec<f64>> {
    read_numbers(item, name, components, &required())
}

/// Keys are degrees. `middle` is the middle axis of the order, where they are a node's three angles.
pub(super) fn unwrap(keys: &mut [WrittenKey], middle: Option<usize>) {
    let radians = |key: &WrittenKey, index: usize| key.key.values[index].to_radians();
    if let Some(middle) = middle {
        let mut triples: Vec<_> = keys.iter().map(|key| [0, 1, 2].map(|axis| radians(key, axis))).collect();
        unwrap_euler(&mut triples, middle);
        return keys
            .iter_mut()
            .zip(triples)
            .for_each(|(key, triple)| key.key.values = triple.map(f64::to_degrees).to_vec());
    }
    for index in 0..keys[0].key.values.len() {
        let mut angles: Vec<f64> = keys.iter().map(|key| radians(key, index)).collect();
        unwrap_angles(&mut angles);
        keys.iter_mut().zip(angles).for_each(|(key, angle)| key.key.values[index] = angle.to_degrees());
    }
}

//! Scenes as users stored them with a release, which every later one must open with the same meaning.

use std::fmt::Write;
use std::path::Path;

use anim_scene::{Document, Film, Scene};
use rayon::prelude::*;

use crate::support::files;

/// Of a scene's duration.
const SHARES: [f64; 3] = [0.0, 0.37, 0.81];

/// A name, and its numbers at each time. A constant has them once.
type Row = (String, Vec<Vec<f64>>);

#[test]
fn every_scene_of_format_1_keeps_its_values() {
    let scenes = files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/format-1"), "toml");
    assert!(scenes.len() >= 43);
    let recorded: Vec<_> = scenes.par_iter().filter(|path| !check(path)).collect();
    assert!(recorded.is_empty(), "these had no values, and now have today's: {recorded:?}");
}

/// Compares a scene with the values beside it. If there are none, it writes them and returns false.
fn check(path: &Path) -> bool {
    let document = Document::open(path).unwrap();
    let values = path.with_extension("values");
    let rows = match document.is_film() {
        true => film_rows(&Film::compile(&document, None).unwrap_or_else(|error| panic!("{error}"))),
        false => scene_rows(&Scene::compile(&document).unwrap_or_else(|error| panic!("{error}"))),
    };
    let Ok(stored) = std::fs::read_to_string(&values) else {
        std::fs::write(values, written(&rows)).unwrap();
        return false;
    };
    for (name, times) in stored.lines().map(|line| line.rsplit_once(" = ").unwrap()) {
        let row = rows.iter().find(|row| row.0 == name).unwrap_or_else(|| panic!("{path:?} has lost `{name}`"));
        for (got, want) in row.1.iter().zip(times.split("; ").cycle()) {
            let want: Vec<f64> = want.split(' ').map(|number| number.parse().unwrap()).collect();
            let is_near = |(got, want): (&f64, &f64)| got == want || (got - want).abs() <= 1e-3 * want.abs().max(0.1);
            assert!(
                got.len() == want.len() && got.iter().zip(&want).all(is_near),
                "{path:?}: `{name}` is {got:?}, was {want:?}"
            );
        }
    }
    true
}

fn film_rows(film: &Film) -> Vec<Row> {
    let shots = film.shots().flat_map(|shot| [shot.start, shot.duration, shot.from]).collect();
    vec![("frames and fps".to_owned(), vec![vec![film.frames().into(), film.fps()]]), ("shots".to_owned(), vec![shots])]
}

/// Every number, with its default if the file leaves it out, and each node's place in the world.
fn scene_rows(scene: &Scene) -> Vec<Row> {
    let states = SHARES.map(|share| scene.at(share * scene.duration()).unwrap());
    let mut rows: Vec<Row> = Vec::new();
    for (id, property) in scene.properties() {
        let vector = property.path().rsplit_once('.').filter(|(_, last)| last.len() == 1 && "xyzrgb01".contains(last));
        let name = vector.map_or(property.path(), |vector| vector.0);
        if rows.last().is_none_or(|row| row.0 != name) {
            rows.push((name.to_owned(), vec![Vec::new(); SHARES.len()]));
        }
        rows.last_mut().unwrap().1.iter_mut().zip(&states).for_each(|(numbers, state)| numbers.push(state.number(id)));
    }
    for (index, (name, _)) in states[0].nodes().enumerate() {
        let places =
            states.iter().map(|state| state.nodes().nth(index).unwrap().1.position().as_dvec3().to_array().into());
        rows.push((format!("node {name} in the world"), places.collect()));
    }
    rows
}

/// A later release may simulate and search to other results, so where there are rigid bodies or a jumper, nodes that
/// move are left out.
fn written(rows: &[Row]) -> String {
    let may_differ = rows.iter().any(|row| row.0.starts_with("jumper.") || row.0.ends_with(".body.mass"));
    let mut text = String::new();
    for (name, times) in rows {
        let is_constant = times.iter().all(|numbers| *numbers == times[0]);
        let spelt =
            |numbers: &Vec<f64>| Vec::from_iter(numbers.iter().map(|&number| (number as f32).to_string())).join(" ");
        if is_constant || !(may_differ && name.starts_with("node")) {
            let times: Vec<String> = times.iter().take(if is_constant { 1 } else { times.len() }).map(spelt).collect();
            writeln!(text, "{name} = {}", times.join("; ")).unwrap();
        }
    }
    text
}

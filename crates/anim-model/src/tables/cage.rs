//! Shapes that are subdivided, and the numbers by which their cages move.

use std::sync::{Arc, Mutex, PoisonError};

use anim_document::{Item, join_path};
use anim_math::{Vec2, Vec3};
use anim_mesh::{Crease, Mapping, Mesh, Scheme, Subdivision, SubdivisionError};

use crate::Result;
use crate::property::{Keyed, Reader, Values, choice, declare, number, optional, raw, required, tables, vector};

/// Each vertex of a cage is three properties, which every evaluation of the scene copies.
const MOST_KEYABLE_VERTICES: usize = 20_000;

const SCHEMES: &[(&str, Scheme)] = &[("catmull-clark", Scheme::CatmullClark), ("loop", Scheme::Loop)];

declare! {
    struct Smoothing {
        /// If given, it is drawn as a [subdivision surface](surfaces.md), refined this many times.
        subdivide: Option<u32> = optional(required().at_least(0.0).limited_to(400.0)),
        /// How it is refined.
        scheme: Scheme = choice(SCHEMES),
    }

    struct CageKeys {
        /// With `subdivide`, the edges that are kept sharp.
        creases: Option<Vec<CreaseKeys>> = optional(tables("a list of [creases](#creases)")),
        /// With `subdivide`, the vertices that stay where they are.
        corners: Option<Vec<u32>> = optional(raw("a list of vertices", read_corners)),
        ..smoothing: Smoothing,
    }

    /// Vertices are numbered as their mesh numbers them: from 1 in an OBJ file, and otherwise from 0.
    struct CreaseKeys {
        /// Its two vertices.
        edge: [u32; 2] = required().at_least(0.0).limited_to(4e9),
        /// For how many levels it stays sharp. 10 is for ever.
        sharpness: Keyed<f32> = number(10.0).at_least(0.0),
    }
}

fn read_corners(item: &Item, key: &str) -> Result<Vec<u32>> {
    item.list(key, "a list of vertex numbers")?.iter().map(|vertex| vertex.count(key)).collect()
}

impl Smoothing {
    /// For a mesh that is deformed before it is refined. `table` is what was read.
    pub(crate) fn of_deformed(&self, mesh: &Mesh, is_welded: bool, table: &Item) -> Result<Option<Subdivision>> {
        let make = if is_welded { Subdivision::welded } else { Subdivision::new };
        self.subdivide
            .filter(|&levels| levels > 0)
            .map(|levels| make(mesh, self.scheme, levels).map_err(|error| too_fine(table, &error)))
            .transpose()
    }
}

fn too_fine(table: &Item, error: &SubdivisionError) -> crate::Diagnostic {
    table.get("subdivide").unwrap_or(table).origin.error(format!("`subdivide` is too high: {error}"))
}

/// The last sharpness that was asked for and its subdivision, and the last cage and its surface.
#[derive(Clone, Debug)]
struct Latest {
    creases: Vec<Crease>,
    subdivision: Subdivision,
    surface: Option<(Vec<Vec3>, Arc<Mesh>)>,
}

/// The control mesh of a subdivided shape.
#[derive(Debug)]
pub struct Cage {
    /// As its shape's own keys make it.
    pub rest: Arc<Mesh>,
    /// Empty if there are too many.
    pub vertices: Vec<Keyed<Vec3>>,
    /// Numbered from 0.
    pub creases: Vec<([u32; 2], Keyed<f32>)>,
    /// The vertices that stay where they are, numbered from 0.
    pub corners: Vec<u32>,
    /// What the file calls the first vertex.
    pub first_number: u32,
    /// How many times it is refined.
    pub levels: u32,
    latest: Mutex<Latest>,
}

impl Cage {
    /// `table` is the shape's, at `path`. With a `mapping`, it gets texture coordinates if it has none.
    pub(super) fn read(
        keys: CageKeys,
        rest: Arc<Mesh>,
        mapping: Option<Mapping>,
        (table, path): (&Item, &str),
        reader: &mut Reader,
    ) -> Result<Option<Self>> {
        let Some(levels) = keys.smoothing.subdivide else {
            let moved = table.get("vertices").filter(|vertices| vertices.is_table()).map(|item| ("vertices", item));
            let needless = ["creases", "corners"].into_iter().find_map(|key| Some((key, table.get(key)?))).or(moved);
            return needless.map_or(Ok(None), |(key, item)| {
                Err(item.origin.error(format!("`{key}` needs `subdivide`, which may be 0")))
            });
        };
        let first_number = u32::from(table.get("file").is_some());
        let from_zero = |vertex: u32| vertex.wrapping_sub(first_number);
        let creases: Vec<_> =
            keys.creases.iter().flatten().map(|crease| (crease.edge.map(from_zero), crease.sharpness)).collect();
        let corners: Vec<u32> = keys.corners.into_iter().flatten().map(from_zero).collect();
        let sharp = sharpness(&creases, &Values::unanimated(&reader.registry));
        let mapped = mapping.map(|mapping| Mesh::clone(&rest).with_coordinates(mapping, Vec2::ONE));
        let plain = Subdivision::new(mapped.as_ref().unwrap_or(&rest), keys.smoothing.scheme, levels);
        let made = plain.and_then(|plain| {
            if sharp.is_empty() && corners.is_empty() { Ok(plain) } else { plain.with_creases(&sharp, &corners) }
        });
        let subdivision = made.map_err(|error| {
            let numbering = format!("its {} vertices are numbered from {first_number}", rest.positions().len());
            match error {
                SubdivisionError::NoSuchEdge { crease } => {
                    let [a, b] = creases[crease].0.map(|end| end.wrapping_add(first_number));
                    let listed = table.get("creases");
                    let item = listed.and_then(|listed| listed.list("", "").ok()?.get(crease)).unwrap_or(table);
                    item.origin
                        .error(format!("the mesh has no edge from vertex {a} to {b} to crease"))
                        .with_help(numbering)
                }
                SubdivisionError::NoSuchVertex { vertex } => {
                    let message =
                        format!("the mesh has no vertex {} to be a corner", vertex.wrapping_add(first_number));
                    table.get("corners").unwrap_or(table).origin.error(message).with_help(numbering)
                }
                _ => too_fine(table, &error),
            }
        })?;
        let vertices = read_vertices(&rest, table.get("vertices"), &join_path(path, "vertices"), reader)?;
        let latest = Mutex::new(Latest { creases: sharp, subdivision, surface: None });
        Ok(Some(Self { rest, vertices, creases, corners, first_number, levels, latest }))
    }

    /// Its vertices, where its shape's own keys now make it `shape`. One that has been moved keeps that offset.
    pub fn points(&self, shape: &Mesh, values: &Values<'_>) -> Vec<Vec3> {
        let rest = self.rest.positions();
        let now = Some(shape.positions()).filter(|now| now.len() == rest.len()).unwrap_or(rest);
        let point = |index: usize| {
            self.vertices.get(index).map_or(rest[index], |&own| values.get(own)) + (now[index] - rest[index])
        };
        (0..rest.len()).map(point).collect()
    }

    /// The lock is not held while it is refined, as that work is shared among threads which may come back for it.
    pub(super) fn surface(&self, points: Vec<Vec3>, values: &Values<'_>) -> Arc<Mesh> {
        let lock = || self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        let creases = sharpness(&self.creases, values);
        let mut latest = lock().clone();
        if creases != latest.creases {
            let subdivision = latest.subdivision.with_creases(&creases, &self.corners).unwrap_or(latest.subdivision);
            latest = Latest { creases, subdivision, surface: None };
        }
        if let Some((_, mesh)) = latest.surface.filter(|(known, _)| *known == points) {
            return mesh;
        }
        let mesh = Arc::new(if self.levels == 0 {
            self.rest.with_positions(points.clone())
        } else {
            latest.subdivision.mesh(&points)
        });
        *lock() = Latest { surface: Some((points, mesh.clone())), ..latest };
        mesh
    }
}

fn sharpness(creases: &[([u32; 2], Keyed<f32>)], values: &Values<'_>) -> Vec<Crease> {
    creases.iter().map(|&(edge, sharpness)| Crease::new(edge, values.get(sharpness))).collect()
}

/// `given` is the list of all, or a table of some by their numbers.
fn read_vertices(rest: &Mesh, given: Option<&Item>, path: &str, reader: &mut Reader) -> Result<Vec<Keyed<Vec3>>> {
    let count = if rest.positions().len() <= MOST_KEYABLE_VERTICES { rest.positions().len() } else { 0 };
    let mut items: Vec<Option<&Item>> = vec![None; count];
    items
        .iter_mut()
        .zip(given.and_then(|given| given.list("", "").ok()).unwrap_or_default())
        .for_each(|(place, item)| *place = Some(item));
    for entry in given.iter().flat_map(|given| &given.entries) {
        let unknown = || match count {
            0 => {
                entry.origin.error(format!("a cage whose vertices can be moved has a limit of {MOST_KEYABLE_VERTICES}"))
            }
            _ => entry.origin.error(format!(
                "there is no vertex `{}`: in a path they are numbered from 0 to {}",
                entry.key,
                count - 1
            )),
        };
        *entry.key.parse().ok().and_then(|index: usize| items.get_mut(index)).ok_or_else(unknown)? = Some(&entry.item);
    }
    let read = |(index, item): (usize, Option<&Item>)| {
        // By way of its shortest digits, so that 0.1 is not shown as 0.10000000149.
        let usual = vector(rest.positions()[index].to_array().map(|own| own.to_string().parse().unwrap_or(0.0)));
        usual.keyed(item, &format!("{path}.{index}"), " A vertex of the cage.", reader)
    };
    items.into_iter().enumerate().map(read).collect()
}

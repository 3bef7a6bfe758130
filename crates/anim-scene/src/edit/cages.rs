//! The edges and faces of subdivided shapes' cages.

use anim_document::{Origin, edits, setting_path, split_path};
use anim_math::Vec3;
use anim_model::property::Values;
use anim_model::tables::cage::Cage;
use anim_model::tables::curve::Driver;

use super::draft::{Draft, child};
use super::refusal;
use crate::{Model, PropertyId, Result};

/// The faces and creases of a node's subdivided shape. Its vertices are the node's [`Point`](super::Point)s.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CageOutline {
    /// Each face's vertices, from 0.
    pub faces: Vec<Vec<u32>>,
    /// Each crease's edge, and its sharpness.
    pub creases: Vec<([u32; 2], PropertyId)>,
    /// How many times it is refined.
    pub levels: u32,
}

pub(super) fn cage_in<'a>(model: &'a Model, table: &str) -> Option<&'a Cage> {
    let hierarchy = model.hierarchy();
    hierarchy.node(hierarchy.frame_of(&split_path(table))?)?.shape.as_ref()?.cage.as_deref()
}

impl CageOutline {
    /// The cage of the table `node.NAME`, if its shape has `subdivide`.
    pub fn of(model: &Model, table: &str) -> Option<Self> {
        let cage = cage_in(model, table).filter(|cage| !cage.vertices.is_empty())?;
        let faces = cage.rest.faces().map(<[u32]>::to_vec).collect();
        let creases = cage.creases.iter().map(|crease| (crease.0, crease.1.id(0))).collect();
        Some(Self { faces, creases, levels: cage.levels })
    }
}

impl<'a> Draft<'a> {
    /// The cage, with the path of its shape, which is to be written out from the scene's numbers.
    fn cage(&self, table: &str) -> Result<(&'a Cage, Vec<String>)> {
        let cage =
            cage_in(self.scene, table).ok_or_else(|| refusal(format!("`{table}` has no shape with `subdivide`")))?;
        let shape = child(&split_path(table), "shape");
        match self.settings.iter().find(|setting| setting_path(setting).starts_with(&shape)) {
            Some(setting) => Err(refusal(format!("this would save `--set {setting}`; open the scene without that"))),
            None => Ok((cage, shape)),
        }
    }

    /// The creases as the text has them, or as it would with vertices numbered from `first`.
    fn creases_as_text(&self, cage: &Cage, first: u32) -> Vec<String> {
        let one = |&([a, b], sharpness): &([u32; 2], anim_model::property::Keyed<f32>)| {
            format!(
                "{{ edge = [{}, {}], sharpness = {} }}",
                a + first,
                b + first,
                edits::number(self.scene[sharpness.id(0)].value())
            )
        };
        cage.creases.iter().map(one).collect()
    }

    /// Whether a curve drives a number, or a formula reads it.
    fn is_in_a_curve(&self, id: PropertyId) -> bool {
        let reads = |other| matches!(self.scene.animator().driver(other), Some(Driver::Formula(_, inputs)) if inputs.iter().any(|input| input.number() == Some(id)));
        self.scene.is_animated(id) || self.scene.properties().any(|(other, _)| reads(other))
    }

    /// Curves name a crease by its place in the list, so one that has to keep its place gets a sharpness of 0.
    pub(super) fn toggle_crease(&mut self, table: &str, [a, b]: [u32; 2]) -> Result<()> {
        let (cage, shape) = self.cage(table)?;
        let (mut creases, list) = (self.creases_as_text(cage, cage.first_number), child(&shape, "creases"));
        let with = |sharpness: u8| {
            let [a, b] = [a, b].map(|end| end.saturating_add(cage.first_number));
            format!("{{ edge = [{a}, {b}], sharpness = {sharpness} }}")
        };
        match cage.creases.iter().position(|crease| [[a, b], [b, a]].contains(&crease.0)) {
            None => creases.push(with(10)),
            Some(index) => match cage.creases[index].1.id(0) {
                id if self.scene.is_animated(id) => {
                    return Err(refusal(format!("`{}` has a curve; remove that first", self.scene[id].path())));
                }
                id if self.scene[id].value() == 0.0 => creases[index] = with(10),
                _ if cage.creases[index..].iter().any(|own| self.is_in_a_curve(own.1.id(0))) => {
                    creases[index] = with(0)
                }
                _ => drop(creases.remove(index)),
            },
        }
        if creases.is_empty() && !self.may_inherit(&list) {
            self.remove(&list)
        } else {
            self.set_list(&list, &creases)
        }
        Ok(())
    }

    /// Whether the table that `path` is in may take keys from an included file, or from another node.
    fn may_inherit(&self, path: &[String]) -> bool {
        let document = &self.editor.document;
        let table = path.iter().take(2).try_fold(&document.root, |item, key| item.get(key));
        !document.included.is_empty() || table.is_some_and(|table| table.get("like").is_some())
    }

    /// The shape becomes a list of vertices and faces. The new vertices come last, so the old keep their curves.
    pub(super) fn extrude(&mut self, table: &str, face: usize) -> Result<()> {
        let (cage, shape) = self.cage(table)?;
        let values = Values::unanimated(self.scene.registry());
        let mut points = cage.points(&cage.rest, &values);
        let mut faces = cage.rest.faces().map(<[u32]>::to_vec).collect::<Vec<_>>();
        let old = faces.get(face).cloned().ok_or_else(|| refusal(format!("`{table}` has no face {face}")))?;
        let point = |corner: usize| points[old[corner % old.len()] as usize];
        let area: Vec3 =
            (0..old.len()).map(|corner| (point(corner) - point(0)).cross(point(corner + 1) - point(0)) * 0.5).sum();
        let lifted = (0..old.len())
            .map(|corner| point(corner) + area.normalize_or_zero() * (0.6 * area.length().sqrt()))
            .collect::<Vec<_>>();
        let first = points.len() as u32;
        points.extend(lifted);
        faces[face] = (first..points.len() as u32).collect();
        faces.extend(
            (0..old.len())
                .map(|corner| (corner, (corner + 1) % old.len()))
                .map(|(a, b)| vec![old[a], old[b], first + b as u32, first + a as u32]),
        );

        let written = self.editor.document.root.get("node").and_then(|nodes| nodes.get(&shape[1])?.get("shape"));
        let is_listed = written.is_some_and(|written| written.get("faces").is_some());
        let text_of = |key: &str| written?.get(key)?.text(key).ok();
        let is_made = |key: &String| !["vertices", "creases"].contains(&key.as_str());
        let is_of_form =
            |path: &str| split_path(path).strip_prefix(&shape[..]).and_then(<[_]>::first).is_some_and(is_made);
        if let Some((_, keyed)) =
            self.scene.properties().find(|(id, own)| self.scene.is_animated(*id) && is_of_form(own.path()))
        {
            return Err(refusal(format!("`{}` has a curve, which an extruded shape could not follow", keyed.path())));
        }
        if let Some(Origin::File(source, _)) = written.and_then(|written| Some(&written.get("file")?.origin))
            && source.path != self.editor.path
        {
            return Err(refusal(format!(
                "the mesh of `{table}` is named in `{}`; extrude it there",
                source.path.display()
            )));
        }
        // Another kind of shape takes none of the keys of one that it is laid over.
        if self.may_inherit(&shape) {
            self.set(&child(&shape, "subdivide"), &cage.levels.to_string());
            text_of("scheme").inspect(|scheme| self.set(&child(&shape, "scheme"), &edits::quoted(scheme)));
        }
        for entry in written
            .iter()
            .flat_map(|written| &written.entries)
            .filter(|entry| !is_listed && !["kind", "subdivide", "scheme"].contains(&entry.key.as_str()))
        {
            self.remove(&child(&shape, &entry.key));
        }
        if cage.rest.paint().is_some() {
            self.note = Some("the mesh is now in the scene's own text, without its file's materials".to_owned());
        }
        self.set(&child(&shape, "kind"), "\"mesh\"");
        let rounded = |point: &Vec3| edits::list_of(point.to_array().map(|own| edits::rounded(own.into())));
        self.set_list(&child(&shape, "vertices"), &points.iter().map(rounded).collect::<Vec<_>>());
        self.set_list(
            &child(&shape, "faces"),
            &faces.iter().map(|face| edits::list_of(face.iter().map(|&own| own.into()))).collect::<Vec<_>>(),
        );
        let corners: Vec<String> = cage.corners.iter().map(u32::to_string).collect();
        for (key, list) in [("creases", self.creases_as_text(cage, 0)), ("corners", corners)]
            .into_iter()
            .filter(|own| !is_listed && !own.1.is_empty())
        {
            self.set_list(&child(&shape, key), &list);
        }
        Ok(())
    }
}

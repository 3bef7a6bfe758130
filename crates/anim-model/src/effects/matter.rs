//! From the tables of matter to what the engine is given.

use std::sync::Arc;

use anim_document::Item;
use anim_math::{Bounds, EulerOrder, Rotation, Vec2, Vec3};
use anim_mesh::{Mapping, Mesh, Subdivision};
use anim_particles::{self as engine, AnchorId, MOST_MATTER_PARTICLES, Matter, MatterError, Substance};
use anim_skeleton::JointId;

use crate::bodies::Bodies;
use crate::property::{Reader, Values};
use crate::tables::matter::{Cloth, Gas, Liquid, Pin, Points, Skin, Soft, Strand};
use crate::{Diagnostic, Placed, Result};

/// Each table, with what it makes in its node's frame.
#[derive(Debug)]
pub enum MatterKind {
    /// A `[strand]`.
    Strand(Strand, engine::Strand),
    /// A `[cloth]`.
    Cloth(Cloth, Sheet),
    /// A `[soft]`, and its subdivision if it is drawn smooth.
    Soft(Soft, engine::SoftBody, Option<Subdivision>),
    /// A `[liquid]`.
    Liquid(Liquid, engine::Liquid),
    /// A `[gas]`.
    Gas(Gas, engine::Gas),
}

/// A cloth as its table makes it.
#[derive(Debug)]
pub struct Sheet {
    /// The cloth, with no pins.
    cloth: engine::Cloth,
    /// Its mesh as it is drawn.
    pub mesh: Arc<Mesh>,
    /// Its subdivision, if it is drawn smooth.
    pub surface: Option<Subdivision>,
    /// The vertices that are pinned, and to what.
    pins: Vec<(u32, Option<JointId>)>,
}

fn refused(item: &Item, what: &str) -> impl Fn(MatterError) -> Diagnostic {
    move |error| {
        let diagnostic = item.origin.error(format!("this {what} cannot be made: {error}"));
        match error {
            MatterError::TooManyParticles { .. } => {
                diagnostic.with_help("raise its `spacing`, or lower its `resolution`")
            }
            MatterError::TooManyCells { .. } => diagnostic.with_help("lower its `resolution`"),
            _ => diagnostic,
        }
    }
}

/// `mesh` with no edge longer than `spacing`.
fn cut(mesh: &Mesh, spacing: f32) -> std::result::Result<Mesh, MatterError> {
    // Halving leaves about three vertices to a square of that side.
    match 3.0 * f64::from(mesh.area()) / (f64::from(spacing) * f64::from(spacing)) {
        count if count > MOST_MATTER_PARTICLES as f64 => Err(MatterError::TooManyParticles { count }),
        _ => Ok(mesh.with_short_edges(spacing)),
    }
}

impl Skin {
    fn wrap(&self, mesh: Mesh, mapping: Mapping) -> Mesh {
        let repeats = self.texture_repeat.unwrap_or(Vec2::ONE);
        self.texture.iter().fold(mesh, |mesh, texture| mesh.with_texture(texture.clone(), mapping, repeats))
    }
}

impl MatterKind {
    pub(crate) fn strand(table: Strand, item: &Item) -> Result<Self> {
        let made = engine::Strand::new(
            table.position,
            table.direction,
            table.length as f32,
            table.segments,
            table.mass as f32,
        );
        let mut strand = made.map_err(refused(item, "strand"))?;
        strand.radius = table.radius as f32;
        Ok(Self::Strand(table, strand))
    }

    pub(crate) fn cloth(table: Cloth, item: &Item, reader: &mut Reader) -> Result<Self> {
        let unused: &[&str] = if table.shape.is_some() { &["u", "v", "resolution"] } else { &["spacing"] };
        if let Some((key, given)) = unused.iter().find_map(|key| Some((key, item.get(key)?))) {
            return Err(given.origin.error(format!(
                "`{key}` is for a cloth {} a `shape`",
                if table.shape.is_some() { "without" } else { "with" }
            )));
        }
        let made = match &table.shape {
            None => engine::Cloth::grid(table.corner, [table.u, table.v], table.resolution),
            Some(shape) => {
                let mesh = shape.scaled_mesh(&Values::unanimated(&reader.registry));
                let mesh = mesh.with_positions(mesh.positions().iter().map(|&point| point + table.corner).collect());
                table
                    .spacing
                    .map_or(Ok(mesh.clone()), |spacing| cut(&mesh, spacing as f32))
                    .and_then(|mesh| engine::Cloth::from_mesh(mesh.into()))
            }
        };
        let mut cloth = made.map_err(refused(item, "cloth"))?;
        (cloth.density, cloth.radius) = (table.density as f32, table.radius as f32);
        (cloth.collides_with_itself, cloth.substeps) = (table.self_collide, table.substeps);
        let mut pins = Vec::new();
        for pin in table.pins.iter().flatten() {
            let node = pin.node.as_ref().map(|node| reader.node(node)).transpose()?.or(table.node);
            pins.extend(table.vertices_of(pin, cloth.mesh())?.into_iter().map(|vertex| (vertex, node)));
            // The later of two pins on a point wins.
            pins.reverse();
            pins.sort_by_key(|pin| pin.0);
            pins.dedup_by_key(|pin| pin.0);
        }
        let mesh = table
            .skin
            .wrap(Mesh::clone(cloth.mesh()), table.shape.as_ref().map_or(Mapping::Box, |shape| shape.mapping()));
        let surface = table.skin.smoothing.of_deformed(&mesh, false, item)?;
        Ok(Self::Cloth(table, Sheet { surface, cloth, mesh: mesh.into(), pins }))
    }

    pub(crate) fn soft(table: Soft, item: &Item, reader: &Reader) -> Result<Self> {
        let mesh = table.shape.scaled_mesh(&Values::unanimated(&reader.registry));
        // So that a fault is named by the file's own vertices.
        engine::SoftBody::new(mesh.clone()).map_err(refused(item, "soft body"))?;
        let spacing = table.spacing.map_or(0.1 * mesh.bounds().size().length(), |spacing| spacing as f32);
        let mesh = table.skin.wrap(cut(&mesh, spacing).map_err(refused(item, "soft body"))?, table.shape.mapping());
        let turn = Rotation::from_euler(EulerOrder::Xyz, table.rotation.0.map(f64::to_radians));
        let mesh = mesh.smoothly_moved(mesh.positions().iter().map(|&point| turn * point + table.position).collect());
        let mut body = engine::SoftBody::new(mesh.into()).map_err(refused(item, "soft body"))?;
        (body.density, body.velocity) = (table.density as f32, table.velocity);
        let surface = table.skin.smoothing.of_deformed(body.mesh(), false, item)?;
        Ok(Self::Soft(table, body, surface))
    }

    pub(crate) fn liquid(table: Liquid, item: &Item) -> Result<Self> {
        let made = engine::Liquid::new(table.spacing as f32);
        let made = match (table.min, table.max) {
            (Some(min), Some(max)) => made.and_then(|liquid| liquid.with_block(Bounds { min, max })),
            (None, None) => made,
            _ => return Err(item.origin.error("a block of liquid needs both `min` and `max`")),
        };
        let mut liquid = made.map_err(refused(item, "liquid"))?;
        liquid.velocity = table.velocity;
        liquid.density = table.density as f32;
        Ok(Self::Liquid(table, liquid))
    }

    pub(crate) fn gas(mut table: Gas, item: &Item) -> Result<Self> {
        table.appearance.check(item)?;
        if item.get("look").is_none() {
            table.appearance.look = crate::tables::appearance::LookWord::Volume;
        }
        let gas = engine::Gas::new(Bounds { min: table.min, max: table.max }, table.resolution);
        Ok(Self::Gas(table, gas.map_err(refused(item, "gas"))?))
    }

    /// The matter as it would be with no nodes.
    pub(crate) fn matter(&self) -> Matter {
        match self {
            Self::Strand(_, strand) => Matter::Strand(strand.clone()),
            Self::Cloth(_, sheet) => Matter::Cloth(sheet.cloth.clone()),
            Self::Soft(_, body, _) => Matter::SoftBody(body.clone()),
            Self::Liquid(_, liquid) => Matter::Liquid(liquid.clone()),
            Self::Gas(_, gas) => Matter::Gas(gas.clone()),
        }
    }

    /// The nodes that it is fixed to.
    pub(crate) fn anchors(&self) -> Vec<JointId> {
        match self {
            Self::Strand(table, _) => table.node.into_iter().chain(table.holds).collect(),
            Self::Cloth(_, sheet) => sheet.pins.iter().filter_map(|pin| pin.1).collect(),
            _ => Vec::new(),
        }
    }

    /// The matter as it starts at `state`. `anchors` are in order, and hold its own.
    pub(crate) fn placed(
        &self,
        state: &Placed<'_>,
        anchors: &[JointId],
        bodies: &Bodies,
    ) -> std::result::Result<Matter, MatterError> {
        let anchor = |node: JointId| {
            (AnchorId(anchors.partition_point(|&other| other < node) as u32), state.frame(Some(node)).without_shear())
        };
        let mut matter = self.matter();
        match (self, &mut matter) {
            (Self::Strand(table, _), Matter::Strand(strand)) => {
                if let Some((id, frame)) = table.node.map(anchor) {
                    let is_carried = bodies.follows(table.node);
                    *strand = if is_carried { strand.clone().tied_to(id, frame) } else { strand.clone().on(id, frame) };
                }
                table.holds.map(anchor).into_iter().for_each(|(id, frame)| *strand = strand.clone().holding(id, frame));
            }
            (Self::Cloth(table, sheet), Matter::Cloth(cloth)) => {
                table.node.iter().try_for_each(|&node| cloth.place(&state.frame(Some(node)).affine))?;
                sheet.pins.iter().try_for_each(|&(vertex, node)| match node.map(anchor) {
                    Some((id, frame)) if bodies.follows(node) => cloth.tie(vertex, id, frame),
                    anchor => cloth.pin(vertex, anchor),
                })?;
            }
            (Self::Liquid(table, _), Matter::Liquid(liquid)) => {
                if let (Some(node), Some(min), Some(max)) = (table.node, table.min, table.max) {
                    let frame = state.world(node).without_shear();
                    let block = Bounds::around([min, max].map(|corner| frame.translation + corner * frame.scale));
                    let mut placed = engine::Liquid::new(table.spacing as f32)?.with_block(block)?;
                    (placed.velocity, placed.density) = (liquid.velocity, liquid.density);
                    *liquid = placed;
                }
                liquid.lifetime = state.get(table.lifetime);
            }
            _ => {}
        }
        Ok(matter)
    }

    pub(crate) fn substance(&self, values: &Values<'_>) -> Substance {
        match self {
            Self::Strand(table, _) => {
                let mut fibre = engine::Fibre::default();
                [fibre.stiffness, fibre.damping, fibre.bend] =
                    [table.stiffness, table.damping, table.bend].map(|key| values.get(key));
                Substance::Fibre(fibre)
            }
            Self::Cloth(table, _) => {
                let mut fabric = engine::Fabric::default();
                [fabric.stretch, fabric.shear, fabric.bend, fabric.damping] =
                    [table.stretch, table.shear, table.bend, table.damping].map(|key| values.get(key));
                Substance::Fabric(fabric)
            }
            Self::Soft(table, ..) => {
                let mut jelly = engine::Jelly::default();
                (jelly.stiffness, jelly.damping) = (values.get(table.stiffness), values.get(table.damping));
                Substance::Jelly(jelly)
            }
            Self::Liquid(table, _) => {
                let mut fluid = engine::Fluid::default();
                fluid.viscosity = values.get(table.viscosity);
                fluid.surface_tension = values.get(table.surface_tension);
                Substance::Fluid(fluid)
            }
            Self::Gas(table, _) => {
                let mut smoke = engine::Smoke::default();
                (smoke.cooling, smoke.vorticity) = (values.get(table.cooling), values.get(table.vorticity));
                Substance::Smoke(smoke)
            }
        }
    }
}

impl Cloth {
    fn vertices_of(&self, pin: &Pin, mesh: &Mesh) -> Result<Vec<u32>> {
        let count = mesh.positions().len() as u32;
        let [across, down] = self.resolution;
        match pin.points {
            Points::Id(id) if id < count => Ok(vec![id]),
            Points::Id(id) => {
                Err(pin.origin.error(format!("there is no point {id} to pin: the ids are 0 to {}", count - 1)))
            }
            Points::Grid(_) if self.shape.is_some() => {
                Err(pin.origin.error("a shape's points are pinned by id, or by `min` and `max`"))
            }
            Points::Grid([a, b]) => match [a, b].into_iter().find(|&[i, j]| i >= across || j >= down) {
                Some(off) => Err(pin.origin.error(format!(
                    "the pin {off:?} is off the grid, which runs from [0, 0] to {:?}",
                    [across - 1, down - 1]
                ))),
                None => {
                    let span = |axis: usize| a[axis].min(b[axis])..=a[axis].max(b[axis]);
                    Ok(span(1).flat_map(|j| span(0).map(move |i| j * across + i)).collect())
                }
            },
            Points::Within(bounds) => {
                let is_within = |point: &Vec3| bounds.distance_squared(*point) < 1e-10;
                let found: Vec<u32> =
                    (0..).zip(mesh.positions()).filter(|(_, point)| is_within(point)).map(|own| own.0).collect();
                if found.is_empty() {
                    Err(pin.origin.error("no point of the cloth is within this pin's box"))
                } else {
                    Ok(found)
                }
            }
        }
    }
}

//! From a curve table to an [`Animation`].

use anim_curves::{
    Curve, CurveError, Expression, ExpressionFault, HandleCurve, Key, Kind, Ramp, RotationCurve, RotationKind, Wrap,
};
use anim_document::{Data, Item, Name, Origin, canonical_path, split_path};
use anim_math::hash_bytes;
use anim_skeleton::JointId;

use super::keys::{WrittenKey, read_value, unwrap};
use super::{
    Animation, C2, CurveKind, CurveTable, Driver, Input, Looping, Motion, Plain, Probe, Velocity, handle_curve,
};
use crate::property::{Registry, Target};
use crate::tables::settings::Settings;
use crate::{Diagnostic, PropertyId, Result};

type Built = std::result::Result<(Curve, Vec<Key>), CurveError>;

struct Builder<'a> {
    path: &'a str,
    origin: &'a Origin,
    target: Target,
    registry: &'a Registry,
    frame_of: &'a dyn Fn(&[String]) -> Option<JointId>,
    settings: &'a Settings,
}

impl CurveTable {
    /// `name` is the path that it drives, and `kind` the word for its kind. `frame_of` finds the frame of a table.
    pub fn build(
        &self,
        name: &Name,
        kind: &str,
        registry: &Registry,
        settings: &Settings,
        frame_of: &dyn Fn(&[String]) -> Option<JointId>,
    ) -> Result<Animation> {
        let path = canonical_path(&name.text);
        let origin = &name.origin;
        let target = registry.target(&path, origin)?;
        if !registry.properties[target.first].is_keyable {
            return Err(origin
                .error(format!("`{path}` cannot be keyed"))
                .with_help("counts, sizes and timing are fixed for a whole scene"));
        }
        let builder = Builder { path: &path, origin, target, registry, frame_of, settings };
        let mut mask = None;
        let motion = match &self.kind {
            CurveKind::Step(keys) => builder.of_kind(&Kind::Step, keys),
            CurveKind::Linear(keys) => builder.of_kind(&Kind::Linear, keys),
            CurveKind::Bezier(keys) => builder.of_kind(&Kind::Bezier, keys),
            CurveKind::BSpline(keys) => builder.of_kind(&Kind::BSpline, keys),
            CurveKind::Monotone(keys) => builder.of_kind(&Kind::Monotone, keys),
            CurveKind::CatmullRom(table) => builder.of_kind(&Kind::CatmullRom { tension: table.tension }, &table.keys),
            CurveKind::C2(table) => builder.c2(table),
            CurveKind::Subdivision(table) => builder.of_kind(
                &Kind::Subdivision { mask: mask.insert(table.mask()?).clone(), levels: table.levels },
                &table.keys,
            ),
            CurveKind::Handles(keys) | CurveKind::AutoClamped(keys) => {
                builder.keyed(keys, true, |written, index, wrap| {
                    Ok(compiled(&handle_curve(kind, written.iter().map(|written| &written.key), index, wrap)?))
                })
            }
            CurveKind::Fit(table) => builder.keyed(&table.keys, false, |written, index, wrap| {
                Ok(compiled(&HandleCurve::fit(&component(written, index), table.tolerance, wrap)?))
            }),
            CurveKind::Slerp(keys) => builder.rotation(RotationKind::Slerp, keys),
            CurveKind::QuaternionSpline(keys) => builder.rotation(RotationKind::Spline, keys),
            CurveKind::Expression(table) => builder.formulas(&table.value),
            CurveKind::Velocity(table) => builder.ramps(table),
        }?;
        let starts_from_own_value = matches!(self.kind, CurveKind::Velocity(Velocity { start: None, .. }));
        Ok(Animation {
            is_additive: starts_from_own_value || self.plain().is_some_and(|keys| keys.additive),
            order: builder.rotation_order(),
            kind: kind.to_owned(),
            origin: origin.clone(),
            first: PropertyId(target.first),
            motion,
            mask,
            path,
        })
    }

    /// The keys from which `animation` was built, in order of time. A formula has none.
    pub fn written_keys(&self, animation: &Animation, registry: &Registry) -> Result<Vec<WrittenKey>> {
        let target = registry.target(&animation.path, &animation.origin)?;
        let paths: Vec<&str> = target.ids().map(|id| registry.properties[id.0].path()).collect();
        match (self.plain(), &animation.motion) {
            (None, _) => Ok(Vec::new()),
            (Some(keys), Motion::Rotation(..)) => keys.read(&animation.origin, &[], &["x", "y", "z", "w"], false),
            (Some(keys), _) => keys.read(&animation.origin, &paths, target.components, true),
        }
    }

    fn plain(&self) -> Option<&Plain> {
        use CurveKind::*;
        match &self.kind {
            Step(keys) | Linear(keys) | Bezier(keys) | BSpline(keys) | Monotone(keys) | Handles(keys) => Some(keys),
            AutoClamped(keys) | Slerp(keys) | QuaternionSpline(keys) => Some(keys),
            CatmullRom(super::CatmullRom { keys, .. })
            | C2(super::C2 { keys, .. })
            | Subdivision(super::Subdivision { keys, .. })
            | Fit(super::Fit { keys, .. }) => Some(keys),
            Expression(_) | Velocity(_) => None,
        }
    }
}

fn component(written: &[WrittenKey], index: usize) -> Vec<Key> {
    written.iter().map(|key| key.component(index)).collect()
}

fn compiled(handles: &HandleCurve) -> (Curve, Vec<Key>) {
    (handles.curve(), handles.keys().iter().map(|key| Key::new(key.time, key.value)).collect())
}

impl Builder<'_> {
    fn of_kind(&self, kind: &Kind, table: &Plain) -> Result<Motion> {
        self.keyed(table, false, |written, index, wrap| {
            let keys = component(written, index);
            Ok((Curve::new(kind, &keys, wrap)?, keys))
        })
    }

    fn c2(&self, table: &C2) -> Result<Motion> {
        let Some(given) = table.start_slope.as_ref().or(table.end_slope.as_ref()) else {
            return self.of_kind(&Kind::C2, &table.keys);
        };
        if table.keys.wrap != Looping::Hold {
            return Err(given.origin.error("a curve that wraps has no ends to give slopes to"));
        }
        let start = self.value(table.start_slope.as_ref(), "start_slope")?;
        let end = self.value(table.end_slope.as_ref(), "end_slope")?;
        self.keyed(&table.keys, false, |written, index, _| {
            let keys = component(written, index);
            let [start, end] = [&start, &end].map(|slope| slope.as_ref().map(|slope| slope[index]));
            Ok((Curve::c2_with_end_slopes(&keys, start, end)?, keys))
        })
    }

    fn keyed(
        &self,
        table: &Plain,
        has_handles: bool,
        build: impl Fn(&[WrittenKey], usize, Wrap) -> Built,
    ) -> Result<Motion> {
        let mut written = table.read(self.origin, &self.paths(), self.target.components, has_handles)?;
        let wrap = self.wrap(table, &written)?;
        if table.unwrap {
            // The first key is also the one after the last, and must be unwrapped as that.
            let mut closing = written[0].clone();
            if let Wrap::Repeat { period } = wrap {
                closing.key.time += period;
                written.extend(
                    (closing.key.time - written[written.len() - 1].key.time > 1e-9 * period).then_some(closing),
                );
            }
            unwrap(&mut written, self.rotation_order().map(|order| order.axes()[1]));
        }
        let driver = |index: usize| match build(&written, index, wrap) {
            Ok((curve, keys)) => Ok(Driver::Keys(curve, keys)),
            Err(error) => Err(self.explain(&error, &written)),
        };
        (0..self.target.len()).map(driver).collect::<Result<_>>().map(Motion::Numbers)
    }

    fn rotation(&self, kind: RotationKind, table: &Plain) -> Result<Motion> {
        if self.rotation_order().is_none() {
            return Err(self
                .origin
                .error(format!("a curve of quaternions drives a whole `rotation`, and `{}` is not one", self.path)));
        }
        let written = table.read(self.origin, &[], &["x", "y", "z", "w"], false)?;
        let keys: Vec<_> =
            written.iter().map(|key| Key::new(key.key.time, [0, 1, 2, 3].map(|part| key.key.values[part]))).collect();
        let curve = RotationCurve::new(kind, &keys, self.wrap(table, &written)?)
            .map_err(|error| self.explain(&error, &written))?;
        Ok(Motion::Rotation(curve, keys.iter().map(|key| key.time).collect()))
    }

    fn paths(&self) -> Vec<&str> {
        self.target.ids().map(|id| self.registry.properties[id.0].path()).collect()
    }

    /// The order of the angles, if the target is a node's three.
    fn rotation_order(&self) -> Option<anim_math::EulerOrder> {
        let rotation = self.registry.properties[self.target.first].rotation.filter(|_| self.target.len() == 3)?;
        Some(self.registry.rotations[rotation].order)
    }

    fn wrap(&self, table: &Plain, keys: &[WrittenKey]) -> Result<Wrap> {
        let there_and_back = 2.0 * (keys[keys.len() - 1].key.time - keys[0].key.time);
        match (table.wrap, table.period) {
            (Looping::Hold, None) => Ok(Wrap::Hold),
            (Looping::Hold, Some(_)) => {
                Err(self.origin.error("this curve has a `period`, but does not wrap").with_help("add `wrap = true`"))
            }
            (Looping::Repeat, period) => Ok(Wrap::Repeat { period: period.unwrap_or(self.settings.duration) }),
            (Looping::PingPong, Some(period)) if (period - there_and_back).abs() > 1e-9 * period => {
                let message = format!(
                    "a ping-pong repeats after twice the span of its keys, {there_and_back} s, not after {period} s"
                );
                Err(self.origin.error(message).with_help("leave out `period`"))
            }
            (Looping::PingPong, _) => Ok(Wrap::PingPong),
        }
    }

    fn explain(&self, error: &CurveError, keys: &[WrittenKey]) -> Diagnostic {
        let diagnostic = error.key().and_then(|key| keys.get(key)).map_or(self.origin, |key| &key.origin).error(error);
        match error {
            CurveError::LongerThanPeriod { .. } => {
                diagnostic.with_help("`period` is the scene's duration unless it is given")
            }
            _ => diagnostic,
        }
    }

    fn value(&self, item: Option<&Item>, name: &str) -> Result<Option<Vec<f64>>> {
        item.map(|item| read_value(item, name, self.target.components)).transpose()
    }

    fn ramps(&self, table: &Velocity) -> Result<Motion> {
        let velocity = read_value(&table.velocity, "velocity", self.target.components)?;
        let start = self.value(table.start.as_ref(), "start")?;
        let acceleration = self.value(table.acceleration.as_ref(), "acceleration")?;
        let ramp = |index: usize| {
            let start = start.as_ref().map_or(0.0, |start| start[index]);
            Driver::Ramp(
                Ramp::new(start, velocity[index]).accelerating(acceleration.as_ref().map_or(0.0, |rates| rates[index])),
            )
        };
        Ok(Motion::Numbers((0..self.target.len()).map(ramp).collect()))
    }

    fn formulas(&self, value: &Item) -> Result<Motion> {
        let texts = match (value.whole("value")?, self.target.components.len()) {
            (Data::List(texts), count) if texts.len() == count && count > 0 => texts,
            (_, 0) => std::slice::from_ref(value),
            (_, count) => {
                return Err(value
                    .must_be("value", &format!("a list of {count} formulas, one for each part of `{}`", self.path)));
            }
        };
        texts.iter().map(|item| self.formula(item)).collect::<Result<_>>().map(Motion::Numbers)
    }

    fn formula(&self, item: &Item) -> Result<Driver> {
        if let Data::Integer(_) | Data::Float(_) = item.data {
            return Ok(Driver::Ramp(Ramp::new(read_value(item, "value", &[])?[0], 0.0)));
        }
        let text = item.text("value")?;
        let expression = Expression::parse(text).map_err(|error| {
            let diagnostic = item.origin.within(text, error.span.clone()).error(&error);
            let ExpressionFault::UnknownFunction { name } = &error.fault else { return diagnostic };
            diagnostic.suggesting(name, Expression::functions().filter_map(|usage| usage.split('(').next()))
        })?;
        let resolve = |variable: &anim_curves::Variable| {
            let name = &variable.name;
            let origin = item.origin.within(text, variable.span.clone());
            if name.contains('.') && text[variable.span.end..].starts_with(['/', '#']) {
                let quote = |error: Diagnostic| {
                    error.with_help("a name with `/` or `#` in it goes in quotes, as in `node.'walker/Head'.world.x`")
                };
                return self.registry.number(name, &origin).map_err(quote);
            }
            if name.contains('.') {
                return self.registry.number(name, &origin);
            }
            self.registry
                .number(&format!("control.{name}"), &origin)
                .or_else(|_| self.registry.number(name, &origin))
                .map_err(|_| {
                    let paths = self
                        .registry
                        .properties
                        .iter()
                        .filter_map(|known| known.path.strip_prefix("control.")?.strip_suffix(".value"));
                    if let Some(whole) = paths
                        .clone()
                        .find(|known| known.contains('-') && text[variable.span.start..].starts_with(known))
                    {
                        return origin
                            .error(format!("the `-` in `{whole}` reads as a minus"))
                            .with_help(format!("write `control.'{whole}'`"));
                    }
                    origin
                        .error(format!("there is no control or constant named `{name}`"))
                        .suggesting(name, paths.chain(["t", "pi", "tau", "e"]))
                })
        };
        let input = |variable: &anim_curves::Variable| match &split_path(&variable.name)[..] {
            [table @ .., world, axis] if world == "world" && table.len() == 2 => {
                let origin = item.origin.within(text, variable.span.clone());
                let frame = (self.frame_of)(table)
                    .ok_or_else(|| origin.error(format!("there is no {} named `{}`", table[0], table[1])))?;
                let axis = ["x", "y", "z"].iter().position(|own| own == axis);
                Ok(Input::Probed(
                    Probe::Position(frame),
                    axis.ok_or_else(|| origin.error("a place in the world has `x`, `y` and `z`"))?,
                ))
            }
            _ if variable.is_retimed => Ok(Input::Probed(Probe::Number(resolve(variable)?), 0)),
            _ => resolve(variable).map(Input::Number),
        };
        let inputs = expression.variables().iter().map(input).collect::<Result<_>>()?;
        Ok(Driver::Formula(expression.with_seed(hash_bytes(&self.settings.seed.to_le_bytes())), inputs))
    }
}

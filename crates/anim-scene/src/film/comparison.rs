//! Several scenes at once, each with a label: side by side, or in one another's space.

use anim_document::{Name, Origin, combined};
use anim_math::{Rotation, Vec3, hash_bytes};
use anim_model::assets::{missing_letter, read_font};
use anim_raster::{Background, Color, Image, Quality, Renderer, Size};

use super::title::Title;
use super::{Film, Shot};
use crate::draw::{Staging, move_all, upright};
use crate::player::Take;
use crate::{Cause, Diagnostic, Player, Result, Scene};

const MOST_SCENES: usize = 36;

/// The size of each panel, where several stand side by side.
const PANEL: [u32; 2] = [480, 540];

/// The size of each row, where strobes stand one above another.
const ROW: [u32; 2] = [1280, 360];

/// Okabe and Ito's colours, which are told apart with any kind of colour vision.
const COLORS: [[u8; 3]; 7] =
    [[213, 94, 0], [0, 114, 178], [0, 158, 115], [204, 121, 167], [230, 159, 0], [86, 180, 233], [60, 60, 60]];

/// How scenes are compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrangement {
    /// Each in a panel of its own, in rows of up to four.
    SideBySide,
    /// All in the space of the first, upright and in its unit, each in a colour.
    Overlaid,
}

#[derive(Debug)]
pub(super) struct Comparison {
    pub(super) players: Vec<Player>,
    /// One for each panel, or one for all.
    labels: Vec<Title>,
    overlay: Option<Overlay>,
}

#[derive(Debug)]
struct Overlay {
    /// The turn and the factor that take each scene into the space of the first.
    changes: Vec<(Rotation, f32)>,
    /// None where the first has a stage of its own.
    staging: Option<Staging>,
}

/// The columns and the rows of `count` panels.
fn grid(count: usize) -> [u32; 2] {
    let rows = if count <= 16 { count.div_ceil(4) } else { count.div_ceil(6) };
    [count.div_ceil(rows) as u32, rows as u32]
}

/// The metres in a unit of a scene, if need be by a guess.
fn unit_of(scene: &Scene) -> Result<f32> {
    let guess = || Ok(scene.summary()?.figures.first().and_then(|figure| figure.unit).unwrap_or(1.0));
    scene.stated_unit().map_or_else(guess, Ok)
}

/// Stages the bare ones alike, so that what differs between their panels is their motion.
fn match_views(players: &mut [Player]) -> Result<()> {
    let staged = players.iter().filter_map(|player| Some((player.scene().staging()?, player.scene())));
    let mut panels: Vec<_> =
        staged.map(|(staging, scene)| Ok((staging.clone(), unit_of(scene)?))).collect::<Result<_>>()?;
    Staging::match_views(&mut panels);
    let bare = players.iter_mut().filter(|player| player.scene().is_bare());
    bare.zip(panels).for_each(|(player, panel)| player.restage(panel.0));
    Ok(())
}

impl Film {
    /// A film of labelled scenes at once. It is as long as the longest, and the others hold their last frames. It has the first
    /// one's rate.
    pub fn comparing(scenes: Vec<(String, Player)>, arrangement: Arrangement) -> Result<Self> {
        let most = if arrangement == Arrangement::Overlaid { COLORS.len() } else { MOST_SCENES };
        if !(1..=most).contains(&scenes.len()) {
            return Err(Diagnostic::new(
                Cause::Input,
                format!("this comparison needs at least 1 motion, and has a limit of {most}"),
            ));
        }
        let (names, mut players): (Vec<String>, Vec<Player>) = scenes.into_iter().unzip();
        let scenes: Vec<Scene> = players.iter().map(|player| player.scene().clone()).collect();
        let font = read_font(None)?;
        let [columns, rows] = grid(scenes.len());
        let (size, labels, overlay) = match arrangement {
            Arrangement::SideBySide => {
                match_views(&mut players)?;
                let ink = |scene: &Scene| if scene.is_bare() { [20; 3] } else { [255; 3] };
                let labels =
                    names.iter().zip(&scenes).map(|(name, scene)| Title::of_labels([(name, ink(scene))], &font));
                (Size::clamped(columns * PANEL[0], rows * PANEL[1]), labels.collect(), None)
            }
            Arrangement::Overlaid => {
                (scenes[0].size(), vec![Title::of_labels(names.iter().zip(COLORS), &font)], Some(Overlay::of(&scenes)?))
            }
        };
        let unlettered = names
            .iter()
            .filter_map(|text| missing_letter(&font, &Name { text: text.clone(), origin: Origin::Nowhere }));
        Ok(Self {
            shots: vec![Shot {
                length: scenes.iter().map(|scene| scene.duration()).fold(0.0, f64::max),
                ..Shot::default()
            }],
            fps: scenes[0].fps(),
            size,
            noun: "comparison",
            is_transparent: scenes.iter().all(|scene| scene.picture().render.transparent),
            sound: None,
            tables: combined(names.iter().map(|name| hash_bytes(name.as_bytes())).chain([arrangement as u64])),
            inputs: Default::default(),
            warnings: scenes.iter().flat_map(|scene| scene.warnings()).cloned().chain(unlettered).collect(),
            comparison: Some(Comparison { players, labels, overlay }),
        })
    }
}

impl Overlay {
    fn of(scenes: &[Scene]) -> Result<Self> {
        let units = scenes.iter().map(unit_of).collect::<Result<Vec<f32>>>()?;
        let back = upright(&scenes[0]).inverse();
        let changes: Vec<_> =
            scenes.iter().zip(&units).map(|(scene, unit)| (back * upright(scene), unit / units[0])).collect();
        let cast: Vec<_> = scenes.iter().zip(&changes).map(|(scene, change)| (scene.playback(), change.1)).collect();
        Ok(Self { staging: scenes[0].is_bare().then(|| Staging::new(&cast)), changes })
    }

    fn picture(&self, players: &mut [Player], renderer: &mut Renderer, time: f64, take: Take<'_>) -> Result<Image> {
        let first = players[0].scene().clone();
        let camera = first.picture().cameras.at(time);
        let mut lists = Vec::new();
        for (index, (player, &(turn, factor))) in players.iter_mut().zip(&self.changes).enumerate() {
            let time = time.min(player.scene().duration());
            let simulated = player.simulated(time)?;
            let scene = player.scene();
            let mut list = scene.unstaged(scene.picture().cameras.at(time), time, take.size, &simulated)?.0;
            move_all(&mut list, turn, factor, Vec3::ZERO);
            if scene.is_bare() || index > 0 {
                let color = Color::from_srgb8(COLORS[index]);
                list.meshes.iter_mut().for_each(|instance| instance.color = color);
                list.swarms
                    .iter_mut()
                    .flat_map(|swarm| &mut swarm.particles)
                    .for_each(|particle| particle.color = color);
            }
            lists.push(list);
        }
        let mut whole = lists.remove(0);
        for mut list in lists {
            whole.meshes.append(&mut list.meshes);
            whole.swarms.append(&mut list.swarms);
        }
        if let Some(staging) = &self.staging {
            staging.dress(&mut whole, &first.at(time)?, camera, take.size);
        }
        if take.may_be_transparent {
            whole.background = Background::Transparent;
        }
        Ok(renderer.render(&whole, take.size, take.quality))
    }
}

impl Comparison {
    pub(super) fn picture(&mut self, renderer: &mut Renderer, time: f64, take: Take<'_>) -> Result<Image> {
        if let Some(overlay) = &self.overlay {
            let mut image = overlay.picture(&mut self.players, renderer, time, take)?;
            self.labels[0].draw(&mut image, time);
            return Ok(image);
        }
        let draw = |player: &mut Player, size| {
            player.picture(renderer, time.min(player.scene().duration()), Take { size, ..take })
        };
        self.panels(grid(self.players.len()), take.size, take.may_be_transparent, draw)
    }

    pub(super) fn strobe_size(&self) -> Size {
        Size::clamped(ROW[0], ROW[1] * self.players.len() as u32)
    }

    /// A row for each scene, whose poses are spread over its own part of `times`.
    pub(super) fn strobe(
        &mut self,
        renderer: &mut Renderer,
        times: &[f64],
        size: Size,
        quality: Quality,
    ) -> Result<Image> {
        if self.overlay.is_some() {
            return Err(Diagnostic::new(Cause::Input, "strobes are compared side by side, and not overlaid"));
        }
        let is_transparent = self.players.iter().all(|player| player.scene().picture().render.transparent);
        let draw = |player: &mut Player, size| {
            let last = player.scene().time_of(player.scene().frames() - 1);
            let first = times.first().map_or(0.0, |first| first.min(last));
            let pace = times.last().filter(|&&end| end > last).map_or(1.0, |end| (last - first) / (end - first));
            let own: Vec<f64> = times.iter().map(|time| first + (time - first) * pace).collect();
            player.strobe(renderer, &own, size, quality)
        };
        self.panels([1, self.players.len() as u32], size, is_transparent, draw)
    }

    fn panels(
        &mut self,
        [columns, rows]: [u32; 2],
        whole: Size,
        is_transparent: bool,
        mut draw: impl FnMut(&mut Player, Size) -> Result<Image>,
    ) -> Result<Image> {
        let mut image = Image::new(whole);
        image.pixels_mut().fill(if is_transparent { [0; 4] } else { [255; 4] });
        for (place, (player, label)) in (0..).zip(self.players.iter_mut().zip(&self.labels)) {
            // A line of two pixels is left between panels.
            let span = |place: u32, count: u32, side: u32| {
                [place * (side + 2) / count, ((place + 1) * (side + 2) / count).saturating_sub(2)]
            };
            let [left, right] = span(place % columns, columns, whole.width());
            let [top, bottom] = span(place / columns, rows, whole.height());
            let Ok(size) = Size::new(right.saturating_sub(left), bottom.saturating_sub(top)) else { continue };
            let mut panel = draw(player, size)?;
            label.draw(&mut panel, 0.0);
            image.paste(&panel, [left, top]);
        }
        Ok(image)
    }
}

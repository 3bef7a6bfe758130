use anim_scene::{Document, Player, Scene};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::*;

#[test]
fn a_mistake_gives_its_line_its_cause_and_the_probable_word() {
    let curve = |table: &str| format!("[node.a]\n[curve.'node.a.position.x']\n{table}");
    let table = [
        ("[node.a]\npositon = [0, 1, 0]".to_owned(), 4, "did you mean `position`"),
        ("[nodes.a]".to_owned(), 3, "did you mean `node`"),
        ("[node]\nposition = [0, 1, 0]".to_owned(), 4, "[node.main]"),
        ("[node.a]\nparent = 'torsso'\n[node.torso]".to_owned(), 4, "did you mean `torso`"),
        ("[node.hip]\nparent = 'knee'\n[node.knee]\nparent = 'hip'".to_owned(), 4, "`hip` → `knee` → `hip`"),
        ("[node.a]\nposition = [0,\n nan, 0]".to_owned(), 5, "`position` must be finite"),
        ("[node.a]\nposition = [0, 1]".to_owned(), 4, "a list of 3 numbers"),
        ("[node.a]\ncolor = 'red'".to_owned(), 4, "#cc5533"),
        ("[node.a]\nparent = “b”".to_owned(), 4, "typeset"),
        (
            "[node.a]\nshape = { kind = 'mesh', vertices = [[0, 0, 0]], faces = [\n[0, 0, 1]] }".to_owned(),
            5,
            "vertex 1",
        ),
        ("[figure.f]\nfile = 'missing.bvh'".to_owned(), 4, "missing.bvh"),
        ("[particles.p]\nmass = 0".to_owned(), 4, "`mass` must be above 0"),
        ("[emitter.e]\nrate = 1".to_owned(), 3, "needs `particles`"),
        ("[particles.p]\n[emitter.e]\nparticles = 'p'\nrate = 1e13".to_owned(), 4, "limit of 200000000"),
        ("steps_per_second = 1e12".to_owned(), 3, "limit of 1000000"),
        ("[render]\nsize = [900000, 1]".to_owned(), 4, "limit of 16384"),
        ("[force.f]\nkind = 'drag'\nacceleration = [0, 0, 0]".to_owned(), 5, "`linear`"),
        ("[collider.c]\nkind = 'plane'\nnormal = [0, 0, 0]".to_owned(), 5, "cannot be zero"),
        ("[control.c]\nvalue = 3\nmax = 2".to_owned(), 4, "from 0 to 2"),
        ("[curve.fps]\nkind = 'step'\nkeys = [[0, 1]]".to_owned(), 3, "cannot be keyed"),
        ("[node.arm]\n[curve.'node.amr.scale']\nkind = 'step'".to_owned(), 4, "did you mean `node.arm.scale`"),
        (curve("kind = 'catmul'"), 5, "did you mean `catmull-rom`"),
        (curve("kind = 'linear'\nkeys = [[1.25, 1],\n[1.25, 2]]"), 7, "two keys are at time 1.25"),
        (curve("kind = 'linear'\nkeys = []"), 6, "no `keys`"),
        (curve("kind = 'linear'\nwrap = true\nkeys = [[0, 0], [5, 1]]"), 4, "more than the period"),
        (curve("kind = 'slerp'\nkeys = [[0, 0, 0, 0, 1]]"), 4, "whole `rotation`"),
        (curve("kind = 'subdivision'\nmask = [-1, 3, -1]\nkeys = [[0, 0]]"), 6, "does not converge"),
        (curve("kind = 'expression'\nvalue = 'sine(t)'"), 6, "did you mean `sin`"),
        (curve("kind = 'expression'\nvalue = 'node.a.position.x'"), 4, "cycle"),
    ];
    for (body, line, words) in table {
        let error = Folder::new().compile(&body, &[]).unwrap_err();
        assert!(
            error.to_string().contains(&format!("scene.toml:{line}:")) && error.to_string().contains(words),
            "{error}"
        );
    }
}

#[test]
fn a_slip_in_a_setting_makes_nothing_new() {
    let table = [
        ("node.b.position.x=1", "no node named `b`"),
        ("camera.fov.x=1", "no part `x`"),
        ("node.a.position.w=1", "no part `w`"),
        ("fsp=3", "`fps`"),
    ];
    for (setting, words) in table {
        let error = Folder::new().compile("node.a.position = [0, 0, 0]", &[setting]).unwrap_err().to_string();
        assert!(error.contains(words) && error.contains(setting), "{error}");
    }
}

#[test]
fn a_newer_format_is_reported_before_its_new_keys() {
    let error = Scene::compile(&Document::parse("new.toml", "format = 99\nhologram = true").unwrap()).unwrap_err();
    assert!(error.message().contains("format 99"));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_scene_with_a_wild_value_plays_or_is_refused_with_a_place(
        example in prop::sample::select(&["fountain", "train", "hand", "curves", "balls-in-a-box"][..]),
        place in any::<prop::sample::Index>(),
        wild in prop::sample::select(&["0", "-1", "1e-300", "1e14", "nan", "inf", "''", "[]", "{}", "true", "é"][..]),
    ) {
        let text = std::fs::read_to_string(repository().join(format!("examples/{example}.toml"))).unwrap().replace("preroll", "#");
        let starts: Vec<_> = text.match_indices(char::is_numeric).map(|(start, _)| start).filter(|&start| text[..start].ends_with([' ', '['])).collect();
        let start = *place.get(&starts);
        let end = start + text[start..].find(|c: char| !c.is_numeric() && c != '.').unwrap();
        let play = || {
            let scene = Scene::compile(&Document::parse("wild.toml", &format!("{}{wild}{}", &text[..start], &text[end..]))?)?;
            let time = scene.duration().min(0.02);
            let size = anim_raster::Size::clamped(8, 8);
            Ok::<_, anim_scene::Diagnostic>(anim_raster::Renderer::new().render(&Player::new(scene).draw_list(time, size)?, size, anim_raster::Quality::Draft))
        };
        prop_assert!(play().err().is_none_or(|error| error.place().is_some()));
    }
}

#[test]
fn what_is_allowed_but_unlikely_to_be_meant_is_warned_of() {
    let table = [
        ("control.e = {}", "`e` is not this control"),
        ("particles.p.initial = 'start.csv'", "`raduis` is not read"),
        ("particles.p.size_over_life = [1, 2]\nemitter.e.particles = 'p'", "no `lifetime`"),
        ("particles.p = {}\nemitter.e = { particles = 'p', bursts = [[-1, 5]] }", "before the simulation"),
    ];
    for (body, words) in table {
        let folder = Folder::new();
        folder.write("start.csv", "x,y,z,raduis\n0,0,0,1");
        assert!(matches!(folder.scene(body).warnings(), [warning] if warning.message().contains(words)), "{body}");
    }
}

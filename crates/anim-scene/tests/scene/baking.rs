use std::collections::BTreeSet;

use anim_particles::Snapshot;
use anim_scene::{Cache, Cause, Player, Scene};

use crate::support::*;

/// Two islands: colliding particles, and cheap free ones. Frames fall between steps.
const SHOT: &str = r#"
fps = 7
steps_per_second = 60
particles.p = { collide = true, radius = 0.05, lifetime = 1.5, initial = "start.csv" }
particles.dust = {}
emitter.e = { particles = "p", position = [0, 1, 0], rate = 100, speed = [1, 2], spread = 40 }
emitter.d = { particles = "dust", rate = 50, outward = 1 }
force.weight.kind = "gravity"
collider.floor.kind = "plane"
curve."emitter.e.spread" = { kind = "linear", keys = [[0, 40], [2.2, 40], [3, 50]] }
"#;

struct Bench(Folder);

impl Bench {
    fn new() -> Self {
        let folder = Folder::new();
        folder.write("start.csv", "x,y,z\n0,2,0\n");
        Self(folder)
    }

    fn bake_within(&self, body: &str, budget: u64) -> u64 {
        Player::with_cache(self.0.scene(body), &Cache::writable(self.0.path("cache"), budget))
            .unwrap()
            .bake(|_| ())
            .unwrap()
            .size
    }

    fn bake(&self, body: &str) -> BTreeSet<String> {
        self.bake_within(body, Cache::DEFAULT_BUDGET);
        self.files()
    }

    fn files(&self) -> BTreeSet<String> {
        std::fs::read_dir(self.0.path("cache"))
            .unwrap()
            .map(|file| file.unwrap().file_name().into_string().unwrap())
            .collect()
    }

    /// At frames, between them and at the end, in no order.
    #[track_caller]
    fn assert_matches_a_fresh_run(&self, body: &str) {
        let scene = self.0.scene(body);
        let play = |mut player: Player| -> Vec<Snapshot> {
            let asked =
                [3.0, 1.0 / 7.0, 4.0, 2.55, 0.0].into_iter().flat_map(|time| ["p", "dust"].map(|name| (name, time)));
            asked.map(|(name, time)| player.particles(scene.system(Some(name)).unwrap(), time).unwrap()).collect()
        };
        assert!(
            play(Player::with_cache(scene.clone(), &Cache::read_only(self.0.path("cache"))).unwrap())
                == play(Player::new(scene.clone()))
        );
    }
}

fn step_of(name: &str) -> u32 {
    name[..8].parse().unwrap()
}

#[test]
fn a_bake_is_read_and_gives_the_bits_of_an_unbroken_run() {
    let bench = Bench::new();
    let files = bench.bake(SHOT);
    bench.assert_matches_a_fresh_run(SHOT);
    let checkpoints = files.iter().filter(|name| name.ends_with("checkpoint")).count();
    assert_eq!((checkpoints, files.len() - checkpoints), (8 + 2, 52), "the free island has only checkpoints");

    // A writing player would put back any earlier file that it had to simulate past.
    files
        .iter()
        .filter(|name| step_of(name) < 180)
        .for_each(|name| std::fs::remove_file(bench.0.path("cache").join(name)).unwrap());
    let scene = bench.0.scene(SHOT);
    let before = bench.files();
    let mut player = Player::with_cache(scene.clone(), &Cache::writable(bench.0.path("cache"), 1 << 30)).unwrap();
    [3.0, 3.6].into_iter().for_each(|time| drop(player.particles(scene.system(Some("p")).unwrap(), time).unwrap()));
    assert_eq!(bench.files(), before);
}

#[test]
fn an_edit_drops_exactly_what_it_can_have_touched() {
    let bench = Bench::new();
    let original = bench.bake(SHOT);
    assert_eq!(
        bench.bake(
            &format!("{SHOT}camera.fov = 20\nnode.prop.shape.kind = 'box'\n")
                .replace("dust = {}", "dust.color = '#f00'")
        ),
        original
    );

    let edits = [
        ("[3, 50]", "[3, 60]", 133),
        ("weight.kind", "weight.acceleration.x = 1\nforce.weight.kind", 0),
        ("rate = 50", "rate = 51", 120),
    ];
    for (from, to, first_dropped) in edits {
        bench.bake(SHOT);
        let edited = SHOT.replace(from, to);
        bench.assert_matches_a_fresh_run(&edited);
        let dropped: Vec<u32> = original.difference(&bench.bake(&edited)).map(|name| step_of(name)).collect();
        assert!((first_dropped..first_dropped + 9).contains(&dropped[0]), "{to}: {dropped:?}");
        assert!(!to.contains("rate") || dropped.len() == 2, "the other island is kept");
    }
    bench.bake(SHOT);
    bench.0.write("start.csv", "x,y,z\n0,2.5,0\n");
    bench.assert_matches_a_fresh_run(SHOT);
}

#[test]
fn a_damaged_swapped_or_half_made_bake_is_mended_and_other_files_are_left() {
    let bench = Bench::new();
    let files = bench.bake(SHOT);
    let paths: Vec<_> = files.iter().map(|name| bench.0.path("cache").join(name)).collect();
    let contents = || paths.iter().map(|path| std::fs::read(path).unwrap()).collect::<Vec<_>>();
    let sound = contents();
    for (index, path) in paths.iter().enumerate() {
        match index % 5 {
            0 => std::fs::write(path, [&sound[index][..40], b"!", &sound[index][41..]].concat()),
            1 => std::fs::write(path, &sound[index - 1]),
            2 => std::fs::write(path, ""),
            3 => std::fs::remove_file(path),
            _ => Ok(()),
        }
        .unwrap();
    }
    bench.0.write("cache/notes.frame", "mine");
    bench.assert_matches_a_fresh_run(SHOT);
    assert_eq!(bench.bake(SHOT).len(), files.len() + 1);
    assert!(contents() == sound);
}

#[test]
fn a_small_budget_is_kept_to_and_spread_through_the_shot() {
    let bench = Bench::new();
    let budget = bench.bake_within(SHOT, Cache::DEFAULT_BUDGET) / 3;
    for is_fresh in [false, true] {
        if is_fresh {
            std::fs::remove_dir_all(bench.0.path("cache")).unwrap();
        }
        bench.bake_within(SHOT, budget);
        let sizes = bench.files().into_iter().map(|name| bench.0.path("cache").join(name).metadata().unwrap().len());
        assert!((budget / 4..=budget).contains(&sizes.sum()) && step_of(bench.files().last().unwrap()) > 200);
        assert!(bench.files().iter().filter(|name| (60..180).contains(&step_of(name))).count() > 3);
        bench.assert_matches_a_fresh_run(SHOT);
    }
}

#[test]
fn two_bakes_may_share_a_folder() {
    let bench = Bench::new();
    let bake = |scene: Scene| {
        Player::with_cache(scene, &Cache::writable(bench.0.path("cache"), 1 << 30)).unwrap().bake(|_| ()).unwrap()
    };
    let scenes = [SHOT, SHOT, &SHOT.replace("100", "90")].map(|body| bench.0.scene(body));
    std::thread::scope(|scope| scenes.map(|scene| drop(scope.spawn(move || bake(scene)))));
    bench.assert_matches_a_fresh_run(SHOT);
}

#[test]
fn a_cache_that_cannot_be_written_is_a_clear_error() {
    let bench = Bench::new();
    let mut player =
        Player::with_cache(bench.0.scene(SHOT), &Cache::writable(bench.0.write("taken", ""), 1 << 30)).unwrap();
    let error = player.bake(|_| ()).unwrap_err();
    assert!(error.cause() == Cause::Io && error.to_string().contains("--cache"));
}

#[test]
fn lighting_a_throw_keeps_its_bake_and_moving_the_hand_does_not() {
    let throw = |intensity: u8, speed: u8| {
        format!(
            "light.sun = {{ kind = 'sun', intensity = {intensity} }}
            node.hand = {{}}
            curve.'node.hand.position.x' = {{ kind = 'velocity', velocity = {speed} }}
            node.ball = {{ shape.kind = 'sphere', body.release = 0.3 }}
            constraint.hold = {{ kind = 'parent', node = 'ball', to = 'hand', start = 0.1, end = 0.3 }}
            particles.p = {{ mass = 1, collide = true }}
            emitter.e = {{ particles = 'p', position = [0, 2, 0], rate = 10 }}"
        )
    };
    let files = |intensity, speed| {
        let bench = Bench::new();
        bench.bake(&throw(intensity, speed));
        let files = std::fs::read_dir(bench.0.path("cache/bodies")).unwrap();
        files.map(|file| file.unwrap().file_name()).collect::<BTreeSet<_>>()
    };
    assert_eq!(files(1, 1), files(2, 1));
    assert_ne!(files(1, 1), files(1, 2));
}

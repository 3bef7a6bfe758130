use anim_raster::{Image, Quality, Renderer};
use anim_scene::{Diagnostic, Document, Film, Scene};

use crate::support::*;

/// Its red is 50 times its time.
const CLOCK: &str = "format = 1\nduration = 4\ncontrol.green.value = 0\ncurve.'render.background' = { kind = 'expression', value = ['t * 50 / 255', 'green', 0] }";

/// The shots start on line 4.
fn film(folder: &Folder, shots: &str) -> Result<Film, Diagnostic> {
    folder.write("clock.toml", CLOCK);
    Film::compile(
        &Document::open(folder.write("film.toml", format!("format = 1\nfps = 10\nsize = [200, 100]\n{shots}")))?,
        None,
    )
}

fn frame(film: &mut Film, frame: u32) -> Image {
    film.picture(&mut Renderer::new(), film.time_of(frame), film.size(), Quality::Final).unwrap()
}

#[test]
fn shots_are_trimmed_faded_and_dissolved() {
    let shots = "shot = [
        { scene = 'clock.toml', from = 2, to = 2.7, fade_in = 0.2 },
        { scene = 'clock.toml', duration = 2, set = ['control.green=1'] },
        { background = '#0000c8', duration = 2, dissolve = 1 },
        { scene = 'clock.toml', from = 3, fade_out = 0.4 },
    ]";
    let mut film = film(&Folder::new(), shots).unwrap();
    assert_eq!(film.frames(), 47);
    let want = [
        (0, [0, 0, 0]),
        (1, [53, 0, 0]),
        (6, [130, 0, 0]),
        (7, [0, 255, 0]),
        (21, [42, 153, 80]),
        (27, [0, 0, 200]),
        (44, [93, 0, 0]),
        (46, [0, 0, 0]),
        (6, [130, 0, 0]),
    ];
    for (number, color) in want {
        let got = frame(&mut film, number).pixel(0, 0);
        assert!(got.iter().zip(color).all(|(got, want)| got.abs_diff(want) <= 1), "frame {number} is {got:?}");
    }
}

#[test]
fn a_title_is_centred_and_shrinks_to_fit() {
    for (text, least_width) in [("HOH", 15), (&"HOH ".repeat(12)[..], 165)] {
        let image = frame(&mut film(&Folder::new(), &format!("[[shot]]\ntitle = '{text}'")).unwrap(), 0);
        let inked: Vec<u32> = (0..200).filter(|&x| (0..100).any(|y| image.pixel(x, y)[0] > 30)).collect();
        let left = inked[0];
        let right = inked[inked.len() - 1];
        assert!((left + right).abs_diff(199) <= 2 && right - left > least_width && left > 8, "{left} to {right}");
    }
    assert!(film(&Folder::new(), "[[shot]]\ntitle = '夜'").unwrap().warnings()[0].message().contains("has no `夜`"));
}

#[test]
fn a_title_takes_its_place_and_its_size_and_leaves_in_time() {
    let mut film =
        film(&Folder::new(), "[[shot]]\ntitle = 'H'\ntitle_place = 1\ntitle_scale = 2\ntitle_until = 1").unwrap();
    let second = film.fps() as u32;
    let mut inked = Vec::new();
    for number in [0, second] {
        let image = frame(&mut film, number);
        inked.push(Vec::from_iter((0..100).filter(|&y| (0..200).any(|x| image.pixel(x, y)[0] > 30))));
    }
    assert!(inked[0][0] > 63 && (14..=18).contains(&inked[0].len()) && inked[1].is_empty(), "{inked:?}");
}

#[test]
fn mistakes_in_a_film_are_named_on_their_line() {
    for (shot, words) in [
        ("scene = 'gone.toml'", "gone.toml"),
        ("scene = 'film.toml'", "this is a film"),
        ("scene = 'clock.toml', to = 5", "outside the scene"),
        ("scene = 'clock.toml', from = 4", "not before its end"),
        ("scene = 'clock.toml', camera = 'close'", "no camera named"),
        ("scene = 'clock.toml', set = ['camera.fvo=3']", "did you mean `fov`"),
        ("dissolve = 1", "none to dissolve from"),
        ("fade_out = 3", "room for only 2.000 s"),
        ("to = 3", "needs a `scene`"),
    ] {
        let error = film(&Folder::new(), &format!("shot = [{{ {shot} }}]")).unwrap_err();
        assert!(error.to_string().contains(words) && error.place().unwrap().1 == 4, "{error}");
    }
}

#[test]
fn a_scene_starts_from_what_it_includes_whose_files_are_found_from_its_own_folder() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("set")).unwrap();
    folder.write("set/wedge.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3");
    folder.write("set/base.toml", format!("format = 1\nfps = 12\n{}node.b = {{ position = [1, 2, 3], shape = {{ kind = 'mesh', file = 'wedge.obj' }} }}", "\n".repeat(200)));
    folder.write(
        "set/more.toml",
        "format = 1\ninclude = 'base.toml'\nfps = 15\nlight.key = { kind = 'spot', angle = 5 }",
    );
    let scene: Scene = folder.scene("include = ['set/more.toml', 'set/base.toml']\nnode.a.parent = 'b'\nnode.b.position = [4, 5, 6]\nlight.key.kind = 'sun'");
    assert_eq!((scene.fps(), scene.summary().unwrap().triangles), (15.0, 1));
    assert_eq!(scene.at(0.0).unwrap().nodes().map(|node| node.0).collect::<Vec<_>>(), ["b", "a"]);
    assert_node_at(&scene, "a", 0.0, [4.0, 5.0, 6.0]);
}

#[test]
fn a_mistake_in_an_included_file_is_named_there_and_a_circle_is_refused() {
    let folder = Folder::new();
    for (text, words) in [
        ("format = 1\ncamera.fvo = 1", "`fvo`"),
        ("format = 1\ninclude = './scene.toml'", "includes itself"),
        ("\nformat = 2", "format 2"),
    ] {
        let path = folder.write("set.toml", text);
        let error = folder.compile("include = 'set.toml'", &[]).unwrap_err();
        assert!(error.message().contains(words) && error.place() == Some((&path, 2)), "{error}");
    }
}

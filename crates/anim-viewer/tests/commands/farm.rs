use std::fs;

use crate::shell::Shell;

#[test]
fn shards_share_out_the_frames_and_join_into_the_movie_of_one_run() {
    let shell = Shell::new();
    shell.run("bake s.toml", 0);
    for (settings, format, movie) in [("", "png", "gif"), ("--set render.transparent=true", "bmp", "apng")] {
        let common = format!("--size 37x21 --frames 3..26 {settings}");
        for (shard, total) in [(2, 6), (1, 11), (4, 17), (3, 23)] {
            shell.run(&format!("render s.toml -o {format}/ --frame-format {format} --shard {shard}/4 {common}"), 0);
            assert_eq!(shell.list(format).len(), total);
        }
        shell.run(&format!("join {format} -o joined.{movie}"), 0);
        shell.run(&format!("render s.toml -o whole.{movie} {common}"), 0);
        let [joined, whole] = ["joined", "whole"].map(|name| fs::read(shell.path(&format!("{name}.{movie}"))).unwrap());
        assert!(joined == whole, "{movie}");
    }
    let empty = shell.command("render s.toml -o few/ --shard 1/4000000000").output().unwrap();
    assert!(empty.status.success());
    assert_eq!(String::from_utf8_lossy(&empty.stderr), "there are more shards than frames, and this one has none\n");
    for wrong in ["-o f/ --shard 0/4", "-o f/ --shard 5/4", "-o f/ --shard 1", "-o f.gif --shard 1/2"] {
        shell.run(&format!("render s.toml {wrong}"), 2);
    }
}

#[test]
fn join_names_what_is_missing_and_writes_nothing() {
    let shell = Shell::new();
    shell.run("render s.toml -o frames/ --frames 0..28", 0);
    ["0004", "0010", "0011"]
        .iter()
        .for_each(|name| fs::remove_file(shell.path(&format!("frames/{name}.png"))).unwrap());
    fs::write(shell.path("frames/0012.png"), &fs::read(shell.path("frames/0012.png")).unwrap()[..60]).unwrap();
    assert!(shell.run("join frames -o m.gif", 1).contains("4 of 28 frames: 4, 10 to 12\n"));
    assert!(shell.run("join frames -o m.gif --scene s.toml", 1).contains("6 of 30 frames: 4, 10 to 12, 28 to 29"));
    assert!(shell.run("join frames -o m.gif --frames 20..4294967295", 1).contains("28 to 4294967294"));
    shell.run("render s.toml -o frames/ --skip-existing", 0);
    shell.run("render s.toml -o frames/ --frames 7 --size 8x8", 0);
    assert!(shell.run("join frames -o m.gif", 1).contains("0007.png` is 8x8"));
    assert!(shell.run("join . -o m.gif", 1).contains("has no frames"));
    shell.run("render s.toml -o frames/ --frames 0 --frame-format bmp", 0);
    assert!(shell.run("join frames -o m.gif", 1).contains("both PNG and BMP"));
    assert_eq!(shell.list("."), ["frames", "s.toml"]);
}

#[test]
fn join_keeps_the_transparency_of_a_palette() {
    let shell = Shell::new();
    let mut encoder = png::Encoder::new(fs::File::create(shell.path("0000.png")).unwrap(), 2, 1);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(vec![255, 0, 0, 0, 0, 255]);
    encoder.set_trns(vec![255, 128]);
    encoder.write_header().unwrap().write_image_data(&[0, 1]).unwrap();
    shell.run("join . -o m.apng", 0);
    let movie = std::io::Cursor::new(fs::read(shell.path("m.apng")).unwrap());
    let mut pixels = [0; 8];
    png::Decoder::new(movie).read_info().unwrap().next_frame(&mut pixels).unwrap();
    assert_eq!(pixels, [255, 0, 0, 255, 0, 0, 255, 128]);
}

#[test]
fn a_film_keeps_a_bake_for_each_way_in_which_it_uses_a_scene() {
    let shell = Shell::new();
    let film = "format = 1\nsize = [32, 18]\nshot = [{ scene = 's.toml' }, { scene = 's.toml', set = ['seed=2'] }]";
    fs::write(shell.path("film.toml"), film).unwrap();
    shell.run("render film.toml -o before.gif", 0);
    shell.run("bake film.toml --cache shared", 0);
    let bakes: Vec<_> = shell.list("shared").iter().map(|own| shell.list(&format!("shared/{own}"))).collect();
    assert!(bakes.len() == 2 && bakes[0].len() > 20 && bakes[0].len() == bakes[1].len() && bakes[0] != bakes[1]);
    shell.run("render film.toml -o after.gif --cache shared", 0);
    assert!(fs::read(shell.path("before.gif")).unwrap() == fs::read(shell.path("after.gif")).unwrap());
    shell.run("bake film.toml", 0);
    assert_eq!(shell.list("s.cache").len(), bakes[0].len() + 1);
    assert!(shell.run("info film.toml", 0).contains("shot 1, 1.00 to 2.00 s: s.toml"));
}

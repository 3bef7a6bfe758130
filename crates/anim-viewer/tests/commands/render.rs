use std::fs::{self, File};
use std::io::Cursor;

use crate::shell::Shell;

#[test]
fn frames_do_not_depend_on_the_range_the_threads_or_the_bake() {
    let shell = Shell::new();
    shell.run("render s.toml -o whole/ --threads 1", 0);
    assert_eq!(shell.list("."), ["s.toml", "whole"], "only `bake` writes a cache");
    shell.run("bake s.toml", 0);
    shell.run("render s.toml -o part/ --threads 3 --frames 20..22", 0);
    shell.run("render s.toml -o still.png --at 0.7", 0);
    assert_eq!(
        (shell.list("whole").len(), shell.list("part")),
        (30, vec!["0020.png".to_owned(), "0021.png".to_owned()])
    );
    let [whole, part, still, other] = ["whole/0021.png", "part/0021.png", "still.png", "part/0020.png"]
        .map(|name| fs::read(shell.path(name)).unwrap());
    assert!(whole == part && whole == still && whole != other && !shell.list("s.cache").is_empty());
    assert_eq!(png::Decoder::new(Cursor::new(still)).read_info().unwrap().info().size(), (64, 36));
}

#[test]
fn a_gif_has_the_right_length_at_any_rate() {
    let shell = Shell::new();
    for (fps, frames) in [(30, 30), (50, 50), (120, 40)] {
        shell.run(&format!("render s.toml -o movie.gif --set fps={fps}"), 0);
        let delays: Vec<u16> = gif::Decoder::new(File::open(shell.path("movie.gif")).unwrap())
            .unwrap()
            .into_iter()
            .map(|frame| frame.unwrap().delay)
            .collect();
        assert_eq!((delays.len(), delays.iter().sum::<u16>()), (frames, 100));
    }
}

#[test]
fn a_render_that_blows_up_keeps_the_old_file_and_names_the_remedy() {
    let shell = Shell::new();
    fs::write(shell.path("movie.gif"), "yesterday").unwrap();
    assert!(
        shell
            .run("render s.toml -o movie.gif --set particles.p.mass=1e15 --set force.pull={kind='n-body',g=1e15}", 1)
            .contains("steps_per_second")
    );
    assert_eq!(
        (fs::read_to_string(shell.path("movie.gif")).unwrap().as_str(), shell.list(".").len()),
        ("yesterday", 2)
    );
}

/// A picture's pixels, in RGB or RGBA.
fn png_bytes(shell: &Shell, name: &str) -> Vec<u8> {
    let mut reader = png::Decoder::new(Cursor::new(fs::read(shell.path(name)).unwrap())).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut bytes).unwrap();
    bytes
}

#[test]
fn an_apng_plays_back_as_exactly_the_frames_and_a_gif_as_nearly() {
    let shell = Shell::new();
    for output in ["f/", "a.apng", "a.gif"] {
        shell.run(
            &format!("render s.toml -o {output} --set render.background_top='#4488cc' --set fps=23.976 --size 128x72"),
            0,
        );
    }
    let want = png_bytes(&shell, "f/0023.png");

    let mut reader = png::Decoder::new(Cursor::new(fs::read(shell.path("a.apng")).unwrap())).read_info().unwrap();
    let (mut screen, mut part) = (vec![0; want.len()], vec![0; want.len()]);
    for _ in 0..reader.info().animation_control.unwrap().num_frames {
        let line = reader.next_frame(&mut part).unwrap().line_size;
        let place = reader.info().frame_control.unwrap();
        assert_eq!((place.delay_num, place.delay_den), (125, 2997));
        for (y, row) in part.chunks(line).take(place.height as usize).enumerate() {
            screen[3 * ((place.y_offset as usize + y) * 128 + place.x_offset as usize)..][..line].copy_from_slice(row);
        }
    }
    assert!(screen == want);

    screen.fill(0);
    for frame in gif::Decoder::new(File::open(shell.path("a.gif")).unwrap()).unwrap().into_iter().map(Result::unwrap) {
        for (index, &entry) in frame.buffer.iter().enumerate().filter(|(_, entry)| Some(**entry) != frame.transparent) {
            let x = usize::from(frame.left) + index % usize::from(frame.width);
            let y = usize::from(frame.top) + index / usize::from(frame.width);
            screen[3 * (y * 128 + x)..][..3]
                .copy_from_slice(&frame.palette.as_ref().unwrap()[3 * usize::from(entry)..][..3]);
        }
    }
    let errors: Vec<u32> = screen.iter().zip(&want).map(|(got, want)| got.abs_diff(*want).into()).collect();
    let worst = errors.iter().max().unwrap();
    let mean = f64::from(errors.iter().sum::<u32>()) / errors.len() as f64;
    assert!(*worst <= 16 && mean < 0.5, "{worst} at worst, and {mean} in the mean");
}

#[test]
fn a_bmp_has_the_pixels_of_the_png_from_the_bottom_up() {
    let shell = Shell::new();
    for (is_transparent, depth) in [(false, 3), (true, 4)] {
        for output in ["a.png", "a.bmp"] {
            shell.run(
                &format!("render s.toml -o {output} --at 0.5 --size 33x20 --set render.transparent={is_transparent}"),
                0,
            );
        }
        let want = png_bytes(&shell, "a.png");
        let bmp = fs::read(shell.path("a.bmp")).unwrap();
        let rows = bmp[usize::from(bmp[10])..].chunks((33usize * depth).next_multiple_of(4)).rev();
        let pixels = rows.flat_map(|row| row[..33 * depth].chunks(depth));
        assert_eq!(
            pixels
                .flat_map(|pixel| [2, 1, 0, 3].into_iter().filter_map(|part| pixel.get(part).copied()))
                .collect::<Vec<_>>(),
            want
        );
    }
}

#[test]
fn a_folder_is_resumed_where_frames_are_stale_missing_cut_short_or_of_another_size() {
    for format in ["png", "bmp"] {
        let shell = Shell::new();
        let line = format!("render s.toml -o f/ --frame-format {format}");
        let path = |frame: u32| shell.path(&format!("f/{frame:04}.{format}"));
        shell.run(&format!("{line} --frames 0..4"), 0);
        let whole = [0, 1, 2, 3].map(|frame| fs::read(path(frame)).unwrap());
        shell.run(&format!("{line} --frames 0..1 --set render.background='#fff'"), 0);
        shell.run(&format!("{line} --frames 1..2 --size 8x8"), 0);
        fs::write(path(2), &whole[2][..60]).unwrap();
        fs::remove_file(path(3)).unwrap();
        shell.run(&format!("{line} --frames 0..4 --skip-existing"), 0);
        assert!([0, 1, 2, 3].map(|frame| fs::read(path(frame)).unwrap()) == whole);
        let written = || fs::metadata(path(0)).unwrap().modified().unwrap();
        let before = written();
        shell.run(&format!("{line} --frames 0..4 --skip-existing"), 0);
        assert_eq!(written(), before);
    }
}

#[test]
#[cfg(unix)]
fn a_missing_or_failing_ffmpeg_is_named_and_the_old_movie_kept() {
    use std::os::unix::fs::symlink;
    let shell = Shell::new();
    fs::write(shell.path("a.mp4"), "yesterday").unwrap();
    for (stand_in, words) in
        [(None, "not on the PATH"), (Some("/usr/bin/false"), "ffmpeg failed"), (Some("/usr/bin/true"), "ffmpeg failed")]
    {
        let folder = tempfile::tempdir().unwrap();
        stand_in.inspect(|program| symlink(program, folder.path().join("ffmpeg")).unwrap());
        let output = shell.command("render s.toml -o a.mp4").env("PATH", folder.path()).output().unwrap();
        let said = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(1) && said.contains(words) && said.contains("`.gif`"), "{said}");
        assert_eq!((fs::read(shell.path("a.mp4")).unwrap(), shell.list(".").len()), (b"yesterday".to_vec(), 2));
    }
}

#[test]
#[cfg(unix)]
fn a_stopped_render_leaves_nothing_and_what_a_killed_one_leaves_is_removed_by_the_next() {
    let shell = Shell::new();
    fs::write(shell.path("s.toml"), "format = 1\nduration = 1e5\nrender.size = [64, 36]").unwrap();
    for (signal, files) in [("-TERM", 1), ("-HUP", 1), ("-KILL", 2)] {
        let mut child = shell.command("render s.toml -o a.gif").spawn().unwrap();
        while shell.list(".").len() < 2 && child.try_wait().unwrap().is_none() {
            std::thread::yield_now();
        }
        std::process::Command::new("sh").args(["-c", &format!("kill {signal} {}", child.id())]).status().unwrap();
        assert!(!child.wait().unwrap().success() && shell.list(".").len() == files, "{:?}", shell.list("."));
    }
    shell.run("render s.toml -o a.gif --frames 0..2", 0);
    assert_eq!(shell.list("."), ["a.gif", "s.toml"]);
}

#[test]
fn a_long_contact_sheet_wraps_into_rows() {
    let shell = Shell::new();
    shell.run("render s.toml s.toml -o sheet.png --sheet 7 --columns 3 --size 20x10", 0);
    let sheet = png::Decoder::new(Cursor::new(fs::read(shell.path("sheet.png")).unwrap())).read_info().unwrap();
    assert_eq!(sheet.info().size(), (3 * 22 - 2, 6 * 12 - 2));
}

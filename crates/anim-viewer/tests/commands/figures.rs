//! Strobes and comparisons.

use std::fs;

use crate::shell::Shell;

/// An unlit white box on black, which goes from the left of the picture to its right.
const SLIDE: &str = "format = 1\nduration = 1\nfps = 3\nrender = { size = [90, 30], background = '#000000', bloom = 0 }
camera = { position = [0, 0, 9], look_at = [0, 0, 0], projection = 'orthographic', height = 3 }
node.box = { shape.kind = 'box', color = '#ffffff', unlit = true }
curve.'node.box.position.x' = { kind = 'linear', keys = [[0, -3], [1, 6]] }\n";

/// The colours at some columns of the middle row.
fn colors<const N: usize>(shell: &Shell, name: &str, columns: [usize; N]) -> [[u8; 3]; N] {
    let mut reader = png::Decoder::new(std::io::Cursor::new(fs::read(shell.path(name)).unwrap())).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    let frame = reader.next_frame(&mut bytes).unwrap();
    let row = &bytes[frame.line_size * frame.height as usize / 2..];
    columns.map(|column| *row[column * frame.color_type.samples()..].first_chunk().unwrap())
}

#[test]
fn a_strobe_has_each_pose_in_its_place_and_the_earlier_ones_fainter() {
    let shell = Shell::new();
    fs::write(shell.path("slide.toml"), SLIDE).unwrap();
    shell.run("render slide.toml --strobe 3 -o strobe.png", 0);
    let [first, gap, second, last] = colors(&shell, "strobe.png", [15, 30, 45, 75]).map(|color| color[1]);
    assert!(gap == 0 && gap < first && first < second && second < last && last == 255, "{first} {second} {last}");
    assert!(shell.run("render slide.toml --strobe 3 -o strobe.gif", 2).contains("one picture"));
}

#[test]
fn panels_and_overlays_show_each_scene_and_a_shorter_one_holds_its_end() {
    let shell = Shell::new();
    fs::write(shell.path("slide.toml"), SLIDE).unwrap();
    fs::write(shell.path("short.toml"), SLIDE.replace("duration = 1", "duration = 0.3333")).unwrap();
    shell.run("render slide.toml short.toml --compare side --at 0.6667 --size 182x30 -o side.png", 0);
    assert_eq!(colors(&shell, "side.png", [45, 75, 92 + 45, 92 + 75]).map(|color| color[1]), [0, 255, 255, 0]);
    shell.run("render slide.toml short.toml --compare overlay --at 0.6667 -o overlay.png", 0);
    assert_eq!(colors(&shell, "overlay.png", [15, 45, 75]), [[0; 3], [0, 114, 178], [255; 3]]);
    let unlettered = shell.command("render slide.toml --compare side --label 真 --at 0 -o x.png").output().unwrap();
    assert!(String::from_utf8_lossy(&unlettered.stderr).contains("has no `真`"));
    assert!(shell.run("render slide.toml --compare side --label a --label b -o x.gif", 2).contains("more labels"));
}

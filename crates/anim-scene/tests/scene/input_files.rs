use anim_scene::Scene;

use crate::support::*;

const BODY: &str = "particles.p = { initial = 'start.csv', radius = 0.5 }";

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

#[test]
fn a_csv_is_read_as_spreadsheets_and_scripts_save_it() {
    let clean = "x,y,z\n1.5,2,-3\n4,5,1234.25";
    let texts = [
        clean,
        "\u{feff}X, Y, Z\r\n1.5, 2, -3\r\n\r\n4, 5, 1234.25\r\n,,\r\n",
        "sep=;\rx;y;z\r1,5;2;\u{2212}3\r4;5;1.234,25\r",
        "z\ty\tx\tlabel\n-3\t2\t1.5\tone, two\n1234.25\t5\t4\t\n",
        "Scan of x, y and z\n\n\"x (m)\",\"y [m]\",\"z\",radius\n\"1,5\",2,-3,\n4E0,+5,\"1,234.25\",0.5\n",
        "# x   y z\n1.5   2 -3\n  4 5 1234.25\n",
    ];
    let encoded = [
        utf16(&format!("\u{feff}{clean}"), u16::to_be_bytes),
        utf16(&format!("\u{feff}{clean}"), u16::to_le_bytes),
        [b"caf\xe9\n", clean.as_bytes()].concat(),
    ];
    for bytes in texts.map(Vec::from).into_iter().chain(encoded) {
        let folder = Folder::new();
        folder.write("start.csv", &bytes);
        let read: Vec<_> =
            particles(&folder.scene(BODY), 0.0).iter().map(|p| (p.id.0, p.position.to_array(), p.radius)).collect();
        assert_eq!(read, [(0, [1.5, 2.0, -3.0], 0.5), (1, [4.0, 5.0, 1234.25], 0.5)]);
    }
}

#[test]
fn a_bad_or_ambiguous_csv_names_its_line() {
    let table = [
        ("x,y,z\r\n\r\n1,2,3\r\n\r\n4,,6\r\n", 5, "no `y`"),
        ("x,y,z\n1,5,2,3\n", 2, "more cells"),
        ("x,y,z\n\"1,234\",2,3\n", 2, "thousands"),
        ("x,y,z\n1,2,1e99\n", 2, "finite"),
        ("x,y,z,mass\n1,2,3,0\n", 2, "`mass` must be above 0"),
        ("title\nx (mm),y,z\n", 2, "must be in m"),
        ("x,y,z\n# a comment\n#N/A,1,1\n", 3, "#N/A"),
        ("1,2,3\n", 1, "no header"),
    ];
    for (text, line, words) in table {
        let folder = Folder::new();
        let path = folder.write("start.csv", text);
        let error = folder.compile(BODY, &[]).unwrap_err();
        assert!(error.place() == Some((&path, line)) && error.message().contains(words), "{error}");
    }
}

#[test]
fn a_scene_is_read_as_any_editor_saves_it() {
    let folder = Folder::new();
    let text = format!("{HEADER}[node.'é']\nposition = [1, 2, 3]\n");
    let windows: Vec<u8> = text.replace('\n', "\r\n").chars().map(|c| c as u8).collect();
    for bytes in [
        format!("\u{feff}{text}").into(),
        text.replace('\n', "\r").into(),
        utf16(&format!("\u{feff}{text}"), u16::to_le_bytes),
        windows,
    ] {
        assert_node_at(&Scene::open(folder.write("scene.toml", bytes)).unwrap(), "é", 0.0, [1.0, 2.0, 3.0]);
    }
}

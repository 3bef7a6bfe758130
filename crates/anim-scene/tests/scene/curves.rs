use anim_scene::export::{editable_keys, plot};

use crate::support::*;

const X: &str = "node.a.position.x";

fn curve(table: &str) -> String {
    format!("node.a.position = [100, 0, 0]\n[curve.'{X}']\n{table}")
}

#[test]
fn each_kind_and_option_is_reached_from_the_file() {
    let table = [
        ("kind = 'step'\nkeys = [[1, 5], [0, 3]]", 0.9, 3.0),
        ("kind = 'linear'\nwrap = true\nperiod = 2\nkeys = [[0, 0], [2, 360]]", 3.0, 540.0),
        ("kind = 'linear'\nwrap = 'ping-pong'\nkeys = [[0, 0], { time = 1, value = 10 }]", 1.25, 7.5),
        ("kind = 'linear'\nunwrap = true\nkeys = [[0, 170], [1, -170]]", 0.5, 180.0),
        ("kind = 'linear'\nunwrap = true\nwrap = true\nkeys = [[0, 0], [1, 90], [2, 180], [3, -90]]", 3.5, 315.0),
        ("kind = 'bezier'\nkeys = [[0, 0], [1, 8], [2, 8], [3, 0]]", 1.5, 6.0),
        ("kind = 'b-spline'\nkeys = [[0, 0], [1, 6], [2, 0]]", 1.0, 4.0),
        ("kind = 'catmull-rom'\ntension = 1\nkeys = [[0, 0], [1, 32]]", 0.25, 5.0),
        ("kind = 'c2'\nstart_slope = 0\nend_slope = 12\nkeys = [[0, 0], [2, 8]]", 1.0, 1.0),
        ("kind = 'monotone'\nkeys = [[0, 0], [1, 5], [2, 5], [3, 0]]", 1.5, 5.0),
        (
            "kind = 'handles'\nkeys = [{ time = 0, value = 0, ease = 'out' }, { time = 1, value = 32, ease = 'in' }]",
            0.25,
            5.0,
        ),
        (
            "kind = 'handles'\nkeys = [{ time = 0, value = 0, after = [1, 8] }, { time = 3, value = 0, before = [-1, 8] }]",
            1.5,
            6.0,
        ),
        ("kind = 'subdivision'\nmask = [0.25, 0.5, 0.25]\nlevels = 1\nkeys = [[0, 0], [1, 6], [2, 0]]", 1.0, 4.0),
        ("kind = 'subdivision'\nmask = 'four-point'\nkeys = [[0, 0], [1, 6], [2, 0]]", 1.0, 6.0),
        ("kind = 'fit'\ntolerance = 0.001\nkeys = [[0, 0], [1, 1], [2, 8], [3, 27], [4, 64]]", 1.5, 3.375),
        ("kind = 'expression'\nvalue = '-2^2 * t + duration'", 2.0, -4.0),
        ("kind = 'velocity'\nvelocity = 2\nacceleration = 1", 2.0, 106.0),
    ];
    for (table, time, want) in table {
        assert_number(&scene(&curve(table)), X, time, want);
    }
}

#[test]
fn quaternion_keys_turn_a_node_and_a_curve_on_one_angle_still_wins() {
    for kind in ["slerp", "quaternion-spline"] {
        let body = format!(
            "node.a = {{}}\nnode.b = {{ parent = 'a', position = [1, 0, 0] }}\n\
             [curve.'node.a.rotation']\nkind = '{kind}'\nkeys = [[0, 0, 0, 0, 1], [2, 0, 0, -0.8660254, -0.5]]\n"
        );
        assert_number(&scene(&body), "node.a.rotation.z", 1.0, 60.0);
        assert_node_at(&scene(&body), "b", 1.5, [0.0, 1.0, 0.0]);
        assert_node_at(
            &scene(&format!("{body}[curve.'node.a.rotation.x']\nkind = 'step'\nkeys = [[0, 90]]")),
            "b",
            1.5,
            [0.0, 0.0, 1.0],
        );
    }
}

#[test]
fn expressions_read_controls_and_each_other_in_any_order() {
    let body = r#"
        control.curl = { min = 0, max = 2 }
        node.a = {}
        [curve]
        "node.a.position.x" = { kind = "expression", value = "node.a.position.z + 1" }
        "node.a.position.z" = { kind = "expression", value = "10 * curl + control.curl.value" }
        "control.curl" = { kind = "linear", keys = [[0, 0], [4, 4]] }"#;
    assert_number(&scene(body), X, 1.0, 12.0);
    assert_number(&scene(body), X, 3.0, 23.0);
    assert_number(&Folder::new().compile("control.c = {}", &["control.c=0.7"]).unwrap(), "control.c", 0.0, 0.7);
}

#[test]
fn an_expression_with_no_value_gives_its_time_and_line() {
    let error = scene(&curve("kind = 'expression'\nvalue = '1 / (t - 2)'")).at(2.0).unwrap_err();
    assert!(error.message().contains("at 2 s") && error.place().unwrap().1 == 4);
}

#[test]
fn printed_keys_paste_back_with_the_same_shape() {
    for kind in ["step", "b-spline", "bezier", "c2", "monotone"] {
        for wrap in ["false", "true", "'ping-pong'"] {
            let original = scene(&curve(&format!(
                "kind = '{kind}'\nwrap = {wrap}\nkeys = [[0.1, 5], [0.9, -20], [1.3, 30], [2, 1]]"
            )));
            let id = original.property(X).unwrap();
            let pasted = scene(&format!("node.a = {{}}\n{}", editable_keys(&original, id, None, &[0.5, 3.3]).unwrap()));
            for time in (0..40).map(|step| f64::from(step) * 0.1 + 0.013) {
                assert_number(&pasted, X, time, original.at(time).unwrap().number(id));
            }
        }
    }
}

#[test]
fn any_motion_is_fitted_and_a_csv_gives_keys() {
    let original = scene(&curve("kind = 'expression'\nvalue = 't^3 - 5 * t'"));
    let fitted = scene(&format!(
        "node.a = {{}}\n{}",
        editable_keys(&original, original.property(X).unwrap(), Some(1e-3), &[]).unwrap()
    ));
    assert_eq!(fitted.summary().unwrap().curves[0].keys, Some(2));
    assert_number(&fitted, X, 1.5, -4.125);

    let folder = Folder::new();
    folder.write("path.csv", "Time (s);id;X;Y;Z\n0;7;0;0;0\n2;7;2;4;6,5\n");
    assert_node_at(
        &folder.scene("node.a = {}\n[curve.'node.a.position']\nkind = 'linear'\nfile = 'path.csv'"),
        "a",
        1.0,
        [1.0, 2.0, 3.25],
    );
}

#[test]
fn a_plot_has_the_keys_and_keeps_names_as_text() {
    let folder = Folder::new();
    let scene = folder
        .scene("control.'<a&b>' = {}\n[curve.'control.\"<a&b>\"']\nkind = 'linear'\nkeys = [[0, 0], [1, 1], [3, 0]]");
    let drawn = plot(&scene, &scene.components("control.'<a&b>'").unwrap(), None, &folder.path("plot.svg")).unwrap();
    let svg = std::fs::read_to_string(folder.path("plot.svg")).unwrap();
    assert_eq!((drawn[0].points, svg.matches("<circle").count()), (4, 3));
    assert!(svg.contains("&lt;a&amp;b&gt;") && !svg.contains("<a&b>"));
}

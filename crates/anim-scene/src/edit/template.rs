//! What can be added to a scene.

/// Something that [`Command::Add`](super::Command::Add) can add.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Template {
    group: &'static str,
    name: &'static str,
    pub(super) keys: &'static [(&'static str, &'static str)],
    /// The key that puts it on a node.
    pub(super) rides_by: Option<&'static str>,
}

macro_rules! templates {
    ($($group:literal $rides_by:expr => { $($name:literal: [$($key:literal = $value:expr),*],)* })*) => {
        &[$($(Template { group: $group, name: $name, keys: &[$(($key, $value)),*], rides_by: $rides_by },)*)*]
    };
}

impl Template {
    /// All that there are, group by group.
    pub const ALL: &[Self] = templates! {
        "node" None => {
            "box": ["shape" = r#"{ kind = "box" }"#, "position" = "[0, 0.5, 0]"],
            "sphere": ["shape" = r#"{ kind = "sphere" }"#, "position" = "[0, 0.5, 0]"],
            "cylinder": ["shape" = r#"{ kind = "cylinder" }"#, "position" = "[0, 0.5, 0]"],
            "cone": ["shape" = r#"{ kind = "cone" }"#, "position" = "[0, 0.5, 0]"],
            "capsule": ["shape" = r#"{ kind = "capsule" }"#, "position" = "[0, 0.75, 0]"],
            "torus": ["shape" = r#"{ kind = "torus" }"#, "position" = "[0, 0.15, 0]"],
            "text": ["shape" = r#"{ kind = "text", text = "Text" }"#],
            "floor": ["shape" = r#"{ kind = "plane" }"#, "checker" = "1"],
            "empty": [],
            "rigid": ["shape" = r#"{ kind = "box" }"#, "position" = "[0, 2, 0]", "body" = "{ mass = 1 }"],
        }
        "emitter" Some("node") => {
            "fountain": ["rate" = "200", "velocity" = "[0, 4, 0]", "spread" = "15"],
            "trail": ["rate" = "200", "outward" = "0.15", "inherit" = "0"],
        }
        "strand" Some("node") => { "tail": ["damping" = "2"], }
        "cloth" None => {
            "sheet": ["corner" = "[-0.5, 1.5, -0.5]"],
            "curtain": ["corner" = "[-0.5, 1.5, 0]", "v" = "[0, -1, 0.05]", "pins" = "[[0, 0], [31, 0]]"],
        }
        "soft" None => { "jelly": ["shape" = r#"{ kind = "box", size = [0.5, 0.5, 0.5] }"#, "position" = "[0, 1, 0]"], }
        "liquid" None => { "water": ["min" = "[-0.3, 0.5, -0.3]", "max" = "[0.3, 1.1, 0.3]", "spacing" = "0.04"], }
        "gas" None => { "smoke": ["opacity" = "0.1"], }
        "trajectory" Some("node") => {
            "flight": ["waypoints" = "[{ time = 0, position = [-2, 0.5, 0], velocity = [0, 0, 0] }, { time = 1, position = [0, 2, 0] }, { time = 2, position = [2, 0.5, 0], velocity = [0, 0, 0] }]"],
        }
        "force" None => {
            "gravity": ["kind" = r#""gravity""#],
            "drag": ["kind" = r#""drag""#, "linear" = "0.5"],
            "wind": ["kind" = r#""wind""#],
            "turbulence": ["kind" = r#""turbulence""#],
            "attractor": ["kind" = r#""attractor""#],
            "vortex": ["kind" = r#""vortex""#],
            "jet": ["kind" = r#""jet""#],
            "flock": ["kind" = r#""flock""#],
            "n-body": ["kind" = r#""n-body""#],
        }
        "collider" None => { "ground": ["kind" = r#""plane""#], }
        "collider" Some("node") => {
            "ball": ["kind" = r#""sphere""#],
            "block": ["kind" = r#""box""#],
            "rod": ["kind" = r#""capsule""#],
        }
        "light" None => {
            "sun": ["kind" = r#""sun""#],
            "spot": ["kind" = r#""spot""#, "position" = "[0, 4, 0]", "intensity" = "16"],
            "lamp": ["kind" = r#""point""#, "position" = "[1, 2, 1]", "intensity" = "4"],
            "sky": ["kind" = r#""environment""#, "intensity" = "0.5"],
            "ambient": ["kind" = r#""ambient""#, "intensity" = "0.3"],
        }
        "cameras" None => { "view": [], }
        "control" None => { "slider": [], }
    };

    /// The group of tables that it joins.
    pub fn group(&self) -> &'static str {
        self.group
    }

    /// What to call it, and the usual name of what it makes.
    pub fn name(&self) -> &'static str {
        self.name
    }
}

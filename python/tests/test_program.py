"""The package gives the program's bits and its messages."""

import io
import re
import subprocess
from collections.abc import Callable
from pathlib import Path

import animator
import numpy as np
import pytest
from conftest import ROOT
from PIL import Image

Program = Callable[[str], str]
SMALL = (96, 54)
SPRAY = """
format = 1
duration = 1
particles.p.collide = true
emitter.e = { particles = "p", rate = 300, speed = [2, 4], spread = 30 }
force.g.kind = "gravity"
cloth.flag.resolution = [4, 4]
node.box = { shape.kind = "box", position = [5, 0, 0] }
"""


def test_poses_and_written_files(program: Program) -> None:
    walk = animator.load("examples/stride.bvh")
    pose = walk.pose(end_sites=True)
    for flag, parts in (
        ("", [pose.positions, pose.rotations]),
        ("--local", [pose.local_positions, pose.local_rotations]),
    ):
        program(f"pose examples/stride.bvh --end-sites {flag} -o want.npy")
        assert np.array_equal(np.concatenate(parts, axis=-1), np.load("want.npy"))
    # Without end sites, the rows come straight from the clip.
    times = np.linspace(0, walk.duration, 50)
    quick, posed = walk.pose(times), walk.pose(times, end_sites=True)
    for own, other in ((quick.positions, posed.positions), (quick.rotations, posed.rotations)):
        assert own.tobytes() == other[:, : len(quick.names)].tobytes()
    for command, kind in (("pose {} -o {}", "npz"), ("convert {} {}", "bvh"), ("convert {} {}", "glb")):
        program(command.format("examples/stride.bvh", f"want.{kind}"))
        walk.write(f"got.{kind}")
        assert Path(f"got.{kind}").read_bytes() == Path(f"want.{kind}").read_bytes()


def test_particles_meshes_and_settings(program: Program) -> None:
    Path("spray.toml").write_text(SPRAY)
    scene = animator.loads(SPRAY)
    scene.set("emitter.e.position", np.array([0, 1.5, 0]))
    table = program("particles spray.toml --system p --at 0.5 --set emitter.e.position=[0,1.5,0]")
    want = np.loadtxt(io.StringIO(table), delimiter=",", skiprows=1, dtype=np.float32)
    got = scene.particles(0.5, "p")
    assert np.array_equal(np.column_stack([got.ids, got.positions, got.velocities]), want[:, 1:])
    box, flag = scene.meshes(0.5)
    assert (box.name, box.vertices.min(axis=0).tolist(), len(box.triangles)) == ("box", [4.5, -0.5, -0.5], 12)
    assert np.array_equal(flag.vertices, scene.particles(0.5, "flag").positions)
    assert scene.sample("emitter.e.position", [0, 1]).tolist() == [[0, 1.5, 0]] * 2


def test_pictures_strobes_and_comparisons(program: Program) -> None:
    walk = animator.load("examples/stride.bvh")
    both = {"stride": walk, "sway": "examples/sway.bvh"}
    pictures = {
        "--at 0.5": walk.render(0.5, size=SMALL),
        "--strobe 3": walk.strobe(3, size=SMALL),
        "examples/sway.bvh --at 0.5 --compare side": animator.compare(both).render(0.5, size=SMALL),
        "examples/sway.bvh --at 0.5 --compare overlay": animator.compare(both, overlay=True).render(0.5, size=SMALL),
    }
    for options, picture in pictures.items():
        program(f"render examples/stride.bvh {options} --size 96x54 -o want.png")
        assert np.array_equal(picture, Image.open("want.png").convert("RGBA")), options
        assert np.array_equal(picture, Image.open(io.BytesIO(picture._repr_png_())))
    assert type(picture.mean()) is np.float64 and picture[..., 0]._repr_png_() is None
    assert Image.open(io.BytesIO(walk.movie(frames=range(3), size=SMALL).data)).n_frames == 3


def test_retargeting_and_mending(program: Program) -> None:
    np.save("body.npy", animator.motion(poses=np.zeros((1, 66))).pose().positions)
    walk = animator.load("examples/stride.bvh")
    for option, got in (("--retarget body.npy", walk.retarget("body.npy")), ("--mend mirror", walk.mend("mirror"))):
        program(f"convert examples/stride.bvh want.glb {option}")
        assert animator.motion_error(got.pose(), animator.load("want.glb").pose()).distances.max() < 1e-4
    assert walk.retarget(animator.load("body.npy")).fit.map["left_knee"] == "LeftLeg"


def test_a_mistake_has_the_programs_message_and_changes_nothing(program: Program) -> None:
    Path("bad.toml").write_text("format = 1\nduration = 1\n[node.a]\npositon = [0, 0, 0]")
    with pytest.raises(subprocess.CalledProcessError) as failure:
        program("check bad.toml")
    with pytest.raises(animator.Error, match="bad.toml:4") as raised:
        animator.load("bad.toml")
    assert str(raised.value) in failure.value.stderr
    scene = animator.loads(SPRAY)
    with pytest.raises(animator.Error, match="rate"):
        scene.set("emitter.e.rate", "many")
    assert scene.sample("emitter.e.rate", 0).item() == 300


def test_an_original_is_not_replaced() -> None:
    walk = animator.load("examples/stride.bvh")
    np.save("theirs.npy", np.ones((2, 22, 3)))
    for path, words in (("examples/stride.bvh", "read"), ("examples/sway.bvh", "original"), ("theirs.npy", "original")):
        before = Path(path).read_bytes()
        with pytest.raises(animator.Error, match=words):
            walk.write(path)
        assert Path(path).read_bytes() == before


def test_the_manual_runs() -> None:
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    names: dict[str, object] = {}
    exec("".join(blocks), names)
    assert isinstance(names["simulation"], animator.Simulation)

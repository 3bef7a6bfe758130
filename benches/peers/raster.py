"""A million small things at 1080p with a depth test and one sample a pixel, against Mesa's llvmpipe.

The scenes are those of benches/src/pictures.rs. llvmpipe lights each vertex, and writes its colours as they are.
"""

import os
import statistics
import subprocess
from pathlib import Path

import numpy as np

from shot import Array, Result, seconds

COUNT, SIZE = 1_000_000, (1920, 1080)
VERTEX = """#version 330
in vec3 place; in vec3 more; {flat} out vec3 tint;
void main() {{ gl_Position = vec4(place, 1); tint = {tint}; }}"""
FRAGMENT = "#version 330\n{flat} in vec3 tint; out vec4 color; void main() {{ color = vec4(tint, 1); }}"
LIT = "vec3(0.9, 0.6, 0.3) * (0.1 + 0.9 * max(0, dot(normalize(more), vec3(0.48, 0.6, 0.64))))"


def points() -> tuple[Array, None]:
    """Each vertex is a place, and then a colour or a normal."""
    return np.random.default_rng(1).uniform([-1, -1, -0.9, 0.2, 0.2, 0.2], [1, 1, 0.9, 1, 1, 1], (COUNT, 6)), None


def soup() -> tuple[Array, None]:
    random, vertices = np.random.default_rng(2), np.repeat(points()[0], 3, axis=0)
    turns = np.repeat(random.random(COUNT), 3) + np.arange(3 * COUNT) / 3
    corners = np.exp(2j * np.pi * turns) * 4 / 27**0.25
    vertices[:, :2] += 2 * np.column_stack([corners.real, corners.imag]) / SIZE
    vertices[:, 3:] = random.uniform(0.2, 1, (3 * COUNT, 3))
    return vertices, None


def mesh() -> tuple[Array, bytes]:
    x, y = (axis.ravel() for axis in np.meshgrid(np.linspace(-1, 1, 1001), np.linspace(-1, 1, 501)))
    across, up = np.exp(9j * x), np.exp(9j * y)
    normals = [-0.9 * across.real * up.imag, -0.9 * across.imag * up.real, np.ones_like(x)]
    corners = np.add.outer(1001 * np.arange(500), np.arange(1000))
    indices = np.add.outer(corners, [0, 1, 1001, 1001, 1, 1002]).astype("u4")
    return np.column_stack([x, y, 0.1 * across.imag * up.imag, *normals]), indices.tobytes()


SCENES = {"soup": soup, "mesh": mesh, "points": points}


def llvmpipe(scene: str, threads: int) -> tuple[float, float]:
    """The median seconds of a frame, and the share of its pixels that are covered."""
    os.environ.update(LIBGL_ALWAYS_SOFTWARE="1", EGL_PLATFORM="surfaceless", LP_NUM_THREADS=str(threads))
    import moderngl

    context = moderngl.create_context(standalone=True, backend="egl")
    if "llvmpipe" not in context.info["GL_RENDERER"]:
        raise RuntimeError(f"OpenGL here is {context.info['GL_RENDERER']}")
    (vertices, indices), are_points = SCENES[scene](), scene == "points"
    words = {"flat": "flat", "tint": "more"} if are_points else {"flat": "", "tint": LIT}
    program = context.program(VERTEX.format(**words), FRAGMENT.format(**words))
    layout = [(context.buffer(vertices.astype("f4").tobytes()), "3f 3f", "place", "more")]
    things = context.vertex_array(program, layout, indices and context.buffer(indices))
    picture = context.simple_framebuffer(SIZE)
    picture.use()
    context.enable(moderngl.DEPTH_TEST)
    context.point_size = 2

    def draw() -> None:
        picture.clear()
        things.render(moderngl.POINTS if are_points else moderngl.TRIANGLES)
        context.finish()

    median = statistics.median([seconds(draw) for _ in range(32)][1:])
    covered = float(np.frombuffer(picture.read(), "u1").reshape(-1, 3).any(axis=1).mean())
    context.release()
    return median, covered


def race(scene: str, _: Path, threads: int) -> Result:
    printed = subprocess.check_output(["time-picture", scene], env={**os.environ, "RAYON_NUM_THREADS": str(threads)})
    (own, own_cover), (peer, peer_cover) = map(float, printed.split()), llvmpipe(scene, threads)
    return Result("a frame", "llvmpipe", peer, own, f"covered: {own_cover:.1%}, against its {peer_cover:.1%}")

"""Stepping by hand, threads, signals and other processes."""

import multiprocessing
import signal
import threading

import animator
import numpy as np
import pytest
from numpy.testing import assert_allclose

ENDLESS = """
format = 1
duration = 100000
particles.p = { collide = true, lifetime = 1 }
emitter.e = { particles = "p", rate = 100, speed = [2, 4], spread = 30 }
"""


def test_a_throw_follows_its_parabola_past_the_scenes_end() -> None:
    text = "format = 1\nduration = 1\nparticles.p.integrator = 'rk4'\nforce.g = { kind = 'gravity' }"
    simulation = animator.Simulation([[0, 0, 0], [1, 0, 0]], [1, 2, 0], scene=animator.loads(text))
    simulation.step(2 * simulation.steps_per_second)
    fall = simulation.velocities[0, 1] - 2
    assert simulation.time == 2 and fall == pytest.approx(-19.6, abs=0.03)
    assert_allclose(simulation.positions, [[2, 4 + fall, 0], [3, 4 + fall, 0]], atol=1e-3)
    simulation.set(velocities=[[0, 0, 1], [0, 0, 2]])
    simulation.step(simulation.steps_per_second)
    assert_allclose(simulation.positions[:, 2], [1, 2], atol=1e-4)


def test_stepping_gives_the_scenes_own_bits() -> None:
    scene = animator.loads(ENDLESS)
    simulation = animator.Simulation(scene=scene)
    simulation.step(7)
    simulation.step(353)
    assert np.array_equal(simulation.positions, scene.particles(1.5).positions)


def test_columns_are_not_copied_and_outlive_any_change() -> None:
    simulation = animator.Simulation(np.ones((100, 3)), radii=0.5)
    address = simulation.columns["y"].ctypes.data
    simulation.step()
    heights = simulation.columns["y"]
    assert heights.ctypes.data == address and not heights.flags.owndata
    with pytest.raises(ValueError):
        heights.flags.writeable = True
    before = heights.copy()
    simulation.add(np.ones((100_000, 3)))
    simulation.step()
    assert len(simulation) == 100_100 and simulation.columns["y"].max() < 1
    del simulation
    assert np.array_equal(heights, before)


@pytest.mark.parametrize("arrays", [{"velocities": np.ones((3, 3))}, {"radii": 0}, {"masses": [1, np.nan]}])
def test_bad_particles_are_refused(arrays: dict[str, object]) -> None:
    with pytest.raises(animator.Error, match=next(iter(arrays))):
        animator.Simulation(np.ones((2, 3)), **arrays)


def test_another_thread_runs_meanwhile_and_interrupts_and_the_scene_still_works() -> None:
    # A shell starts a background job with this signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    scene = animator.loads(ENDLESS)
    simulation = animator.Simulation(scene=scene)
    for work in (lambda: scene.particles(100_000), lambda: simulation.step(10**9), lambda: scene.write_movie("a.gif")):
        threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
        with pytest.raises(KeyboardInterrupt):
            work()
    assert len(scene.particles(0.5).ids) == 50 and simulation.time > 0


def walk_pose() -> animator.Pose:
    return animator.load("examples/stride.bvh").pose()


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_worker_loads_and_hands_back_a_pose() -> None:
    want = walk_pose()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert np.array_equal(pool.apply_async(walk_pose).get(60).local_rotations, want.local_rotations)

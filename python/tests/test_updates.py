"""What a loop of updates does to the history, and to memory."""

import os
import tracemalloc
import warnings
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import HALVES, RECTANGLE, areas, descriptors, grid, resident_mib

import meshlens

DOUBLING = "In<Vertex, float> a; Out<Vertex, float> b; FOR_EACH(V, v) { b[v] = 2 * a[v]; }"


def test_steps_run_again_and_do_not_pile_up(lens):
    mesh = lens.add(RECTANGLE, HALVES)
    mesh.run("face_area")
    for turn in range(1, 5):
        mesh["position"] = RECTANGLE * turn
        # The last turn's moves run again after the area has been found.
        with pytest.warns(meshlens.Warning, match="stale") if turn > 1 else nullcontext():
            assert_allclose(mesh["area"], 6 * turn**2)
        for shift in (1, 2):
            mesh.run("transform", translate=(0, 0, shift * turn))
            assert_allclose(mesh.vertices[:, 2], [turn, 3 * turn][shift - 1])
        assert len(mesh.history) == 4
    # After arrays that an edit does not use, running it is one more step.
    mesh["face.heat"] = [1, 2]
    mesh.run("transform", translate=(0, 0, 1))
    assert_allclose(mesh.vertices[:, 2], 13)
    mesh.undo()
    assert_allclose(mesh.vertices[:, 2], 12)


def test_a_step_after_an_edit_does_not_pile_up(lens):
    mesh = lens.add(RECTANGLE, HALVES)
    for turn in range(1, 5):
        mesh["position"] = RECTANGLE * turn
        mesh.run("face_area")
        mesh.run("transform", scale=(2, 2, 2))
        mesh.run("face_area", area="after")
        assert_allclose(mesh["after"], 24 * turn**2)
        assert len(mesh.history) == 4


def test_only_the_steps_that_depend_on_it(lens):
    Path("double.cu").write_text(DOUBLING)
    mesh = lens.add(RECTANGLE, HALVES, a=np.ones(4, "f4"), other=np.ones(4))
    timings = mesh.run("double.cu").timings
    mesh["other"] = np.zeros(4)
    assert mesh.run("double.cu").timings == timings and not mesh["other"].any()
    mesh["a"] = np.arange(4, dtype="f4")
    assert mesh["b"].tolist() == [0, 2, 4, 6]
    assert mesh.run("double.cu").timings != timings and len(mesh.history) == 2


def test_steps_that_use_the_mesh_follow_it(lens):
    ground, lid = lens.add(RECTANGLE, HALVES), lens.add(RECTANGLE + [0, 0, 1], HALVES)
    for mesh, other in ((ground, lid), (lid, ground)):
        mesh.run("distance", to=other)
    lid["position"] = RECTANGLE + [0, 0, 5]
    assert_allclose([ground["distance"], lid["distance"]], 5)


def test_other_faces(lens):
    mesh = lens.add(RECTANGLE, HALVES, heat=[1, 2])
    mesh.run("face_area")
    mesh.update(RECTANGLE * 2, HALVES)
    assert (mesh["heat"].tolist(), mesh["area"].tolist()) == ([1, 2], [24, 24])
    vertices, faces = grid(5)
    mesh.update(vertices, faces)
    assert "heat" not in mesh
    assert_allclose(mesh["area"], areas(vertices, faces), rtol=1e-5)


def test_arrays_for_a_mesh_that_steps_have_changed(lens):
    mesh = lens.add(RECTANGLE, HALVES)
    mesh.run("subdivide")
    for turn in range(1, 4):
        mesh["position"] = RECTANGLE * turn
        mesh["height"] = mesh.vertices[:, 1]
        assert (mesh["height"].max(), len(mesh["height"]), len(mesh.history)) == (4 * turn, 9, 3)

    vertices, faces = grid(40)
    mesh = lens.add(vertices, faces)
    mesh.run("partition")
    mesh["x"] = mesh.vertices[:, 0]
    assert_array_equal(mesh["x"], mesh.vertices[:, 0])
    with pytest.raises(meshlens.Error, match="not clear which order"):
        mesh["position"] = mesh.vertices * 2
    mesh.attach("position", mesh.vertices * 2)
    assert_allclose(areas(mesh.vertices, mesh.faces).sum(), 4 * areas(vertices, faces).sum())


def test_a_step_that_fails_is_skipped_for_the_time(lens):
    mesh = lens.add(RECTANGLE, HALVES)
    mesh.run("remesh", length=1)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        mesh["position"] = RECTANGLE * np.nan
        assert np.isnan(mesh.vertices).all()
    assert "step 2, remesh length=1, no longer applies" in str(caught[0].message)
    mesh["position"] = RECTANGLE
    assert len(mesh.faces) > 10


def test_the_normals_of_a_file_follow(lens):
    np.savez("a.npz", v=RECTANGLE, f=HALVES, normals=[[0.0, 0, 1]] * 4)
    mesh = lens.open("a.npz")
    mesh["position"] = RECTANGLE[:, [2, 0, 1]]
    assert_allclose(mesh["normal"], [[1, 0, 0]] * 4, atol=1e-6)


def test_ten_thousand_updates_leak_nothing(lens):
    vertices, faces = grid(100)
    mesh = lens.add(vertices, faces)
    mesh.run("face_area")

    def usage_after(count):
        for turn in range(count):
            mesh.update(vertices + turn, loss=vertices[:, 0] * turn)
            if turn % 10 == 0:
                mesh.run("face_area")
        assert_array_equal(mesh.vertices, vertices + (count - 1))
        files = [len(descriptors(pid)) for pid in (lens.pid, os.getpid())]
        return resident_mib(lens.pid), tracemalloc.get_traced_memory()[0], files

    tracemalloc.start()
    before, after = usage_after(1000), usage_after(10_000)
    tracemalloc.stop()
    # Keeping one array in a hundred would take 16 MiB.
    assert after[0] - before[0] < 10 and after[1] - before[1] < 100_000
    assert (after[2], len(mesh.history)) == (before[2], 2)

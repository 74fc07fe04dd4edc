"""Operators, kernels, files and pictures."""

import inspect
import io
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from support import HALVES, RECTANGLE, areas, grid, write_obj

import meshlens

PROGRAM = Path(sys.executable).with_name("meshlens")
KERNEL = """// Scales the height.
In<Vertex, float3> position;
Out<Vertex, float> height;
Param<float> factor = 1;  // What to multiply by.
FOR_EACH(V, v) {
    height[v] = factor * position[v].y;
    if (position[v].x + position[v].y == 7) printf("far corner\\n");
}
"""


def command_line(*words):
    return subprocess.run([PROGRAM, *words], capture_output=True, text=True, check=False)


def test_the_interface(lens):
    vertices, faces = grid(9)
    write_obj("truth.obj", RECTANGLE * 2 - [1, 1, 1], HALVES)
    mesh, truth = lens.add(vertices, faces, name="pred"), lens.open("truth.obj")
    result = mesh.run("distance", to=truth)
    assert_allclose(mesh["distance"], vertices[:, 2] + 1, atol=1e-6)
    assert (result.attribute, result.findings[0]["kind"]) == ("vertex.distance", "note")
    assert "kernel" in [timing["phase"] for timing in result.timings]
    truth["level"] = [2.0] * 4
    mesh.ops.transfer(from_=truth, attribute="level")
    assert_allclose(mesh["level"], 2)
    mesh.run("transform", translate=np.array([0, 0, 0.5]), scale=None)
    mesh.run("face_area")
    mesh.save("out.npz")
    assert_allclose(np.load("out.npz")["face.area"], areas(vertices, faces), rtol=1e-4)
    assert list(lens.meshes) == ["pred", "truth"] and lens.meshes["truth"] == truth
    truth.remove()
    with pytest.raises(meshlens.Error, match="removed"):
        mesh.run("distance", to=truth)


def test_every_operator_has_the_help_of_the_command_line():
    listed = command_line("ops").stdout.partition("Your own kernels")[0]
    names = re.findall(r"^  (\w+)", listed, re.MULTILINE)
    ops = meshlens.Viewer(window=False).add(RECTANGLE, HALVES).ops
    assert dir(ops) == sorted(names) and len(names) > 60
    for name in names:
        assert getattr(ops, name).__doc__ == command_line("ops", name).stdout
    assert "iterations" in inspect.signature(ops.smooth).parameters


def test_a_refusal_is_that_of_the_command_line(lens):
    write_obj("a.obj", RECTANGLE, HALVES)
    with pytest.raises(meshlens.Error) as refusal:
        lens.open("a.obj").run("smooth", iterations=-1)
    printed = command_line("run", "a.obj", "--op", "smooth iterations=-1").stderr
    assert printed == f"error: {refusal.value}\n"


def test_a_kernel_of_ones_own(lens, capsys, monkeypatch):
    mesh = lens.add(RECTANGLE, HALVES)
    Path("my kernels").mkdir()
    monkeypatch.chdir("my kernels")
    Path("height.cu").write_text(KERNEL)
    mesh.run("height.cu", factor=2)
    assert mesh["height"].tolist() == [0, 0, 8, 8]
    assert capsys.readouterr().out == "far corner\n"
    assert "What to multiply by." in mesh.ops[Path("height.cu")].__doc__
    Path("height.cu").write_text(KERNEL.replace("factor *", "faktor *"))
    with pytest.raises(meshlens.Error, match=r"height\.cu:6"):
        mesh.run("height.cu")


def test_the_pick_and_the_selection(lens):
    mesh = lens.add(RECTANGLE, HALVES, heat=[5, 6])
    assert lens.picked() is None and lens.picked(wait=True) is None and lens.wait()
    assert mesh.selected().size == 0
    mesh.pick(1, "face")
    mesh["position"] = RECTANGLE * 3
    pick = lens.picked()
    assert (pick.mesh, pick.domain, mesh["heat"][pick]) == (mesh, "face", 6)
    assert (pick.vertices.tolist(), pick.position.tolist()) == ([0, 2, 3], [3, 8, 0])
    mesh["face.selection"] = [False, True]
    assert (mesh.selected().tolist(), mesh.selected("vertex").tolist()) == ([1], [0, 2, 3])
    mesh.run("pin")
    mesh.run("select_elements", domain="vertex", indices=np.array([1]))
    mesh["selection"] = [1, 1, 0, 0]
    assert (mesh["pinned"].tolist(), mesh.selected().tolist()) == ([1, 0, 1, 1], [0, 1])


def test_pictures(lens):
    mesh = lens.add(RECTANGLE, HALVES, heat=[0.0, 1.0])
    mesh.show("heat", range=(0, 1), view="front")
    picture = lens.screenshot(size=(600, 300))
    # The two ends of viridis: violet below the diagonal, and yellow above.
    low, high = picture[200, 340].astype(int), picture[100, 260].astype(int)
    assert picture.shape == (300, 600, 4) and low[2] > low[0] > low[1] and high[1] > 3 * high[2]
    lens.screenshot("a.png", size=(600, 300))
    assert_array_equal(Image.open("a.png"), picture)

    # The camera and the range stay, so half the value is half way along the map.
    mesh.update(RECTANGLE + [0, 0, 0], heat=[0.0, 0.5])
    red, green, blue, _ = lens.screenshot(size=(600, 300))[100, 260].astype(int)
    assert green > 3 * red and abs(green - blue) < 15
    mesh["position"] = RECTANGLE + [50, 0, 0]
    assert lens.screenshot(size=(600, 300), transparent=True)[100, 260, 3] == 0
    for shown in (mesh, lens):
        assert Image.open(io.BytesIO(shown._repr_png_())).size == (800, 500)
    lens.look(fit=True)
    assert lens.screenshot(size=(600, 300), transparent=True)[100, 260, 3] == 255


def test_a_scene_holds_the_arrays(lens):
    mesh = lens.add(RECTANGLE, HALVES, heat=[1, 2])
    mesh.run("subdivide")
    mesh["fine"] = np.arange(8.0)
    lens.save("a.meshlens")
    assert command_line("run", "a.meshlens", "--replay", "-o", "a.npz").returncode == 0
    assert np.load("a.npz")["face.fine"].tolist() == list(range(8))
    assert sorted(np.load("a.npz")["face.heat"]) == [1] * 4 + [2] * 4

"""The real window, on a virtual display."""

import subprocess
import threading
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import HALVES, RECTANGLE, grid, is_running, start, until

import meshlens

pytestmark = pytest.mark.usefixtures("display")


def xdotool(*words):
    return subprocess.check_output(["xdotool", *map(str, words)], text=True)


def focus():
    window = xdotool("search", "--sync", "--onlyvisible", "--name", " - meshlens$").strip()
    xdotool("windowfocus", "--sync", window)


def ask_for_a_click(lens):
    found = []
    asking = threading.Thread(target=lambda: found.append(lens.picked(wait=True, timeout=100)))
    asking.start()
    while asking.is_alive():
        xdotool("mousemove", 740, 380, "sleep", 0.2, "click", 1)
        asking.join(1)
    return found[0]


def test_a_script_asks_for_a_click_and_outlives_the_window():
    with meshlens.Viewer(backend="cpu") as lens:
        mesh = lens.add(RECTANGLE, HALVES, heat=[5.0, 6.0])
        focus()
        assert not lens.wait(0) and lens.picked(wait=True, timeout=0) is None
        pick = ask_for_a_click(lens)
        assert (pick.mesh, pick.domain, pick.index) == (mesh, "face", 0)
        mesh.run("face_area")
        mesh.show("heat", range=(0, 9), edges=True)
        before = lens.screenshot(size=(200, 200))
        for turn in range(500, -1, -1):
            mesh.update(RECTANGLE * (turn + 1), heat=[5.0 + turn, 6.0])
        assert_array_equal(lens.screenshot(size=(200, 200)), before)
        assert (lens.picked().index, len(mesh.history)) == (0, 2)

        xdotool("key", "a")
        until(lambda: mesh.selected().size)
        xdotool("key", "ctrl+q")
        assert lens.wait(100) and not lens.has_window
        mesh["position"] = RECTANGLE * 2
        assert_allclose(mesh["area"], 24)
        assert (lens.picked().index, mesh.selected("vertex").tolist()) == (0, [0, 1, 2, 3])


def test_updates_do_not_wait_for_a_step():
    Path("stuck.cu").write_text("""In<Vertex, float> a; Out<Vertex, float> b;
FOR_EACH(V, v) { for (volatile float x = a[v]; x == 1;) {} b[v] = a[v]; }""")
    vertices, faces = grid(30)
    with meshlens.Viewer(backend="cpu") as lens:
        mesh = lens.add(vertices, faces, a=np.zeros(900, "f4"))
        mesh.run("stuck.cu")
        focus()
        for turn in (1, 1, 1, 1, 1, 1):
            mesh["a"] = np.full(900, turn, "f4")
            xdotool("sleep", 0.3)
        for turn in range(2, 2000):
            mesh["a"] = np.full(900, turn, "f4")
        # Only the user can end that run.
        xdotool("key", "Escape")
        with pytest.warns(meshlens.Warning, match="cancelled"):
            assert_array_equal(mesh["b"], 1999)


def test_edits_outlive_the_script(tmp_path):
    with start("""
mesh = meshlens.show(V, F)
print(mesh.viewer.pid)
while not mesh.selected().size:
    time.sleep(0.05)
os._exit(1)
""") as python:
        child = int(python.stdout.readline())
        focus()
        xdotool("key", "a")
        errors = python.communicate()[1]
    assert "Python program has died" in errors and "unsaved edits" in errors
    until(lambda: not is_running(child))
    (scene,) = tmp_path.glob("home/meshlens/recovery/*/edits.meshlens")
    with meshlens.Viewer(window=False) as lens:
        mesh = lens.open(scene)
        assert mesh.selected("vertex").tolist() == [0, 1, 2, 3]
        assert_array_equal(mesh.vertices, RECTANGLE)


def test_a_display_that_is_not_there(monkeypatch, tmp_path):
    monkeypatch.delenv("DISPLAY")
    monkeypatch.setenv("WAYLAND_DISPLAY", str(tmp_path / "nothing"))
    with pytest.warns(meshlens.Warning, match="without a window"), meshlens.Viewer() as lens:
        assert len(lens.add(RECTANGLE, HALVES).faces) == 2 and lens.wait()

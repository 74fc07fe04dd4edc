"""Neither process hangs or stays behind when the other ends."""

import os
import signal
import sys
import threading
from pathlib import Path

import pytest
from support import HALVES, RECTANGLE, descriptors, is_running, start, until

import meshlens

ENDLESS = "Out<Vertex, int> x; FOR_EACH(V, v) { for (volatile int on = 1; on;) {} x[v] = 1; }"


def children(pid):
    found = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        try:
            if int(stat.read_text().rpartition(") ")[2].split()[1]) == pid:
                found.append(int(stat.parent.name))
        except OSError:
            continue
    return found


def test_it_is_the_installed_wheel():
    assert Path(meshlens.__file__).is_relative_to(sys.prefix)
    assert Path(meshlens.__file__).with_name("py.typed").exists()
    with meshlens.Viewer(window=False) as lens:
        assert Path(f"/proc/{lens.pid}/exe").resolve() == Path(sys.prefix, "bin/meshlens").resolve()


def test_closing_leaves_nothing():
    before = descriptors(os.getpid())
    with meshlens.Viewer(backend="cpu") as lens:
        mesh = lens.add(RECTANGLE, HALVES)
        assert not lens.has_window and len(mesh.faces) == 2
        assert not [own for own in descriptors(lens.pid) if "socket" in own or "/dev/shm" in own]
    assert not is_running(lens.pid) and descriptors(os.getpid()) == before
    with pytest.raises(meshlens.Error, match="closed"):
        mesh["position"] = RECTANGLE


def test_the_child_dies_in_the_middle_of_a_call():
    Path("endless.cu").write_text(ENDLESS)
    lens = meshlens.Viewer(window=False, backend="cpu")
    mesh, workers = lens.add(RECTANGLE, HALVES), []

    def kill():
        workers.extend(until(lambda: children(lens.pid)))
        os.kill(lens.pid, signal.SIGKILL)

    threading.Thread(target=kill).start()
    for call in (
        lambda: mesh.run("endless.cu"),
        lambda: mesh.update(RECTANGLE),
        lambda: lens.frame,
    ):
        with pytest.raises(meshlens.Error, match="killed by signal 9"):
            call()
    until(lambda: not any(map(is_running, workers)))


def test_python_dies_while_a_fork_of_it_lives():
    Path("endless.cu").write_text(ENDLESS)
    with start("""
lens = meshlens.Viewer(backend="cpu")
if os.fork() == 0:
    sys.stdin.read()
    sys.exit()
print(lens.pid)
lens.add(V, F).run("endless.cu")
""") as python:
        child = int(python.stdout.readline())
        workers = until(lambda: children(child))
        python.kill()
        until(lambda: not any(map(is_running, [child, *workers])), 30)
        assert "the Python program has died" in python.communicate()[1]


def test_ctrl_c_cancels_the_run():
    Path("endless.cu").write_text(ENDLESS)
    with start("""
mesh = meshlens.Viewer(backend="cpu").add(V, F)
print(mesh.viewer.pid)
try:
    mesh.run("endless.cu")
except KeyboardInterrupt:
    mesh.run("face_area")
    print(mesh["area"], len(mesh.history))
""") as python:
        child = int(python.stdout.readline())
        until(lambda: children(child))
        python.send_signal(signal.SIGINT)
        assert python.communicate() == ("[6. 6.] 2\n", "")
        assert not is_running(child)


def test_the_manuals_first_example():
    page = (Path(__file__).parents[2] / "docs/python.md").read_text()
    example = page.split("```python\n")[1].split("```")[0]
    check = "\nmesh = meshlens.show(vertices, faces)\nprint(mesh.viewer.frame_count, error.max())"
    with start(example + check) as python:
        printed, errors = python.communicate()
    frames, error = printed.split()[-2:]
    assert (errors, frames) == ("", "301") and float(error) < 0.01

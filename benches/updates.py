"""How long the Python package takes to move the vertices of a mesh.

Usage: updates.py numpy MESH times the call against Polyscope's, and needs: pip install polyscope
       updates.py cuda MESH WINDOW times a PyTorch tensor's way to the next frame. WINDOW is the
       program that `cargo bench --bench window --no-run` names.
The package must be installed.
"""

import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import meshlens

REPEATS = 50
# That of the viewport in a new window.
SIZE = (880, 620)
FRAME_SECONDS = 1 / 60


def measure(name: str, work: Callable[[int], object], repeats: int = REPEATS) -> float:
    times = []
    for turn in range(repeats + 3):
        start = time.perf_counter()
        work(turn)
        times.append(time.perf_counter() - start)
    return report(name, times)


def report(name: str, seconds: list[float]) -> float:
    warm = [1000 * own for own in seconds[3:]]
    print(f"{name}: median {statistics.median(warm):.2f} ms, {min(warm):.2f} to {max(warm):.2f}")
    return statistics.median(warm)


def from_numpy(lens: meshlens.Viewer, vertices: Any, faces: Any) -> None:
    import polyscope

    mesh = lens.add(vertices, faces)
    shapes = [vertices.astype(np.float64) * factor for factor in (1, 1.01)]
    singles = [shape.astype(np.float32) for shape in shapes]
    own = [
        measure("meshlens, float32", lambda turn: mesh.update(singles[turn % 2])),
        measure("meshlens, float64", lambda turn: mesh.update(shapes[turn % 2])),
    ]
    measure("meshlens, with the faces", lambda turn: mesh.update(shapes[turn % 2], faces))
    lens.close()

    polyscope.set_use_prefs_file(False)
    polyscope.init()
    theirs = polyscope.register_surface_mesh("mesh", vertices, faces)
    polyscope.frame_tick()
    peer = measure("Polyscope", lambda turn: theirs.update_vertex_positions(shapes[turn % 2]), 7)
    print(", ".join(f"{peer / found:.0f} times as fast" for found in own))


def to_the_window(window: str, shapes: list[Any], faces: Any) -> None:
    with tempfile.TemporaryDirectory() as folder:
        pipe = os.path.join(folder, "frames")
        os.mkfifo(pipe)
        os.environ.update(MESHLENS_PROGRAM=window, MESHLENS_FRAMES=pipe)
        with meshlens.Viewer() as lens, open(pipe, "rb", buffering=0) as frames:
            mesh = lens.add(shapes[1], faces)
            frames.read(1), frames.read(1)
            submitted: list[float] = []
            finished: list[float] = []
            for turn in range(REPEATS + 3):
                time.sleep(FRAME_SECONDS)
                start = time.perf_counter()
                mesh["vertex.position"] = shapes[turn % 2]
                for times in (submitted, finished):
                    frames.read(1)
                    times.append(time.perf_counter() - start)
    report("from the call until the window has submitted its frame", submitted)
    report("until the adapter has finished that", finished)


def from_cuda(window: str, vertices: Any, faces: Any) -> None:
    import torch

    shapes = [torch.tensor(vertices * factor, device="cuda") for factor in (1, 1.01)]
    with meshlens.Viewer(window=False, backend="cuda") as lens:
        mesh = lens.add(shapes[0], faces)

        def to_pixels(turn: int) -> None:
            mesh["vertex.position"] = shapes[turn % 2]
            lens.screenshot(size=SIZE)

        measure("the call", lambda turn: mesh.update(shapes[turn % 2]))
        measure("from the call to the pixels in Python", to_pixels)
    to_the_window(window, shapes, faces)


def main() -> None:
    if (sys.argv[1:2], len(sys.argv)) not in ((["numpy"], 3), (["cuda"], 4)):
        sys.exit(__doc__)
    with meshlens.Viewer(window=False, backend="cpu") as reader:
        mesh = reader.open(sys.argv[2])
        vertices, faces = mesh.vertices, mesh.faces
    if sys.argv[1] == "numpy":
        from_numpy(meshlens.Viewer(), vertices, faces)
    else:
        from_cuda(sys.argv[3], vertices, faces)


main()

"""How long the Python package takes to move the vertices of a mesh.

Usage: updates.py numpy MESH times the call against Polyscope's, and needs: pip install polyscope
       updates.py cuda MESH times a PyTorch tensor's way to the next frame.
The package must be installed.
"""

import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import meshlens

REPEATS = 50
# That of the viewport in a new window.
SIZE = (880, 620)


def report(name: str, work: Callable[[int], object], repeats: int = REPEATS) -> float:
    times = []
    for turn in range(repeats + 3):
        start = time.perf_counter()
        work(turn)
        times.append(1000 * (time.perf_counter() - start))
    warm = times[3:]
    print(f"{name}: median {statistics.median(warm):.2f} ms, {min(warm):.2f} to {max(warm):.2f}")
    return statistics.median(warm)


def from_numpy(lens: meshlens.Viewer, vertices: Any, faces: Any) -> None:
    import polyscope

    mesh = lens.add(vertices, faces)
    shapes = [vertices.astype(np.float64) * factor for factor in (1, 1.01)]
    singles = [shape.astype(np.float32) for shape in shapes]
    own = [
        report("meshlens, float32", lambda turn: mesh.update(singles[turn % 2])),
        report("meshlens, float64", lambda turn: mesh.update(shapes[turn % 2])),
    ]
    report("meshlens, with the faces", lambda turn: mesh.update(shapes[turn % 2], faces))
    lens.close()

    polyscope.set_use_prefs_file(False)
    polyscope.init()
    theirs = polyscope.register_surface_mesh("mesh", vertices, faces)
    polyscope.frame_tick()
    peer = report("Polyscope", lambda turn: theirs.update_vertex_positions(shapes[turn % 2]), 7)
    print(", ".join(f"{peer / found:.0f} times as fast" for found in own))


def from_cuda(lens: meshlens.Viewer, vertices: Any, faces: Any) -> None:
    import torch

    shapes = [torch.tensor(vertices * factor, device="cuda") for factor in (1, 1.01)]
    mesh = lens.add(shapes[0], faces)

    def to_pixels(turn: int) -> None:
        mesh["vertex.position"] = shapes[turn % 2]
        lens.screenshot(size=SIZE)

    report("the call", lambda turn: mesh.update(shapes[turn % 2]))
    report("from the call to the pixels in Python", to_pixels)
    report("of that, a picture of an unchanged mesh", lambda _: lens.screenshot(size=SIZE))


def main() -> None:
    if len(sys.argv) != 3 or sys.argv[1] not in ("numpy", "cuda"):
        sys.exit(__doc__)
    with meshlens.Viewer(window=False, backend="cpu") as reader:
        mesh = reader.open(sys.argv[2])
        vertices, faces = mesh.vertices, mesh.faces
    if sys.argv[1] == "numpy":
        from_numpy(meshlens.Viewer(), vertices, faces)
    else:
        from_cuda(meshlens.Viewer(window=False, backend="cuda"), vertices, faces)


main()

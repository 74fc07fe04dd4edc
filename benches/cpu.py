"""meshlens against its peers on the CPU, in one run.

Usage: cpu.py edits MESH [MESH_TO_REMESH], cpu.py files MESH, cpu.py queries MESH OTHER,
cpu.py solves MESH [MESH_TO_DEFORM], cpu.py holes or cpu.py slivers.
Meshes are binary PLY files. MESHLENS names the binary.
It needs: pip install --pre gpytoolbox libigl meshoptimizer open3d pyfqmr pymeshlab scipy trimesh
"""

import json
import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

HERE = Path(__file__).parent
MESHLENS = os.environ.get("MESHLENS", str(HERE.parent / "target/release/meshlens"))
REPEATS = 3
PEERS = ("libigl", "Open3D", "PyMeshLab", "trimesh")


def peer(name: str, job: str, *words: Path | float) -> float:
    command = [sys.executable, str(HERE / "peers.py"), name, job, *map(str, words)]
    return float(subprocess.check_output(command).split()[-1])


def meshlens(mesh: Path, *words: str) -> bytes:
    command = [MESHLENS, "run", str(mesh), "--backend", "cpu", *words]
    return subprocess.run(command, check=True, capture_output=True).stdout


def operator_seconds(mesh: Path, operator: str, *words: str) -> float:
    timings = json.loads(meshlens(mesh, *words, "--op", operator, "--json"))["timings"]
    last = timings[-1]["step"]
    return float(sum(timing["ms"] for timing in timings if timing["step"] == last) / 1000)


def compare(
    mesh: Path,
    operator: str,
    job: str,
    peers: tuple[str, ...],
    *words: Path | float,
    own_words: tuple[str, ...] = (),
) -> None:
    """The runs take turns, so that a slow spell of the machine hits all alike."""
    runs = [
        [
            operator_seconds(mesh, operator, *own_words),
            *(peer(name, job, mesh, *words) for name in peers),
        ]
        for _ in range(REPEATS)
    ]
    own, *others = map(min, zip(*runs, strict=True))
    theirs = ", ".join(f"{name} {found:.3f} s" for name, found in zip(peers, others, strict=True))
    print(f"{operator}: {own:.3f} s, {theirs}: {min(others) / own:.2f} times as fast")


def edits(scratch: Path, mesh: Path, to_remesh: Path | None = None) -> None:
    faces = json.loads(meshlens(mesh, "--json"))["mesh"]["faces"] // 10
    simplifiers = ("pyfqmr", "meshoptimizer")
    compare(mesh, f"decimate faces={faces}", "decimate", simplifiers, faces, scratch)
    meshlens(mesh, "--op", f"decimate faces={faces}", "-o", str(scratch / "meshlens.ply"))
    for name in ("meshlens", *simplifiers):
        mean, most = (peer("libigl", job, mesh, scratch / f"{name}.ply") for job in ("mean", "max"))
        print(f"  {name} is {mean:.2g} of the diagonal from the old vertices, at most {most:.2g}")

    to_remesh = to_remesh or mesh
    length = json.loads(meshlens(to_remesh, "--json"))["mesh"]["edge_length"]["mean"]
    compare(to_remesh, f"remesh length={length}", "remesh", ("PyMeshLab", "gpytoolbox"), length)

    soup = scratch / "soup.ply"
    meshlens(mesh, "--op", "unweld", "--op", "remove attribute=source_vertex", "-o", str(soup))
    compare(mesh, "subdivide", "midpoint", ("PyMeshLab",))
    compare(mesh, "subdivide scheme=loop", "loop", ("PyMeshLab",))
    compare(soup, "weld tolerance=1e-5", "weld", ("PyMeshLab",))


def queries(_scratch: Path, mesh: Path, other: Path) -> None:
    """Each time includes building the tree, but not reading the meshes."""
    words = ("--mesh", f"other={other}")
    compare(mesh, "distance to=other", "distance", ("Open3D", "libigl"), other, own_words=words)
    compare(mesh, "ambient_occlusion rays=16", "rays", ("Open3D",))


def solves(_scratch: Path, mesh: Path, to_deform: Path | None = None) -> None:
    """Each time includes building and factoring the matrix. The meshes must reach y = -0.6 and 0.8."""
    compare(mesh, "smooth method=implicit time=0.001", "smooth", ("SciPy",))
    heights = "select attribute=position component=y"
    words = ("--op", f"{heights} max=-0.6", "--op", "pin", "--op", f"{heights} min=0.8")
    bend = "deform translate=0.3,0.1,0 iterations=20"
    compare(to_deform or mesh, bend, "deform", ("libigl",), own_words=words)


def whole_process(mesh: Path, *words: str) -> tuple[float, int]:
    """The least seconds of several runs, and the most bytes."""
    runs = []
    for _ in range(3 * REPEATS):
        start = time.perf_counter()
        process = subprocess.Popen([MESHLENS, "run", str(mesh), *words], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        runs.append((time.perf_counter() - start, usage.ru_maxrss * 1024))
        if status:
            sys.exit(f"meshlens failed on {mesh}")
    return min(run[0] for run in runs), max(run[1] for run in runs)


def files(scratch: Path, mesh: Path) -> None:
    faces = json.loads(meshlens(mesh, "--json"))["mesh"]["faces"]
    bare = ["--op", "remove attribute=source_vertex", "--op", "remove attribute=source_face"]
    for name, kind, job, words in [
        ("OBJ", "obj", "load", []),
        ("binary STL, welded", "stl", "load", []),
        ("binary PLY", "ply", "load", []),
        ("PLY and edge lengths", "ply", "edges", ["--op", "edge_length"]),
    ]:
        path, tenth = scratch / f"whole.{kind}", scratch / f"tenth.{kind}"
        meshlens(mesh, "-o", str(path))
        meshlens(mesh, "--op", f"decimate faces={faces // 10}", *bare, "-o", str(tenth))
        (seconds, size), (less, smaller) = whole_process(path, *words), whole_process(tenth, *words)
        others = {other: min(peer(other, job, path) for _ in range(2)) for other in PEERS}
        print(f"{name}: {seconds:.3f} s, {min(others.values()) / seconds:.1f} times as fast")
        print("  " + ", ".join(f"{other} {found:.3f} s" for other, found in others.items()))
        print(f"  {size / faces:.0f} bytes a face")
        print(
            f"  against a tenth: {seconds / less:.1f}x the time, {size / smaller:.1f}x the memory"
        )


def write_pipes(path: Path, count: int, sides: int = 360) -> None:
    """Open tubes in a row, each with two large holes."""
    angles = [math.tau * side / sides for side in range(sides)]
    with path.open("w") as file:
        for pipe in range(count):
            for z in (0, 1):
                file.writelines(
                    f"v {3 * pipe + math.cos(angle):.9g} {math.sin(angle):.9g} {z}\n"
                    for angle in angles
                )
            for side in range(sides):
                a, b = (2 * sides * pipe + 1 + at % sides for at in (side, side + 1))
                file.write(f"f {a} {b} {b + sides}\nf {a} {b + sides} {a + sides}\n")


def holes(scratch: Path) -> None:
    for count in (50, 500):
        path = scratch / f"pipes{count}.obj"
        write_pipes(path, count)
        if json.loads(meshlens(path, "--op", "fill_holes", "--json"))["mesh"]["boundary_edges"]:
            sys.exit("some holes are still open")
        own = min(operator_seconds(path, "fill_holes") for _ in range(REPEATS))
        other = peer("PyMeshLab", "holes", path)
        print(f"fill_holes on {count} pipes: {own:.3f} s, PyMeshLab {other:.3f} s")


def slivers(scratch: Path) -> None:
    """One tube with ever more and thinner faces."""
    for sides in (4_000, 40_000, 400_000):
        path = scratch / "tube.obj"
        write_pipes(path, 1, sides)
        for operator in ("decimate", "remesh length=0.05", "delaunay"):
            own = min(operator_seconds(path, operator) for _ in range(REPEATS))
            print(f"{operator} on {2 * sides} slivers: {own:.3f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        groups: dict[str, Callable[..., None]] = {
            "edits": edits,
            "files": files,
            "queries": queries,
            "solves": solves,
            "holes": holes,
            "slivers": slivers,
        }
        groups[sys.argv[1]](Path(folder), *map(Path, sys.argv[2:]))

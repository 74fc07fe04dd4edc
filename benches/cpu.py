"""meshlens against its peers on the CPU, in one run.

Usage: cpu.py edits|files MESH, where MESH is a binary PLY file, or cpu.py holes. MESHLENS names the binary.
It needs: pip install libigl open3d pymeshlab trimesh
"""

import json
import math
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).parent
MESHLENS = os.environ.get("MESHLENS", str(HERE.parent / "target/release/meshlens"))
REPEATS = 3
PEERS = ("libigl", "Open3D", "PyMeshLab", "trimesh")


def peer(name: str, job: str, *paths: Path) -> float:
    command = [sys.executable, str(HERE / "peers.py"), name, job, *map(str, paths)]
    return float(subprocess.check_output(command).split()[-1])


def meshlens(mesh: Path, *words: str) -> bytes:
    command = [MESHLENS, "run", str(mesh), "--backend", "cpu", *words]
    return subprocess.run(command, check=True, capture_output=True).stdout


def operator_seconds(mesh: Path, operator: str) -> float:
    timings = json.loads(meshlens(mesh, "--op", operator, "--json"))["timings"]
    return float(sum(timing["ms"] for timing in timings if timing["step"] == 1) / 1000)


def edits(mesh: Path, scratch: Path) -> None:
    tenth = f"decimate faces={json.loads(meshlens(mesh, '--json'))['mesh']['faces'] // 10}"
    soup, ours, theirs = (scratch / f"{name}.ply" for name in ("soup", "ours", "theirs"))
    meshlens(mesh, "--op", "unweld", "--op", "remove attribute=source_vertex", "-o", str(soup))
    for operator, job, source in [
        (tenth, "decimate", mesh),
        ("subdivide", "midpoint", mesh),
        ("subdivide scheme=loop", "loop", mesh),
        ("weld tolerance=1e-5", "weld", soup),
    ]:
        own = min(operator_seconds(source, operator) for _ in range(REPEATS))
        paths = [source, theirs] if job == "decimate" else [source]
        other = min(
            peer("PyMeshLab", job, *paths) for _ in range(1 if job == "decimate" else REPEATS)
        )
        print(f"{operator}: {own:.3f} s, PyMeshLab {other:.3f} s, {other / own:.1f} times as fast")
    meshlens(mesh, "--op", tenth, "-o", str(ours))
    own, other = (peer("libigl", "hausdorff", mesh, path) for path in (ours, theirs))
    print(f"Hausdorff distance after decimating: {own:.3g}, PyMeshLab {other:.3g}")
    peer("PyMeshLab", "decimate-planar", mesh, theirs)
    print(f"PyMeshLab with planarquadric: {peer('libigl', 'hausdorff', mesh, theirs):.3g}")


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


def files(mesh: Path, scratch: Path) -> None:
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


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        if sys.argv[1] == "holes":
            holes(Path(folder))
        else:
            {"edits": edits, "files": files}[sys.argv[1]](Path(sys.argv[2]), Path(folder))

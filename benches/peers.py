"""One job of one peer library, in a process of its own: prints the seconds that the call took.

Usage: peers.py PEER JOB MESH [ARGUMENT...]
"""

import sys
import time
from collections.abc import Callable
from typing import Any

Work = Callable[[], Any]
# As many as meshlens makes. Both peers make ten unless told otherwise.
REMESH_ITERATIONS = 5


def with_pymeshlab(job: str, path: str, length: str = "0") -> Work:
    import pymeshlab

    meshes = pymeshlab.MeshSet()
    if job in ("load", "edges"):
        lengths = meshes.get_geometric_measures if job == "edges" else lambda: None
        return lambda: (meshes.load_new_mesh(path), lengths())
    meshes.load_new_mesh(path)
    zero = pymeshlab.PureValue(0)
    jobs: dict[str, Work] = {
        "remesh": lambda: meshes.meshing_isotropic_explicit_remeshing(
            iterations=REMESH_ITERATIONS, targetlen=pymeshlab.PureValue(float(length))
        ),
        "midpoint": lambda: meshes.meshing_surface_subdivision_midpoint(
            iterations=1, threshold=zero
        ),
        "loop": lambda: meshes.meshing_surface_subdivision_loop(iterations=1, threshold=zero),
        "holes": lambda: meshes.meshing_close_holes(maxholesize=1000),
        "weld": lambda: meshes.meshing_merge_close_vertices(threshold=pymeshlab.PureValue(1e-5)),
    }
    return jobs[job]


def with_libigl(job: str, path: str) -> Work:
    import igl
    import numpy as np

    def work() -> object:
        points, faces = igl.read_triangle_mesh(path)
        if path.endswith(".stl"):
            return igl.remove_duplicate_vertices(points, faces, 0.0)
        if job == "edges":
            ends = igl.edges(faces)
            return np.linalg.norm(points[ends[:, 0]] - points[ends[:, 1]], axis=1)
        return faces

    return work


def with_open3d(job: str, path: str) -> Work:
    import numpy as np
    import open3d

    def work() -> object:
        mesh = open3d.io.read_triangle_mesh(path)
        if path.endswith(".stl"):
            return mesh.remove_duplicated_vertices()
        if job == "edges":
            ends = np.asarray(open3d.geometry.LineSet.create_from_triangle_mesh(mesh).lines)
            points = np.asarray(mesh.vertices)
            return np.linalg.norm(points[ends[:, 0]] - points[ends[:, 1]], axis=1)
        return mesh

    return work


def with_trimesh(job: str, path: str) -> Work:
    import trimesh

    def work() -> object:
        mesh: Any = trimesh.load_mesh(path, process=path.endswith(".stl"))
        return mesh.edges_unique_length if job == "edges" else mesh

    return work


def with_gpytoolbox(_job: str, path: str, length: str) -> Work:
    import gpytoolbox
    import igl

    points, faces = igl.read_triangle_mesh(path)
    return lambda: gpytoolbox.remesh_botsch(points, faces, REMESH_ITERATIONS, float(length))


def with_pyfqmr(_job: str, path: str, count: str, _folder: str) -> Work:
    import igl
    import pyfqmr

    points, faces = igl.read_triangle_mesh(path)

    def work() -> object:
        simplifier = pyfqmr.Simplify()
        simplifier.setMesh(points, faces)
        simplifier.simplify_mesh(target_count=int(count), verbose=False)
        return simplifier.getMesh()[:2]

    return work


def with_meshoptimizer(_job: str, path: str, count: str, _folder: str) -> Work:
    import igl
    import meshoptimizer
    import numpy as np

    points, faces = igl.read_triangle_mesh(path)
    positions, corners = points.astype(np.float32), faces.astype(np.uint32).ravel()

    def work() -> object:
        kept = np.empty_like(corners)
        size = meshoptimizer.simplify(
            kept, corners, positions, target_index_count=3 * int(count), target_error=1.0
        )
        return points, kept[:size].reshape(-1, 3)

    return work


def distances(old: str, new: str) -> Any:
    """From each old vertex to the new surface, over the diagonal."""
    import igl
    import numpy as np

    points = igl.read_triangle_mesh(old)[0]
    squares = igl.point_mesh_squared_distance(points, *igl.read_triangle_mesh(new))[0]
    return np.sqrt(squares) / np.linalg.norm(np.ptp(points, axis=0))


def main(peer: str, job: str, path: str, *words: str) -> None:
    if job in ("mean", "max"):
        print(getattr(distances(path, *words), job)())
        return
    work = globals()[f"with_{peer.lower()}"](job, path, *words)
    start = time.perf_counter()
    result = work()
    print(time.perf_counter() - start)
    if job == "decimate":
        import igl

        igl.write_triangle_mesh(f"{words[1]}/{peer}.ply", result[0], result[1].astype(int))


if __name__ == "__main__":
    main(*sys.argv[1:])

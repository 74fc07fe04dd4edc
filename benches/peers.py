"""One job of one peer library, in a process of its own: prints the seconds that the call took.

Usage: peers.py PEER JOB MESH [OUT]
"""

import sys
import time
from collections.abc import Callable
from typing import Any

Work = Callable[[], object]


def with_pymeshlab(job: str, path: str) -> tuple[Work, Callable[[str], object]]:
    import pymeshlab

    meshes = pymeshlab.MeshSet()
    if job in ("load", "edges"):
        lengths = meshes.get_geometric_measures if job == "edges" else lambda: None
        return lambda: (meshes.load_new_mesh(path), lengths()), meshes.save_current_mesh
    meshes.load_new_mesh(path)
    zero = pymeshlab.PureValue(0)
    jobs: dict[str, Work] = {
        "decimate": lambda: meshes.meshing_decimation_quadric_edge_collapse(targetperc=0.1),
        "decimate-planar": lambda: meshes.meshing_decimation_quadric_edge_collapse(
            targetperc=0.1, planarquadric=True
        ),
        "midpoint": lambda: meshes.meshing_surface_subdivision_midpoint(
            iterations=1, threshold=zero
        ),
        "loop": lambda: meshes.meshing_surface_subdivision_loop(iterations=1, threshold=zero),
        "holes": lambda: meshes.meshing_close_holes(maxholesize=1000),
        "weld": lambda: meshes.meshing_merge_close_vertices(threshold=pymeshlab.PureValue(1e-5)),
    }
    return jobs[job], meshes.save_current_mesh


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


def hausdorff(first: str, second: str) -> float:
    """Both ways, from every vertex and every face's centre."""
    import igl
    import numpy as np

    meshes = [igl.read_triangle_mesh(path) for path in (first, second)]
    worst = 0.0
    for (points, faces), other in zip(meshes, reversed(meshes), strict=True):
        samples = np.vstack([points[np.unique(faces)], points[faces].mean(axis=1)])
        worst = max(worst, float(igl.point_mesh_squared_distance(samples, *other)[0].max()))
    return float(worst**0.5)


def main(peer: str, job: str, path: str, out: str = "") -> None:
    if job == "hausdorff":
        print(hausdorff(path, out))
        return
    save = None
    if peer == "PyMeshLab":
        work, save = with_pymeshlab(job, path)
    else:
        work = {"libigl": with_libigl, "Open3D": with_open3d, "trimesh": with_trimesh}[peer](
            job, path
        )
    start = time.perf_counter()
    work()
    print(time.perf_counter() - start)
    if save and out:
        save(out)


if __name__ == "__main__":
    main(*sys.argv[1:])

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
RAYS = 16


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


def with_scipy(_job: str, path: str) -> Work:
    import igl
    from scipy.sparse.linalg import splu

    points, faces = igl.read_triangle_mesh(path)

    def work() -> object:
        masses = igl.massmatrix(points, faces, igl.MASSMATRIX_TYPE_BARYCENTRIC)
        return splu((masses - 0.001 * igl.cotmatrix(points, faces)).tocsc()).solve(masses @ points)

    return work


def libigl_arap(path: str) -> Work:
    import igl
    import numpy as np

    points, faces = igl.read_triangle_mesh(path)
    held = np.flatnonzero((points[:, 1] <= -0.6) | (points[:, 1] >= 0.8)).astype(np.int32)
    targets = points[held] + (points[held, 1:2] > 0) * np.array([0.3, 0.1, 0])

    def work() -> object:
        data = igl.ARAPData()
        data.max_iter = 20
        igl.arap_precomputation(points, faces, 3, held, data)
        return igl.arap_solve(targets, data, points)

    return work


def with_libigl(job: str, path: str, other: str = "") -> Work:
    import igl
    import numpy as np

    if job == "deform":
        return libigl_arap(path)
    if job == "distance":
        queries, target = igl.read_triangle_mesh(path)[0], igl.read_triangle_mesh(other)
        return lambda: igl.point_mesh_squared_distance(queries, *target)

    def work() -> object:
        points, faces = igl.read_triangle_mesh(path)
        if path.endswith(".stl"):
            return igl.remove_duplicate_vertices(points, faces, 0.0)
        if job == "edges":
            ends = igl.edges(faces)
            return np.linalg.norm(points[ends[:, 0]] - points[ends[:, 1]], axis=1)
        return faces

    return work


def occlusion_rays(points: Any, normals: Any) -> Any:
    """Those of meshlens's `ambient_occlusion`, as origins and directions."""
    import numpy as np

    turns = np.arange(RAYS)
    z, angles = 1 - (2 * turns + 1) / RAYS, np.arctan2(0.6, 0.8) + turns * np.pi * (3 - 5**0.5)
    spiral = np.stack([np.cos(angles), np.sin(angles), z], axis=1)
    spiral[:, :2] *= np.sqrt(1 - z * z)[:, None]
    directions = normals[:, None] + spiral
    origins = np.broadcast_to((points + 1e-6 * normals)[:, None], directions.shape)
    return np.concatenate([origins, directions], axis=2).reshape(-1, 6)


def open3d_queries(job: str, path: str, other: str) -> Work:
    import numpy as np
    import open3d

    mesh = open3d.io.read_triangle_mesh(path).compute_vertex_normals()
    target = open3d.t.io.read_triangle_mesh(other)
    queries = np.asarray(mesh.vertices)
    if job == "rays":
        queries = occlusion_rays(queries, np.asarray(mesh.vertex_normals))
    tensor = open3d.core.Tensor(queries.astype(np.float32))

    def work() -> object:
        scene = open3d.t.geometry.RaycastingScene()
        scene.add_triangles(target)
        return scene.test_occlusions(tensor) if job == "rays" else scene.compute_distance(tensor)

    return work


def with_open3d(job: str, path: str, other: str = "") -> Work:
    import numpy as np
    import open3d

    if job in ("distance", "rays"):
        return open3d_queries(job, path, other or path)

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

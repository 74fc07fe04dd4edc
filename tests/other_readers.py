"""trimesh, meshio and NumPy read what meshlens writes, and it reads theirs.

Usage: other_readers.py BINARY FOLDER. The folder gets a copy of each GLB file that meshlens wrote.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile

import meshio
import numpy as np
import trimesh

BINARY, KEPT = map(os.path.abspath, sys.argv[1:])
CASES = os.path.abspath(os.path.join(os.path.dirname(__file__), "cases"))


def run(*words):
    done = subprocess.run(
        [BINARY, "run", *words, "--json"], check=False, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def check_exports(ball, operators):
    names = [f"out.{kind}" for kind in ("ply", "obj", "off", "stl", "glb", "vtu", "npz")]
    run("ball.ply", *(f"--op={op}" for op in operators), *(f"-o{name}" for name in names))
    shutil.copy("out.glb", f"{KEPT}/other_readers_{len(operators)}.glb")
    corners = ball.triangles.astype(np.float32)
    for name in names[:5]:
        found = trimesh.load_mesh(name, process=False)
        assert np.array_equal(found.triangles.astype(np.float32), corners), name
    for name in [*names[:4], "out.vtu"]:
        found = meshio.read(name)
        triangles = found.points[:, :3][found.cells_dict["triangle"]]
        assert np.array_equal(triangles.astype(np.float32), corners), name
    assert np.array_equal(np.load("out.npz")["faces"], ball.faces)
    if "face_area" in operators:
        for name in ("out.ply", "out.vtu"):
            assert np.allclose(meshio.read(name).cell_data["area"][0], ball.area_faces, 1e-4), name


def check_polygons():
    with open("quads.obj", "w") as file:
        file.write("v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 2 0 0\nf 1 2 3 4\nf 2 5 3\n")
    for kind in ("ply", "obj", "off", "vtu"):
        run("quads.obj", f"-oout.{kind}")
        if kind != "vtu":
            assert trimesh.load_mesh(f"out.{kind}").area == 1.5, kind
        if kind != "off":
            assert meshio.read(f"out.{kind}").cells_dict["quad"].tolist() == [[0, 1, 2, 3]], kind


def check_textures():
    for name in ("out.obj", "out.ply"):
        run(f"{CASES}/red.obj", f"-o{name}")
        found = trimesh.load_mesh(name, process=False)
        assert found.visual.uv[found.faces[0]].tolist() == [[0, 0], [1, 0], [0, 1]], name
        assert found.visual.material.image.convert("RGB").getpixel((0, 0)) == (255, 0, 0), name


def check_imports(ball):
    for kind in ("glb", "obj", "stl", "off"):
        ball.export(f"theirs.{kind}")
        assert np.isclose(run(f"theirs.{kind}")["mesh"]["volume"], ball.volume, 1e-5), kind
    np.savez_compressed("theirs.npz", vertices=np.asfortranarray(ball.vertices), faces=ball.faces)
    assert np.isclose(run("theirs.npz")["mesh"]["volume"], ball.volume, 1e-5)
    np.save("a.npy", ball.face_normals.astype(">f4"))
    np.savetxt("a.txt", ball.face_normals, header="x y z")
    for name in ("a.npy", "a.txt"):
        found = run("ball.ply", f"--attribute=n={name}")["attributes"]["face.n"]
        assert np.allclose(found["max"], ball.face_normals.max(axis=0)), name


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    ball = trimesh.creation.icosphere(2)
    ball.export("ball.ply")
    check_exports(ball, [])
    check_exports(ball, ["vertex_color", "vertex_normal", "valence"])
    check_exports(ball, ["face_area", "edge_length", "corner_angle", "vertex_color"])
    check_polygons()
    check_textures()
    check_imports(ball)
print("trimesh, meshio and NumPy agree")

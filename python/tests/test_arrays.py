"""Arrays of every kind go in and come out again, and wrong ones change nothing."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import HALVES, RECTANGLE, areas, grid

import meshlens

FLOATS = ["f2", "f4", "f8", ">f4", ">f8", np.longdouble]
INTEGERS = ["i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", ">i4"]


def layouts(array):
    yield from (array, np.asfortranarray(array), array[None], array[None, None])
    yield np.repeat(array, 2, axis=-1)[..., ::2]
    yield array[::-1].copy()[::-1]


def test_any_type_and_layout(lens):
    for dtype in FLOATS + INTEGERS:
        arrays = (layouts(own.astype(dtype)) for own in (RECTANGLE, HALVES, np.array([5, 0, 7, 9])))
        for vertices, faces, values in zip(*arrays, strict=True):
            mesh = lens.add(vertices, faces, heat=values)
            assert_array_equal(mesh.vertices, RECTANGLE)
            assert_array_equal(mesh.faces, HALVES)
            assert_array_equal(mesh["vertex.heat"], [5, 0, 7, 9])
    mesh["mask"] = [True, False]
    assert mesh["face.mask"].tolist() == [1, 0]
    mesh["wide"] = [2**40, -1]
    assert mesh["wide"].tolist() == [2**40, -1]


def test_the_length_tells_the_domain(lens):
    mesh = lens.add(RECTANGLE, HALVES)
    for name, shape in {"a": (4, 2), "b": (5,), "c": (2, 9), "d": (6, 3), "e": (4, 3, 3)}.items():
        mesh[name] = values = np.random.default_rng(1).random(shape)
        assert_array_equal(mesh[name], values)
    assert list(mesh)[1:] == ["vertex.a", "edge.b", "face.c", "corner.d", "vertex.e"]
    assert mesh.edges.tolist() == [[0, 1], [0, 2], [0, 3], [1, 2], [2, 3]]
    del mesh["a"]
    assert "a" not in mesh and "edge.b" in mesh

    tetrahedron = lens.add(RECTANGLE, [[0, 1, 2], [0, 3, 1], [1, 3, 2], [2, 3, 0]])
    with pytest.raises(meshlens.Error, match="fit both vertices and faces"):
        tetrahedron["loss"] = np.ones(4)
    tetrahedron["face.loss"] = np.ones(4)
    tetrahedron["loss"] = np.zeros(4)
    assert not tetrahedron["face.loss"].any()


def test_polygons_clouds_and_colours(lens):
    quad = lens.add(RECTANGLE, [[0, 1, 2, 3]], part=[7], color=np.full((4, 3), 51, np.uint8))
    assert areas(quad.vertices, quad.faces).tolist() == [6, 6]
    assert quad["face.part"].tolist() == [7, 7]
    assert_allclose(quad["color"], 0.2)
    cloud = lens.add(RECTANGLE)
    cloud.update(RECTANGLE[:3], weight=[1, 2, 3])
    assert (cloud.faces.shape, cloud["weight"].tolist()) == ((0, 3), [1, 2, 3])


def test_a_far_mesh_keeps_its_digits(lens):
    far = RECTANGLE.astype(float) / 1000 + [5e6, 4e6, 0.1]
    mesh = lens.add(far, HALVES)
    assert_allclose(mesh.vertices, far, rtol=0, atol=1e-8)
    mesh["position"] = far + 1
    assert_allclose(mesh.vertices, far + 1, rtol=0, atol=1e-8)
    mesh["position"] = RECTANGLE
    assert_array_equal(mesh.vertices, RECTANGLE)


def test_an_update_keeps_the_digits_that_a_new_mesh_would(lens):
    vertices, faces = grid(60)
    base = vertices.astype(float) + np.random.default_rng(2).random(vertices.shape) / 1000
    stray, broken = base.copy(), base.copy()
    stray[77], broken[77] = 1e6 + 0.01, np.nan
    mesh, types = lens.add(base, faces), set()
    shapes = [base * scale + shift for scale in (1e-42, 1e-4, 1) for shift in (0, 3, 40, 200, 1e4)]
    for moved in [*shapes, stray, broken]:
        expected = lens.add(moved, faces).vertices
        types.add(expected.dtype.name)
        for give in (mesh.update, lambda points: mesh.__setitem__("position", points)):
            give(base)
            give(moved)
            assert_array_equal(mesh.vertices, expected, strict=True)
    assert types == {"float32", "float64"}


def test_data_is_copied(lens):
    vertices, faces = grid(40)
    mesh, before = lens.add(vertices, faces), vertices.copy()
    vertices += 1
    first = mesh.vertices
    assert_array_equal(first, before)
    mesh["position"] = vertices
    vertices[:] = 0
    assert_array_equal(mesh.vertices, before + 1)
    assert_array_equal(first, before)


WRONG = {
    "has 3 rows, but the mesh has 4 vertices": lambda m: m.__setitem__("position", np.ones((3, 3))),
    r"its shape is \(4, 2\), but positions are N×3": lambda m: m.update(np.ones((4, 2))),
    "it has 7 rows": lambda m: m.update(RECTANGLE + 1, heat=np.ones(7)),
    "row 1: vertex index 4 is out of range": lambda m: m.update(RECTANGLE, [[0, 1, 2], [0, 2, 4]]),
    "vertex index -1 is out of range": lambda m: m.viewer.add(RECTANGLE, [[0, 1, -1]]),
    "vertex index 0.5 is out of range": lambda m: m.viewer.add(RECTANGLE, [[0.5, 1, 2]]),
    "a row of 3 to": lambda m: m.viewer.add(RECTANGLE, [0, 1, 2]),
    "at least one vertex": lambda m: m.viewer.add(np.ones((0, 3))),
    "its type is complex": lambda m: m.__setitem__("heat", np.ones(4, complex)),
    "no array of numbers": lambda m: m.viewer.add(RECTANGLE, [[0, 1, 2], [0, 1]]),
    r"its shape is \(\)": lambda m: m.__setitem__("heat", 1.0),
    "no attribute `cold`": lambda m: m["cold"],
    "no vertex 4": lambda m: m.pick(4),
    "no parameter `turns`": lambda m: m.run("smooth", turns=1),
    "no operator `smoth`": lambda m: m.ops.smoth,
    "unexpected argument '--colour'": lambda m: m.show(None, colour=1),
    "logarithmic": lambda m: m.show("position", range=(-1, 1), log=True),
}


def test_what_is_wrong_changes_nothing(lens):
    mesh = lens.add(RECTANGLE, HALVES, heat=[1, 2, 3, 4])
    for message, mistake in WRONG.items():
        with pytest.raises(meshlens.Error, match=message):
            mistake(mesh)
        assert (list(lens.meshes), len(mesh.history), mesh.shown) == (["mesh"], 1, "vertex.heat")
        assert_array_equal(mesh.vertices, RECTANGLE)
        assert (mesh.faces.tolist(), mesh["heat"].tolist()) == (HALVES.tolist(), [1, 2, 3, 4])

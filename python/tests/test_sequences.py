"""Frames from arrays, from files, and from recorded updates."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, ImageSequence
from support import HALVES, RECTANGLE, areas, grid, resident_mib, write_obj

import meshlens

GROWING = RECTANGLE * np.arange(1, 6, dtype="f4")[:, None, None]


def test_an_array_of_frames(lens):
    heat = np.arange(20.0).reshape(5, 4)
    heat[3:, 2] = np.nan
    mesh = lens.add(GROWING, HALVES, heat=heat, part=[1, 2])
    mesh.run("face_area")
    mesh["tag"] = [7, 8]
    for frame in (4, 0, 2, -1):
        lens.frame = frame
        assert_array_equal(mesh["heat"], heat[frame])
        assert_allclose(mesh["area"], areas(GROWING[frame], HALVES))
        assert (mesh["part"].tolist(), mesh["tag"].tolist()) == ([1, 2], [7, 8])
    assert mesh.find_nan() == meshlens.FirstNan(3, "vertex.heat", 2)
    assert (lens.frame, lens.frame_count, mesh.shown) == (3, 5, "vertex.heat")
    with pytest.raises(meshlens.Error, match="no frame 5"):
        lens.frame = 5
    with pytest.warns(meshlens.Warning, match="only the current frame"):
        lens.save("a.meshlens")


def test_files_with_a_broken_one(lens):
    Path("frames").mkdir()
    for number, side in ((9, 3), (10, 4), (100, 5)):
        write_obj(f"frames/f{number}.obj", *grid(side))
    Path("frames/f11.obj").write_text("v 0 0")
    mesh = lens.open("frames")
    mesh.run("face_area")
    lens.frame = 3
    assert_allclose(mesh["area"], areas(*grid(5)), rtol=1e-5)
    with pytest.raises(meshlens.Error, match=r"f11\.obj"):
        lens.frame = 2
    with pytest.warns(meshlens.Warning, match="frame 2 is skipped"):
        mesh.save("out_{frame}.npz")
    written = {file.name: len(np.load(file)["face.area"]) for file in Path().glob("out_*")}
    assert written == {"out_0.npz": 8, "out_1.npz": 18, "out_3.npz": 32}


def test_recording(lens):
    mesh = lens.add(RECTANGLE, HALVES)
    mesh.run("face_area")
    mesh.record()
    for vertices in GROWING[1:]:
        mesh["loss"] = vertices[:, 0]
        mesh["position"] = vertices
    mesh.update(*grid(4))
    assert (len(mesh["area"]), lens.frame_count) == (18, 6)
    for frame in range(1, 5):
        lens.frame = frame
        assert_array_equal(mesh["loss"], GROWING[frame, :, 0])
        assert_allclose(mesh["area"], 6 * (frame + 1) ** 2)
    # Wherever the timeline was, the program sees what it gave last.
    mesh.update(RECTANGLE * np.nan, HALVES)
    assert np.isnan(mesh.vertices).all()
    assert mesh.find_nan() == meshlens.FirstNan(6, "vertex.position", 0)


def test_a_recording_is_not_kept_in_memory(lens):
    vertices, faces = grid(300)
    mesh = lens.add(vertices, faces)
    # CUDA takes memory too, as it starts.
    mesh.run("valence")
    mesh.record()
    sizes = []
    for turn in range(1, 201):
        mesh["position"] = vertices + turn
        sizes.append(resident_mib(lens.pid))
    lens.frame = 77
    assert_array_equal(mesh.vertices, vertices + 77)
    # The last 100 frames take 103 MiB.
    assert sizes[-1] - max(sizes[:100]) < 30


@pytest.mark.parametrize("name", ["a.gif", "a.apng"])
def test_animations(lens, name):
    lens.add(GROWING, HALVES)
    lens.screenshot(name, size=(240, 240), fps=10, view="front", transparent=True)
    frames = [(np.array(frame.convert("RGBA")), frame.info["duration"]) for frame in _frames(name)]
    assert [duration for _, duration in frames] == [100] * 5
    # One camera sees them all, so the widths are as 1 to 5. The axes stand to the left of them.
    tops = [(picture[:, 70:, 3] > 0).any(axis=1).sum() for picture, _ in frames[1:]]
    assert_allclose(tops, tops[-1] * np.arange(2, 6) / 5, atol=3)
    lens.screenshot(name, size=(64, 64), turntable=7)
    assert len({frame.convert("RGB").tobytes() for frame in _frames(name)}) == 7


def _frames(name):
    with Image.open(name) as animation:
        yield from ImageSequence.Iterator(animation)

"""The arrays of PyTorch, CuPy and JAX, on the host and on the GPU."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import areas, grid, start

import meshlens

pytestmark = pytest.mark.gpu

VERTICES, FACES = grid(200)


@pytest.fixture(params=["cuda", "cpu"])
def lens(request):
    with meshlens.Viewer(window=False, backend=request.param) as viewer:
        viewer.takes_gpu_arrays = request.param == "cuda"
        yield viewer


def host_bytes(lens):
    """What the last request has put into the shared file."""
    return lens._channel.memory.used


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_torch(lens, device):
    import torch

    vertices = torch.tensor(VERTICES, device=device, requires_grad=True)
    mesh = lens.add(vertices[None], torch.tensor(FACES, device=device), loss=vertices[:, 2] ** 2)
    mesh.run("face_area")
    assert_array_equal(mesh["loss"], VERTICES[:, 2] ** 2)
    for dtype in (torch.float32, torch.float64, torch.float16, torch.bfloat16):
        moved = (vertices * 2).to(dtype).T.contiguous().T
        expected = moved.detach().double().cpu().numpy().copy()
        mesh["position"] = moved
        assert (host_bytes(lens) == 0) == (device == "cuda" and lens.takes_gpu_arrays)
        moved.detach().zero_()
        assert_array_equal(mesh.vertices, expected)
        assert_allclose(mesh["area"], areas(expected, FACES), rtol=1e-3, atol=1e-9)
    for dtype in (torch.int64, torch.int32, torch.uint8, torch.bool):
        mesh["label"] = (vertices[:, 0] > 0.5).to(dtype)
        assert_array_equal(mesh["label"], VERTICES[:, 0] > 0.5)
    # Larger than the memory that is shared so far.
    mesh["features"] = features = torch.rand(len(VERTICES), 64, device=device)
    assert_array_equal(mesh["features"], features.cpu())
    with pytest.raises(meshlens.Error, match="rows"):
        mesh.update(vertices, loss=vertices[1:, 0])
    mesh.update(vertices + 1, loss=vertices[:, 1])
    assert_array_equal(mesh["loss"], VERTICES[:, 1])
    mesh.run("transform", translate=torch.tensor([0, 0, 2.0], device=device))
    assert_allclose(mesh.vertices, VERTICES + [1, 1, 3], atol=1e-6)


def test_it_waits_for_another_stream(lens):
    import torch

    mesh = lens.add(VERTICES, FACES)
    mesh["heat"] = heat = torch.zeros(len(VERTICES), device="cuda")
    heat.fill_(0)
    torch.cuda.synchronize()
    for turn, view in enumerate((heat, heat[:, None].expand(-1, 2)), 1):
        with torch.cuda.stream(torch.cuda.Stream()):
            torch.cuda._sleep(500_000_000)
            heat.fill_(turn)
        mesh["heat"] = view
        assert_array_equal(mesh["heat"], turn)


def test_cupy_and_jax(lens, monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    import cupy
    import jax.numpy

    for library in (cupy, jax.numpy):
        vertices = library.asarray(VERTICES)
        mesh = lens.add(vertices, library.asarray(FACES))
        mesh["position"] = vertices * 2
        assert (host_bytes(lens) == 0) == lens.takes_gpu_arrays
        assert_array_equal(mesh.vertices, VERTICES * 2)
        mesh["backwards"] = vertices[::-1, 1]
        assert_array_equal(mesh["backwards"], VERTICES[::-1, 1])
    mesh["coarse"] = jax.numpy.full(len(VERTICES), 1.5, jax.numpy.bfloat16)
    assert_array_equal(mesh["coarse"], 1.5)


def test_gpu_memory_does_not_grow():
    import torch

    vertices = torch.tensor(VERTICES, device="cuda")
    with meshlens.Viewer(window=False, backend="cuda") as lens:
        mesh, free = lens.add(vertices, FACES), []
        mesh.run("face_area")
        for count in (500, 10_000):
            for turn in range(count):
                mesh["position"] = vertices + turn
            assert_array_equal(mesh.vertices, VERTICES + np.float32(count - 1))
            free.append(torch.cuda.mem_get_info()[0])
    # Those updates come to 4.8 GB.
    assert free[0] - free[1] < 100 << 20


def test_the_manuals_training_loop():
    page = (Path(__file__).parents[2] / "docs/python.md").read_text()
    examples = [block.split("```")[0] for block in page.split("```python\n")[1:3]]
    with start(
        "".join(examples) + "print(mesh['loss'].max() == loss.max().item() < 0.01)"
    ) as python:
        assert python.communicate() == ("True\n", "")

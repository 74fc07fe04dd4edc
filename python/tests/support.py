"""Meshes, independent answers, and ways to look at processes."""

import contextlib
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

# Sides of 3 and 4.
RECTANGLE = np.array([[0, 0, 0], [3, 0, 0], [3, 4, 0], [0, 4, 0]], np.float32)
HALVES = np.array([[0, 1, 2], [0, 2, 3]])


def grid(side, seed=0):
    """An open, bumpy sheet of side × side vertices."""
    x, y = np.meshgrid(np.linspace(0, 1, side), np.linspace(0, 1, side))
    z = np.random.default_rng(seed).random(x.shape) / side
    low = (np.arange(side - 1) + side * np.arange(side - 1)[:, None]).ravel()
    faces = np.stack([low, low + 1, low + side + 1, low, low + side + 1, low + side], 1)
    return np.stack([x, y, z], -1).reshape(-1, 3).astype(np.float32), faces.reshape(-1, 3)


def areas(vertices, faces):
    a, b, c = np.asarray(vertices, float)[faces].transpose(1, 0, 2)
    return np.linalg.norm(np.cross(b - a, c - a), axis=1) / 2


def write_obj(path, vertices, faces):
    lines = [f"v {x} {y} {z}" for x, y, z in vertices] + [f"f {a} {b} {c}" for a, b, c in faces + 1]
    Path(path).write_text("\n".join(lines) + "\n")


def until(condition, seconds=120):
    end = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < end, "it never came to that"
        time.sleep(0.05)
    return found


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def descriptors(pid):
    return [str(link.resolve()) for link in Path(f"/proc/{pid}/fd").iterdir()]


def resident_mib(pid):
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * 4096 / 2**20


@contextlib.contextmanager
def start(code):
    """Another Python, with `meshlens` and the rectangle at hand."""
    lead = f"import os, sys, time, meshlens\nV, F = {RECTANGLE.tolist()}, {HALVES.tolist()}\n"
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-uc", lead + code], text=True, **pipes) as python:
        try:
            yield python
        finally:
            python.kill()

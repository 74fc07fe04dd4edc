"""Every test has folders of its own, and no display unless it asks for one."""

import os
import subprocess

import pytest

import meshlens


@pytest.fixture(autouse=True)
def surroundings(tmp_path, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    for name in ("XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_RUNTIME_DIR"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def lens(request):
    with meshlens.Viewer(window=False, backend=request.param) as viewer:
        yield viewer


@pytest.fixture
def display(monkeypatch):
    reading, writing = os.pipe()
    command = ["Xvfb", "-displayfd", str(writing), "-screen", "0", "1440x900x24", "-noreset"]
    with subprocess.Popen([*command, "-nolisten", "tcp"], pass_fds=[writing]) as server:
        os.close(writing)
        with open(reading) as number:
            monkeypatch.setenv("DISPLAY", ":" + number.readline().strip())
        yield
        server.terminate()

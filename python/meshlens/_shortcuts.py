"""`show` and `wait`, which use one viewer that starts when it is first needed."""

import atexit
import contextlib
import sys
from typing import Any

from ._errors import Error
from ._mesh import Mesh
from ._viewer import Viewer

_viewer: Viewer | None = None
_meshes: dict[str, Mesh] = {}
_had_window = False


def _is_interactive() -> bool:
    return hasattr(sys, "ps1") or "ipykernel" in sys.modules


def show(
    vertices: Any,
    faces: Any = None,
    *,
    name: str = "mesh",
    record: bool = False,
    window: bool = True,
    **attributes: Any,
) -> Mesh:
    """Shows a mesh with its attributes, and returns at once.

    Another call with the same `name` updates that mesh, and `record` keeps those updates as frames.
    `window` counts only in the call that starts the viewer.
    """
    global _viewer, _had_window
    # A script's loop goes on unseen once its window is closed, but a person wants a new one.
    if _viewer and _had_window and _is_interactive() and not _viewer.has_window:
        _viewer = None
    if _viewer is None or _viewer._channel.is_closed:
        _viewer = Viewer(window)
        _had_window = _viewer.has_window
        _meshes.clear()
        # After the viewer's own clean-up is registered, so that this runs before it.
        atexit.unregister(_remind)
        atexit.register(_remind)
    if name in _meshes:
        _meshes[name]._update(vertices, faces, attributes, replaces=True)
    else:
        _meshes[name] = _viewer.add(vertices, faces, name=name, **attributes)
    if record:
        _meshes[name].record()
    return _meshes[name]


def wait() -> None:
    """Waits until the user has closed the window of `show`. A later `show` opens another."""
    global _viewer
    if _viewer and _viewer.wait() and _had_window:
        _viewer = None


def _remind() -> None:
    with contextlib.suppress(Error):
        if _viewer and _viewer.has_window and not _is_interactive():
            advice = "to go on looking, end it with meshlens.wait()"
            print(f"meshlens: the window closes with the script; {advice}", file=sys.stderr)

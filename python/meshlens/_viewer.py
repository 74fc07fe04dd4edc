"""One meshlens process, with or without its window."""

import math
import operator
import time
import weakref
from collections.abc import Callable
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import NDArray

from . import _arrays, _cuda, _words
from ._channel import Channel
from ._errors import Error
from ._mesh import Mesh, Path
from ._results import Pick

POLLING_SECONDS = 0.03
NOTEBOOK_SIZE = (800, 500)


class Viewer:
    """Starts meshlens as a child process, which ends when this is closed or Python ends.

    With `window=False`, with no display, or once the user has closed the window, everything works
    without one. `backend`, `timeout` and `checks` are as on the command line.
    """

    def __init__(
        self,
        window: bool = True,
        *,
        backend: Literal["auto", "cpu", "cuda"] = "auto",
        timeout: float | None = None,
        checks: bool = True,
    ) -> None:
        if backend not in ("auto", "cpu", "cuda"):
            raise Error(f"`backend` must be auto, cpu or cuda, not {backend!r}")
        if timeout is not None and not 0 < timeout < math.inf:
            raise Error("`timeout` must be a number of seconds above 0")
        options = [f"--backend={backend}"] + ["--window"] * bool(window)
        options += [f"--timeout={timeout}"] * (timeout is not None) + ["--no-checks"] * (not checks)
        self._channel = Channel(options)
        self._block = _cuda.SharedBlock()
        # Those that were made last run first, so the mapping goes before the child does.
        weakref.finalize(self, self._block.close)

    def _ask(self, what: str, /, **fields: Any) -> Any:
        with self._channel.turn():
            return self._channel.ask(what, **fields)

    def _fetch(self, what: str, /, **fields: Any) -> NDArray[Any]:
        with self._channel.turn():
            return self._channel.memory.take(self._channel.ask(what, **fields))

    def _give(self, what: str, name: str, values: Any, /, **fields: Any) -> None:
        with self._channel.turn():
            array = _arrays.send(self._channel, self._block, name, values)
            self._channel.ask(what, name=name, array=array, **fields)

    def _give_all(
        self, what: str, vertices: Any, faces: Any, others: dict[str, Any], /, **fields: Any
    ) -> Any:
        def send(name: str, values: Any, block: _cuda.SharedBlock | None = self._block) -> Any:
            return None if values is None else _arrays.send(self._channel, block, name, values)

        with self._channel.turn():
            arrays = {
                "vertices": send("vertices", vertices),
                # Their indices are checked on the host.
                "faces": send("faces", faces, None),
                "attributes": [
                    (name, send(name, values))
                    for name, values in others.items()
                    if values is not None
                ],
            }
            return self._channel.ask(what, arrays=arrays, **fields)

    def add(
        self, vertices: Any, faces: Any = None, *, name: str = "mesh", **attributes: Any
    ) -> Mesh:
        """Adds a mesh, or a point cloud if there are no faces, and returns at once.

        Vertices of T×N×3 are a sequence of T frames. The first attribute is shown.
        """
        return Mesh(self, self._give_all("add", vertices, faces, attributes, name=name))

    def open(self, path: Path, *, name: str | None = None) -> Mesh:
        """Adds a mesh file, the meshes of a scene, or a folder or a pattern of frames."""
        return Mesh(self, self._ask("open", path=_words.path(path), name=name))

    @property
    def meshes(self) -> dict[str, Mesh]:
        """All by their names, also those that the user or an operator has added."""
        return {entry["name"]: Mesh(self, entry["id"]) for entry in self._ask("list")}

    @property
    def frame(self) -> int:
        """Where the timeline is. Setting it runs the steps on that frame; -1 is the last."""
        return int(self._ask("frame")["frame"])

    @frame.setter
    def frame(self, index: int) -> None:
        index = operator.index(index)
        if index < 0 and (index := index + self.frame_count) < 0:
            raise Error(f"there are only {self.frame_count} frames")
        self._ask("frame", index=index)

    @property
    def frame_count(self) -> int:
        """Of the longest sequence, or 0 if there is none."""
        return int(self._ask("frame")["count"])

    def look(self, *, fit: bool = False, **options: Any) -> None:
        """Changes the view by the display flags of `meshlens render`, such as `view="top"`.

        `fit` aims the camera at all visible meshes.
        """
        self._ask("look", flags=_words.flags(options), fits=bool(fit))

    @overload
    def screenshot(self, path: None = None, **options: Any) -> NDArray[np.uint8]: ...

    @overload
    def screenshot(self, path: Path, **options: Any) -> None: ...

    def screenshot(self, path: Path | None = None, **options: Any) -> NDArray[np.uint8] | None:
        """Draws the view into a file or, without a path, into an array of height × width × RGBA.

        A `.gif` or `.apng` file gets all frames. The options are the flags of `meshlens render`, such
        as `size=(800, 500)` or `turntable=100`, and hold for this picture only.
        """
        flags = _words.flags(options)
        if path is None:
            return self._fetch("draw", flags=flags, as_png=False)
        self._ask("draw", path=_words.path(path), flags=flags, as_png=False)
        return None

    def save(self, path: Path) -> None:
        """Writes all meshes, their histories and the view as a `.meshlens` scene."""
        self._ask("save", path=_words.path(path), with_selection=True)

    def picked(self, *, wait: bool = False, timeout: float | None = None) -> Pick | None:
        """The picked element, if there is one.

        With `wait`, it is the next one that the user clicks. That is `None` if the time runs out
        first, or if there is no window.
        """
        if wait:
            before = self._ask("window")["clicks"]
            if self._until(lambda window: window["clicks"] > before, timeout)["clicks"] == before:
                return None
        found = self._ask("picked")
        if found is None:
            return None
        vertices, position = (
            np.array(found["vertices"], np.int64),
            np.array(found["position"], float),
        )
        return Pick(Mesh(self, found["mesh"]), found["domain"], found["index"], vertices, position)

    @property
    def has_window(self) -> bool:
        """Whether the window is open, or about to be."""
        return not self._channel.is_closed and bool(self._ask("window")["is_open"])

    def wait(self, timeout: float | None = None) -> bool:
        """Waits until there is no window, and tells whether that came before the time ran out."""
        return self._channel.is_closed or not self._until(lambda _: False, timeout)["is_open"]

    def _until(self, holds: Callable[[dict[str, Any]], bool], timeout: float | None) -> Any:
        # Asking again and again leaves the channel free for other threads.
        end = time.monotonic() + (math.inf if timeout is None else timeout)
        while (window := self._ask("window"))["is_open"] and not holds(window):
            if time.monotonic() >= end:
                break
            time.sleep(POLLING_SECONDS)
        return window

    @property
    def pid(self) -> int:
        """Of the child process."""
        return self._channel.process.pid

    def close(self) -> None:
        """Ends the process. Edits that the user has not saved are offered at the next start."""
        self._block.close()
        self._channel.close()

    def __enter__(self) -> "Viewer":  # noqa: PYI034 `Self` needs Python 3.11.
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _repr_png_(self) -> bytes | None:
        return self._notebook_picture() if self.meshes else None

    def _notebook_picture(self, only: int | None = None) -> bytes:
        flags = _words.flags({"size": NOTEBOOK_SIZE})
        return self._fetch("draw", only=only, flags=flags, as_png=True).tobytes()

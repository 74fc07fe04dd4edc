"""One mesh of a viewer."""

import contextlib
import keyword
import operator
import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _words
from ._errors import Error
from ._operators import Operators
from ._results import FirstNan, Result

if TYPE_CHECKING:
    from ._viewer import Viewer

Path = str | os.PathLike[str]


class Mesh:
    """A mesh with its attributes and its history. `Viewer.add` and `Viewer.open` make one.

    An attribute is called `domain.name`, or just `name` where that is unambiguous. All arrays are
    copied, in both directions.
    """

    def __init__(self, viewer: "Viewer", number: int) -> None:
        self.viewer = viewer
        self._id = number

    def _ask(self, what: str, /, **fields: Any) -> Any:
        return self.viewer._ask(what, mesh=self._id, **fields)

    def _fetch(self, what: str, /, **fields: Any) -> NDArray[Any]:
        return self.viewer._fetch(what, mesh=self._id, **fields)

    def _entry(self) -> dict[str, Any]:
        entries: list[dict[str, Any]] = self.viewer._ask("list")
        for entry in entries:
            if entry["id"] == self._id:
                return entry
        raise Error("this mesh has been removed")

    def __getitem__(self, name: str) -> NDArray[Any]:
        """An attribute, or a macro property such as `macro.transform`, after all steps."""
        return self._fetch("get", name=name)

    def __setitem__(self, name: str, values: Any) -> None:
        """Gives an attribute new values, and returns at once.

        The steps that depend on it run again. Without a domain in the name, the number of rows
        decides.
        """
        self.viewer._give("set", name, values, mesh=self._id)

    def __delitem__(self, name: str) -> None:
        self._ask("delete", name=name)

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys())

    def __contains__(self, name: str) -> bool:
        return any(name in (own, own.partition(".")[2]) for own in self.keys())

    def keys(self) -> list[str]:
        """The names of its attributes and macro properties."""
        return list(self._entry()["names"])

    def update(self, vertices: Any = None, faces: Any = None, **attributes: Any) -> None:
        """Changes several arrays of the mesh that the history starts from, all or none.

        If the faces are other ones, the attributes that are not given are dropped.
        """
        self._update(vertices, faces, attributes, replaces=False)

    def _update(self, vertices: Any, faces: Any, others: dict[str, Any], replaces: bool) -> None:
        self.viewer._give_all("update", vertices, faces, others, mesh=self._id, replaces=replaces)

    def attach(self, name: str, values: Any) -> None:
        """Adds values to the mesh as it is after all steps, as a step of its own."""
        self.viewer._give("attach", name, values, mesh=self._id)

    @property
    def name(self) -> str:
        return str(self._entry()["name"])

    @property
    def history(self) -> list[str]:
        """The label of each step."""
        return list(self._entry()["steps"])

    @property
    def shown(self) -> str | None:
        """The attribute that colours it."""
        shown: str | None = self._entry()["shown"]
        return shown

    @property
    def vertices(self) -> NDArray[Any]:
        """N×3. They are `float32`, unless that would lose digits that matter."""
        return self["vertex.position"]

    @property
    def faces(self) -> NDArray[np.int64]:
        """F×3."""
        return self._fetch("elements", of_edges=False).astype(np.int64)

    @property
    def edges(self) -> NDArray[np.int64]:
        """E×2, in the order that edge attributes have."""
        return self._fetch("elements", of_edges=True).astype(np.int64)

    def selected(self, domain: str | None = None) -> NDArray[np.int64]:
        """The indices of the selected vertices, edges or faces: by default, of what was selected."""
        return self._fetch("selected", domain=domain).astype(np.int64)

    def pick(self, index: int, domain: str = "vertex") -> None:
        """Picks an element, as a click would."""
        self._ask("pick", domain=domain, index=operator.index(index))

    @property
    def ops(self) -> Operators:
        """The operators as methods, as in `mesh.ops.smooth(iterations=3)`. Each has its help."""
        return Operators(self)

    @staticmethod
    def _operator(name: Path) -> str:
        """A kernel's path must go on meaning the same file, wherever Python goes."""
        is_file = str(name).lower().endswith(".cu") and os.path.exists(os.path.expanduser(name))
        return _words.path(name) if is_file else os.fspath(name)

    def run(self, operator: Path, /, **parameters: Any) -> Result:
        """Runs an operator or a `.cu` file as a step, and waits for it.

        A parameter may be a number, numbers, a text or another `Mesh`. `from_` stands for `from`.
        """
        arguments: list[tuple[str, str | int]] = []
        for key, value in parameters.items():
            key = key[:-1] if key.endswith("_") and keyword.iskeyword(key[:-1]) else key
            if isinstance(value, Mesh):
                if value.viewer is not self.viewer:
                    raise Error(f"the mesh for `{key}` belongs to another viewer")
                arguments.append((key, value._id))
            elif value is not None:
                arguments.append((key, _words.text(key, value)))
        folder = None
        with contextlib.suppress(FileNotFoundError):
            folder = os.getcwd()
        name = self._operator(operator)
        return Result(**self._ask("run", operator=name, arguments=arguments, folder=folder))

    def undo(self) -> None:
        """Goes back one step."""
        self._ask("undo")

    def show(self, attribute: str | None = None, **options: Any) -> None:
        """Colours it by an attribute, or by none, and makes it the active mesh.

        The options are the display flags of `meshlens render`, such as `range=(0, 1)` or `log=True`.
        """
        self._ask("show", attribute=attribute, flags=_words.flags(options))

    def record(self) -> None:
        """Keeps the updates from now on as frames. The mesh as it is now is the first."""
        self._ask("record")

    def find_nan(self) -> FirstNan | None:
        """Takes the timeline to the first frame that has a NaN, and shows that attribute."""
        found = self._ask("find_nan")
        return FirstNan(*found) if found else None

    def save(self, path: Path, *, with_selection: bool = False) -> None:
        """Writes a mesh file or a scene. With `{frame}` in the name, it writes every frame."""
        self._ask("save", path=_words.path(path), with_selection=with_selection)

    def remove(self) -> None:
        """Takes it off the viewer's list."""
        self._ask("remove")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Mesh) and (other.viewer, other._id) == (self.viewer, self._id)

    def __hash__(self) -> int:
        return hash((self.viewer, self._id))

    def __repr__(self) -> str:
        try:
            entry = self._entry()
        except Error as refusal:
            return f"<meshlens.Mesh: {refusal}>"
        counts = f"{entry['vertices']:,} vertices, {entry['faces']:,} faces"
        return f"<meshlens.Mesh {entry['name']!r}: {counts}, {', '.join(entry['names'])}>"

    def _repr_png_(self) -> bytes:
        return self.viewer._notebook_picture(self._id)

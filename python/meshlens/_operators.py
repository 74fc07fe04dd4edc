"""The operators as methods, with the help and the parameters that `meshlens ops` gives."""

import inspect
import keyword
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ._errors import Error
from ._results import Result

if TYPE_CHECKING:
    from ._mesh import Mesh


class _Unknown(Error, AttributeError):
    pass


class Operators:
    """Has a method for each operator, and for each kernel in your kernel folder.

    `ops["path/to/kernel.cu"]` gives that of any other kernel.
    """

    def __init__(self, mesh: "Mesh") -> None:
        self._mesh = mesh

    def __dir__(self) -> list[str]:
        names: list[str] = self._mesh.viewer._ask("operators")
        return names

    def __getitem__(self, name: str) -> Callable[..., Result]:
        def run(**parameters: Any) -> Result:
            return self._mesh.run(name, **parameters)

        found = self._mesh.viewer._ask("operators", name=self._mesh._operator(name))
        parameters = [
            inspect.Parameter(
                key + "_" * keyword.iskeyword(key),
                inspect.Parameter.KEYWORD_ONLY,
                default=inspect.Parameter.empty if default is None else default,
            )
            for key, default in found["parameters"]
        ]
        run.__name__ = run.__qualname__ = str(name)
        run.__doc__ = found["help"]
        vars(run)["__signature__"] = inspect.Signature(parameters, return_annotation=Result)
        return run

    def __getattr__(self, name: str) -> Callable[..., Result]:
        if name.startswith("_"):
            raise AttributeError(name)
        try:
            return self[name]
        except Error as refusal:
            raise _Unknown(str(refusal)) from None

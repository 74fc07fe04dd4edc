"""What a run and a pick give back."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from ._mesh import Mesh


@dataclass(frozen=True, repr=False)
class Result:
    """How an operator ran. The lists hold the records that `meshlens run --json` prints."""

    op: str
    device: str
    attribute: str | None
    """The name of its main result, if it has one."""
    timings: list[dict[str, Any]]
    findings: list[dict[str, Any]]
    loops: list[dict[str, Any]]
    solves: list[dict[str, Any]]

    @property
    def ms(self) -> float:
        """The time of the whole step, in milliseconds."""
        return float(sum(timing["ms"] for timing in self.timings))

    def __repr__(self) -> str:
        findings = "".join(f"\n{found['kind']}: {found['message']}" for found in self.findings)
        return f"<{self.op}: {self.ms:.3g} ms on {self.device}>{findings}"


@dataclass(frozen=True, eq=False)
class Pick:
    """An element of a mesh. It can stand as an index, as in `mesh["loss"][pick]`."""

    mesh: "Mesh"
    domain: str
    """One of vertex, edge, face and corner."""
    index: int
    vertices: NDArray[np.int64]
    """For a corner those of its face, starting with its own."""
    position: NDArray[np.float64]
    """Of its centre."""

    def __index__(self) -> int:
        return self.index


@dataclass(frozen=True)
class FirstNan:
    """Where a sequence first has a NaN."""

    frame: int
    attribute: str
    index: int

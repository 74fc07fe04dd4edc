"""Look at a running program's meshes and arrays, and run meshlens's operators on them.

    import meshlens

    meshlens.show(vertices, faces, loss=loss)  # Returns at once.
    meshlens.wait()                            # Until the window is closed.

Arrays may come from NumPy, PyTorch, CuPy or JAX. `Viewer` gives more control.
"""

from ._errors import Error, Warning
from ._mesh import Mesh
from ._operators import Operators
from ._results import FirstNan, Pick, Result
from ._shortcuts import show, wait
from ._viewer import Viewer

__all__ = [
    "Error",
    "FirstNan",
    "Mesh",
    "Operators",
    "Pick",
    "Result",
    "Viewer",
    "Warning",
    "show",
    "wait",
]

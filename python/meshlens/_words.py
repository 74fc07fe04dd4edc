"""Python's values as the words of the command line."""

import os
from typing import Any

from ._arrays import on_host
from ._errors import Error


def text(key: str, value: Any) -> str:
    if isinstance(value, str | os.PathLike):
        return os.fsdecode(value)
    try:
        numbers = on_host(sorted(value) if isinstance(value, set | frozenset) else value)
    except (TypeError, ValueError):
        raise Error(f"`{key}` must be a text, a number or numbers, not {value!r}") from None
    if numbers.dtype.kind == "b" and numbers.ndim:
        raise Error(f"`{key}` takes no mask: for its indices, give `numpy.flatnonzero(mask)`")
    # Whole floats are welcome where a whole number is needed, as in `faces=count / 10`.
    words = (str(number).lower().removesuffix(".0") for number in numbers.reshape(-1))
    return ",".join(words) or "none"


def flags(options: dict[str, Any]) -> list[str]:
    """As `meshlens render` takes them."""
    words = []
    for key, value in options.items():
        if value is not None:
            word = text(key, value)
            word = word.replace(",", "x") if key == "size" else word
            words.append(f"--{key.replace('_', '-')}={word}")
    return words


def path(value: str | os.PathLike[str]) -> str:
    return os.path.abspath(os.path.expanduser(value))

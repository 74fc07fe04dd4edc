"""The nameless file in memory through which arrays pass. `src/script/transfer.rs` is the other side."""

import io
import math
import mmap
import os
import sys
import tempfile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import Error

# Beyond this, the memory is given back after each request.
MOST_KEPT_BYTES = 256 << 20


class SharedFile:
    def __init__(self) -> None:
        path = None
        if sys.platform == "linux":
            descriptor = os.memfd_create("meshlens")
        elif sys.platform == "win32":
            path = os.path.join(tempfile.gettempdir(), f"meshlens-{os.urandom(16).hex()}")
            flags = os.O_RDWR | os.O_CREAT | os.O_EXCL | os.O_TEMPORARY | os.O_SHORT_LIVED
            descriptor = os.open(path, flags | os.O_BINARY)
        else:
            descriptor, name = tempfile.mkstemp()
            os.unlink(name)
        self.file = io.FileIO(descriptor, "r+")
        # By which the child opens it.
        self.path = path or f"/dev/fd/{descriptor}"
        # The bytes that the current request has used.
        self.used = 0
        self._mapped: NDArray[np.uint8] = np.empty(0, np.uint8)

    def put(self, array: NDArray[Any]) -> int:
        """Copies a contiguous array into it, and gives its place."""
        start, self.used = self.used, self.used + array.nbytes
        data = array.reshape(-1).view(np.uint8)
        if self.used <= len(self._mapped):
            self._mapped[start : self.used] = data
            return start
        try:
            self.file.seek(start)
            write_all(self.file, data.data)
            # A mapping is several times as fast, but where it has no memory yet, a shortage would
            # kill the process. Windows does not keep one in step with reads and writes.
            if sys.platform != "win32" and self.used <= MOST_KEPT_BYTES:
                self._mapped = np.frombuffer(mmap.mmap(self.file.fileno(), self.used), np.uint8)
        except OSError as cause:
            raise Error(f"no {self.used} bytes of shared memory can be had: {cause}") from None
        return start

    def take(self, answer: dict[str, Any]) -> NDArray[Any]:
        """A copy of the array that an answer describes."""
        letter, bits = answer["number"][0], int(answer["number"][1:])
        rest = np.empty(math.prod(answer["shape"]) * bits // 8, np.uint8)
        array = rest.view(f"{letter}{bits // 8}").reshape(answer["shape"])
        self.used = array.nbytes
        self.file.seek(0)
        while rest.size and (count := self.file.readinto(rest.data)):
            rest = rest[count:]
        return array

    def trim(self) -> None:
        """Call once the child has answered."""
        if self.used > MOST_KEPT_BYTES:
            self._mapped = np.empty(0, np.uint8)
            self.file.truncate(0)

    def close(self) -> None:
        self._mapped = np.empty(0, np.uint8)
        self.file.close()


def write_all(file: io.FileIO, data: memoryview) -> None:
    while data:
        data = data[file.write(data) :]

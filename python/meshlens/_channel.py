"""The child process, and the way to it. `src/script/protocol.rs` is the other side.

Requests and answers are lines of JSON on the child's standard input and output. Arrays pass through
a nameless file in memory. Only the two processes hold either, so both go when those do.
"""

import contextlib
import importlib.metadata
import io
import json
import os
import shutil
import subprocess
import sys
import threading
import warnings
import weakref
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ._errors import Error, Warning
from ._memory import SharedFile, write_all

# The child may be writing the user's unsaved edits.
CLOSING_SECONDS = 60

_open: "weakref.WeakSet[Channel]" = weakref.WeakSet()


def program() -> str:
    """The one that was installed with this package, unless MESHLENS_PROGRAM names another."""
    if chosen := os.environ.get("MESHLENS_PROGRAM"):
        return chosen
    with contextlib.suppress(importlib.metadata.PackageNotFoundError):
        for file in importlib.metadata.files("meshlens") or []:
            if file.name in ("meshlens", "meshlens.exe") and Path(file.locate()).is_file():
                return str(file.locate())
    # `pip install --target` moves it after listing it.
    beside = shutil.which("meshlens", path=str(Path(__file__).parents[1] / "bin"))
    return beside or "meshlens"


def _end(process: "subprocess.Popen[bytes]", files: list[Any]) -> None:
    with contextlib.suppress(OSError, ValueError):
        files[0].write(b'{"do": "close"}\n')
    for file in files:
        file.close()
    try:
        process.wait(CLOSING_SECONDS)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


class Channel:
    def __init__(self, options: list[str]) -> None:
        self.memory = SharedFile()
        # In a group of its own, so that Ctrl+C in the terminal reaches only Python.
        apart: dict[str, Any] = {"start_new_session": True, "pass_fds": [self.memory.file.fileno()]}
        if sys.platform == "win32":
            apart = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
        command = [program(), "serve", self.memory.path, *options]
        try:
            self.process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0, **apart
            )
        except OSError as cause:
            self.memory.close()
            raise Error(f"the program {command[0]} could not be started: {cause}") from None
        assert isinstance(self.process.stdin, io.FileIO)
        assert isinstance(self.process.stdout, io.FileIO)
        self._requests, self._answers = self.process.stdin, io.BufferedReader(self.process.stdout)
        self._files: list[Any] = [self._requests, self.process.stdout, self.memory]
        # It also runs when Python exits, and when nothing refers to the channel any more.
        self._closing = weakref.finalize(self, _end, self.process, self._files)
        self._lock = threading.RLock()
        self._count = 0
        self._is_answered = True
        # The bytes of an array on the GPU, which the child is to take with the next request.
        self.on_gpu: int | None = None
        self._warnings: list[str] = []
        self._why_closed = "this viewer has been closed"
        _open.add(self)

    @property
    def is_closed(self) -> bool:
        return not self._closing.alive

    def close(self) -> None:
        self._closing()

    def disown(self) -> None:
        """In a forked process, whose copies of the pipes would hide the parent's death."""
        if self._closing.detach():
            self._why_closed = "a viewer can be used only by the process that made it"
            self._lock = threading.RLock()
            for file in self._files:
                file.close()

    @contextlib.contextmanager
    def turn(self) -> Iterator[None]:
        """Has the shared memory to itself for one request, with the arrays to and from it."""
        try:
            with self._lock:
                if self.is_closed:
                    raise Error(self._why_closed)
                # After Ctrl+C, the child may still be using that memory.
                if not self._is_answered:
                    self.ask("cancel")
                self.memory.used, self.on_gpu = 0, None
                yield
                self.memory.trim()
        finally:
            while self._warnings:
                _warn(self._warnings.pop(0))

    def ask(self, what: str, /, **fields: Any) -> Any:
        """Call within a turn."""
        self._is_answered = False
        fields["on_gpu"], self.on_gpu = self.on_gpu, None
        try:
            answer = self._receive(self._send(what, fields))
        except KeyboardInterrupt:
            self._send("cancel", {})
            raise
        self._is_answered = True
        self._warnings += answer["warnings"]
        for text in answer["printed"]:
            print(text)
        if answer["error"] is not None:
            raise Error(answer["error"])
        return answer["value"]

    def _send(self, what: str, fields: dict[str, Any]) -> int:
        self._count += 1
        line = json.dumps({"id": self._count, "do": what, **fields}, ensure_ascii=False) + "\n"
        try:
            data = line.encode()
        except UnicodeEncodeError:
            self._is_answered = True
            raise Error("meshlens takes only names and paths that are valid Unicode") from None
        # If the child has died, its output will show that.
        with contextlib.suppress(OSError, ValueError):
            write_all(self._requests, memoryview(data))
        return self._count

    def _receive(self, number: int) -> dict[str, Any]:
        # Answers to requests that were given up are passed over, as is what a driver prints.
        with contextlib.suppress(ValueError):
            for line in self._answers:
                if line.startswith(b'{"id":%d,' % number):
                    answer: dict[str, Any] = json.loads(line)
                    return answer
        if not self.is_closed:
            self.close()
            status = self.process.returncode
            how = f"was killed by signal {-status}" if status < 0 else f"ended with status {status}"
            self._why_closed = (
                f"the meshlens process {how}; any unsaved edits are offered at its next start"
            )
        raise Error(self._why_closed)


def _warn(text: str) -> None:
    """As from the user's own line."""
    own = (os.path.dirname(__file__) + os.sep, contextlib.__file__)
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_code.co_filename.startswith(own):
        level, frame = level + 1, frame.f_back
    warnings.warn(text, Warning, level)


def _disown_all() -> None:
    for channel in _open:
        channel.disown()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_disown_all)

"""Notice when a user's code consults the world outside its source: a file, a process, the clock.

What it learnt there is in no fingerprint, so what follows from it must not be cached. This is the
running half of that guard; `reach` looks at the code beforehand.
"""

import builtins
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

from stepcheck._run.importer import Importer
from stepcheck._run.installed import ENGINE, is_installed
from stepcheck._run.reach import is_predictable, uses_hidden_inputs

_READS = frozenset({"open", "os.listdir", "os.scandir"})
_CONTACTS = frozenset(
    {"subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.spawn", "os.fork"}
    | {"socket.connect", "sqlite3.connect", "mmap.__new__"}
)
_EVENTS = _READS | _CONTACTS
# These read source code, in order to import it or to quote it in a warning.
_MACHINERY = ("<frozen importlib", str(ENGINE / "_run" / "importer.py"))
_QUOTING = ("linecache.py", "tokenize.py")
_ABOUT_THE_MACHINE = ("/proc/", "/sys/")  # where libraries count the cores

_watched: list["Outside"] = []
_hooked = False


class Outside:
    def __init__(self, importer: Importer) -> None:
        self.consulted = False
        self.files: set[str] = set()
        self._importer = importer

    @contextmanager
    def watching(self, loading: bool = False) -> Iterator[None]:
        global _hooked
        if not _hooked:
            sys.addaudithook(_audit)
            _hooked = True
        _watched.append(self)
        try:
            if loading:
                with self._watching_imports():
                    yield
            else:
                yield
        finally:
            _watched.pop()

    @contextmanager
    def _watching_imports(self) -> Iterator[None]:
        """While files load there is no one function to look at, so go by what they import."""
        original = builtins.__import__

        def importing(name: str, *arguments: Any, **keywords: Any) -> Any:
            module = original(name, *arguments, **keywords)
            importer = sys._getframe(1).f_code.co_filename
            if importer in self._importer.modules and not self._importer.owns(module.__name__):
                self.consulted |= not is_predictable(module.__name__)
            return module

        builtins.__import__ = importing
        try:
            yield
        finally:
            builtins.__import__ = original
        self.consulted |= any(
            uses_hidden_inputs(self._importer.code(path)) for path in self._importer.modules
        )

    def hear(self, event: str, subject: object) -> None:
        path = None
        if event in _READS:
            if isinstance(subject, int):
                return
            path = os.path.abspath(os.fsdecode(subject or "."))  # type: ignore[arg-type]  # noqa: PTH100
            if path.startswith(_ABOUT_THE_MACHINE) or is_installed(path):
                return
        if self._on_behalf_of_user(sys._getframe(2)):
            self.consulted = True
            if path and event == "open":
                self.files.add(path)

    def _on_behalf_of_user(self, frame: FrameType | None) -> bool:
        while frame is not None:
            file = frame.f_code.co_filename
            if file in self._importer.modules:
                return True
            if file.startswith(_MACHINERY) or file.endswith(_QUOTING):
                return False
            frame = frame.f_back
        return True  # a library's function can be a counterpart itself


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event in _EVENTS and _watched:
        writing = event == "open" and arguments[2] & os.O_WRONLY
        if not writing:
            _watched[-1].hear(event, arguments[0] if arguments else None)

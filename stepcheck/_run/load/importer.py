"""Import the user's modules, and the bundled ones, from the very bytes that are hashed.

Python's own cache trusts a file's size and its time to the second, and so can miss an edit. This
importer reads each file once in a load, never uses a .pyc, and runs a file once whatever name it
is imported by. `remove` forgets all of it, so that a warm worker can load afresh.
"""

import linecache
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from importlib import import_module, invalidate_caches
from importlib.machinery import (
    BuiltinImporter,
    FrozenImporter,
    ModuleSpec,
    PathFinder,
    SourceFileLoader,
)
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from stepcheck._results.errors import LoadError
from stepcheck._run.load.inputs import ABSENT, FOLDER, digest
from stepcheck._run.load.installed import LIBRARIES, is_installed
from stepcheck._run.load.plan import Plan, top_package

RESERVED = LIBRARIES | sys.stdlib_module_names
FOLDER_PREFIX = "_stepcheck_folder"


class Importer:
    """A finder and loader for `sys.meta_path`."""

    def __init__(self, plan: Plan, entering: Callable[[str | None], None]) -> None:
        """`entering` hears each time that another file, or none, becomes the one that runs."""
        self.inputs: dict[str, str] = {}  # every path that was read or looked for
        self.modules: dict[str, ModuleType] = {}  # by path
        self._plan = plan
        self._entering = entering
        self._sources: dict[str, bytes] = {}
        self._names: set[str] = set()
        self._pinned: dict[str, Path] = {name: Path(path) for name, path in plan.homes}
        self._running: list[str] = []
        self._search_path = list(sys.path)

    def install(self) -> None:
        os.chdir(self._plan.here)
        invalidate_caches()
        linecache.clearcache()
        sys.meta_path.insert(0, self)
        sys.path[:0] = self._plan.roots  # for the processes that a counterpart starts

    def remove(self) -> None:
        sys.meta_path[:] = [finder for finder in sys.meta_path if finder is not self]
        sys.path[:] = self._search_path
        for name in self._names:
            sys.modules.pop(name, None)

    def loads(self, spec: ModuleSpec | None) -> bool:
        return getattr(spec, "loader", None) is self

    def import_file(self, file: str) -> None:
        """Run a file as the member of its package, or of its folder, that it is."""
        if file in self.modules:
            return
        path = Path(file)
        self.source(file)
        top = top_package(path.parent) or path.parent
        package = next((name for name, home in self._pinned.items() if home == top), None)
        if package is None:
            package = f"{FOLDER_PREFIX}{len(self._pinned)}"
            self._pinned[package] = top
        for part in path.relative_to(top).parts:
            top /= part
            if part != "__init__.py":
                package += "." + part.removesuffix(".py").replace(".", "·")
                self._pinned[package] = top
        import_module(package)

    def source(self, path: str) -> bytes:
        if path not in self._sources:
            self.inputs[path] = ABSENT
            self._sources[path] = Path(path).read_bytes()
            self.inputs[path] = digest(self._sources[path])
        return self._sources[path]

    def code(self, path: str) -> CodeType:
        return _compiled(self.source(path), path)

    def locate(self, name: str) -> ModuleSpec | None:
        """What importing `name` would find, without running anything."""
        parent, _, _ = name.rpartition(".")
        if not parent:
            return self._search(name, None)
        package = self.locate(parent)
        if package is None or package.submodule_search_locations is None:
            return None
        return self._search(name, list(package.submodule_search_locations))

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: object = None
    ) -> ModuleSpec | None:
        if name.partition(".")[0] in RESERVED:
            return self._library(name) if path is None else None
        spec = self._search(name, path)
        if self.loads(spec):
            self._names.add(name)
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__ is not None
        path = module.__spec__.origin
        if path is None:
            return
        if path in self.modules:
            sys.modules[module.__name__] = self.modules[path]
            return
        self.modules[path] = module
        self._name_plainly(module)
        self._running.append(path)
        self._entering(path)
        try:
            exec(self.code(path), vars(module))
        except BaseException:
            del self.modules[path]
            raise
        finally:
            self._running.pop()
            self._entering(self._running[-1] if self._running else None)

    def _library(self, name: str) -> ModuleSpec | None:
        """A user's file never takes the place of what the engine imports."""
        built_in = BuiltinImporter.find_spec(name) or FrozenImporter.find_spec(name)
        return built_in or PathFinder.find_spec(name, self._search_path)

    def _name_plainly(self, module: ModuleType) -> None:
        """Give a file its name as Python knows it, by which another process can import it."""
        folder, _, name = module.__name__.partition(".")
        if not folder.startswith(FOLDER_PREFIX):
            return
        if ((home := self._pinned[folder]) / "__init__.py").is_file():
            name = f"{home.name}.{name}".rstrip(".")
        with suppress(LoadError):  # several files have that name
            free = name not in sys.modules and name.partition(".")[0] not in RESERVED
            if free and getattr(self.locate(name), "origin", None) == module.__file__:
                module.__name__, sys.modules[name] = name, module
                self._names.add(name)

    def _search(self, name: str, folders: Sequence[str] | None) -> ModuleSpec | None:
        if name in self._pinned:
            # A file that extends sys.path knows where its own `numerics` is.
            usual = (*self._search_path, *self._plan.roots)
            added = [Path(entry, name) for entry in sys.path if entry not in usual]
            if own_home := next((home for home in added if home.is_dir()), None):
                return self._at(name, own_home.resolve(), bare=True)
            return self._at(name, self._pinned[name], bare=True)
        parent, _, tail = name.rpartition(".")
        own = self._is_own(parent) if parent else True
        folders_to_try = folders if folders is not None else self._plan.roots
        specs = [self._at(name, Path(folder, tail)) for folder in folders_to_try if own]
        if found := {spec.origin: spec for spec in specs if spec}:
            if len(found) > 1 and not parent:
                first, second, *_ = found
                raise LoadError(
                    f"`import {name}` could mean {first} or {second}.",
                    f"Write `from . import {name}`, or check the two folders in separate runs.",
                )
            return next(iter(found.values()))
        if (spec := self._elsewhere(name, folders)) is not None or not own:
            return spec
        if not parent and (spec := self._at(name, Path(self._plan.here, tail))):
            return spec
        last = folders if folders is not None else (*self._plan.roots, self._plan.here)
        bare = (self._at(name, Path(folder, tail), bare=True) for folder in last)
        return next((spec for spec in bare if spec), None)

    def _is_own(self, name: str) -> bool:
        if name in sys.modules:
            return name in self._names
        return self.loads(self.locate(name))

    def _elsewhere(self, name: str, folders: Sequence[str] | None) -> ModuleSpec | None:
        """Python's own answer. Code on PYTHONPATH or in an editable install is the user's too."""
        parent, _, tail = name.rpartition(".")
        # Python cannot make a namespace package whose parent is not imported yet.
        if folders and self._is_own(parent) and any(Path(f, tail).is_dir() for f in folders):
            return None
        for finder in sys.meta_path:
            spec = None if finder is self else finder.find_spec(name, folders)
            if spec is None:
                continue
            inner = list(spec.submodule_search_locations or ())
            if isinstance(spec.loader, SourceFileLoader) and not is_installed(spec.loader.path):
                return self._spec(name, Path(spec.loader.path), inner or None)
            if spec.origin is None and inner and not any(map(is_installed, inner)):
                return self._spec(name, None, inner)
            return spec
        return None

    def _at(self, name: str, place: Path, bare: bool = False) -> ModuleSpec | None:
        """The package or module at `place`. With `bare`, a folder without __init__.py counts."""
        if place.suffix.lower() == ".py" and self._exists(place):
            return self._spec(name, place, None)
        if self._exists(place / "__init__.py"):
            return self._spec(name, place / "__init__.py", [str(place)])
        module = Path(f"{place}.py")
        if not (bare and place.is_dir()) and self._exists(module):
            return self._spec(name, module, None)
        if bare:
            self.inputs.setdefault(str(place), FOLDER if place.is_dir() else ABSENT)
        return self._spec(name, None, [str(place)]) if bare and place.is_dir() else None

    def _exists(self, path: Path) -> bool:
        if path.is_file():
            self.inputs.setdefault(str(path), digest(self.source(str(path.resolve()))))
        return self.inputs.setdefault(str(path), ABSENT) != ABSENT

    def _spec(self, name: str, file: Path | None, folders: list[str] | None) -> ModuleSpec:
        loader: Any = self
        spec = ModuleSpec(name, loader, origin=str(file.resolve()) if file else None)
        spec.submodule_search_locations = folders
        spec.has_location = file is not None
        return spec


@lru_cache(maxsize=1024)
def _compiled(source: bytes, path: str) -> CodeType:
    return compile(source, path, "exec", dont_inherit=True)

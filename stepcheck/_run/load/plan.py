"""Which files to load, and where their imports are to be looked for. No file is executed here."""

import ast
import glob
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from stepcheck._results.errors import UsageError
from stepcheck._run.load.formats import SUFFIXES, format_of, reader_of

BUNDLE = Path(__file__).resolve().parents[3]
DERIVATIONS, NUMERICS = "derivations", "numerics"

_FOREIGN_FOLDERS = frozenset({"__pycache__", "node_modules", "site-packages", NUMERICS})


@dataclass(frozen=True)
class Plan:
    """All paths are absolute, and free of symbolic links."""

    files: tuple[str, ...]
    siblings: tuple[str, ...]  # loaded only if `files` name a step or quantity that they lack
    roots: tuple[str, ...]  # the user's folders that absolute imports may start from
    homes: tuple[tuple[str, str], ...]  # the folders that `derivations` and `numerics` stand for
    here: str  # the working directory, which is searched last
    packed: bytes = b""  # steps that the main process has stated, in place of files


def is_path(selector: str) -> bool:
    """A selector that names something on disk, or looks meant to, is never taken for an id."""
    marked = selector.lower().endswith(SUFFIXES)
    if marked and (found := format_of(selector)) and found.shared:
        # With no such file, notes.md is the step md of the derivation notes.
        marked = os.path.lexists(selector) or any(glob.iglob(selector))  # noqa: PTH207
    marked = marked or "/" in selector or os.sep in selector
    return marked or (bool(selector) and (_is_folder_of_sources(selector) or _is_stem(selector)))


def default_folder() -> Path:
    """The user's own `derivations` if there is one here, or else the bundled one."""
    own = Path(DERIVATIONS)
    return own.resolve() if own.is_dir() and any(sources_in(own)) else BUNDLE / DERIVATIONS


def files_named(selector: str) -> list[Path]:
    """The files that a path, or a pattern that the shell left alone, stands for."""
    path = Path(os.path.expanduser(selector))  # noqa: PTH111 - Path's raises on an unknown user
    if os.path.isdir(path):  # noqa: PTH112 - Path's raises on a name that is too long
        if files := list(sources_in(path.resolve())):
            return files
        raise UsageError(
            f"The folder {selector} has no derivation and no manuscript in it.",
            "Name a Markdown file or notebook itself, or start one with: stepcheck new NAME",
        )
    if os.path.exists(path):  # noqa: PTH110
        if path.suffix.lower() in SUFFIXES:
            return [path.resolve()]
        raise UsageError(
            f"{selector} is not a .py or .tex file, nor Markdown, reStructuredText or a notebook.",
            f"Name a folder, or a file that ends in one of {', '.join(SUFFIXES)}.",
        )
    if _is_stem(selector):
        return [Path(f"{selector}.py").resolve()]
    if any(mark in selector for mark in "*?["):
        matches = [m for m in sorted(glob.glob(selector, recursive=True)) if is_path(m)]  # noqa: PTH207
        if matches:
            return [file for match in matches for file in files_named(match)]
    raise UsageError(f"There is no file or folder {selector}.", "Check the path and the spelling.")


def plan_for(files: Iterable[Path]) -> Plan:
    files = list(dict.fromkeys(files))
    modules = [file for file in files if not reader_of(file)]
    folders = list(dict.fromkeys(file.parent for file in modules))
    tops = list(dict.fromkeys(top for folder in folders if (top := top_package(folder))))
    own = [folder for folder in folders if not folder.is_relative_to(BUNDLE / DERIVATIONS)]
    roots = [_import_root(folder) for folder in own]
    roots += [top.parent for top in tops if top != BUNDLE / DERIVATIONS]
    here = Path.cwd().resolve()
    # The bundled derivations need the bundled numerics, whatever lies in the working directory.
    near = [*roots, here] if own else []
    homes = [(name, str(_home(name, [*tops, *(r / name for r in near)]))) for name in _BUNDLED]
    siblings = [file for top in tops for file in sources_in(top) if not reader_of(file)]
    return Plan(
        files=tuple(map(str, files)),
        siblings=tuple(map(str, siblings)) if set(siblings) - set(files) else (),
        roots=tuple(map(str, dict.fromkeys(roots))),
        homes=tuple(homes),
        here=str(here),
    )


def top_package(folder: Path) -> Path | None:
    """The outermost package that `folder` belongs to. `derivations` needs no __init__.py."""
    top = None
    for ancestor in (folder, *folder.parents):
        if not (ancestor / "__init__.py").is_file():
            break
        top = ancestor
    start = top or folder
    return next((a for a in (start, *start.parents) if a.name == DERIVATIONS), top)


def sources_in(folder: Path) -> Iterator[Path]:
    """The modules and manuscripts under `folder`, in the order of their names or of `__all__`."""
    try:
        entries = [entry for entry in os.scandir(folder) if not entry.name.startswith((".", "#"))]
    except OSError as error:
        raise UsageError(
            f"{folder} cannot be read: {error.strerror}.", "Check its rights."
        ) from None
    listed = ["__init__", *_listed(folder / "__init__.py")]

    def position(entry: os.DirEntry[str]) -> tuple[int, Sequence[object]]:
        stem = entry.name.removesuffix(".py")
        return listed.index(stem) if stem in listed else len(listed), natural(entry.name)

    for entry in sorted(entries, key=position):
        path = folder / entry.name
        if entry.is_dir():
            foreign = entry.name in _FOREIGN_FOLDERS or os.path.exists(path / "pyvenv.cfg")  # noqa: PTH110
            if not foreign and not (entry.is_symlink() and _leads_back(path)):
                yield from sources_in(path)
        elif _stands_alone(path):
            yield path.resolve()


def _stands_alone(path: Path) -> bool:
    found = format_of(path)
    # R Markdown's suffix has a capital, but Python imports no .PY file.
    return bool(found and (found.shared or path.suffix.islower()) and found.stands_alone(path))


def natural(text: str) -> list[tuple[int, int, str]]:
    """A sorting key under which 2 comes before 10, and 10 before appendix A."""
    pieces = re.findall(r"([0-9]{1,18})|([^0-9.]+)", text)
    return [(0, int(number), "") if number else (1, 0, word) for number, word in pieces]


_BUNDLED = (DERIVATIONS, NUMERICS)


def _home(name: str, candidates: Iterable[Path]) -> Path:
    for candidate in candidates:
        if candidate.name == name and candidate.is_dir() and any(candidate.rglob("*.py")):
            return candidate
        if candidate.name == name and candidate.with_suffix(".py").is_file():
            return candidate
    return BUNDLE / name


def _import_root(folder: Path) -> Path:
    """Where Python would start from, were the file run as a script or as part of its package."""
    while (folder / "__init__.py").is_file() and folder != folder.parent:
        folder = folder.parent
    return folder


def _is_folder_of_sources(name: str) -> bool:
    """A folder `gardner` that holds only pictures must not hide the derivation of that name."""
    return os.path.isdir(name) and (name in (".", "..") or any(sources_in(Path(name))))  # noqa: PTH112


def _is_stem(name: str) -> bool:
    """After `stepcheck new spins`, the selector `spins` finds spins.py."""
    with suppress(OSError, ValueError):
        return b"Derivation(" in Path(f"{name}.py").read_bytes()
    return False


def _leads_back(link: Path) -> bool:
    target = link.resolve()
    return any(parent.resolve().is_relative_to(target) for parent in link.absolute().parents)


def _listed(initialiser: Path) -> list[str]:
    """The names in its `__all__`, read without running it."""
    with suppress(OSError, SyntaxError, ValueError, TypeError):
        for node in ast.parse(initialiser.read_bytes()).body:
            match node:
                case ast.Assign([ast.Name("__all__")], names) | ast.AnnAssign(
                    ast.Name("__all__"), value=ast.expr() as names
                ):
                    return list(ast.literal_eval(names))
    return []

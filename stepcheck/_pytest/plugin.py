"""The hooks. Every pytest run loads them, so they import the engine only when it is needed."""

import re
from collections.abc import Generator
from functools import cache
from pathlib import Path
from typing import Any

import pytest

from stepcheck._run.load.formats import format_of, reader_of

_IMPORTS_STEPCHECK = re.compile(rb"^\s*(from|import)\s+stepcheck\b", re.MULTILINE)
_STATES_STEPS = re.compile(rb"\bDerivation\(|\.(claim|implements)\(")
_HAS_TESTS = re.compile(rb"^(async def test|def test|class Test)", re.MULTILINE)


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini(
        "stepcheck_options",
        "Options of the stepcheck command for the steps, such as: --strict --timeout 60",
        type="args",
    )


# The old style of wrapper, because the new one would break every run of an older pytest.
@pytest.hookimpl(hookwrapper=True)
def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> Generator[None, Any, None]:
    outcome = yield
    if outcome.excinfo is None and _is_for_us(file_path, parent.session):
        if _is_for_another(file_path, outcome.get_result()):
            return
        from stepcheck._pytest.items import DerivationFile

        # pytest imports any file that it is given by name. That is for the workers to do.
        has_tests = _HAS_TESTS.search(_text(file_path))
        others = [c for c in outcome.get_result() if has_tests or type(c) is not pytest.Module]
        outcome.force_result([*others, DerivationFile.from_parent(parent, path=file_path)])


def _is_for_us(path: Path, session: pytest.Session) -> bool:
    named = session.isinitpath(path)
    found = format_of(path)
    if found is None or found.read or not found.stands_alone(path):
        return named and reader_of(path) is not None
    root = session.config.rootpath
    folders = [folder for folder in path.parents if named or not root.is_relative_to(folder)]
    # What lies among the tests is their material, and often false on purpose.
    if not named and any(folder.name in ("test", "tests") for folder in folders):
        return False
    home = next(
        (f for f in (*folders, root) if f.name == "derivations" and f in path.parents), None
    )
    if home is not None:
        return _uses_stepcheck(home, "**/*.py")
    return bool(_STATES_STEPS.search(_text(path))) and _uses_stepcheck(path.parent, "*.py")


def _is_for_another(path: Path, collectors: list[pytest.Collector]) -> bool:
    """Whoever names a notebook for nbval, or a README for doctest, has not asked for us."""
    found = format_of(path)
    if found is None or not found.shared or found.stands_alone(path):
        return False
    # pytest gives every named .rst file to doctest, even one with no example.
    return any(type(c).__name__ != "DoctestTextfile" or b">>>" in _text(path) for c in collectors)


@cache
def _uses_stepcheck(folder: Path, pattern: str) -> bool:
    return any(_IMPORTS_STEPCHECK.search(_text(path)) for path in folder.glob(pattern))


def _text(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError:
        return b""

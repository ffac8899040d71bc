"""Read from compiled code which globals and modules it can reach, and whether those are enough."""

import dis
import math
import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile
from types import CodeType

from stepcheck._run.plan import BUNDLE, NUMERICS

# Modules whose functions depend only on their arguments, or on files that `outside` sees opened.
# A seeded generator is repeatable, and an unseeded one was never the same twice: neither is stale.
_PREDICTABLE = frozenset(
    {"stepcheck", "sympy", "mpmath", "flint", "z3", "numpy", "scipy", "gmpy2", "matplotlib"}
    | {"__future__", "abc", "array", "bisect", "builtins", "cmath", "collections", "contextlib"}
    | {"contextvars", "copy", "copyreg", "csv", "dataclasses", "decimal", "enum", "fractions"}
    | {"functools", "graphlib", "gzip", "hashlib", "heapq", "io", "itertools", "json", "math"}
    | {"numbers", "operator", "pathlib", "random", "re", "reprlib", "statistics", "string"}
    | {"struct", "textwrap", "threading", "thread", "types", "typing", "unicodedata"}
    | {"warnings", "zipfile", "zlib"}
)
# Names through which even those reach code or facts that no one can list beforehand.
_HIDDEN_INPUTS = frozenset(
    {"eval", "exec", "__import__", "globals", "__globals__", "__builtins__", "__subclasses__"}
    | {"exists", "is_file", "is_dir", "stat", "lstat", "cwd", "home", "expanduser", "input"}
    | {"SystemRandom", "os", "sys", "environ"}
)
# The bundled sampler spreads seeded trials over processes with these, and gives them no say in its
# result. A user's processes could read anything, unseen.
_SHARING_OUT = frozenset({"concurrent", "loky", "signal", "threadpoolctl"})
_IMPORT = dis.opmap["IMPORT_NAME"]


@dataclass(frozen=True)
class Import:
    module: str
    level: int
    names: tuple[str, ...]


def is_predictable(module: str) -> bool:
    return module.partition(".")[0].lstrip("_") in _PREDICTABLE or module == "__future__"


def only_shares_out_work(module: str, importing_file: str) -> bool:
    bundled = importing_file.startswith(f"{BUNDLE / NUMERICS}{os.sep}")
    return bundled and module.partition(".")[0] in _SHARING_OUT


def uses_hidden_inputs(code: CodeType) -> bool:
    return any(not _HIDDEN_INPUTS.isdisjoint(inner.co_names) for inner in nested(code))


def nested(code: CodeType) -> Iterator[CodeType]:
    """`code` and the functions, classes and comprehensions within it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested(constant)


@lru_cache(maxsize=4096)
def imports(code: CodeType) -> tuple[Import, ...]:
    """Every import statement in `code`, however deep in a function it waits."""
    found = []
    for inner in nested(code):
        # Imports stand near the top, and reading instructions is slow.
        last = 2 * inner.co_code[::2].rfind(_IMPORT)
        if last >= 0:
            steps = _instructions(inner, last)
            found += [
                Import(step.argval, steps[index - 2].argval, steps[index - 1].argval or ())
                for index, step in enumerate(steps)
                if step.opcode == _IMPORT
            ]
    return tuple(found)


@lru_cache(maxsize=4096)
def dotted_names(code: CodeType) -> tuple[tuple[str, ...], ...]:
    """Each global that `code` loads, with the attributes that it then takes: ("np", "sum")."""
    found: list[list[str]] = []
    for inner in nested(code):
        continues = False
        for step in _instructions(inner):
            if step.opname in ("LOAD_GLOBAL", "LOAD_NAME", "LOAD_FROM_DICT_OR_GLOBALS"):
                found.append([step.argval])
                continues = True
            elif continues and step.opname in ("LOAD_ATTR", "LOAD_METHOD"):
                found[-1].append(step.argval)
            else:
                continues = False
    return tuple(dict.fromkeys(map(tuple, found)))


def _instructions(code: CodeType, last: float = math.inf) -> list[dis.Instruction]:
    steps = takewhile(lambda step: step.offset <= last, dis.get_instructions(code))
    return [step for step in steps if step.opname != "EXTENDED_ARG"]

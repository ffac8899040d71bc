"""Imports run one way: each package may import only those that are listed for it."""

import ast
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
BASE = "_hooks _glyphs _time_limit _results"
MODEL = f"{BASE} _model"
JUDGE = f"{MODEL} _typeset _prove _evaluate _judge"
ALLOWED = {
    "_hooks": "",
    "_glyphs": "",
    "_time_limit": "",
    "_results": "_hooks",
    "_model": BASE,
    "_typeset": MODEL,
    "_prove": MODEL,
    "_evaluate": MODEL,
    "_judge": JUDGE,
    "_diagnose": JUDGE,
    "_manuscript": f"{JUDGE} _diagnose",
    "_run": f"{MODEL} _evaluate _judge _diagnose _manuscript",
    "_report": BASE,
    "_lesson": f"{MODEL} _typeset _run _report",
    "_cli": f"{BASE} _run _report _lesson stepcheck numerics",
    "_pytest": f"{BASE} _run _report _cli",
    "_interactive": f"{MODEL} _run _report _lesson",
    "__main__": "_cli",
    "stepcheck": f"{MODEL} _evaluate _run _lesson _interactive",
    "numerics": "",
    "derivations": "stepcheck numerics",
}
NEVER = {"numerics": "sympy", "_evaluate": "z3", "_results": "sympy", "_report": "sympy"}

FILES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for top in ("stepcheck", "numerics", "derivations")
    for path in (ROOT / top).rglob("*.py")
}


def imports(source, package):
    """Wherever they stand: at the top, in a function, or under TYPE_CHECKING."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            for alias in node.names:
                yield name if (name := f"{module}.{alias.name}") in FILES else module


GRAPH = {
    name: set(imports(path.read_text("utf-8"), ".".join(path.relative_to(ROOT).parent.parts)))
    for name, path in FILES.items()
}


def layer(module):
    top, *rest = module.split(".")
    return rest[0] if top == "stepcheck" and rest else top


@pytest.mark.parametrize("name", sorted(set(map(layer, FILES))))
def test_a_package_imports_only_what_it_may(name):
    allowed = {name, *ALLOWED[name].split()}
    wrong = [
        (module, other)
        for module, others in GRAPH.items()
        if layer(module) == name
        for other in others
        if (layer(other) not in allowed if other in FILES else layer(other) == NEVER.get(name))
    ]
    assert wrong == []


def circle(graph):
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return error.args[1]
    return None


def test_no_files_import_one_another_in_a_circle():
    assert circle(GRAPH) is None


def test_nor_do_the_folders_of_a_package():
    def folder(module):
        return FILES[module].parent.relative_to(ROOT).parts

    folders = {folder(module): set() for module in FILES}
    for module, others in GRAPH.items():
        inner = (folder(other) for other in others if other in FILES and len(folder(other)) > 2)
        folders[folder(module)] |= set(inner) - {folder(module)}
    assert circle(folders) is None


def test_relative_imports_and_those_inside_functions_are_seen():
    source = "def f():\n    from .. import _prove\n    from .step import judge_step"
    assert list(imports(source, "stepcheck._judge")) == [
        "stepcheck._prove",
        "stepcheck._judge.step",
    ]
    assert circle({"a": {"b"}, "b": {"a"}})

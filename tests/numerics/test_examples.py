import doctest
from pathlib import Path

import pytest

from numerics import cover, empirical, gardner, multiplets

DOCS = Path(__file__).parents[2] / "docs"


@pytest.mark.parametrize("module", [cover, multiplets, gardner, empirical])
def test_docstrings(module):
    failed, attempted = doctest.testmod(module)
    assert attempted > failed == 0


@pytest.mark.parametrize("page", ["numerics.md", "experiments.md"])
def test_pages(page):
    failed, attempted = doctest.testfile(str(DOCS / page), module_relative=False, encoding="utf-8")
    assert attempted > failed == 0

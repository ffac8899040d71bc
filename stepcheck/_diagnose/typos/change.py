"""Put an edit into words: "with −2(k − 1)Ψ₁ in place of −2kΨ₁"."""

from collections.abc import Iterator
from dataclasses import replace

from sympy import Basic, Expr, Limit, preorder_traversal

from stepcheck._diagnose.typos import Edit
from stepcheck._diagnose.typos.trees import (
    UNBUILDABLE,
    Path,
    Role,
    at,
    declared_at,
    is_name,
    replaced,
    settled,
    sites,
)
from stepcheck._model.constructs import LOOPS
from stepcheck._results import Formula
from stepcheck._typeset import formula
from stepcheck._typeset.arithmetic import as_written

# A piece of this length can be taken in at a glance, and two fit on a line.
GLANCE = 32


def phrase(*pieces: str | Formula) -> Formula:
    """Words and mathematics in turn. The words are ASCII."""
    text = "".join(piece if isinstance(piece, str) else piece.text for piece in pieces)
    return Formula(text, "".join(p if isinstance(p, str) else p.ascii for p in pieces))


def describe(edit: Edit, where: str = "", manuscript: bool = False) -> Formula:
    """`where` names the formula: "on the left"."""
    suffix = f" {where}" if where else ""
    with as_written(manuscript):
        (path, new), *others = edit.changes
        exchanged = next((other for _, other in others if other != new), None)
        if exchanged is not None:
            return phrase("with ", formula(exchanged), " and ", formula(new), " exchanged", suffix)
        if (depth := declared_at(edit.whole, path)) is not None:
            return phrase(_in_distribution(edit, path, depth), suffix)
        if others:
            how_many = "both" if len(others) == 1 else f"all {len(edit.changes)}"
            suffix = f" in {how_many} places{suffix}"
        before, after, what = _piece(edit, path, new, manuscript)
        return phrase("with ", after, " in place of ", before, what, suffix)


def _in_distribution(edit: Edit, path: Path, depth: int) -> Formula:
    """A formula shows only the name of a random variable, so the parameter is shown alone."""
    variable = at(edit.whole, path[:depth])
    start = next(
        s.path for s in sites(variable) if s.path and s.path == path[depth:][: len(s.path)]
    )
    start = path[:depth] + start
    inner = tuple((p[len(start) :], new) for p, new in edit.changes if p[: len(start)] == start)
    words = describe(replace(edit, whole=at(edit.whole, start), changes=inner))
    return phrase(words, " in the distribution of ", formula(variable.symbol))


def _piece(edit: Edit, path: Path, new: Expr, manuscript: bool) -> tuple[Formula, Formula, str]:
    """The innermost whole term around the change that a reader can find, before and after."""
    best = None
    for start in _enclosing(edit.whole, path):
        old = at(edit.whole, start)
        try:
            draft = replaced(old, path[len(start) :], new)
            pair = formula(old), formula(draft if manuscript else settled(draft, edit.whole))
        except UNBUILDABLE:
            continue
        if pair[0] == pair[1]:
            continue
        if (
            best is not None
            and len(pair[0].text) > GLANCE
            and (end := _which_end(edit.whole, path))
        ):
            return *best, end
        if best is not None and len(pair[0].text) > 2 * GLANCE:
            break
        best = pair
        copies = sum(node == old for node in preorder_traversal(edit.whole))
        if copies <= len(edit.changes) and not (is_name(old) and start):
            break
    return *(best or (formula(at(edit.whole, path)), formula(new))), ""


def _enclosing(whole: Expr, path: Path) -> Iterator[Path]:
    """From the inside out. A factor is shown with its product, an exponent with its base."""
    inner = (Role.FACTOR, Role.BASE, Role.EXPONENT, Role.INDEX, Role.ORDER)
    around = [site for site in sites(whole) if site.path == path[: len(site.path)]]
    for site, parent in zip(around[::-1], [*around[-2::-1], None], strict=True):
        if parent is None or site.role not in inner or len(formula(parent.node).text) > GLANCE:
            yield site.path


def _which_end(whole: Basic, path: Path) -> str:
    """Words for the end of a range that `path` leads into; none if it leads elsewhere."""
    for depth in reversed(range(len(path))):
        node, position = at(whole, path[:depth]), path[depth]
        if not isinstance(node, LOOPS):
            continue
        if position == 0:
            return ""
        if isinstance(node, Limit):
            return " under the limit"
        end = "lower" if path[depth + 1] < len(node.args[position]) - 1 else "upper"
        return f" in the {end} end of the {type(node).__name__.lower()}"
    return ""

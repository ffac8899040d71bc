"""Which letters of a link are functions, which are random, and which are constants.

A text seldom says. Where in doubt a letter varies, since a link then has more to satisfy.
"""

import re
from collections.abc import Iterable, Iterator

import sympy
from sympy import Basic, Derivative, Indexed, Symbol, Tuple
from sympy.core.function import AppliedUndef

from stepcheck._diagnose.typos.trees import size
from stepcheck._manuscript.parse import notation, written
from stepcheck._manuscript.parse import vocabulary as v
from stepcheck._manuscript.parse.notation import role_of
from stepcheck._manuscript.step import Fact, ManuscriptStep, Nature, Standing
from stepcheck._manuscript.tex.limits import Unreadable
from stepcheck._model.constructs import variables_of
from stepcheck._model.nodes import Unstated

_USUALLY_RANDOM = re.compile(rf"[{v.RANDOM_LETTERS}](bold|bar|tilde|hat)*(_.*|\[\])?")
_USUALLY_CONSTANT = re.compile(r"[abct](bold)?(_.*|\[\])?")
_USUALLY_VARYING = re.compile(r"[fgp-z](_.*|\[\])?$|.+?(bold|vec)")


def is_open(term: Basic) -> bool:
    """Whether it is a sum, a product or an integral whose range is not stated."""
    is_loop = isinstance(term, sympy.Sum | sympy.Product | sympy.Integral)
    return is_loop and isinstance(term.limits[0][-1], Unstated)


def dependences(
    step: ManuscriptStep, facts: Iterable[Fact], parts: set[Basic], varied: frozenset[str]
) -> dict[str, tuple[Symbol, ...]]:
    """The letters that are functions, each with its variables."""
    found: dict[str, set[str]] = {}
    near = [f for f in facts if f.is_equation and f.distance < 3 and f.standing < Standing.LAPSED]
    for fact in [*reversed(near), *near] if varied else ():
        names = written.free_names(fact.right)
        if (fact.left.is_Symbol and fact.head) or isinstance(fact.left, Indexed):
            inner = names.union(*(found.get(name, ()) for name in names)) & varied
            inner -= written.free_names(fact.left)
            found.setdefault(written.key_of(fact.left) or "", set()).update(inner)
    for name, trait in step.having(Nature.VARYING).items():
        said = written.free_names(Tuple(*trait.details)) or varied
        found.setdefault(name, set()).update(said & varied)
    constants = step.having(Nature.CONSTANT)
    slopes = (part for part in parts if isinstance(part, Derivative))
    for derivative in sorted(
        slopes, key=lambda slope: (size(slope), sympy.default_sort_key(slope))
    ):
        sequences = (name for name in written.mentioned(derivative.expr) if name.endswith("[]"))
        names = written.free_names(derivative.expr).union(sequences)
        variables = {variable.name for variable in variables_of(derivative)}
        shown = names.union(*(found.get(name, ()) for name in names))
        varying = names & set(step.varying) if variables <= shown else names
        if variables.isdisjoint(names):  # the y of d(xy)/dt, and not the m of d(mv)/dt
            varying |= {name for name in names if _USUALLY_VARYING.match(name)}
        for name in varying - constants.keys():
            found.setdefault(name, set()).update(variables)
    for total in (part for part in parts if isinstance(part, sympy.Integral)):
        names, variable = written.free_names(total.function), total.variables[0].name
        if variable not in names.union(*(found.get(name, ()) for name in names)):
            # Between limits it may be a constant, unless an equation ties it to the variable.
            tied = (each for f in near if variable in (each := written.free_names(f.condition)))
            varying = names if is_open(total) else names & frozenset().union(*tied)
            for name in varying - constants.keys():
                found.setdefault(name, set()).add(variable)
    depends = {name: tuple(map(written.real, sorted(found[name]))) for name in found if found[name]}
    depends |= {name: trait.details for name, trait in step.having(Nature.FUNCTION).items()}
    for call in (part for part in parts if isinstance(part, AppliedUndef) and not role_of(part)):
        if call.name in depends and all(place.is_Symbol for place in call.args):
            depends[call.name] = call.args
    return {name: places for name, places in depends.items() if name not in varied}


def random_names(
    step: ManuscriptStep, link: Basic, parts: set[Basic], groups: list[frozenset[str]]
) -> frozenset[str]:
    """Everything in a mean is random, unless it also stands outside all means, or counts."""
    means = [part for part in parts if role_of(part) in notation.AVERAGES]
    if not means:
        return frozenset()
    inside = written.mentioned(Tuple(*means)) - {mean.name for mean in means}
    ranges = (p.limits[0] for p in parts if isinstance(p, sympy.Sum | sympy.Product))
    counts = written.free_names(Tuple(*ranges, *(p for p in parts if isinstance(p, Indexed))))
    said = step.having(Nature.RANDOM).keys()
    if not counts.isdisjoint(said):
        raise Unreadable("a random number of terms is not read")
    random = {n for n in inside if n.removesuffix("[]") in said or _USUALLY_RANDOM.fullmatch(n)}
    fixed = step.having(Nature.CONSTANT).keys() | _outside(link)
    fixed |= {name for name in inside if random and _USUALLY_CONSTANT.fullmatch(name)}
    averaged = [written.free_names(mean) for mean in means]
    if len(random) > 1 and any(random <= group for group in groups):
        # As the θ of 𝔼[exp(θX)] 𝔼[exp(θY)].
        fixed |= {n for n in inside if n[0].islower() and all(n in each for each in averaged)}
    return (inside - fixed | random) - counts


def _outside(term: Basic) -> Iterator[str]:
    if role_of(term) not in notation.AVERAGES and not notation.is_sealed(term):
        yield from filter(None, [written.key_of(term)])
        for part in term.args[isinstance(term, Indexed) :]:
            yield from _outside(part)

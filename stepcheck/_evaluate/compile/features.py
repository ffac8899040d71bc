"""Read from a formula where it may do something: kinks, poles, jumps, knees and peaks.

This only guides the choice of probes and of quadrature nodes. No value comes from here.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import lru_cache
from itertools import combinations

import sympy
from sympy import Basic, Expr, S, Symbol
from sympy.concrete.expr_with_limits import ExprWithLimits
from sympy.core.function import AppliedUndef

from stepcheck._evaluate.functions.traits import Trait, traits
from stepcheck._model.binding import free_variables, substitute
from stepcheck._model.constructs import BINDERS, LOOPS
from stepcheck._model.inert import evaluated
from stepcheck._model.nodes import Average, Maximum, Remainder, Root, VectorIntegral
from stepcheck._model.quantity import Definition, Definitions, Quantity


class FeatureKind(Enum):
    KINK = auto()  # not analytic where the indicator is zero
    STEP = auto()  # not analytic where the indicator is an integer
    KNEE = auto()  # changes fastest where the indicator is zero or stationary
    WAVE = auto()  # oscillates, with the indicator as its phase
    POLE = auto()  # may be unbounded where the indicator is zero; always beside a kink or a step


@dataclass(frozen=True)
class Feature:
    kind: FeatureKind
    indicator: Expr  # the expression that tells where
    indirect: bool = False  # inferred from what a bound variable meets, so often a false alarm


_DATA = (sympy.Indexed, AppliedUndef)
DEEPEST_DEFINITION = 4
MOST_KINKS = 6  # of one body, that are followed to the ends of its range


def _factors(indicator: Expr) -> Iterator[Expr]:
    """Simpler expressions that vanish where `indicator` has a zero or a pole."""
    if indicator.is_Mul:
        for factor in indicator.args:
            yield from _factors(factor)
    elif (indicator.is_Pow and indicator.exp.is_number) or isinstance(indicator, sympy.Abs):
        yield from _factors(indicator.args[0])
    elif Trait.NEVER_ZERO not in traits(indicator) and free_variables(indicator):
        yield indicator


def _indicators(kind: FeatureKind, indicator: Expr) -> list[Expr]:
    at_zeros = kind in (FeatureKind.KINK, FeatureKind.POLE)
    return list(_factors(indicator)) if at_zeros else [indicator]


def _own(term: Basic) -> Iterator[tuple[FeatureKind, Expr]]:
    name, arguments = type(term).__name__, term.args
    if isinstance(term, sympy.Rel | sympy.KroneckerDelta):
        if not any(side.is_Matrix or side.is_infinite for side in arguments[:2]):
            yield FeatureKind.KINK, arguments[0] - arguments[1]
    elif isinstance(term, sympy.Max | sympy.Min):
        yield from ((FeatureKind.KINK, a - b) for a, b in combinations(arguments, 2))
    elif isinstance(term, sympy.Pow):
        if not (term.exp.is_Integer and term.exp > 0):
            yield FeatureKind.KINK, term.base
            if not term.exp.is_nonnegative:
                yield FeatureKind.POLE, term.base
        if not term.exp.is_number:
            yield FeatureKind.KNEE, term.exp
            if not (term.base.is_Atom and term.base.is_positive):
                turn = sympy.arg(term.base, evaluate=False)
                yield FeatureKind.WAVE, sympy.Mul(term.exp, turn, evaluate=False)
    elif name in ("atan2", "Mod"):
        yield (
            (FeatureKind.KINK, arguments[0])
            if name == "atan2"
            else (FeatureKind.STEP, arguments[0] / arguments[1])
        )
        yield FeatureKind.KINK, arguments[1]
    elif isinstance(term, Quantity | AppliedUndef):
        return
    elif term.is_Function and arguments and isinstance(arguments[-1], Expr):
        yield from _of_function(term)


def _of_function(term: Expr) -> Iterator[tuple[FeatureKind, Expr]]:
    name, has, first, last = type(term).__name__, traits(term), term.args[0], term.args[-1]
    if has & (Trait.KINK_AT_ZERO | Trait.LAST_KINK_AT_ZERO):
        yield FeatureKind.KINK, first if Trait.KINK_AT_ZERO in has else last
    if Trait.KINK_AT_ONES in has:
        yield from ((FeatureKind.KINK, last - 1), (FeatureKind.KINK, last + 1))
    if Trait.JUMPS_AT_INTEGERS in has:
        yield FeatureKind.STEP, first
    if name in ("tan", "sec", "cot", "csc"):
        yield FeatureKind.STEP, first / sympy.pi + (S.Half if name in ("tan", "sec") else 0)
        denominator = sympy.cos if name in ("tan", "sec") else sympy.sin
        yield FeatureKind.POLE, denominator(first, evaluate=False)
    if name in ("log", "coth", "csch", "gamma"):
        yield FeatureKind.POLE, first
    if name == "gamma" and not first.is_positive:  # it changes sign at its other poles
        yield FeatureKind.POLE, term
    if name == "zeta":
        yield FeatureKind.KINK, first - 1
    if name == "LambertW":
        yield FeatureKind.KINK, first + sympy.exp(-1)
    if Trait.KNEE in has:
        yield FeatureKind.KNEE, first
    if Trait.WAVE in has:
        yield FeatureKind.WAVE, last
    if name == "exp":
        yield FeatureKind.WAVE, sympy.im(first, evaluate=False)
    if name in ("fresnels", "fresnelc"):
        yield FeatureKind.WAVE, first**2 * sympy.pi / 2
    if name in ("airyai", "airybi"):
        yield FeatureKind.WAVE, sympy.re((-first) ** sympy.Rational(3, 2) * 2 / 3, evaluate=False)


def _entering(loop: Expr, kinks: list[Expr]) -> Iterator[Expr]:
    """Indicators of the body at the ends of the range, and in its middle."""
    for variable, *ends in loop.limits:
        places = [end for end in ends if not end.is_infinite]
        if isinstance(loop, sympy.Integral) and len(places) == 2:
            places.append((places[0] + places[1]) / 2)
        kinks = [_placed(kink, variable, place) for kink in kinks[:MOST_KINKS] for place in places]
    yield from kinks


def _degenerate(limit: Expr, kinks: list[Expr]) -> Iterator[Expr]:
    """These vanish where a term that decides the limit drops out, or stops growing."""
    body, variable, target, _ = limit.args
    if not target.is_infinite:
        yield from (_placed(kink, variable, target) for kink in kinks[:MOST_KINKS])
    yield from _unit_ratios(body, variable)
    for node in sympy.preorder_traversal(body):
        if not isinstance(node, Expr) or node.is_Matrix or variable not in free_variables(node):
            continue
        if node.is_Add or node.is_Mul:
            coefficients: dict[Expr, Expr] = {}
            for summand in sympy.Add.make_args(node):
                coefficient, rest = summand.as_independent(variable, as_Add=False)
                coefficients[rest] = coefficients.get(rest, S.Zero) + coefficient
            yield from (each for rest, each in coefficients.items() if rest != 1)


def _unit_ratios(body: Expr, variable: Symbol) -> Iterator[Expr]:
    """These vanish where a power of `variable` stops shrinking."""
    for node in sympy.preorder_traversal(body):
        if node.is_Pow and variable in free_variables(node.exp) - free_variables(node.base):
            yield from (node.base - 1, node.base + 1)


def _placed(indicator: Expr, variable: Symbol, place: Expr) -> Expr:
    return substitute(indicator, {variable: place})


def _indirect(binder: Expr, found: list[Feature]) -> Iterator[Feature]:
    """The kinks and steps in the free variables that come of a bound one."""
    free = free_variables(binder)
    bound = [each for each in dict.fromkeys(found) if not free_variables(each.indicator) <= free]
    kinks, steps = (
        [each.indicator for each in bound if each.kind is kind]
        for kind in (FeatureKind.KINK, FeatureKind.STEP)
    )
    if not isinstance(binder, sympy.Limit):
        yield from (Feature(FeatureKind.STEP, each, True) for each in _entering(binder, steps))
    places = list((_degenerate if isinstance(binder, sympy.Limit) else _entering)(binder, kinks))
    if isinstance(binder, sympy.Sum) and _is_process(binder):
        places += [at for index in binder.variables for at in _unit_ratios(binder.function, index)]
    for each in places:
        if not is_costly(each):
            yield from (Feature(FeatureKind.KINK, factor, True) for factor in _factors(each))


@lru_cache(maxsize=20_000)
def _written(term: Basic) -> tuple[tuple[Feature, ...], tuple[Quantity, ...]]:
    """The features of `term` itself, and the quantities applied in it."""
    found: list[Feature] = []
    applied = [term] if isinstance(term, Quantity) else []
    for kind, indicator in _own(term):
        found += [
            Feature(kind, each) for each in _indicators(kind, indicator) if free_variables(each)
        ]
    for argument in term.args:
        inner = _written(argument)
        found += inner[0]
        applied += inner[1]
    if isinstance(term, BINDERS):
        free = free_variables(term)
        if isinstance(term, sympy.Limit):  # it can sharpen a knee into a kink: tanh(gx) → sgn x
            knees = [feature.indicator for feature in found if feature.kind is FeatureKind.KNEE]
            found += [Feature(FeatureKind.KINK, each) for knee in knees for each in _factors(knee)]
        if isinstance(term, ExprWithLimits | sympy.Limit) and free:
            found += list(_indirect(term, found))
        found = [feature for feature in found if free_variables(feature.indicator) <= free]
        applied = [quantity for quantity in applied if free_variables(quantity) <= free]
    return tuple(dict.fromkeys(found)), tuple(dict.fromkeys(applied))


@lru_cache(maxsize=20_000)
def _moved(term: Expr, definition: Definition, arguments: tuple[Expr, ...]) -> Expr:
    return substitute(term, dict(zip(definition.parameters, arguments, strict=True)), evaluated)


def is_inlined(applied: Quantity, definitions: Definitions) -> Definition | None:
    """Its definition, if that is a formula without recursion."""
    definition = definitions.get(type(applied))
    plain = definition and definition.body is not None and not definition.body.has(type(applied))
    return definition if plain else None


def inlined(term: Expr, definitions: Definitions) -> Expr:
    """`term` with its short definitions written out."""
    for _ in range(DEEPEST_DEFINITION):
        bodies = {
            applied: _moved(definition.body, definition, applied.args)
            for applied in _written(term)[1]
            if (definition := is_inlined(applied, definitions))
            and not definition.body.has(*BINDERS)  # type: ignore[union-attr]
        }
        if not bodies:
            break
        term = _replaced(term, tuple(bodies.items()))
    return term


@lru_cache(maxsize=20_000)
def _replaced(term: Expr, bodies: tuple[tuple[Quantity, Expr], ...]) -> Expr:
    return term.xreplace(dict(bodies))


def features(term: Basic, definitions: Definitions, depth: int = 0) -> list[Feature]:
    """Those of `term` and of the definitions in it, in terms of its free variables."""
    own, applied = _written(term)
    found = list(own)
    for quantity in applied if depth < DEEPEST_DEFINITION else ():
        if (definition := is_inlined(quantity, definitions)) is not None:
            for feature in features(definition.body, definitions, depth + 1):
                moved = _moved(feature.indicator, definition, quantity.args)
                found.append(replace(feature, indicator=moved))
    written = (
        replace(each, indicator=indicator)
        for each in sorted(found, key=lambda feature: feature.indirect)
        for indicator in _indicators(each.kind, inlined(each.indicator, definitions))
    )
    return [each for each in dict.fromkeys(written) if free_variables(each.indicator)]


@lru_cache(maxsize=20_000)
def degree(term: Basic, variable: Symbol) -> int | None:
    """A bound on its degree, if `term` is visibly a polynomial along the real line."""
    if variable not in free_variables(term):
        return 0
    if term == variable:
        return 1
    if isinstance(term, sympy.re | sympy.im | sympy.conjugate):
        return degree(term.args[0], variable)
    if term.is_Pow and term.exp.is_Integer and term.exp > 0:
        inner = degree(term.base, variable)
        return None if inner is None else inner * int(term.exp)
    if isinstance(term, sympy.Sum) and not _is_process(term):
        is_fixed = variable not in free_variables(sympy.Tuple(*term.limits))
        return degree(term.function, variable) if is_fixed else None
    if term.is_Add or term.is_Mul:
        degrees = [degree(argument, variable) for argument in term.args]
        if None not in degrees:
            return max(filter(None, degrees)) if term.is_Add else sum(filter(None, degrees))
    return None


@lru_cache(maxsize=20_000)
def is_costly(term: Basic) -> bool:
    """Whether it holds something that should not be evaluated hundreds of times."""
    return bool(term.has(Quantity, sympy.Derivative, sympy.MatrixExpr, *BINDERS))


def is_analytic(term: Basic) -> bool:
    """Whether it is visibly made without cases, steps or anything that hides them."""
    smooth = Trait.MEROMORPHIC | Trait.WAVE
    return not is_costly(term) and all(traits(f) & smooth for f in term.atoms(sympy.Function))


def constants(term: Basic, variables: frozenset[Symbol]) -> Iterator[Expr]:
    """The largest cheap parts of `term` that are numbers once `variables` have values."""
    if isinstance(term, sympy.Indexed) or term.is_Matrix:
        return
    plain = isinstance(term, Expr) and not (term.has(*_DATA) or is_costly(term))
    if plain and free_variables(term) <= variables:
        yield term
    else:
        yield from (each for part in term.args for each in constants(part, variables))


def _is_process(node: Basic) -> bool:
    if isinstance(node, sympy.Sum | sympy.Product):
        return any(limit.has(S.Infinity, -S.Infinity) for limit in node.limits)
    return True


def is_slow(term: Basic, variable: Symbol, definitions: Definitions) -> bool:
    """Whether an infinite process or a counterpart is computed anew when the variable moves."""
    for node in term.atoms(Quantity, *LOOPS):
        if variable not in free_variables(node) or not _is_process(node):
            continue
        definition = definitions.get(type(node))
        if definition is None or (body := definition.body) is None:
            return True
        if body.has(type(node)):
            if any(map(_is_process, body.atoms(*LOOPS))):
                return True
            continue
        pairs = zip(definition.parameters, node.args, strict=True)
        if any(variable in free_variables(a) and is_slow(body, p, definitions) for p, a in pairs):
            return True
    return False


@lru_cache(maxsize=20_000)
def _processes(term: Basic) -> tuple[tuple[int, type[Quantity] | None], ...]:
    """For each quantity in `term`, and for None, how many infinite processes enclose it."""
    depth = 0
    if isinstance(term, sympy.Integral | sympy.Sum | sympy.Product):
        endless = [any(end.has(S.Infinity, -S.Infinity) for end in each) for each in term.limits]
        depth = len(endless) if isinstance(term, sympy.Integral) else sum(endless)
    found: dict[type[Quantity] | None, int] = {None: 0}
    if isinstance(term, Quantity):
        found[type(term)] = 0
    for argument in term.args:
        for inner, kind in _processes(argument):
            found[kind] = max(found.get(kind, 0), inner)
    extra = depth + isinstance(term, sympy.Limit | Root | Maximum | Remainder | VectorIntegral)
    if isinstance(term, Average) and not term.is_arbitrary:  # independent ones mostly factorise
        is_exact = term.variables[0].is_integer and not term.args[3].is_infinite
        extra = int(not (found[None] or is_exact))
    return tuple((inner + extra, kind) for kind, inner in found.items())


def nesting(term: Basic, definitions: Definitions, within: tuple[type, ...] = ()) -> int:
    """How deeply integrals, infinite sums and limits stand inside one another."""
    deepest = 0
    for depth, kind in _processes(term):
        definition = definitions.get(kind) if kind is not None and kind not in within else None
        if definition is not None and definition.body is not None:
            depth += nesting(definition.body, definitions, (*within, type(definition.head)))
        deepest = max(deepest, depth)
    return deepest

"""What makes a statement malformed whatever its truth."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import product

from sympy import (
    Add,
    Basic,
    Derivative,
    Dummy,
    Eq,
    Expr,
    Float,
    Indexed,
    Integral,
    Limit,
    MatrixSymbol,
    Mul,
    Piecewise,
    Pow,
    Rational,
    S,
    Subs,
    Sum,
    Symbol,
    Tuple,
)

from stepcheck._model.binding import free_variables, substitute
from stepcheck._model.constructs import BINDERS, LOOPS, variables_of
from stepcheck._model.inert import evaluated, is_random_symbol
from stepcheck._model.quantity import Definitions, Quantity
from stepcheck._model.shapes import fits
from stepcheck._model.statement import Statement
from stepcheck._model.terms import Every

Fault = tuple[str, str]  # the reason, and the remedy


def find_fault(parts: Sequence[Basic], definitions: Definitions) -> Fault | None:
    """The first fault in these formulas."""
    for part in parts:
        if floats := part.atoms(Float):
            return _float_fault(min(floats))
        if part.has(S.NaN):
            return "it contains nan: SymPy met 0/0 or oo - oo as it was built", "write a Limit"
        if any(not isinstance(limit.args[1], Symbol) for limit in part.atoms(Limit)):
            return "the variable of a limit is not a symbol", "write Limit(f(x), x, target)"
        faults = (_application_fault(applied, definitions) for applied in part.atoms(Quantity))
        if fault := min(filter(None, faults), default=None):
            return fault
        if early := _early_matrices(part, definitions):
            return (
                f"the matrix {early[0]} was used before its definition, so SymPy took it for "
                "a number and may have reordered its products",
                "define it first",
            )
        if fault := _binding_fault(part, inside=False):
            return fault
    return _namesake_fault(parts)


def _early_matrices(term: Basic, definitions: Definitions) -> list[Basic]:
    operands = (part for each in term.atoms(Add, Mul, Pow) for part in each.args)
    applied = sorted({part for part in operands if isinstance(part, Quantity)}, key=str)
    return [each for each in applied if getattr(definitions[type(each)].body, "is_Matrix", False)]


def shape_fault(statement: Statement) -> Fault | None:
    sizes = {size for m in Tuple(*statement.parts).atoms(MatrixSymbol) for size in m.shape}
    are_tied = any(isinstance(h, Eq) and not sizes.isdisjoint(h.args) for h in statement.given)
    if are_tied or not sizes or all(map(fits, statement.parts)):
        return None
    return "the shapes of its matrices do not fit", "check the transposes"


def _binding_fault(term: Basic, inside: bool) -> Fault | None:
    """What SymPy has done to a bound variable as it built `term`. It is `inside` arithmetic."""
    for variable in variables_of(term) if isinstance(term, BINDERS) else ():
        if fault := _namesake_fault([variable, *term.args[: 1 + isinstance(term, Every)]]):
            return fault
    if isinstance(term, Piecewise) and (leaked := _leaked(term)):
        return (
            f"a condition on {leaked} stands outside the sum or integral over {leaked}; "
            "SymPy moves it there when it builds one of these around another",
            "write the inner condition with Heaviside or KroneckerDelta, or define the inner part "
            "as a quantity",
        )
    if inside and isinstance(term, Subs) and _is_ambiguous(term):
        return (
            "two variables of a derivative get the same value in one Subs; SymPy takes the "
            "derivatives by either for equal, and may have merged them",
            "give them different symbols as values, and put Eq() of those in given=",
        )
    faults = (_binding_fault(part, inside=True) for part in term.args)
    return next(filter(None, faults), None)


def _leaked(cases: Piecewise) -> Symbol | None:
    tested = frozenset().union(*(free_variables(condition) for _, condition in cases.args))
    bound = {v for value, _ in cases.args for b in value.atoms(*LOOPS) for v in variables_of(b)}
    return min(tested & bound, key=str, default=None)


def _is_ambiguous(term: Subs) -> bool:
    return len(set(term.point)) < len(term.point) and bool(term.expr.has(Derivative))


def coupling_fault(statement: Statement) -> Fault | None:
    """The other symbols stand still while a variable moves, whatever a hypothesis says of them."""
    plain = statement.plain()
    equations = [free_variables(h) for h in statement.given if isinstance(h, Eq)]
    for term in sorted(Tuple(plain.lhs, plain.rhs).atoms(Derivative, Integral, Sum), key=str):
        body = free_variables(term.args[0])
        for variable, tied in product(variables_of(term), equations):
            if variable in tied - body and (still := min(tied & body, key=str, default=None)):
                return (
                    f"a hypothesis ties {still} to {variable}, but it is a symbol, and stands "
                    f"still in {term}",
                    f"make it a Function of {variable}, or put its formula in its place",
                )
    limits = sorted(plain.lhs.atoms(Limit) | plain.rhs.atoms(Limit), key=str)
    for limit, condition in product(limits, statement.given):
        _, variable, target, _ = limit.args
        tied = free_variables(condition)
        others = tied - {variable}
        is_also_free = variable in free_variables(plain.lhs) | free_variables(plain.rhs)
        if variable in tied and others and not is_also_free and not _lasts(condition, limit):
            return (
                f"the hypothesis {condition} ties {min(others, key=str)} to {variable}, "
                f"but it stands still while {variable} tends to {target}",
                f"write it in terms of {variable} in the formula, and drop that hypothesis",
            )
    return None


def _lasts(condition: Basic, limit: Limit) -> bool:
    """Whether it holds at the target whatever the other symbols are, as k ≤ n does at n = ∞."""
    _, variable, target, _ = limit.args
    try:
        return (
            not condition.has(Eq) and substitute(condition, {variable: target}, evaluated) is S.true
        )
    except (TypeError, ValueError):  # SymPy will not compare nan
        return False


def _float_fault(number: Float) -> Fault:
    exact = Rational(repr(float(number))) if abs(number) < 1e300 else Rational(number)
    short = exact.limit_denominator(1000)
    exact = short if short != 0 and float(short) == float(number) else exact
    remedy = str(exact) if exact.q == 1 else f"Rational({exact.p}, {exact.q})"
    return (
        f"it contains the float {float(number)!r}, which is not exact",
        f"write {remedy}; in Python, 1/2 is a float",
    )


def _application_fault(applied: Quantity, definitions: Definitions) -> Fault | None:
    name = type(applied).__name__
    definition = definitions.get(type(applied))
    if definition is None:
        return f"the quantity {name} is never defined", "give it a meaning with define()"
    if len(applied.args) != len(definition.parameters):
        return f"{applied} has the wrong number of arguments", f"it is defined as {definition.head}"
    return None


def _namesake_fault(parts: Iterable[Basic]) -> Fault | None:
    """Two symbols that print alike would make the statement shown differ from the one checked."""
    parts = list(parts)
    symbols = frozenset().union(*map(free_variables, parts))
    bases = {entry.base for part in parts for entry in part.atoms(Indexed)}
    bases |= {each for part in parts for each in part.atoms(Expr) if is_random_symbol(each)}
    for group in ([s for s in symbols if not isinstance(s, Dummy)], bases):
        for name, count in sorted(Counter(symbol.name for symbol in group).items()):
            if count > 1:
                return (
                    f"two different symbols are both named {name}: their assumptions differ",
                    "declare the symbol once, and use that one everywhere",
                )
    return None

"""The one table of syntax: what binds a variable, and how functions are written.

It says nothing of values. Each witness has its own tables for those.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import sympy
from sympy import Basic, Symbol

from stepcheck._model.nodes import Average, Gradient, Maximum, Remainder, Root, VectorIntegral
from stepcheck._model.terms import Every


@dataclass(frozen=True)
class Construct:
    """Something that acts on a body through a variable. The body is its first argument."""

    kind: type[Basic]
    variables: Callable[[Basic], Sequence[Symbol]]
    binds: bool = True  # the result no longer depends on the variable
    runs: bool = False  # the variable runs through many values, as in a sum
    is_condition: bool = False


CONSTRUCTS = (
    Construct(sympy.Sum, lambda term: term.variables, runs=True),
    Construct(sympy.Product, lambda term: term.variables, runs=True),
    Construct(sympy.Integral, lambda term: term.variables, runs=True),
    Construct(sympy.Limit, lambda term: term.args[1:2], runs=True),
    Construct(sympy.Subs, lambda term: term.variables),
    Construct(sympy.Derivative, lambda term: [v for v, _ in term.variable_count], binds=False),
    *(
        Construct(kind, lambda term: term.variables, runs=True)
        for kind in (Root, Maximum, Average, Remainder, VectorIntegral)
    ),
    Construct(Gradient, lambda term: term.variables),
    Construct(Every, lambda term: [term.index], is_condition=True),
)
BINDERS = tuple(row.kind for row in CONSTRUCTS if row.binds)
LOOPS = tuple(row.kind for row in CONSTRUCTS if row.runs)
OPERATIONS = tuple(row.kind for row in CONSTRUCTS if not row.is_condition)


def variables_of(term: Basic) -> Sequence[Symbol]:
    """The variables through which `term` acts on its body. Most terms have none."""
    return next((row.variables(term) for row in CONSTRUCTS if isinstance(term, row.kind)), ())


@dataclass(frozen=True)
class Notation:
    """How a function is written. Without a row it is printed by name, and no manuscript has it."""

    names: str = ""  # in a manuscript, as in \sin or \operatorname{erf}; separated by spaces
    printed: str = ""  # in the report, where that is not SymPy's name
    letter: str = ""  # a letter in place of a name, as Γ
    indexed: bool = False  # its first argument is the letter's index, as in Jₙ(x)
    fences: str = ""
    postfix: str = ""
    inverse: type[Basic] | None = None  # what f⁻¹ means
    mistaken_for: tuple[type[Basic], ...] = ()


def _invertible(name: str, *mistaken_for: type[Basic], alias: str = "") -> dict[type, Notation]:
    inverse = getattr(sympy, f"a{name}")
    printed = "" if name.endswith("h") else f"arc{name}"
    twin = (sympy.acos,) if inverse is sympy.asin else ()
    return {
        getattr(sympy, name): Notation(
            f"{name} {alias}", inverse=inverse, mistaken_for=mistaken_for
        ),
        inverse: Notation(f"arc{name} ar{name} a{name}", printed, mistaken_for=twin),
    }


FUNCTIONS: dict[type, Notation] = {
    **_invertible("sin", sympy.cos, sympy.sinh),
    **_invertible("cos", sympy.cosh),
    **_invertible("tan", sympy.cot, sympy.tanh),
    **_invertible("cot"),
    **_invertible("sec"),
    **_invertible("csc", alias="cosec"),
    **_invertible("sinh", sympy.cosh),
    **_invertible("cosh"),
    **_invertible("tanh"),
    **_invertible("coth"),
    **_invertible("sech"),
    **_invertible("csch", alias="cosech"),
    sympy.exp: Notation("exp"),
    sympy.log: Notation("log ln"),
    sympy.erf: Notation("erf Erf", mistaken_for=(sympy.erfc,)),
    sympy.erfc: Notation("erfc Erfc"),
    sympy.sign: Notation("sgn sign", "sgn"),
    sympy.re: Notation("Re", "Re", mistaken_for=(sympy.im,)),
    sympy.im: Notation("Im", "Im"),
    sympy.Min: Notation("min", "min", mistaken_for=(sympy.Max,)),
    sympy.Max: Notation("max", "max"),
    sympy.Mod: Notation(printed="mod"),
    sympy.conjugate: Notation(printed="conj"),
    sympy.Determinant: Notation(printed="det"),
    sympy.Trace: Notation(printed="tr"),
    sympy.Abs: Notation(fences="||"),
    sympy.floor: Notation(fences="⌊⌋", mistaken_for=(sympy.ceiling,)),
    sympy.ceiling: Notation(fences="⌈⌉"),
    sympy.factorial: Notation(postfix="!"),
    sympy.factorial2: Notation(postfix="!!"),
    sympy.gamma: Notation("Gamma", letter="Gamma", mistaken_for=(sympy.factorial,)),
    sympy.zeta: Notation("zeta", letter="zeta"),
    sympy.beta: Notation(letter="B"),
    sympy.DiracDelta: Notation(letter="delta"),
    sympy.elliptic_k: Notation(letter="K"),
    sympy.LambertW: Notation(letter="W"),
    sympy.besselj: Notation(letter="J", indexed=True),
    sympy.bessely: Notation(letter="Y", indexed=True),
    sympy.besseli: Notation(letter="I", indexed=True),
    sympy.besselk: Notation(letter="K", indexed=True),
    sympy.polylog: Notation(letter="Li", indexed=True),
}

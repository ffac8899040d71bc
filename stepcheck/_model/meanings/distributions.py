"""A `sympy.stats` distribution as a weight on a range of integers or of real numbers."""

from collections.abc import Callable
from typing import Any, NamedTuple

from sympy import (
    Abs,
    Add,
    Basic,
    Contains,
    Dummy,
    Eq,
    Expr,
    Indexed,
    Integer,
    Interval,
    Lt,
    Range,
    S,
    Symbol,
    default_sort_key,
    exp,
    pi,
    sqrt,
)

from stepcheck._model import inert
from stepcheck._model.meanings.refusal import Unsupported
from stepcheck._model.nodes import ARBITRARY


class Law(NamedTuple):
    """The random variable is `value`, where `variable` has this weight between the ends."""

    variable: Symbol
    value: Expr
    weight: Expr
    low: Expr
    high: Expr
    conditions: tuple[Basic, ...] = ()  # under which it is a distribution


_KINDS: dict[str, Callable[[Expr], list[Basic]]] = {
    "real": lambda x: [] if x.is_real else [Contains(x, S.Reals)],
    "positive": lambda x: [x > 0],
    "chance": lambda x: [x >= 0, x <= 1],
    "success": lambda x: [x > 0, x <= 1],
    "count": lambda x: [x >= 0] if x.is_integer else [Contains(x, S.Naturals0)],
}
# What each parameter must be. SymPy itself objects only to those that are plainly wrong.
_PARAMETERS = {
    **dict.fromkeys(["Normal", "LogNormal", "Cauchy", "Laplace", "Logistic"], "real positive"),
    **dict.fromkeys(["Exponential", "Poisson", "Rayleigh", "Maxwell", "StudentT"], "positive"),
    **dict.fromkeys(["Chi", "ChiSquared", "Die"], "positive"),
    **dict.fromkeys(["Gamma", "GammaInverse", "Beta", "Pareto", "Weibull"], "positive positive"),
    "Uniform": "real real",
    "Geometric": "success",
    "NegativeBinomial": "positive success",
    "Bernoulli": "chance",
    "Binomial": "count chance",
}
_AUTHORS_OWN = ("Continuous", "Discrete", "Finite", "DiscreteUniform")
_MASS_TOLERANCE = S(10) ** -12

# All variables without a distribution are functions of one outcome, and so may be dependent.
OUTCOME = Symbol("outcome", integer=True)
ANY_LAW = Law(OUTCOME, OUTCOME, ARBITRARY, S.One, S.Infinity)


def law_of(variable: Any) -> Law:
    distribution: Any = getattr(variable.pspace, "distribution", None)
    if type(distribution).__name__ == "CompoundDistribution":
        distribution = distribution.args[0]
    name = type(distribution).__name__.removesuffix("Handmade").removesuffix("Distribution")
    if not type(distribution).__module__.endswith(("crv_types", "drv_types", "frv_types")):
        raise Unsupported(
            f"{variable} is not a single random number",
            "write it through independent ones, such as mu + a*Z1 + b*Z2",
        )
    if name not in (*_PARAMETERS, *_AUTHORS_OWN) and distribution.free_symbols:
        raise Unsupported(
            f"the {name} distribution of {variable} is known with numbers as parameters only",
            "write the average as an Integral or a Sum of its density",
        )
    kinds = zip(_PARAMETERS.get(name, "").split(), distribution.args, strict=False)
    conditions = [condition for kind, x in kinds for condition in _KINDS[kind](x)]
    if name == "Uniform":
        conditions.append(distribution.left < distribution.right)
    law = _law(name, distribution, variable.symbol.name)
    if name in ("Continuous", "Discrete"):
        conditions.append(_totals_one(law))
    return law._replace(conditions=tuple(dict.fromkeys([*conditions, *law.conditions])))


def joint_normals(term: Basic) -> tuple[dict[Basic, Basic], list[Basic]]:
    """Each component of a normal vector through independent ones, and when that is possible."""
    values: dict[Basic, Basic] = {}
    pivots: list[Basic] = []
    for entry in term.atoms(Indexed):
        distribution: Any = getattr(getattr(entry.base, "pspace", None), "distribution", None)
        if type(distribution).__name__ != "MultivariateNormalDistribution":
            continue
        mean, covariance = distribution.args
        if not (covariance.is_symmetric() and isinstance(row := entry.indices[0], Integer)):
            continue
        from sympy.stats import Normal  # slow to import, and loaded by now

        factor, name = covariance.cholesky(hermitian=False), entry.base.symbol.name
        terms = (factor[row, j] * Normal(f"{name}[{j}]", 0, 1) for j in range(row + 1))
        pivots += [factor[j, j] ** 2 > 0 for j in range(factor.rows)]
        values[entry] = Add(mean[row], *terms)
    return values, list(dict.fromkeys(pivots))


def renewed(law: Law) -> Law:
    """With a variable that no other average has."""
    fresh = {law.variable: Dummy(law.variable.name, **law.variable.assumptions0)}
    variable, value, weight = (inert.replaced(part, fresh) for part in law[:3])
    return law._replace(variable=variable, value=value, weight=weight)


def _law(name: str, distribution: Any, letter: str) -> Law:
    x, k = Dummy(letter, real=True), Dummy(letter, integer=True)
    if name == "Normal":
        mean, deviation = distribution.args
        return Law(
            x, mean + deviation * x, exp(-(x**2) / 2) / sqrt(2 * pi), -S.Infinity, S.Infinity
        )
    if hasattr(distribution, "pmf") and not distribution.is_symbolic:
        return _listed(dict(distribution.dict), k)
    support = distribution.set
    if hasattr(distribution, "pmf") and distribution.args[2:] in ((), (1, 0)):
        return Law(
            k,
            k,
            _inside(name, distribution.pmf(k), k, support),
            distribution.low,
            distribution.high,
        )
    if isinstance(support, Interval) or support is S.Reals:
        return Law(x, x, _inside(name, distribution.pdf(x), x, support), support.start, support.end)
    if support in (S.Naturals, S.Naturals0, S.Integers) or getattr(support, "step", 0) == 1:
        ends = (
            (support[0], support[-1]) if isinstance(support, Range) else (support.inf, support.sup)
        )
        return Law(k, k, distribution.pdf(k), *ends)
    raise Unsupported(
        f"the values of {letter} are neither an interval nor a run of integers",
        "write the average as an Integral or a Sum of its density",
    )


def _inside(name: str, density: Expr, variable: Symbol, support: Any) -> Expr:
    """Without the case in which the variable is outside its range."""
    if not (density.is_Piecewise and len(density.args) == 2):
        return density
    value, condition = density.args[0]
    is_range = name == "Continuous" and condition == support.as_relational(variable)
    return value if is_range or name in ("Uniform", "Binomial", "Die") else density


def _totals_one(law: Law) -> Basic:
    """SymPy takes any formula for a density. No quadrature can show an exact equality."""
    kind = inert.Sum if law.variable.is_integer else inert.Integral
    total = kind(law.weight, (law.variable, law.low, law.high))
    return Lt(Abs(total - 1, evaluate=False), _MASS_TOLERANCE, evaluate=False)


def _listed(chances: dict[Expr, Expr], k: Symbol) -> Law:
    def by_number(items: list[Expr]) -> Expr:
        cases = [(item, Eq(k, j)) for j, item in enumerate(items[:-1])]
        return inert.Piecewise(*cases, (items[-1], True)) if len(set(items)) > 1 else items[0]

    values = sorted(chances, key=default_sort_key)
    weights = [S(chances[value]) for value in values]
    conditions = (*(weight >= 0 for weight in weights), Eq(Add(*weights).cancel(), 1))
    return Law(
        k, by_number([*map(S, values)]), by_number(weights), S.Zero, S(len(values) - 1), conditions
    )

"""Write out what hides a formal integral or its variables, from the outside in."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from sympy import (
    Add,
    Basic,
    Contains,
    Expr,
    Heaviside,
    MatrixSymbol,
    Mul,
    Ne,
    S,
    Sum,
    Symbol,
    Transpose,
    Tuple,
)
from sympy.core.function import Application
from sympy.matrices.expressions.matexpr import MatrixElement

from stepcheck._judge.formal.dependence import is_random, mentions
from stepcheck._model import inert
from stepcheck._model.binding import free_variables, substitute
from stepcheck._model.constructs import BINDERS, variables_of
from stepcheck._model.meanings.averages import is_average
from stepcheck._model.meanings.refusal import Unsupported
from stepcheck._model.meanings.written_out import hides
from stepcheck._model.nodes import Formal, provided
from stepcheck._model.quantity import (
    Definitions,
    MatrixQuantity,
    Quantity,
    reached_under,
    sizes_at,
    with_definitions,
)
from stepcheck._model.statement import Relation, Statement


@dataclass
class Unfolder:
    """A quoted equation for a function's value takes the place of that function's definition."""

    definitions: Definitions
    lemmas: Mapping[str, tuple[Statement, ...]]
    fixed: frozenset[Symbol]  # the claim's own symbols, which a lemma means too
    integrated: frozenset[Expr]  # the variables of the claim's formal integrals
    used: set[str] = field(default_factory=set)

    def __call__(self, term: Basic, within: tuple[Statement, ...] = ()) -> Basic:
        term = term.args[0] if isinstance(term, MatrixQuantity) else term
        for name, lemma in ((name, each) for name, group in self.lemmas.items() for each in group):
            if lemma not in within and (values := self._match(lemma, term)) is not None:
                self.used.add(name)
                is_crossed = isinstance(term, Heaviside) and self._crosses(term.args[0])
                needed = [h for h in lemma.given if not (is_crossed and _is_jump(h, lemma.lhs))]
                needed += [
                    Contains(s, S.Reals, evaluate=False) for s, v in values.items() if not v.is_real
                ]
                return self(_put(provided(lemma.rhs, *needed), values), (*within, lemma))
        if isinstance(term, Quantity) and hides(type(term), self.definitions, (Formal,)):
            return self(self._by_definition(term), within)
        parts = [self(part, within) for part in inert.parts_of(term)]
        return term if parts == list(inert.parts_of(term)) else inert.held(term, parts)

    def is_quoted(self, statement: Statement) -> bool:
        """Whether a lemma says just this."""
        bare, known = replace(statement, given=()), set(statement.given)
        lemmas = (lemma for group in self.lemmas.values() for lemma in group)
        return any(replace(each, given=()) == bare and known >= set(each.given) for each in lemmas)

    def by_definitions(self, term: Basic) -> Basic:
        return replace(self, lemmas={})(term)

    def _crosses(self, term: Expr) -> bool:
        """A polynomial is zero on a set so thin that an integral does not feel a step's value."""
        return mentions(term, self.integrated) and self._is_polynomial(term)

    def _is_polynomial(self, term: Basic) -> bool:
        if not mentions(term, self.integrated):
            return True
        if isinstance(term, Quantity):
            return self._is_polynomial(self._by_definition(term))
        is_power = term.is_Pow and term.exp.is_Integer
        is_plain = isinstance(term, Add | Mul | Sum | MatrixElement | Transpose | Tuple)
        return isinstance(term, Symbol | MatrixSymbol) or (
            (is_power or is_plain) and all(map(self._is_polynomial, term.args))
        )

    def _by_definition(self, term: Quantity) -> Expr:
        definition = self.definitions[type(term)]
        sizes = sizes_at(definition, term.args)
        is_recursive = definition in reached_under(definition.parts, self.definitions)
        if definition.body is None or sizes is None or is_recursive:
            raise Unsupported(
                f"{term} cannot be written out", "check its formula and its arguments"
            )
        values = sizes | dict(zip(definition.parameters, term.args, strict=True))
        return _put(provided(definition.body, *definition.given), values)

    def _match(self, lemma: Statement, term: Basic) -> dict[Expr, Expr] | None:
        pattern = lemma.lhs.args[0] if isinstance(lemma.lhs, MatrixQuantity) else lemma.lhs
        if pattern == term and term.args and lemma.relation is Relation.EQUAL:
            return {}
        is_alike = isinstance(pattern, Application) and type(pattern) is type(term)
        if not (
            is_alike and lemma.relation is Relation.EQUAL and len(term.args) == len(pattern.args)
        ):
            return None
        values: dict[Expr, Expr] = {}
        for wanted, found in zip(pattern.args, term.args, strict=True):
            match [s for s in free_variables(wanted) - self.fixed if _is_any_real(s)]:
                case [unknown] if unknown not in values and not (wanted - unknown).has(unknown):
                    values[unknown] = found - (wanted - unknown)
                case _ if substitute(wanted, values) != found:
                    return None
        return values


def _is_jump(condition: Basic, step: Expr) -> bool:
    gap = condition.lhs - condition.rhs if isinstance(condition, Ne) else None
    return gap in (step.args[0], -step.args[0])


def _is_any_real(symbol: Symbol) -> bool:
    return bool(symbol.assumptions0 == Symbol("x", real=True).assumptions0)


def _put(body: Expr, values: Mapping[Expr, Expr]) -> Expr:
    matrices = {old: new for old, new in values.items() if old.is_Matrix and old != new}
    numbers = {old: new for old, new in values.items() if not old.is_Matrix and old != new}
    incoming = [*matrices.values(), *numbers.values()]
    if any(map(is_random, incoming)) and any(map(is_average, with_definitions(body).atoms(Expr))):
        raise Unsupported("a random argument would come under an average", "write it out")
    for variable in (v for binder in body.atoms(*BINDERS) for v in variables_of(binder)):
        # `substitute` renames a symbol that would be captured, but it knows nothing of matrices.
        exposed = incoming if variable.is_Matrix else matrices.values()
        if any(variable in value.free_symbols for value in exposed):
            raise Unsupported(f"an argument has {variable}, which is bound inside", "rename one")
    kept = {substitute(old, numbers): new for old, new in matrices.items()}
    return inert.replaced(substitute(body, numbers), kept)

"""Plant typos in a step: in its definition, and in each side of what it claims or assumes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from sympy import Expr

from stepcheck._diagnose.typos.edits import Edit, edits, vocabulary_of
from stepcheck._diagnose.typos.slips import Rarity, Slip, Vocabulary
from stepcheck._diagnose.typos.trees import UNBUILDABLE
from stepcheck._model.admission import admit_statement
from stepcheck._model.chain import Claim, rounded
from stepcheck._model.meanings.refusal import Unsupported
from stepcheck._model.quantity import Definition, reached
from stepcheck._model.shapes import shape_of
from stepcheck._model.statement import Relation, Statement
from stepcheck._model.steps import Kind, StepRecord

Place = tuple[int, str]  # a claim's position in its step, and "lhs" or "rhs"


@dataclass(frozen=True, eq=False)
class Mutant:
    """A step with one typo."""

    step: StepRecord
    edit: Edit
    places: tuple[Place, ...] = ()  # where the edited formula stands; nowhere for a definition

    @property
    def definition(self) -> Definition | None:
        """The definition, if the typo is in it."""
        return None if self.places else self.step.definition


def mutants(step: StepRecord) -> list[Mutant]:
    """The same ones in the same order on every run, no two of them alike."""
    if step.kind is Kind.SKIPPED:
        return []
    return [*_of_definition(step), *_of_claims(step)]


def formulas_typed(claims: Sequence[Claim]) -> list[list[Place]]:
    """The sides, grouped: the middle of a chain is typed once, and so is an attained bound."""
    groups: list[list[Place]] = []
    for i, claim in enumerate(claims):
        if claim.attains:
            left, right = (next(g for g in groups if (i - 1, side) in g) for side in ("lhs", "rhs"))
            left.append((i, "lhs"))
            right.append((i, "rhs"))
            continue
        if i and claims[i - 1].statement.rhs == claim.statement.lhs:
            groups[-1].append((i, "lhs"))
        else:
            groups.append([(i, "lhs")])
        groups.append([(i, "rhs")])
    return groups


def vocabulary_in(definition: Definition) -> Vocabulary:
    """The names that its formula may use."""
    numbers = tuple(parameter for parameter in definition.parameters if not parameter.is_Matrix)
    matrices = [parameter for parameter in definition.parameters if parameter.is_Matrix]
    return replace(vocabulary_of([definition.body, *matrices]), symbols=numbers)


def with_side(statement: Statement, side: str, formula: Expr) -> Statement:
    if side == "lhs":
        return replace(statement, lhs=formula)
    return replace(statement, rhs=formula, decimal="")


def with_last_digit(statement: Statement, offset: int) -> Statement:
    """A statement that ends in a rounded decimal, with that digit off."""
    number = Decimal(statement.decimal)
    sign, digits, exponent = number.as_tuple()
    # Built digit by digit, since arithmetic on decimals rounds to 28 places.
    whole = int("".join(map(str, digits))) * (-1 if sign else 1) + offset
    decimal = Decimal((whole < 0, tuple(map(int, str(abs(whole)))), int(exponent)))
    text = format(decimal, "e" if "e" in statement.decimal.lower() else "f")
    return replace(statement, rhs=rounded(text)[0], decimal=text)


def _of_definition(step: StepRecord) -> Iterator[Mutant]:
    definition = step.definition
    if definition is None or definition.body is None:
        return
    itself = Statement(definition.body, Relation.EQUAL, definition.body, definition.given)
    checkable = _is_checkable(itself)
    for edit, body in _planted(definition.body, vocabulary_in(definition), step):
        if not checkable or _is_checkable(replace(itself, lhs=body, rhs=body)):
            yield Mutant(replace(step, definition=replace(definition, body=body)), edit)


def _of_claims(step: StepRecord) -> Iterator[Mutant]:
    for places in formulas_typed(step.claims):
        position, side = places[0]
        statement = step.claims[position].statement
        whole = getattr(statement, side)
        if side == "rhs" and statement.decimal:
            yield from _of_decimal(step, position)
            continue
        vocabulary = vocabulary_of([statement.lhs, statement.rhs])
        checkable = _is_checkable(statement)
        for edit, formula in _planted(whole, vocabulary, step):
            if checkable and not _is_checkable(with_side(statement, side, formula)):
                continue
            claims = list(step.claims)
            for i, where in places:
                edited = with_side(claims[i].statement, where, formula)
                claims[i] = replace(claims[i], statement=edited)
            yield Mutant(replace(step, claims=tuple(claims)), edit, tuple(places))


def _is_checkable(statement: Statement) -> bool:
    """A typo that is refused for its form says nothing of how keen the checks are."""
    try:
        admit_statement(statement, reached(statement.parts))
    except (Unsupported, *UNBUILDABLE):
        return False
    return True


def _of_decimal(step: StepRecord, position: int) -> Iterator[Mutant]:
    claim = step.claims[position]
    statement = claim.statement
    # A tolerance that the author has widened says that the last digit is not claimed.
    unit = 2 * rounded(statement.decimal)[1]
    tolerance: Expr = statement.tolerance
    reach = int(2 * tolerance / unit) + 1 if tolerance.is_Rational and 2 * tolerance > unit else 1
    for offset in (reach, -reach):
        edited = with_last_digit(statement, offset)
        claims = list(step.claims)
        claims[position] = replace(claim, statement=edited)
        edit = Edit(Slip.DIGIT, Rarity.PLANTED, statement.rhs, (((), edited.rhs),))
        yield Mutant(replace(step, claims=tuple(claims)), edit, ((position, "rhs"),))


def _planted(whole: Expr, vocabulary: Vocabulary, step: StepRecord) -> Iterator[tuple[Edit, Expr]]:
    seen = set()
    for edit in edits(whole, vocabulary, Rarity.PLANTED):
        formula = edit.result(as_written=step.as_written)
        if formula is not None and formula not in seen and shape_of(formula) == shape_of(whole):
            seen.add(formula)
            yield edit, formula

"""Lay out statements, definitions and whole steps."""

from sympy import Basic, Order, S

from stepcheck._glyphs import to_ascii
from stepcheck._model.chain import Claim, rounded
from stepcheck._model.implementation import Implementation
from stepcheck._model.nodes import Remainder
from stepcheck._model.quantity import Definition
from stepcheck._model.statement import Statement
from stepcheck._model.steps import StepRecord
from stepcheck._typeset.boxes import COMMA, RELATIONS, Box, Glyph, Phrase, joined, words
from stepcheck._typeset.layout import layout, spelt_out, together
from stepcheck._typeset.subjects.calculus import approach, bounded

DEFINED_AS = Glyph(" := ", " := ", " := ")


def statement_box(statement: Statement) -> Box:
    """The two sides and their relation. The hypotheses are shown apart."""
    if isinstance(statement.lhs, Remainder) and statement.rhs is S.Zero:
        return bounded(statement.lhs, layout)
    tail = [*_qualifier(statement), *_points_of_orders([statement])]
    return Phrase((layout(statement.lhs), *_link(statement), *tail))


def definition_box(definition: Definition) -> Box:
    if definition.body is None:
        return Phrase((layout(definition.head), words(", computed directly")))
    return Phrase((layout(definition.head), DEFINED_AS, layout(definition.body)))


def shared_hypotheses(step: StepRecord) -> tuple[Basic, ...]:
    """The hypotheses of all parts of `step`. Each part shows any further ones itself."""
    givens = [claim.statement.given for claim in step.stated_claims if not claim.attains]
    if (own := step.definition or step.code) is not None:
        givens.insert(0, own.given)
    return tuple(h for h in givens[0] if all(h in other for other in givens)) if givens else ()


def step_boxes(step: StepRecord) -> list[Box]:
    """The mathematics of `step`: its definition, then one box for each chain."""
    shared = shared_hypotheses(step)
    shown = [_chain_box(chain, shared) for chain in _chains(step.stated_claims)]
    if (definition := step.definition) is not None:
        shown.insert(0, Phrase((definition_box(definition), *_if(definition.given, shared))))
    if step.code is not None:
        shown.append(_code_box(step.code))
    return shown


def _code_box(code: Implementation) -> Box:
    name = Glyph(code.name, to_ascii(code.name), rf"\text{{{code.name.replace('_', ' ')}}}")
    tolerances = {"rtol": code.rtol, "atol": code.atol}
    stated = [f"{key} {value:g}" for key, value in tolerances.items() if value is not None]
    within = [words(f" within {', '.join(stated)}")] if stated else []
    return Phrase((name, words(" computes "), layout(code.formula), *within))


def _chains(claims: tuple[Claim, ...]) -> list[list[Claim]]:
    chains: list[list[Claim]] = []
    for claim in claims:
        if chains and (claim.attains or _continues(chains[-1][-1], claim.statement)):
            chains[-1].append(claim)
        else:
            chains.append([claim])
    return chains


def _continues(before: Claim, statement: Statement) -> bool:
    last = before.statement
    joins = last.rhs == statement.lhs and last.given == statement.given
    return bool(joins and not before.attains and not _qualifier(last))


def _chain_box(chain: list[Claim], shared: tuple[Basic, ...]) -> Box:
    links = [claim.statement for claim in chain if not claim.attains]
    items = [layout(links[0].lhs), *(box for link in links for box in _link(link))]
    items += [*_qualifier(links[-1]), *_points_of_orders(links), *_if(links[0].given, shared)]
    if chain[-1].attains:
        items += [words(", attained"), *_if(chain[-1].statement.given, links[0].given)]
    return Phrase(tuple(items))


def _if(given: tuple[Basic, ...], known: tuple[Basic, ...]) -> list[Box]:
    further = tuple(hypothesis for hypothesis in spelt_out(given) if hypothesis not in known)
    return [words(" if "), joined(together(further), COMMA)] if further else []


def _link(statement: Statement) -> tuple[Box, Box]:
    relation = RELATIONS[statement.relation.value]
    return relation, _decimal(statement.decimal) if statement.decimal else layout(statement.rhs)


def _decimal(decimal: str) -> Box:
    digits, _, exponent = decimal.lower().partition("e")
    latex = rf"{digits} \times 10^{{{int(exponent)}}}" if exponent else digits
    return Glyph(decimal.replace("-", "−"), decimal, latex)


def _points_of_orders(links: list[Statement]) -> list[Box]:
    """O(1/n) means nothing without its n → ∞, which is said once for the whole chain."""
    orders = (
        order for link in links for side in (link.lhs, link.rhs) for order in side.atoms(Order)
    )
    points = sorted({point for order in orders for point in order.args[1:]}, key=str)
    shown: list[Box] = [
        Phrase(approach(variable, target, "", layout)) for variable, target in points
    ]
    return [words(" as "), joined(shown, COMMA)] if shown else []


def _qualifier(statement: Statement) -> list[Box]:
    if statement.tending is not None:
        variable, target, side = statement.tending
        return [words(" as "), *approach(variable, target, side, layout)]
    tolerance = statement.tolerance
    if tolerance is None or (statement.decimal and tolerance == rounded(statement.decimal)[1]):
        return []
    written = statement.tolerance_decimal
    return [words(" within "), _decimal(written) if written else layout(tolerance)]

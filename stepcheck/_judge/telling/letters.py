"""Letters for what has no name: the prover's own variables, and large terms that recur."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, groupby

from sympy import Basic, Function, IndexedBase, Integral, MatrixSymbol, Product, Sum, Symbol, Tuple

from stepcheck._judge.telling.line import Line, sides, text_of
from stepcheck._model import inert
from stepcheck._model.binding import free_variables
from stepcheck._model.constructs import OPERATIONS
from stepcheck._model.quantity import Quantity
from stepcheck._model.statement import Relation, Statement
from stepcheck._prove.core.scope import Role
from stepcheck._prove.core.vocabulary import Local

_FOR_INTEGERS, _FOR_OTHERS, _FOR_TERMS = "jlmrsi", "yxtsvw", "ABCJMRSTW"
# A letter has to be remembered, so it must spare the reader this many characters.
LEAST_SAVING = 60
SHORTEST_TERM = 30


def with_plain_variables(line: Line, statement: Statement) -> Line:
    """z for the y₁ of u[z = y₁], and else a letter that means nothing in the statement."""
    terms = Tuple(*line.terms)
    if not (variables := terms.atoms(Local)):
        return line
    outer = Tuple(*statement.parts, *sides(line.source.goal))
    taken = {symbol.name for symbol in (terms.atoms(Symbol) - variables) | free_variables(outer)}
    taken |= {str(named.name) for named in (terms + outer).atoms(IndexedBase, MatrixSymbol)}
    taken |= {type(applied).__name__ for applied in (terms + outer).atoms(Function)}
    names = {}
    for variable in sorted(variables, key=lambda each: each.name):
        usual = _FOR_INTEGERS if variable.is_integer else _FOR_OTHERS
        free = (name for name in chain(_parameters(variable, terms), usual) if name not in taken)
        if (name := next(free, None)) is not None:
            taken.add(name)
            names[variable] = Symbol(name, **variable.assumptions0)
    return line.mapped(lambda term: inert.mapped(term, lambda part: names.get(part, part)))


def _parameters(variable: Symbol, terms: Basic) -> list[str]:
    """The names of those for which it is put in."""
    return sorted(
        parameter.name
        for applied in terms.atoms(Quantity)
        if applied.definition is not None
        for parameter, argument in zip(applied.definition.parameters, applied.args, strict=True)
        if argument == variable
    )


def with_abbreviations(lines: Sequence[Line], statement: Statement) -> list[Line]:
    """Within one goal, a letter stands for a large term from its first use on."""
    printed = "".join(text_of(x) for x in (*statement.parts, *(t for n in lines for t in n.terms)))
    printed += "".join(text_of(head) for line in lines for head in line.defined)
    letters = (Symbol(letter) for letter in _FOR_TERMS if letter not in printed)
    result: list[Line] = []
    for _, run in groupby(lines, key=lambda line: (id(line.source.work), line.opens)):
        result += _abbreviated(list(run), letters)
    return result


def _abbreviated(lines: list[Line], letters: Iterator[Symbol]) -> list[Line]:
    while True:
        worked = [i for i, line in enumerate(lines) if _is_worked_out(line)]
        uses = {i: [t for side in sides(lines[i].shows) for t in _large(side)] for i in worked}
        counts = Counter(chain(*uses.values()))
        saving = {term: (count - 1) * len(text_of(term)) for term, count in counts.items()}
        term = max(saving, key=saving.__getitem__, default=None)
        if term is None or saving[term] < LEAST_SAVING or (letter := next(letters, None)) is None:
            return lines
        users = [i for i in worked if term in uses[i]]
        for i in users:
            lines[i] = _with_letter(lines[i], term, letter)
        source = replace(lines[users[0]].source, role=Role.DEFINITION, lemma="")
        lines.insert(users[0], Line(source, "write", Statement(letter, Relation.EQUAL, term)))


def _with_letter(line: Line, term: Basic, letter: Symbol) -> Line:
    def put(part: Basic) -> Basic:
        if part == term:
            return letter
        if isinstance(part, OPERATIONS) or not part.has(term):
            return part
        return inert.held(part, [*map(put, part.args)])

    return line.mapped(put)


def _is_worked_out(line: Line) -> bool:
    """A quoted line stays as its own step has it. One about a running variable has no constants."""
    is_quoted = line.source.role in (Role.PART, Role.LEMMA, Role.DEFINITION)
    return not is_quoted and line.source.facts is not None and not line.source.facts.locals


def _large(term: Basic) -> Iterator[Basic]:
    """The sums, integrals, functions and roots in `term` that stand under no operation."""
    is_root = term.is_Pow and not term.exp.is_Integer
    is_whole = is_root or isinstance(term, Sum | Product | Integral | Function)
    if is_whole and not term.is_Matrix and len(text_of(term)) >= SHORTEST_TERM:
        yield term
    if not isinstance(term, OPERATIONS):
        for part in inert.parts_of(term):
            yield from _large(part)

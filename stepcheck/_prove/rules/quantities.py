"""A named quantity is rewritten by a lemma about it, or else by its definition."""

from dataclasses import replace

from sympy import Basic, Expr, Piecewise

from stepcheck._model import inert
from stepcheck._model.binding import substitute
from stepcheck._model.constructs import OPERATIONS
from stepcheck._model.quantity import Definition, Quantity
from stepcheck._model.statement import Relation, Statement
from stepcheck._model.terms import Every
from stepcheck._prove.core import kinds
from stepcheck._prove.core.facts import Facts
from stepcheck._prove.core.scope import Role, Scope, Work
from stepcheck._prove.core.vocabulary import Stuck, negation
from stepcheck._prove.rules import lemmas
from stepcheck._prove.rules.local_forms import local_form

# A recursion ends if some argument falls at each call and is known to stay above this.
FLOOR = -1000


def applied(scope: Scope, term: Quantity) -> Expr:
    work = scope.work
    definition = work.definitions.get(type(term))
    if definition is None or len(term.args) != len(definition.parameters):
        raise Stuck("{} is not defined", term)
    term = term.func(*map(scope.tidy, term.args))
    work.applications[term] = None
    if (rewritten := _by_lemma(scope, term)) is not None:
        return rewritten
    values = dict(zip(definition.parameters, term.args, strict=True))
    if scope.checking:
        _require_domain(scope, definition, term, values)
    if (local := local_form(scope, term)) is not None:
        return local
    if definition.body is None:
        scope.facts.real_quantities.add(type(term))
        return term
    if type(term) in work.folded and _is_sound(scope, definition):
        work.left_folded = True
        return term
    if not definition.body.has(type(term)):
        return _unfolded(scope, term, definition.body, values)
    if scope.on_recursion is not None:
        scope.on_recursion(scope, term)
        return term
    _require_sound(scope, definition)
    return _one_level(scope, term, definition, values)


def _by_lemma(scope: Scope, term: Quantity) -> Expr | None:
    # A lemma such as f(x) = f(−x) would otherwise be applied to its own result for ever.
    if scope.work.rewriting[:-1].count(term) > 0:
        return None
    for lemma in scope.work.lemmas:
        if not lemma.rewrites:
            continue
        values = lemmas.match(scope, lemma, lemma.statement.lhs, term)
        if values is not None and (found := lemmas.instance(scope, lemma, values)):
            scope.cite(lemma.name, found)
            scope.work.used.add(lemma)
            return scope.unchecked.normal(found.rhs)
    return None


def _require_domain(
    scope: Scope, definition: Definition, term: Quantity, values: lemmas.Values
) -> None:
    admitted = all(scope.facts.admits(symbol, value) for symbol, value in values.items())
    if not (admitted and all(lemmas.holds(scope, substitute(c, values)) for c in definition.given)):
        raise Stuck(
            "{} may lie outside the domain of its definition",
            term,
            "add the definition's hypotheses to given=",
        )


def _unfolded(scope: Scope, term: Quantity, body: Expr, values: lemmas.Values) -> Expr:
    shown = Statement(term, Relation.EQUAL, substitute(body, values))
    scope.note("by definition", shown, role=Role.DEFINITION)
    return scope.at(body, values)


def _one_level(scope: Scope, term: Quantity, definition: Definition, values: lemmas.Values) -> Expr:
    """A recursion is unfolded only as far as the facts say which of its cases applies."""
    body = definition.body
    body = body if isinstance(body, Piecewise) else _cases_first(body)
    for value, guard in body.args if isinstance(body, Piecewise) else ():
        condition = scope.unchecked.condition(substitute(guard, values))
        if scope.facts.entails(condition):
            return _unfolded(scope.unchecked, term, value, values)
        if not scope.facts.entails(negation(condition)):
            scope.fork(condition, urgent=False)
            break
    return term


def _cases_first(body: Expr) -> Expr:
    """`body` as a Piecewise, by its one Piecewise that stands under no binder."""

    def free_cases(term: Basic) -> set[Basic]:
        if isinstance(term, Piecewise):
            return {term}
        return set() if isinstance(term, OPERATIONS) else set().union(*map(free_cases, term.args))

    def choosing(term: Basic, value: Expr) -> Basic:
        if isinstance(term, OPERATIONS) or not free_cases(term):
            return term
        return value if term == cases else inert.held(term, [choosing(a, value) for a in term.args])

    if len(found := free_cases(body)) != 1:
        return body
    (cases,) = found
    return inert.Piecewise(*((choosing(body, value), guard) for value, guard in cases.args))


def _is_sound(scope: Scope, definition: Definition) -> bool:
    try:
        _require_sound(scope, definition)
    except Stuck:
        return False
    return True


def _require_sound(scope: Scope, definition: Definition) -> None:
    """Show that a definition has a value on its whole domain: f(n) = f(n) + 1 proves anything."""
    kind, outer = type(definition.head), scope.work
    if kind in outer.sound:
        return
    falling = {i for i, parameter in enumerate(definition.parameters) if parameter.is_integer}

    def on_recursion(inside: Scope, call: Quantity) -> None:
        if type(call) is not kind:
            _require_sound(inside, outer.definitions[type(call)])
            return
        for i in sorted(falling):
            parameter, facts = definition.parameters[i], inside.facts
            if not (facts.positive(parameter - call.args[i]) and facts.positive(parameter - FLOOR)):
                falling.discard(i)

    assert definition.body is not None
    for real in (True, False):
        # By induction on the recursion, its inner calls may be taken for real.
        facts = Facts()
        facts.real_quantities |= scope.facts.real_quantities | ({kind} if real else set())
        work = Work(outer.rewrite, outer.definitions, sound=outer.sound)
        inside = Scope(work, facts, checking=False, on_recursion=on_recursion)
        for given in definition.given:
            inside = inside.assuming(given if isinstance(given, Every) else inside.condition(given))
        body = replace(inside, checking=True).normal(definition.body)
        if real and kinds.is_real(body, inside.facts):
            break
    scope.facts.real_quantities |= facts.real_quantities
    if work.trusts:
        raise Stuck("the definition of {} rests on something that may diverge", definition.head)
    if definition.body.has(kind) and not falling:
        raise Stuck(
            "the recursion of {} is not seen to end",
            definition.head,
            "let an integer parameter fall at each call, down to a base case",
        )
    outer.sound.add(kind)

"""Turn a SymPy tree, as written, into closures over a frame of values.

SymPy supplies the tree and nothing else: no node is evaluated, simplified or differentiated by it.
"""

from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from itertools import count
from typing import Any

import sympy
from flint import ctx
from sympy import Basic, Symbol

from stepcheck._evaluate.compile import memo
from stepcheck._evaluate.compile.memo import fingerprint
from stepcheck._evaluate.numbers.assumptions import allows
from stepcheck._evaluate.numbers.exact import Value
from stepcheck._evaluate.numbers.failures import NoMethod, OutOfReach, Undefined
from stepcheck._evaluate.numbers.meter import EXACT_BITS, meter
from stepcheck._model.binding import free_variables
from stepcheck._model.constructs import LOOPS
from stepcheck._model.quantity import Definition, Definitions, Quantity
from stepcheck._model.terms import Every

Frame = dict[int, Value]
Code = Callable[[Frame], Value]
# The variables of the innermost loop, whose body is being compiled. What does not depend on them
# is computed once for each frame, so a loop must run in a frame of its own.
Varying = frozenset[Symbol] | None
Builder = Callable[["Compiler", Any, Varying], Code]

# Filled by `operations`, `nodes` and the calculus modules. Looked up along a node's base classes.
BUILDERS: dict[type, Builder] = {}
CALL_COST = 6
DEEPEST_RECURSION = 250


def builds(*kinds: type) -> Callable[[Builder], Builder]:
    def register(builder: Builder) -> Builder:
        BUILDERS.update(dict.fromkeys(kinds, builder))
        return builder

    return register


@lru_cache(maxsize=20_000)
def weight(term: Basic, varying: Varying = None) -> float:
    """The work of one pass over `term`. Loops and special functions pay for themselves."""
    if not term.args or isinstance(term, LOOPS):
        return 0.5
    if varying is not None and varying.isdisjoint(free_variables(term)):
        return 0.3
    own = 1.5 if isinstance(term, sympy.Function | sympy.Pow) else 0.5
    return own + sum(weight(argument, varying) for argument in term.args)


def unsupported(reason: str, remedy: str = "docs/statements.md lists what can be stated") -> Code:
    def code(_: Frame) -> Value:
        raise NoMethod(reason, remedy)

    return code


class Compiler:
    """One for each observation. `data` and `measure` give values to what has no formula."""

    def __init__(self, definitions: Definitions, known: Sequence[Basic] = ()) -> None:
        self.definitions = definitions
        self.data: Any = None
        self.measure: Any = None
        self.known = known  # hypotheses that hold wherever anything is evaluated
        self._depth = 0
        self._inlining: set[type] = set()
        self.memory: dict[Hashable, tuple[Value, bool, object]] = {}
        self.levels = count(1)  # for jets
        self._slots: dict[Hashable, int] = {}
        self._hoisted = count(-1, -1)
        self._compiled: dict[Basic, Code] = {}
        self._quantities: dict[type, Callable[[list[Value]], Value]] = {}

    def slot(self, name: Hashable) -> int:
        return self._slots.setdefault(name, len(self._slots))

    def code(self, term: Basic, varying: Varying = None) -> Code:
        """For an expression or for a condition."""
        if varying is None:
            if term not in self._compiled:
                self._compiled[term] = self._build(term, None)
            return self._compiled[term]
        if not (term.is_Rational or term.is_Symbol) and varying.isdisjoint(free_variables(term)):
            return self.hoist(self.code(term))
        return self._build(term, varying)

    def codes(self, terms: Sequence[Basic], varying: Varying = None) -> list[Code]:
        return [self.code(term, varying) for term in terms]

    def remember(self, name: Hashable, values: Sequence[Value], work: Callable[[], Value]) -> Value:
        """`work()`, once for the same `values` and accuracy at one point."""
        key = (name, ctx.prec, meter.goal, meter.symbolic, *map(fingerprint, values))
        known = self.memory.get(key)
        if known is None:
            # Keeping `values` alive keeps their ids unique.
            known = self.memory[key] = (work(), meter.estimated, values)
        meter.estimated |= known[1]
        return known[0]

    def remembered(self, term: Basic, code: Code) -> Code:
        """For an infinite process: its value is kept for this point, and for later statements."""
        slots = [self.slot(symbol) for symbol in sorted(free_variables(term), key=str)]
        name = self.slot(term)
        meaning = memo.meaning(term, self.definitions)

        def work(frame: Frame, values: list[Value]) -> Value:
            if meaning is None or meter.exact_bits < EXACT_BITS:  # nested in another
                return code(frame)
            memory, self.memory = self.memory, {}
            try:
                return memo.recall(meaning, values, lambda: code(frame))
            finally:
                self.memory = memory

        def value(frame: Frame) -> Value:
            values = [frame.get(slot) for slot in slots]
            return self.remember(name, values, lambda: work(frame, values))

        return value

    def inline(self, applied: Quantity, varying: frozenset[Symbol]) -> Code | None:
        """A short definition inside a loop, with all that the loop does not move done once."""
        definition = self.definitions[type(applied)]
        body = definition.body
        if body is None or body.has(*LOOPS) or type(applied) in self._inlining:
            return None
        if body.has(type(applied)) or any(isinstance(h, Every) for h in definition.given):
            return None
        moves = [not varying.isdisjoint(free_variables(a)) for a in applied.args]
        inner = frozenset(p for p, m in zip(definition.parameters, moves, strict=True) if m)
        bindings = [
            (self.slot(parameter), self.code(argument, varying), allows(parameter))
            for parameter, argument in zip(definition.parameters, applied.args, strict=True)
        ]
        self._inlining.add(type(applied))
        value, *given = self.codes([body, *definition.given], inner)
        self._inlining.remove(type(applied))
        cost = 2 + weight(body, inner)

        def bind(own: Frame, frame: Frame, chosen: list[Any]) -> Frame:
            for slot, argument, test in chosen:
                own[slot] = argument(frame)
                if not test(own[slot]):
                    raise Undefined(f"{type(applied).__name__} is used outside its definition")
            return own

        still = [binding for binding, m in zip(bindings, moves, strict=True) if not m]
        moving = [binding for binding, m in zip(bindings, moves, strict=True) if m]
        own_frame = self.hoist(lambda frame: bind({}, frame, still))

        def code(frame: Frame) -> Value:
            meter.spend(cost * meter.light)
            own = bind(own_frame(frame), frame, moving)
            for condition in given:
                if not condition(own):
                    raise Undefined(f"{type(applied).__name__} is used outside its definition")
            return value(own)

        return code

    def hoist(self, code: Code) -> Code:
        key = next(self._hoisted)

        def once(frame: Frame) -> Value:
            value = frame.get(key)
            if value is None:
                value = frame[key] = code(frame)
            return value

        return once

    def _build(self, term: Basic, varying: Varying) -> Code:
        for kind in type(term).__mro__:
            if kind in BUILDERS:
                return BUILDERS[kind](self, term, varying)
        return unsupported(f"{type(term).__name__} cannot be evaluated")

    def quantity(self, kind: type[Quantity]) -> Callable[[list[Value]], Value]:
        if kind not in self._quantities:
            self._quantities[kind] = self._define(self.definitions[kind])
        return self._quantities[kind]

    def _define(self, definition: Definition) -> Callable[[list[Value]], Value]:
        slots = [self.slot(parameter) for parameter in definition.parameters]
        tests = [allows(parameter) for parameter in definition.parameters]
        given = self.codes([h for h in definition.given if not isinstance(h, Every)])
        # Which entries matter is known only once the body has read them.
        late = self.codes(
            [h for h in definition.given if isinstance(h, Every) and h not in self.known]
        )
        body = None if definition.body is None else self.code(definition.body)
        cost = CALL_COST + sum(map(weight, definition.parts))
        kind = type(definition.head)
        plain = body is not None and not definition.body.has(Quantity, *LOOPS)  # type: ignore[union-attr]

        def compute(arguments: list[Value]) -> Value:
            meter.spend(cost * meter.light)
            frame = dict(zip(slots, arguments, strict=True))
            inside = all(test(value) for test, value in zip(tests, arguments, strict=True))
            if not (inside and all(condition(frame) for condition in given)):
                raise Undefined(f"{kind.__name__} is used outside its definition")
            if self._depth > DEEPEST_RECURSION:
                raise OutOfReach(f"the recursion of {kind.__name__} is too deep")
            self._depth += 1
            try:
                value = self.measure(definition, arguments) if body is None else body(frame)
            finally:
                self._depth -= 1
            if not all(condition(frame) for condition in late):
                raise Undefined(f"{kind.__name__} is used outside its definition")
            return value

        if plain:
            return compute
        return lambda arguments: self.remember(definition, arguments, lambda: compute(arguments))

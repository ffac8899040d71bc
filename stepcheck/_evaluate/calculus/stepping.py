"""The solution of y′ = f(t, y), by Gragg's midpoint rule and extrapolation (Bulirsch and Stoer)."""

import math
from collections.abc import Callable

from flint import arb

from stepcheck._evaluate.numbers.exact import Ball
from stepcheck._evaluate.numbers.failures import OutOfReach, Undefined, Unsettled
from stepcheck._evaluate.numbers.meter import meter
from stepcheck._evaluate.numbers.values import blurred, finite, magnitude, radius, two_to

State = list[Ball]
Rate = Callable[[arb, State], State]

GUARD_BITS = 12  # for the growth of errors along the way
MOST_STEPS = 400


def stepped(rate: Rate, start: arb, stop: arb, state: State) -> State:
    """The state at `stop`. Its error is an estimate."""
    time, length, largest = start, (stop - start).mid(), max(map(magnitude, state))
    doubt = max(magnitude(radius(value)) for value in state) - largest if largest > -math.inf else 0
    length = length / abs(length).max(1)
    meter.estimated = True
    for _ in range(MOST_STEPS):
        is_last = not abs(stop - time) > abs(length)
        step = (stop - time).mid() if is_last else length.mid()
        try:
            found = _step(rate, time, step, [value.mid() for value in state])
        except (Undefined, Unsettled):
            found = None
        if found is None:
            length = step / 3
            continue
        (state, is_easy), time = found, time + step
        largest = max(largest, *map(magnitude, state))
        if is_last:
            error = two_to(int(max(largest, -(10**6))) + int(max(doubt, -meter.goal)))
            return [blurred(value, error) for value in state]
        length = step * (2 if is_easy else 1)
    raise OutOfReach("the solution of a differential equation cannot be followed so far")


def _step(rate: Rate, time: arb, length: arb, state: State) -> tuple[State, bool] | None:
    """The next state, and whether a longer step would have done. None if this one is too long."""
    bits, first = meter.goal + GUARD_BITS, rate(time, state)
    most = bits // 9 + 4
    table: list[State] = []
    for stage in range(1, most + 1):
        h = length / (2 * stage)
        before, now = state, _moved(state, first, h)
        for j in range(1, 2 * stage):
            before, now = now, _moved(before, rate((time + h * j).mid(), now), 2 * h)
        row = [now]
        for depth, above in enumerate(table, start=1):
            change = [a - b for a, b in zip(row[-1], above, strict=True)]
            row.append(_moved(row[-1], change, 1 / (arb(stage**2) / (stage - depth) ** 2 - 1)))
        table = row
        if stage > 2:
            error = max(magnitude(a - b) for a, b in zip(row[-1], row[-2], strict=True))
            size = max(map(magnitude, [*row[-1], *state]))
            if error <= size - bits:
                return row[-1], stage < most - 2
            if error > size - bits * (stage - 2) / (most + 2):
                return None
    return None


def _moved(state: State, rates: State, length: arb) -> State:
    return [finite(x + rate * length).mid() for x, rate in zip(state, rates, strict=True)]

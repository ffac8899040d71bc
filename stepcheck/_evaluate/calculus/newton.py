"""Newton's method for a small system, with differences for the derivatives."""

from collections.abc import Callable

from flint import acb, acb_mat, ctx

from stepcheck._evaluate.numbers.exact import Value, narrow
from stepcheck._evaluate.numbers.failures import Diverges, Outside, Undefined, Unsettled
from stepcheck._evaluate.numbers.meter import meter
from stepcheck._evaluate.numbers.values import ball, blurred, magnitude, two_to

System = Callable[[list[Value]], list[Value]]

MOST_STEPS = 40
MOST_HALVINGS = 12
PATIENCE = 3  # steps, in which the residual must halve


def newton(system: System, start: list[Value]) -> list[Value]:
    """A zero near `start`, or raise Outside. The last step is the estimate of the error."""

    def residuals(values: list[acb]) -> list[acb]:
        return [acb(ball(each)) for each in system([narrow(value) for value in values])]

    values = [acb(ball(value)).mid() for value in start]
    size, here = len(values), residuals(values)
    sizes: list[float] = []
    for _ in range(MOST_STEPS):
        jacobian = acb_mat(size, size)
        for j, value in enumerate(values):
            nudge = ((abs(value) + two_to(-20)) * two_to(-meter.goal // 2)).mid()
            nudged = residuals([*values[:j], value + nudge, *values[j + 1 :]])
            for i in range(size):
                jacobian[i, j] = (nudged[i] - here[i]) / nudge
        try:
            steps = jacobian.solve(acb_mat(size, 1, here)).entries()
        except ZeroDivisionError:
            break
        floor = max(map(magnitude, values)) - min(meter.goal, ctx.prec - 12)
        if all(magnitude(step) < floor or step.contains(0) for step in steps):
            return [blurred(narrow(v), abs(s) * 4) for v, s in zip(values, steps, strict=True)]
        sizes.append(max(map(magnitude, here)))
        if len(sizes) > PATIENCE and sizes[-1] > sizes[-1 - PATIENCE] - 1:
            break
        if (better := _descend(residuals, values, steps, here)) is None:
            break
        values, here = better
    raise Outside(
        "the equations among them could not be solved",
        "give a solution with at=, or bound the unknowns near one",
    )


def _descend(
    residuals: Callable[[list[acb]], list[acb]],
    values: list[acb],
    steps: list[acb],
    before: list[acb],
) -> tuple[list[acb], list[acb]] | None:
    worst = max(map(magnitude, before))
    for halvings in range(MOST_HALVINGS):
        moved = [(v - s / 2**halvings).mid() for v, s in zip(values, steps, strict=True)]
        try:
            after = residuals(moved)
        except (Undefined, Unsettled, Diverges):
            continue
        pairs = zip(after, before, strict=True)
        stays_real = all(type(narrow(a)) is type(narrow(b)) for a, b in pairs)
        if max(map(magnitude, after)) < worst and stays_real:
            return moved, after
    return None

"""Tell a rounding error from another formula.

Rounding errors are noise: they differ wildly between neighbouring inputs. The gap between two
formulas is smooth. Where all digits are lost the noise is gone too, so a failure is followed back
towards a point at which the code is right, to where the error first shows.
"""

import math
from collections.abc import Callable, Sequence
from itertools import product

import numpy as np

from stepcheck._evaluate.floats.inputs import Inputs
from stepcheck._evaluate.floats.trials import Referee, Trial, Verdict

# The relative distances between neighbours, in last places: some must move the code's roundings,
# and none so far that a smooth gap would look rough.
SPACINGS = (7.3e11, 7.3e8, 7.3e5, 731, 7.3)
WIDEST = 1e-3
NEIGHBOURS = 8
ROUGHNESS = 0.1  # a typical third difference of the errors, relative to the largest error
FARTHEST_BITS, HALVINGS = 128.0, 24
SLIGHT = 100  # times the tolerance

Attempt = Callable[[Inputs], Trial | None]


def is_rounding(
    failure: Trial, passes: Sequence[Trial], attempt: Attempt, referee: Referee
) -> bool:
    if failure.is_misshapen:
        return False
    if not failure.inputs.floats:
        # Integers have no neighbours, so only the size of the error can tell.
        is_slight = failure.relative_error < math.sqrt(referee.rtol)
        is_right_somewhere = any(trial.expected.size > referee.atol for trial in passes)
        return is_right_somewhere and (is_slight or failure.answer.out_of_range)
    if _is_noisy(failure, attempt, referee):
        return True
    anchors = [trial for trial in passes if _is_alike(trial.inputs, failure.inputs)]
    anchors = [trial for trial in anchors if trial.expected.size > referee.atol]
    if not anchors:
        has_vanished = not failure.has_no_value and not np.any(failure.answer.value)
        return has_vanished and failure.expected.size < referee.rtol
    anchor = min(anchors, key=lambda trial: _distance(trial.inputs, failure.inputs))
    edge = _first_failure(anchor, failure, attempt, referee)
    is_sudden = edge.error > SLIGHT * referee.tolerance(edge)
    # Not all libraries tell of an overflow. Unlike a division by zero, it fills a region.
    is_infinite = edge.answer.value is not None and np.any(np.isinf(edge.answer.value))
    overflows = edge.answer.out_of_range or (is_infinite and edge.inputs.key != failure.inputs.key)
    return (is_sudden and overflows) or _is_noisy(edge, attempt, referee)


def _is_noisy(trial: Trial, attempt: Attempt, referee: Referee) -> bool:
    if trial.has_no_value:
        return False
    worst = np.argmin(np.abs(np.abs(trial.expected.gap(trial.answer.value)) - trial.error))
    floats = trial.inputs.floats
    # Moving together keeps nearly equal inputs so. Moving apart changes their ratios.
    for spacing, apart in product(SPACINGS, (0, 0.37)[: len(floats)]):
        step = float(min(spacing * referee.precision.limits.eps, WIDEST))
        rates = {owner: step * (1 + apart * place) for place, owner in enumerate(floats)}
        near = [
            attempt(
                trial.inputs.put({o: value * (1 - j * rates[o]) for o, value in floats.items()})
            )
            for j in range(1, NEIGHBOURS + 1)
        ]
        errors = [
            np.ravel(each.expected.gap(each.answer.value))[worst]
            for each in near
            if each is not None and each.error < math.inf and each.verdict is not Verdict.UNTOLD
        ]
        if len(errors) == NEIGHBOURS:
            scale = max(np.max(np.abs(errors)), trial.error)
            if np.median(np.abs(np.diff(errors, 3))) > ROUGHNESS * scale:
                return True
    return False


def _first_failure(anchor: Trial, failure: Trial, attempt: Attempt, referee: Referee) -> Trial:
    """By halving, on a scale that is logarithmic at both ends of the way between them."""
    low, high, edge = -FARTHEST_BITS, FARTHEST_BITS, failure
    for _ in range(HALVINGS):
        if edge.error < SLIGHT * referee.tolerance(edge):
            break
        middle = (low + high) / 2
        near, far = 1 / (1 + 2**middle), 1 / (1 + 2**-middle)
        ends = failure.inputs.floats
        between = {o: near * anchor.inputs.values[o] + far * end for o, end in ends.items()}
        trial = attempt(failure.inputs.put(between))
        if trial is not None and trial.verdict is Verdict.FAILS:
            high, edge = middle, trial
        else:
            low = middle
    return edge


def _is_alike(first: Inputs, second: Inputs) -> bool:
    floats = first.floats
    return first.starts == second.starts and all(
        np.shape(value) == np.shape(second.values[owner])
        if owner in floats
        else np.array_equal(value, second.values[owner])
        for owner, value in first.values.items()
    )


def _distance(first: Inputs, second: Inputs) -> float:
    """In orders of magnitude. A change of sign, which may cross into another case, is far."""
    pairs = (np.real([value, second.values[owner]]) for owner, value in first.floats.items())
    return float(sum(np.sum(np.abs(np.diff(np.arcsinh(p * 1e35), axis=0))) for p in pairs))

"""`stepcheck.check`: one statement, judged in a warm worker that can be killed."""

import atexit
import math
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

from stepcheck._results import Formula, Result, Section, Settings, Status
from stepcheck._results.errors import StepcheckError
from stepcheck._run import tasks
from stepcheck._run.workers.job import Job, Lost
from stepcheck._run.workers.limits import DIGITS, after_loss
from stepcheck._run.workers.pool import Pool

if TYPE_CHECKING:
    from stepcheck._model.chain import Claim

_ALONE = "check().claim"  # no derivation can have this name
# The judge stops itself at the timeout. This is its time to say so, before it is killed.
_GRACE_SECONDS = 0.4

_idle: list[Pool] = []
_seats = threading.BoundedSemaphore(os.cpu_count() or 1)


def check(
    lhs: object,
    relation: str,
    rhs: object,
    *,
    given: object = (),
    by: object = (),
    within: object = None,
    tending: object = None,
    timeout: float = Settings.timeout,
    digits: int = Settings.digits,
    seed: int = Settings.seed,
) -> Result:
    """Decide whether `lhs relation rhs` holds wherever the symbols' assumptions and `given` do.

    The relations and options are those of `Derivation.claim`, and a step that `by` quotes is
    checked too. After `timeout` seconds the answer is `undecided`.
    Malformed input gives the status `error`, with the reason and a hint; nothing is raised.
    """
    from stepcheck._model.chain import that
    from stepcheck._model.moves import Exchange, Use
    from stepcheck._run.workers.transport import pack

    optional = {"within": within, "tending": tending}
    options: Any = {name: value for name, value in optional.items() if value is not None}
    try:
        settings = settings_of(timeout, digits, seed)
        (claim,) = that(lhs, relation, rhs, given=given, by=by, **options)._claims
        if any(isinstance(move, Use | Exchange) for move in claim.by):
            return _with_its_lemmas(claim, settings)
        packed = pack(claim)
    except StepcheckError as error:
        return _unheard(lhs, relation, rhs, Status.ERROR, error.problem, error.remedy)
    except Exception as error:  # noqa: BLE001 - pickling runs the code of whatever was passed
        reason = f"the statement cannot be sent to a worker ({type(error).__name__}: {error})"
        return _unheard(lhs, relation, rhs, Status.ERROR, reason, "build it from SymPy objects")
    task = tasks.JudgeStatement(packed, settings, list(sys.path))
    seconds = settings.timeout + _GRACE_SECONDS
    with _a_pool() as pool:
        pool.submit(Job(task, seconds, wall_clock=True))
        _, answer = pool.next()
        pool.grow(1)  # a killed worker's successor warms up while the caller goes on
    if isinstance(answer, StepcheckError):
        return _unheard(lhs, relation, rhs, Status.ERROR, answer.problem, answer.remedy)
    if isinstance(answer, Lost):
        loss = after_loss(answer, settings.timeout, "timeout=")
        if answer.provisional is None or not loss.keeps_provisional:
            return _unheard(lhs, relation, rhs, loss.status, loss.reason, loss.hint)
        answer = answer.provisional
    assert isinstance(answer, Result)
    return answer


def _with_its_lemmas(claim: "Claim", settings: Settings) -> Result:
    from stepcheck._model.steps import Kind, StepRecord
    from stepcheck._run.running_program import check_steps

    step = StepRecord(_ALONE, Kind.CLAIM, Section("check()"), claim.location, claims=(claim,))
    return check_steps([step], [step], settings, strict=False).by_id[_ALONE].result


def settings_of(timeout: Any, digits: Any, seed: Any) -> Settings:
    if not isinstance(timeout, Real) or not 0 < float(timeout) < math.inf:
        raise StepcheckError(f"timeout={timeout!r} is not a duration.", "Give seconds, above 0.")
    if not isinstance(digits, Integral) or int(digits) not in DIGITS:
        raise StepcheckError(
            f"digits={digits!r} is not a usable precision.",
            f"Give a whole number from {DIGITS[0]} to {DIGITS[-1]}.",
        )
    if not isinstance(seed, Integral):
        raise StepcheckError(f"seed={seed!r} is not a whole number.", "Give one, such as 0.")
    return Settings(digits=int(digits), timeout=float(timeout), seed=int(seed))


def _unheard(lhs: object, relation: object, rhs: object, *verdict: Any) -> Result:
    """A result that no worker typeset. Printing in full could take longer than the timeout."""
    status, reason, hint = verdict
    text = " ".join(map(_sketch, (lhs, relation, rhs)))
    statement = Formula(text, text.encode("ascii", "backslashreplace").decode())
    return Result(status, statement, reason=reason, hint=hint)


def _sketch(term: object, most_nodes: int = 300) -> str:
    from sympy import Basic, sstr

    pending = [term]
    for _ in range(most_nodes):
        if not pending:
            try:
                return str(sstr(term, order="none"))
            except (ValueError, TypeError, RecursionError):
                break
        node = pending.pop()
        pending += node.args if isinstance(node, Basic) else ()
    return f"{type(term).__name__}(...)"


@contextmanager
def _a_pool() -> Iterator[Pool]:
    """A worker for this thread alone. Threads beyond the number of cores wait their turn."""
    with _seats:
        try:
            pool = _idle.pop()
        except IndexError:
            pool = Pool(1, tasks.JUDGE)
        try:
            yield pool
        except BaseException:
            pool.close()
            raise
        _idle.append(pool)


@atexit.register
def _close() -> None:
    while _idle:
        _idle.pop().close()


def _forget() -> None:
    """A forked child must not talk to its parent's workers."""
    global _seats
    _idle.clear()
    _seats = threading.BoundedSemaphore(os.cpu_count() or 1)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget)

"""Check steps that the running program has stated, in fresh workers that can be killed.

The workers are fresh so that they import the author's modules as those are now.
"""

import pickle
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from inspect import isfunction
from types import FunctionType

import cloudpickle

from stepcheck._evaluate.numbers.failures import Misuse
from stepcheck._model.implementation import Implementation
from stepcheck._model.quantity import Definition, quantities, reached
from stepcheck._model.restating import latest
from stepcheck._model.steps import StepRecord, as_premise, formulas, outline
from stepcheck._results import Outcome, Result, Settings, Status, StepResult
from stepcheck._results.errors import LoadError, StepcheckError
from stepcheck._results.report import Report
from stepcheck._run.load.installed import is_installed
from stepcheck._run.session import Session
from stepcheck._run.workers import worker
from stepcheck._run.workers.transport import pack
from stepcheck._time_limit import OutOfTime

_registering = threading.Lock()


def check_steps(
    wanted: Sequence[StepRecord], known: Sequence[StepRecord], settings: Settings, strict: bool
) -> Report:
    """They may rest on those that are `known`, and on any that another derivation has stated."""
    if worker.is_serving:
        raise LoadError(
            "A file that is being checked cannot itself call check().",
            'Move that call under `if __name__ == "__main__":`.',
        )
    steps = _with_grounds(wanted, known)
    with Session(settings, cache=False) as session:
        session.pool.grow(min(len(steps), 2))  # they start while the steps are packed
        session.hold(_packed(steps))
        report = session.check([step.id for step in wanted], strict=strict)
    codes = {step.id: step.code for step in steps if step.code is not None}
    results = (_confirmed(r, codes.get(r.outline.id), settings) for r in report.steps)
    return replace(report, steps=tuple(results))


def _confirmed(result: StepResult, code: Implementation | None, settings: Settings) -> StepResult:
    """A worker lacks what this process has set in its modules, and so may have run other code."""
    verdict = result.outcome.verdict
    if code is None or verdict.code is None:
        return result
    from stepcheck._evaluate.floats.calling import answer_of

    with suppress(OutOfTime, Misuse):
        calls = pickle.loads(verdict.code.calls)
        if all(answer_of(code.function, c, settings.timeout).matches(then) for c, then in calls):
            return result
    reason = "the code gives other answers here than in a fresh process, where it was tried"
    hint = "set what it depends on inside it, in its module's file, or by an environment variable"
    unsure = Result(Status.ERROR, verdict.statement, given=verdict.given, reason=reason, hint=hint)
    return StepResult(result.outline, Outcome(unsure), Status.ERROR)


def _with_grounds(wanted: Sequence[StepRecord], known: Sequence[StepRecord]) -> list[StepRecord]:
    own = {step.section.derivation for step in known}
    by_id = {name: step for name, (step, _) in latest.items() if step.section.derivation not in own}
    by_id |= {step.id: step for step in known}
    found = dict.fromkeys(wanted)
    pending = list(wanted)
    while pending:
        step = pending.pop()
        grounds = [by_id[name] for name in outline(step).depends if name in by_id]
        pending += [other for other in grounds if other not in found]
        found |= dict.fromkeys(grounds)
    order = {step: place for place, step in enumerate(dict.fromkeys((*by_id.values(), *known)))}
    return sorted(found, key=lambda step: order.get(step, len(order)))


def _successors(steps: Sequence[StepRecord]) -> dict[type, type]:
    """A cell that runs again makes its quantity anew. Later steps are taken to mean the new one."""
    current = {step.id: step.definition for step in steps if step.definition is not None}
    found: dict[type, type] = {}
    for kind, old in reached([part for step in steps for part in formulas(step)]).items():
        new = current.get(kind.defined_in, old)
        if new is not old and _outward(new) == _outward(old):
            found[kind] = type(new.head)
    return found


def _outward(definition: Definition) -> tuple[object, ...]:
    """All that SymPy can have relied on, in a formula that uses it."""
    shapes = (getattr(each, "shape", None) for each in (definition.body, *definition.parameters))
    return type(definition.head).__name__, *shapes


def _outdated(step: StepRecord, steps: dict[str, StepRecord], successors: dict[type, type]) -> str:
    """A step or a function that has changed since `step` took a copy of it."""
    for kind in quantities(formulas(step)):
        source = steps.get(kind.defined_in)
        if source and source.definition is not kind.definition and kind not in successors:
            return source.id
    for premise in (premise for claim in step.claims for premise in claim.premises):
        source = steps.get(premise.step_id)
        if source and not (source.stated_claims and as_premise(source) == premise):
            return source.id
    owners = (step.definition, *step.claims)
    functions = [step.code and step.code.function, *(each and each.counterpart for each in owners)]
    return next((f.__name__ for f in functions if isfunction(f) and _is_redefined(f)), "")


def _is_redefined(function: FunctionType) -> bool:
    """By another cell. A script may use one name for several functions in turn."""
    now = function.__globals__.get(function.__qualname__)
    if not isfunction(now) or now.__globals__ is not function.__globals__:
        return False
    return now.__code__.co_filename != function.__code__.co_filename


def _packed(steps: list[StepRecord]) -> bytes:
    by_id, successors = {step.id: step for step in steps}, _successors(steps)
    # A copy is without its figures, too.
    copies = [replace(step, outdated_by=_outdated(step, by_id, successors)) for step in steps]
    with _by_value({step.location.path for step in steps}):
        try:
            return pack(copies, successors)
        except Exception as error:  # noqa: BLE001 - pickling runs the code of whatever was passed
            culprit = next((step for step in copies if not _can_be_packed(step)), copies[0])
            raise StepcheckError(
                f"{culprit.id} cannot be sent to a worker ({type(error).__name__}: {error}).",
                "Put its function in a module of its own, and import it from there.",
                culprit.location,
            ) from None


def _can_be_packed(step: StepRecord) -> bool:
    try:
        pack(step)
    except Exception:  # noqa: BLE001
        return False
    return True


@contextmanager
def _by_value(paths: set[str]) -> Iterator[None]:
    """A worker must not import a file that states steps: it may be a test, or call check()."""
    with _registering:
        taken = cloudpickle.list_registry_pickle_by_value()
        modules = [
            module
            for name, module in list(sys.modules.items())
            if (path := getattr(module, "__dict__", {}).get("__file__")) in paths
            and module.__name__ == name
            and not (name in taken or is_installed(path))
        ]
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        try:
            yield
        finally:
            for module in modules:
                cloudpickle.unregister_pickle_by_value(module)

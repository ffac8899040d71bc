"""The verdict on an author's floating-point code."""

import pickle
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from stepcheck._evaluate.floats import display
from stepcheck._evaluate.floats.calling import Hung
from stepcheck._evaluate.floats.examination import Examination
from stepcheck._evaluate.floats.trials import Trial, Verdict
from stepcheck._evaluate.numbers.failures import Expired, Misuse, NoValue, OutOfReach
from stepcheck._evaluate.observe.witness import metered
from stepcheck._judge.context import Context
from stepcheck._model.faults import Fault
from stepcheck._model.implementation import Implementation
from stepcheck._model.meanings.refusal import Meaningless, Unsupported
from stepcheck._model.quantity import is_formal
from stepcheck._results import CodeFault, CodeResult, Diagnosis, Evidence, Result, Status

FEWEST_POINTS = 20  # for a pass, where the domain has that many
UNREACHED_SHARE = 0.1  # of the points, from which a pass says so

DiagnoseCode = Callable[[Implementation, Examination, Context], Diagnosis | None]


def judge_code(
    blank: Result,
    code: Implementation,
    context: Context,
    provisional: Callable[[Result], None],
    diagnose: DiagnoseCode | None,
) -> Result:
    blank = replace(blank, status=Status.UNDECIDED)
    if is_formal(code.parts):
        return replace(blank, status=Status.ERROR, reason="a formal integral has no value")
    try:
        with metered(context.seconds_left):
            seen = Examination(code, context.definitions, context.settings, context.seconds_left)
            stopped = _run(seen, lambda trial: provisional(_failed(blank, seen, None, trial)))
            failures = seen.with_verdict(Verdict.FAILS)
            if not failures:
                return _open(blank, *stopped) if stopped else _held(blank, code, seen)
            result = _failed(blank, seen, None, failures[0])
            try:
                result = _failed(blank, seen, *seen.fault())
                provisional(result)
                if diagnose and result.code and result.code.fault is CodeFault.FORMULA:
                    result = replace(result, diagnosis=diagnose(code, seen, context))
            except (Expired, Hung, Misuse):
                pass  # the failure stands without its explanation
            return result
    except (Misuse, Meaningless) as misuse:
        return replace(blank, status=Status.ERROR, reason=misuse.reason, hint=misuse.remedy)
    except (Unsupported, NoValue) as refusal:
        return replace(blank, reason=refusal.reason, hint=refusal.remedy)
    except Expired:
        return replace(blank, reason="time ran out", hint="raise --timeout")


def _open(blank: Result, reason: str, hint: str) -> Result:
    return replace(blank, reason=reason, hint=hint)


def _run(seen: Examination, on_failure: Callable[[Trial], None]) -> Fault | None:
    """Why there can be no pass, if it did not finish."""
    try:
        seen.run(on_failure)
    except Hung as hung:
        return (
            f"the code had not returned{display.where(hung.inputs, seen.shown)} when time ran out",
            "narrow the domain with given=, or raise --timeout",
        )
    except Expired:
        return "time ran out", "raise --timeout"
    return None


def _held(blank: Result, code: Implementation, seen: Examination) -> Result:
    referee = seen.referee
    passes = seen.with_verdict(Verdict.HOLDS)
    # Where the value is below the absolute tolerance, code that returns 0 would pass too.
    is_hidden = any(0 < trial.expected.size <= referee.atol for trial in passes)
    telling = [t for t in passes if t.expected.size > referee.atol or not is_hidden]
    unreached = [failure for failure in seen.unreached if isinstance(failure, OutOfReach)]
    if len(telling) < (1 if seen.is_exhausted and not unreached else FEWEST_POINTS):
        return _open(blank, *_why_few(seen, len(telling), len(passes)))
    if seen.untried:
        reason = "the formula could not be evaluated at a point that at= names"
        return _open(blank, reason, "choose a point where it has a value, or a smaller one")
    # Errors go by whichever allowance is the largest, so that a pass never exceeds its own.
    relative, absolute = 0.0, 0.0
    for trial in passes:
        scale = max(trial.size, trial.slack / referee.rtol if referee.rtol else 0)
        if referee.rtol * scale >= referee.atol and scale:
            relative = max(relative, trial.error / scale)
        else:
            absolute = max(absolute, trial.error)
    notes = []
    excused = [t for t in passes if t.error > referee.atol + referee.rtol * t.size]
    if excused and code.rtol is not None:
        worst = max(excused, key=lambda trial: trial.relative_error)
        notes.append(
            f"at {len(excused)} ill-conditioned point{'s' * (len(excused) > 1)} the error exceeds "
            f"rtol, up to {worst.relative_error:.1g}, and rounding the inputs explains that"
        )
    if len(unreached) > UNREACHED_SHARE * len(passes):
        notes.append(f"at {len(unreached)} further points, {unreached[0].reason}")
    for trial in [trial for trial in seen.far if trial.verdict is Verdict.FAILS][:1]:
        where = display.where(trial.inputs, seen.shown)
        notes.append(
            "it goes wrong beyond the range that is judged"
            + (f",{where}" if len(where) < 80 else "")
        )
    return replace(
        blank,
        status=Status.PASS,
        evidence=Evidence.NUMERIC,
        points=len(passes),
        example=display.sample(telling[0], seen.shown),
        notes=tuple(notes),
        code=CodeResult(
            referee.precision.name,
            relative,
            absolute if code.atol else None,
            calls=_calls(seen, telling[:3]),
        ),
    )


def _calls(seen: Examination, trials: list[Trial]) -> bytes:
    return pickle.dumps([(seen.program.call_at(t.inputs), t.answer) for t in trials])


def _why_few(seen: Examination, telling: int, passes: int) -> Fault:
    if not seen.trials and not seen.unreached:
        reason, hint = seen.domain.obstacle()
        return f"no floats were found that meet its hypotheses: {reason}", hint
    few = f"only {telling} point{'s' * (telling != 1)} could be compared"
    if passes >= FEWEST_POINTS:
        return f"{few}: elsewhere its value is below atol", "lower atol="
    if len(seen.unreached) > len(seen.trials):
        failure = seen.unreached[0]
        return f"{few}: elsewhere {failure.reason}", "narrow it with given="
    if len(seen.trials) >= FEWEST_POINTS:
        reason = f"{few}: elsewhere the inputs, as floats, do not settle its value"
        return reason, "choose a range where they do with given="
    return few, "raise --timeout, or name points with at="


def _failed(
    blank: Result,
    seen: Examination,
    fault: CodeFault | None,
    trial: Trial,
    other: Trial | None = None,
) -> Result:
    lost = seen.digits_lost(trial) if fault is CodeFault.ACCURACY else None
    failing = len(seen.with_verdict(Verdict.FAILS))
    points = failing + len(seen.with_verdict(Verdict.HOLDS))
    outcome, hint = _outcome(trial, seen), ""
    if fault is CodeFault.ACCURACY:
        how = f"{outcome}, so all digits are lost" if trial.has_no_value else outcome
        reason = f"the right formula, losing accuracy: the code {how}"
        hint = "rearrange the code, or narrow given=; rtol= and atol= say what error will do"
    elif trial.is_misshapen or (trial.has_no_value and fault is not CodeFault.FORMULA):
        reason = f"the code {outcome}"
    else:
        reason = "the code computes another formula" if fault else "the code and the formula differ"
    if np.any(trial.expected.leading.imag) and not np.iscomplexobj(trial.answer.value):
        hint = "the formula is not real here; if the code is not meant for that, add given="
    elif trial.answer.raised and failing == points:
        hint = "check what it is given: floats, integers, and arrays with two axes for any matrix"
    notes = [f"it fails at {failing:,} of {points:,} points"]
    if other is not None:
        where = display.where(other.inputs, seen.shown)
        notes[0] += f"; it also {_outcome(other, seen)}{where}" if len(where) < 80 else ""
    return replace(
        blank,
        status=Status.FAIL,
        reason=reason,
        hint=hint,
        counterexample=display.sample(trial, seen.shown),
        notes=tuple(notes),
        code=CodeResult(
            seen.referee.precision.name, fault=fault, digits_lost=lost, calls=_calls(seen, [trial])
        ),
    )


def _outcome(trial: Trial, seen: Examination) -> str:
    value, digits = trial.answer.value, seen.referee.precision.digits
    if value is None:
        return f"raises {trial.answer.raised.partition(':')[0]}"
    if trial.is_misshapen:
        return (
            f"returns the shape {value.shape}, and the formula has {trial.expected.leading.shape}"
        )
    if trial.has_no_value:
        return "returns NaN" if np.any(np.isnan(value)) else "returns infinity"
    lost = seen.digits_lost(trial)
    return f"loses all {digits} digits" if lost == digits else f"loses {lost} of {digits} digits"

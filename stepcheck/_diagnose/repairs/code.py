"""The formula that a program does compute, where that is one typo from the one that it should."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np
from sympy import Expr

from stepcheck._diagnose.repairs import solved
from stepcheck._diagnose.repairs.candidates import edits_of_body
from stepcheck._diagnose.repairs.likelihood import Habits, likely_growth
from stepcheck._diagnose.repairs.suspects import LARGEST_FORMULA, MOST_DEFINITIONS
from stepcheck._diagnose.typos import Edit, Rarity, edits, vocabulary_of
from stepcheck._diagnose.typos.change import describe, phrase
from stepcheck._diagnose.typos.trees import UNBUILDABLE, size
from stepcheck._evaluate.floats.examination import Examination
from stepcheck._evaluate.floats.reference import Reference
from stepcheck._evaluate.floats.trials import Referee, Trial, Verdict
from stepcheck._evaluate.numbers.failures import Expired, Misuse, NoValue
from stepcheck._evaluate.numbers.meter import meter
from stepcheck._judge.context import Context
from stepcheck._model.implementation import Implementation
from stepcheck._model.meanings.refusal import Unsupported
from stepcheck._model.quantity import Definition, Definitions, reached_under
from stepcheck._results import Diagnosis, Evidence, Repair
from stepcheck._time_limit import OutOfTime, limited
from stepcheck._typeset import formula

MOST_SECONDS = 4.0
# Inputs within this factor of 1 are ordinary. Further out, code may be inaccurate as well as wrong.
ORDINARY = 30
FEWEST_POINTS, MOST_POINTS = 8, 120
CANDIDATE_WORK = 200_000  # for its first point
_USELESS = (NoValue, Misuse, Unsupported, KeyError, RecursionError, *UNBUILDABLE)


def diagnose_code(code: Implementation, seen: Examination, context: Context) -> Diagnosis | None:
    if sum(map(size, code.parts)) > LARGEST_FORMULA:
        return None
    with suppress(OutOfTime, Expired):
        seconds = min(MOST_SECONDS, context.seconds_left / 2)
        return limited(seconds, _Search(code, seen, context).run)
    return None


class _Search:
    def __init__(self, code: Implementation, seen: Examination, context: Context) -> None:
        self._code, self._seen, self._context = code, seen, context
        answered = [t for t in seen.trials if t.error < np.inf and t.verdict is not Verdict.UNTOLD]
        ordinary = [
            t for t in answered if np.all(np.abs(np.log(t.inputs.magnitudes)) < np.log(ORDINARY))
        ]
        trials = ordinary if len(ordinary) >= FEWEST_POINTS else answered
        failures = [trial for trial in trials if trial.verdict is Verdict.FAILS]
        # The first trial is at the readable point, where much holds by accident.
        self._failures = failures[1:] + failures[:1]
        self._trials = [
            *self._failures[: MOST_POINTS // 2],
            *(t for t in trials if t not in failures),
        ]

    def run(self) -> Diagnosis | None:
        if not self._failures:
            return None
        for edit, suspect in self._candidates():
            with suppress(*_USELESS):
                if edit.draft is None or not self._fits(edit.draft, suspect, self._trials[:2]):
                    continue
                result = edit.result()
                if result is not None and self._fits(result, suspect, self._trials[:MOST_POINTS]):
                    return Diagnosis(repairs=(self._repair(edit, result, suspect),))
        return None

    def _repair(self, edit: Edit, result: Expr, suspect: Definition | None) -> Repair:
        if suspect is None:
            return Repair(describe(edit), Evidence.NUMERIC, formula(result))
        words = phrase(describe(edit), " in the definition of ", formula(suspect.head))
        return Repair(words, Evidence.NUMERIC, formula(replace(suspect, body=result)))

    def _candidates(self) -> Iterator[tuple[Edit, Definition | None]]:
        whole, definitions = self._code.formula, self._context.definitions
        reached = [d for d in reached_under([whole], definitions) if d.body is not None]
        suspects = [d for d in reached if size(d.body) <= LARGEST_FORMULA][:MOST_DEFINITIONS]
        habits = Habits([whole, *(suspect.body for suspect in suspects)])
        for rarity in (Rarity.COMMON, Rarity.RARE, Rarity.REMOTE):
            found: list[tuple[Edit, Definition | None]] = [
                (edit, None) for edit in edits(whole, vocabulary_of([whole]), rarity)
            ]
            found += [(e, d) for d in suspects for e in edits_of_body(d, definitions, rarity)]
            yield from sorted(found, key=lambda pair: habits.cost(pair[0]) + likely_growth(pair[0]))
            if rarity is Rarity.COMMON:
                yield from ((edit, None) for edit in self._read_off())

    def _read_off(self) -> Iterator[Edit]:
        """A constant factor or term, from the values at one point."""
        whole, trial = self._code.formula, self._failures[0]
        lack = complex(np.sum(trial.expected.gap(trial.answer.value)))
        for slip, path, new in solved.constants(whole, lack, partial(self._number, trial)):
            yield Edit(slip, Rarity.RARE, whole, ((path, new),))

    def _number(self, trial: Trial, term: Expr) -> complex | None:
        with suppress(*_USELESS):
            referee = self._referee(term, self._context.definitions)
            return complex(np.sum(referee.exact(trial.inputs).leading))
        return None

    def _referee(self, whole: Expr, definitions: Definitions) -> Referee:
        reference = Reference(whole, (), definitions, self._context.settings)
        return Referee(reference, self._seen.referee.precision, self._code.rtol, self._code.atol)

    def _fits(self, edited: Expr, suspect: Definition | None, trials: list[Trial]) -> bool:
        whole, definitions = edited, self._context.definitions
        if suspect is not None:
            whole = self._code.formula
            definitions = {**definitions, type(suspect.head): replace(suspect, body=edited)}
        referee, held = self._referee(whole, definitions), 0
        for trial in trials:
            with meter.allowing(CANDIDATE_WORK * (1 + held)):
                expected = referee.exact(trial.inputs)
            verdict = referee.compare(trial.inputs, expected, trial.answer).verdict
            if verdict is Verdict.FAILS:
                return False
            held += verdict is Verdict.HOLDS
        return 2 * held >= len(trials)

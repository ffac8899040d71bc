"""The jobs that the main process gives to workers, and the steps that a worker holds meanwhile."""

import io
import random
import sys
import time
from contextlib import ExitStack, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from itertools import count
from typing import Any

from sympy.core.cache import clear_cache
from sympy.core.random import seed as seed_sympy

from stepcheck._errors import StepcheckError
from stepcheck._results import Outcome, Result, Settings, Status
from stepcheck._run.catalogue import Catalogue, Entry
from stepcheck._run.fingerprint import Fingerprint, fingerprints
from stepcheck._run.inputs import Inputs, stamp
from stepcheck._run.loading import Load
from stepcheck._run.outside import Outside
from stepcheck._run.plan import Plan
from stepcheck._run.schedule import Judged
from stepcheck._run.worker import provisional, resolve
from stepcheck._state.binding import free_variables
from stepcheck._state.quantity import kinds_in

# A load without SymPy's cache takes twice as long, and so does one after a hundred with it.
_LOADS_PER_CLEARING = 40


@dataclass
class _Held:
    load: Load
    outside: Outside
    fingerprints: dict[str, Fingerprint]
    inputs_told: int = 0

    def fingerprint(self, name: str) -> str | None:
        known = self.fingerprints.get(name)
        # Once a counterpart has read a file, any later one may be using what it remembered.
        if known is None or (known.runs_code and self.outside.consulted):
            return None
        return known.digest

    def news(self) -> Inputs:
        """The files that were read since the main process last heard."""
        inputs = self.load.importer.inputs
        for path in self.outside.files:
            inputs.setdefault(path, stamp(path))
        if len(inputs) == self.inputs_told:
            return ()
        self.inputs_told = len(inputs)
        return tuple(inputs.items())


_held: _Held | None = None
_reloads = count(1)


def load(plan: Plan, fingerprinting: bool, quiet: bool) -> Catalogue:
    """Load `plan` in place of whatever was loaded. `quiet` keeps a print() from showing twice."""
    global _held
    if _held is not None:
        _held.load.importer.remove()
        _forget_formulas()
    _seed(0)
    loaded = Load(plan, provisional)
    _held = _Held(loaded, Outside(loaded.importer), {})
    try:
        with ExitStack() as stack:
            if quiet:
                stack.enter_context(redirect_stdout(_sink()))
                stack.enter_context(redirect_stderr(_sink()))
            with _held.outside.watching():
                loaded.run()
    except StepcheckError as error:
        return Catalogue((), _held.news(), error=error)
    # Now, before any counterpart has run and changed what it can reach.
    if fingerprinting:
        _held.fingerprints = fingerprints(loaded.steps, loaded.outlines, loaded.importer)
    manuscripts = any(file.lower().endswith(".tex") for file in plan.files)
    repeatable = not (manuscripts or _held.outside.consulted_while_loading())
    # What loading read has gone into the steps, and so into their fingerprints.
    _held.outside.consulted = False
    entries = tuple(
        Entry(loaded.outlines[name], loaded.files[step], _held.fingerprint(name))
        for name, step in loaded.steps.items()
    )
    return Catalogue(entries, _held.news(), repeatable, modules=tuple(loaded.importer.modules))


def judge(name: str, settings: Settings) -> Judged:
    from stepcheck._judge.step import judge_step

    assert _held is not None
    _seed(settings.seed)
    steps, start = _held.load.steps, time.monotonic()
    with _held.outside.watching():
        outcome = judge_step(steps[name], steps, settings, provisional)
    seconds = time.monotonic() - start
    needs = steps[name]._needs
    given_data = needs is not None and needs[0] in dict(settings.options)
    return Judged(outcome, None if given_data else _held.fingerprint(name), _held.news(), seconds)


def typeset(name: str, status: Status, reason: str, hint: str) -> Judged:
    """The outcome of a step that is not judged, or whose judge was lost."""
    from stepcheck._judge.step import unchecked

    assert _held is not None
    outcome: Outcome = unchecked(_held.load.steps[name], status, reason, hint)
    return Judged(outcome, _held.fingerprint(name))


def with_steps(target: str, arguments: tuple[Any, ...]) -> Any:
    assert _held is not None
    with _held.outside.watching():
        return resolve(target)(_held.load.steps, *arguments)


def judge_packed(packed: bytes, settings: Settings, search_path: list[str]) -> Result:
    """The other end of `stepcheck.check`."""
    from stepcheck._judge.claim import judge_statement
    from stepcheck._run.transport import unpack

    sys.path += [entry for entry in search_path if entry not in sys.path]
    _seed(settings.seed)
    return judge_statement(unpack(packed), settings, provisional)


def _forget_formulas() -> None:
    """Each load makes its quantities anew, with the old hashes, and so slows every look-up."""
    kinds_in.cache_clear()
    free_variables.cache_clear()
    if next(_reloads) % _LOADS_PER_CLEARING == 0:
        clear_cache()


def _seed(seed: int) -> None:
    """SymPy draws random points, and asks about assumptions in a random order."""
    seed_sympy(seed)
    random.seed(seed)


def _sink() -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(), "utf-8", "replace")

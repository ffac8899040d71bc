"""The steps that this worker holds, from one load to the next."""

import io
from collections.abc import Callable, Mapping
from contextlib import ExitStack, redirect_stderr, redirect_stdout
from dataclasses import dataclass, field
from itertools import count

from sympy.core.cache import clear_cache

from stepcheck._model.binding import free_variables
from stepcheck._model.quantity import has_formal, kinds_in
from stepcheck._model.steps import StepRecord
from stepcheck._results import Settings
from stepcheck._results.errors import StepcheckError
from stepcheck._run.cache.keys import Key, Keys
from stepcheck._run.in_worker.global_state import GlobalState
from stepcheck._run.load.catalogue import Catalogue, Entry
from stepcheck._run.load.inputs import Inputs
from stepcheck._run.load.loading import Load
from stepcheck._run.load.plan import Plan

# A load without SymPy's cache takes twice as long, and so does one after a hundred with it.
_LOADS_PER_CLEARING = 40


@dataclass
class Loaded:
    load: Load
    state: GlobalState  # as the files left it
    keys: dict[str, Key] = field(default_factory=dict)
    inputs_told: int = 0

    def news(self) -> Inputs:
        """The files that were read, if there are more than the main process has heard of."""
        inputs = self.load.importer.inputs
        before, self.inputs_told = self.inputs_told, len(inputs)
        return () if before == len(inputs) else tuple(inputs.items())

    def digest(self, name: str) -> str | None:
        return self.keys[name].digest if name in self.keys else None

    def sources(self, name: str) -> Inputs:
        """The files, so far, on which the counterparts of a step may depend."""
        key = self.keys.get(name)
        if key is None or key.spared is None:
            return ()
        return tuple(
            pair for pair in self.load.importer.inputs.items() if pair[0] not in key.spared
        )


_current: Loaded | None = None
_pristine = GlobalState()
_reloads = count(1)


def current() -> Loaded:
    assert _current is not None
    return _current


def steps() -> Mapping[str, StepRecord]:
    """For a task that is about to use them: no earlier task has left a trace."""
    current().state.restore()
    return current().load.steps


def load(
    plan: Plan, settings: Settings, caching: bool, quiet: bool, stage: Callable[[str], None]
) -> Catalogue:
    """Load `plan` in place of whatever was loaded."""
    global _current
    if _current is not None:
        _current.load.importer.remove()
        _forget_formulas()
    _pristine.restore(seed=settings.seed)
    _current = loaded = Loaded(Load(plan, stage), _pristine)
    try:
        with ExitStack() as stack:
            if quiet:
                sink = io.TextIOWrapper(io.BytesIO(), "utf-8", "replace")
                stack.enter_context(redirect_stdout(sink))
                stack.enter_context(redirect_stderr(sink))
            loaded.load.run()
    except StepcheckError as error:
        return Catalogue((), loaded.news(), error)
    loaded.state = GlobalState()
    if caching:
        loaded.keys = Keys(loaded.load, dict(settings.options)).of_all()
    entries = tuple(
        Entry(loaded.load.outlines[name], loaded.load.files[step], loaded.digest(name))
        for name, step in loaded.load.steps.items()
    )
    return Catalogue(entries, loaded.news())


def _forget_formulas() -> None:
    """Each load makes its quantities anew, with the old hashes, and so slows every look-up."""
    kinds_in.cache_clear()
    has_formal.cache_clear()
    free_variables.cache_clear()
    if next(_reloads) % _LOADS_PER_CLEARING == 0:
        clear_cache()

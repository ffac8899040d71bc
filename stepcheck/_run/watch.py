"""Wait for a save. Polling a few dozen files is cheap, and works on every file system."""

import time
from collections.abc import Sequence
from contextlib import suppress

from stepcheck._errors import StepcheckError
from stepcheck._run.inputs import ABSENT, FOLDER, changed, signature, stamp
from stepcheck._run.session import Session, files_for

# Below what a person notices. A glance at the files' times is cheap but can miss an edit, so now
# and then their contents and their folders are read as well.
_POLL_SECONDS = 0.025
_GLANCES_PER_READING = 20
# Abandoning a check costs the workers that are in it, so a quick one is left to finish.
_BUSY_POLL_SECONDS = 1.0
# An editor may empty a file and then fill it, or move it aside first.
_SETTLE_SECONDS = 0.02


class Saved(Exception):
    """What is being checked is already out of date."""


class Watcher:
    """Make one before each load. It knows the files as they were then."""

    def __init__(self, session: Session, selectors: Sequence[str]) -> None:
        self._session, self._selectors = session, selectors
        self._files = self._listing()
        self._next_look = time.monotonic() + _BUSY_POLL_SECONDS
        # A load that hangs or crashes reports no inputs, so go by those of the one before too.
        self._before = {path: signature(path) for path in (*self._files, *self._sources())}

    def interrupt_if_saved(self) -> None:
        if time.monotonic() >= self._next_look:
            self._next_look = time.monotonic() + _BUSY_POLL_SECONDS
            if self._saved():
                raise Saved

    def wait(self) -> None:
        inputs = self._session.inputs | self._before
        paths = [path for path, known in inputs.items() if known not in (ABSENT, FOLDER)]
        while True:
            stamps = [(path, stamp(path)) for path in paths]
            if self._saved():
                break
            for _ in range(_GLANCES_PER_READING):
                time.sleep(_POLL_SECONDS)
                if changed(stamps):
                    break
        time.sleep(_SETTLE_SECONDS)

    def _saved(self) -> bool:
        inputs = {*self._session.inputs.items(), *self._before.items()}
        return changed(inputs) is not None or self._listing() != self._files

    def _sources(self) -> list[str]:
        return [path for path in self._session.inputs if path.endswith((".py", ".tex"))]

    def _listing(self) -> list[str]:
        with suppress(StepcheckError, OSError):
            return list(map(str, files_for(self._selectors)))
        return []

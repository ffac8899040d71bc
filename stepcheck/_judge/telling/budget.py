"""The time that the telling of one proof may take."""

import time
from collections.abc import Callable
from typing import TypeVar

from stepcheck._prove.core.vocabulary import Stuck
from stepcheck._prove.search.proof import UNBUILDABLE
from stepcheck._time_limit import OutOfTime, limited

T = TypeVar("T")

# Of the time that is left, so that one huge formula leaves some for the others.
SHARE = 0.5


class Budget:
    def __init__(self, seconds: float) -> None:
        self._deadline = time.process_time() + seconds

    def spend(self, improve: Callable[[], T], otherwise: T) -> T:
        try:
            return limited(SHARE * (self._deadline - time.process_time()), improve)
        except (OutOfTime, Stuck, *UNBUILDABLE):
            return otherwise

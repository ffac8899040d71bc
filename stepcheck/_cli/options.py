"""The options that the commands share, and the session that they describe."""

import argparse
import math
from collections.abc import Callable

from stepcheck._results import Settings
from stepcheck._run.session import Session
from stepcheck._run.workers.limits import DIGITS

_MOST_JOBS = 1024


def add_rigour_options(parser: argparse.ArgumentParser) -> None:
    """What makes a run fail."""
    rigour = parser.add_mutually_exclusive_group()
    rigour.add_argument(
        "--strict", action="store_true", help="also exit 1 on skipped steps and unproved passes"
    )
    rigour.add_argument(
        "--lenient", action="store_true", help="exit 1 only on false and malformed steps"
    )


def add_common_options(parser: argparse.ArgumentParser, selectors: str | None = "*") -> None:
    """`selectors` is their `nargs`. Add any other positional argument first."""
    if selectors is not None:
        parser.add_argument(
            "selectors",
            nargs=selectors,
            metavar="SELECTOR",
            help="a step's id, a prefix or glob of ids, a .py file or a manuscript, or a folder",
        )
    parser.add_argument(
        "--digits",
        type=_whole_number(DIGITS[0], DIGITS[-1]),
        default=Settings.digits,
        metavar="N",
        help="working precision of the numeric witness (default: %(default)s)",
    )
    parser.add_argument(
        "--timeout",
        type=_seconds,
        default=Settings.timeout,
        metavar="S",
        help="seconds for one step (default: %(default)g)",
    )
    parser.add_argument(
        "--jobs",
        type=_whole_number(1, _MOST_JOBS),
        metavar="N",
        help="worker processes (default: one for each core, at most 8)",
    )
    parser.add_argument(
        "--seed",
        type=int,
        default=Settings.seed,
        metavar="N",
        help="seed for the choice of points and samples (default: %(default)s)",
    )
    parser.add_argument(
        "--with",
        dest="options",
        action="append",
        type=option,
        default=[],
        metavar="NAME[=VALUE]",
        help="also check the steps that need NAME, such as a data set",
    )
    parser.add_argument(
        "--audit", action="store_true", help="also test each line of each proof numerically"
    )
    parser.add_argument("--no-cache", action="store_true", help="neither read nor write the cache")


def open_session(arguments: argparse.Namespace, *, detail: bool = False) -> Session:
    """A session as the options describe it. `detail` keeps the traces of the proofs."""
    options = tuple(sorted(dict(arguments.options).items()))
    settings = Settings(
        arguments.digits, arguments.timeout, arguments.seed, options, detail, arguments.audit
    )
    return Session(settings, jobs=arguments.jobs, cache=not arguments.no_cache)


def option(text: str) -> tuple[str, str]:
    name, _, value = text.partition("=")
    if not name:
        raise argparse.ArgumentTypeError(f"{text!r} has no name; write NAME or NAME=VALUE")
    return name, value


def _whole_number(least: int, most: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isdecimal() and len(text) < 10 and least <= int(text) <= most):
            raise argparse.ArgumentTypeError(
                f"{text!r} is not a whole number from {least} to {most}"
            )
        return int(text)

    return parse


def _seconds(text: str) -> float:
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not 0 < seconds < math.inf:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number of seconds above 0")
    return seconds

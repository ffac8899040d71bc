"""The command line. Each command is a module with `main(argv) -> int`, imported when it is run."""

import io
import os
import signal
import sys
import threading
from collections.abc import Sequence
from importlib import import_module

from stepcheck._errors import StepcheckError
from stepcheck._judge.graph import ExitCode

_COMMANDS = ("explain", "html", "mutate", "new", "separability")
_OPTIONS_WITH_VALUES = ("--digits", "--timeout", "--jobs", "--seed", "--with")


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    command, arguments = _split(arguments)
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # closed by the caller, who wants only the exit code
            setattr(sys, name, io.StringIO())
    if threading.current_thread() is threading.main_thread():
        # Leave through the `finally` blocks, which end the workers and save the cache.
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        code = int(import_module(f"stepcheck._cli.{command}").main(arguments))
        sys.stdout.flush()
    except StepcheckError as error:
        from stepcheck._report.terminal import print_error

        print_error(error)
        return ExitCode.NOT_CHECKED
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return ExitCode.INTERRUPTED
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python would complain again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return ExitCode.BROKEN
    return code


def _split(arguments: list[str]) -> tuple[str, list[str]]:
    """The command, and its arguments. Shared options may stand before its name."""
    index = 0
    while index < len(arguments) and arguments[index].startswith("--"):
        index += 2 if arguments[index] in _OPTIONS_WITH_VALUES else 1
    word = arguments[index] if index < len(arguments) else ""
    rest = arguments[index + 1 :] + arguments[:index]
    if word == "separability":
        # This is also the name of a bundled derivation, and a command only when given data.
        from stepcheck._cli.verify import takes

        return ("verify", arguments) if takes(rest) else (word, rest)
    return (word, rest) if word in _COMMANDS else ("verify", arguments)

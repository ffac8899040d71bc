"""The command line. Each command is a module with `main(argv) -> int`, imported when it is run."""

import os
import signal
import sys
import threading
from collections.abc import Sequence
from importlib import import_module

from stepcheck._errors import StepcheckError
from stepcheck._judge.graph import ExitCode

_COMMANDS = ("explain", "html", "mutate", "new", "separability")


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    command = arguments.pop(0) if _begins_with_command(arguments) else "verify"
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


def _begins_with_command(arguments: list[str]) -> bool:
    if not arguments or arguments[0] not in _COMMANDS:
        return False
    if arguments[0] != "separability":
        return True
    # This one is also the name of a bundled derivation, and a command only when given data.
    from stepcheck._cli.verify import takes

    return not takes(arguments[1:])

"""`python -m stepcheck`, the same as the `stepcheck` command."""

import sys
from pathlib import Path

if __name__ == "__main__":
    # `-m` puts the working directory first, where a user's `numerics` or `random.py` would take
    # the place of ours. The loader finds the user's modules by itself.
    if sys.path[0] == str(Path.cwd()) != str(Path(__file__).parents[1]):
        del sys.path[0]

    from stepcheck._cli import main

    sys.exit(main())

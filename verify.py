"""Check the derivations: `python verify.py --help`. Once installed, this is `stepcheck`."""

import sys

from stepcheck._cli import main

if __name__ == "__main__":
    sys.exit(main())

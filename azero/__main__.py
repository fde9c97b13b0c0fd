"""`python -m azero`."""

import sys

from azero.cli.main import main

if __name__ == "__main__":
    sys.exit(main())

"""`python -m arm`, which is the command `arm`."""

import sys

from arm.cli.main import main

if __name__ == "__main__":
    sys.exit(main())

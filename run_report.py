"""Run the notebook and archive its report. See --help."""

import sys

from largetensor.cli import main

if __name__ == "__main__":
    sys.exit(main())

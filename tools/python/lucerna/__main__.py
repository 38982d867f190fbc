"""The `lucerna` command."""

import signal
import sys

from ._native import run_command


def main() -> None:
    """Does what the command line asks, and exits."""
    # Python's own handler would wait for the command to return.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(run_command(["lucerna", *sys.argv[1:]]))


if __name__ == "__main__":
    main()

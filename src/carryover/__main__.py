"""The `carryover` command."""

import sys


def main() -> None:
    from carryover.cli.main import run

    sys.exit(run(sys.argv[1:]))


if __name__ == "__main__":
    main()

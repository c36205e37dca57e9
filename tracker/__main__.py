"""The `tracker` command."""

import gc
import os
import sys


def main() -> None:
    # Imports make many objects and no garbage, so collecting meanwhile, or walking them again at exit, is wasted time.
    gc.disable()
    # Python gives None for a closed stream. Closed input reads as empty, and `run` refuses closed output.
    sys.stdin = sys.stdin or open(os.devnull)  # noqa: SIM115
    sys.stderr = sys.stderr or open(os.devnull, "w")  # noqa: SIM115
    # Under PYTHONUNBUFFERED a write can stop short without an error, which would cut an export short.
    sys.stdout = sys.stdout and open(1, "w", closefd=False)  # noqa: SIM115
    try:
        from tracker.cli.main import run
    except KeyboardInterrupt:
        sys.exit(130)
    code = run(sys.argv[1:])
    gc.freeze()
    sys.exit(code)


if __name__ == "__main__":
    # `demo` suggests commands, and whoever starts it this way may have no `tracker` on the PATH.
    os.environ.setdefault("TRACKER_LAUNCHER", "python -m tracker")
    main()

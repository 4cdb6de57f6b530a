"""Starts the command."""

import atexit
import gc


def run() -> None:
    # Loading makes no garbage, and nor does an exit need any found. Looking took a sixth of a short command.
    gc.disable()
    from matchmaker.cli import main

    gc.freeze()
    gc.enable()
    atexit.register(gc.freeze)
    main(prog_name="matchmaker")


if __name__ == "__main__":
    run()

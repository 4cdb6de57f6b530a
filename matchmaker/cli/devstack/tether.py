"""Runs a command until this process's standard input closes, as it does however the parent dies.

Run as a script, `tether.py SCRATCH COMMAND…`, without importing the package. It then removes the directory
`SCRATCH`, unless that is empty text.
"""

import os
import shutil
import signal
import subprocess
import sys
import threading

_GRACE_SECONDS = 5


def _end_with_parent(child: subprocess.Popen[bytes]) -> None:
    os.read(sys.stdin.fileno(), 1)
    child.terminate()
    try:
        child.wait(_GRACE_SECONDS)
    except subprocess.TimeoutExpired:
        child.kill()


if __name__ == "__main__":
    scratch, *command = sys.argv[1:]
    child = subprocess.Popen(command, stdin=subprocess.DEVNULL)
    signal.signal(signal.SIGTERM, lambda *_: child.terminate())
    threading.Thread(target=_end_with_parent, args=(child,), daemon=True).start()
    code = child.wait()
    if scratch:
        shutil.rmtree(scratch, ignore_errors=True)
    sys.exit(code)

"""Runs luacheck on the scripts as Redis gets them, since an include alone has undefined names."""

import subprocess
import sys
import tempfile
from pathlib import Path

from matchmaker.store.redis.scripts import script, script_names

with tempfile.TemporaryDirectory() as directory:
    for name in script_names():
        Path(directory, f"{name}.lua").write_text(script(name).source, encoding="utf-8")
    # No script uses all that its includes define (211), and the generated first line is long.
    options = ["--std", "lua51", "--read-globals", "redis", "cjson", "KEYS", "ARGV", "--ignore", "211", "241"]
    sys.exit(subprocess.run(["luacheck", directory, "--quiet", "--no-max-line-length", *options]).returncode)

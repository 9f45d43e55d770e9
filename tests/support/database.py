"""Writes compile_commands.json from pairs of a file and its command."""

import json
import sys
from pathlib import Path

pairs: list[str] = sys.argv[1:]
entries: list[dict[str, str]] = [
    {"directory": str(Path.cwd()), "file": file, "command": command}
    for file, command in zip(pairs[::2], pairs[1::2], strict=True)
]
Path("compile_commands.json").write_text(json.dumps(entries))

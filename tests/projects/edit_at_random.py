"""usage: edit_at_random.py SEED STEPS

Edits the sources, headers and flags of a small project in this folder. After each
edit, what matlens takes from its cache must be what it counts afresh.
"""

import json
import os
import random
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

dice = random.Random(int(sys.argv[1]))
UNITS: list[str] = ["a", "b", "c"]
flags: dict[str, list[str]] = {}
options: list[str] = []


def write(name: str, text: str) -> None:
    """Keeps a file's time, so that only its bytes tell of the edit."""
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text)
    os.utime(name, (1e9, 1e9))


def edit_source(unit: str) -> None:
    callee = dice.choice([*UNITS[UNITS.index(unit) + 1 :], "elsewhere"])
    body = dice.choice(["x[i] *= 3", "x[i] += x[i + n]", "x[i] = x[i] * x[i] + 1"])
    broken = "oops" if dice.random() < 0.08 else ""
    write(
        f"src/{unit}.c",
        f"""#include "size.h"
#if __has_include("extra.h")
#include "extra.h"
#endif
void {callee}(float *, int);{broken}
void {unit}(float *x, int n) {{
  for (int i = 0; i < SIZE * SCALE + n; ++i)
    {body};
  {callee}(x, {dice.randint(1, 9)});
}}
""",
    )


def edit_flags(unit: str) -> None:
    flags[unit] = [dice.choice(["-O1", "-O2", "-Os"]), f"-DSCALE={dice.randint(1, 3)}", "-Ifirst", "-Isecond"]
    entries = [
        {"directory": str(Path.cwd()), "file": f"src/{name}.c", "arguments": ["cc", *own, "-c", f"src/{name}.c"]}
        for name, own in flags.items()
    ]
    write("compile_commands.json", json.dumps(entries))


def toggle(name: str) -> None:
    """Adds a header that hides another or that is asked for, or takes it away."""
    if Path(name).exists():
        Path(name).unlink()
    else:
        write(name, f"#undef SIZE\n#define SIZE {dice.randint(2, 9)}\n")


def edit_options() -> None:
    options[:] = dice.choice([[], ["--set=n=5"], ["--target=stock"], ["--estimate"], ["src/a.c"]])


def report(*more: str) -> tuple[int, bytes, list[bytes]]:
    command = ["matlens", "report", "-p", ".", "--root", ".", "--format=json", *options, *more]
    done = subprocess.run(command, capture_output=True, check=False)
    return done.returncode, done.stdout, sorted(done.stderr.splitlines())


EDITS: list[Callable[[], None]] = [
    lambda: edit_source(dice.choice(UNITS)),
    lambda: edit_flags(dice.choice(UNITS)),
    lambda: write("second/size.h", f"#define SIZE {dice.randint(2, 9)}\n"),
    lambda: toggle(dice.choice(["first/size.h", "src/size.h", "first/extra.h"])),
    edit_options,
]
write("second/size.h", "#define SIZE 1\n")
for name in UNITS:
    edit_source(name)
    edit_flags(name)
steps, seen = int(sys.argv[2]), set[bytes]()
for step in range(steps):
    cached, fresh = report(), report("--no-cache")
    if cached != fresh:
        sys.exit(f"the cache is wrong after {step} edits")
    seen.add(fresh[1])
    dice.choice(EDITS)()
if len(seen) < steps // 3:
    sys.exit(f"the edits gave only {len(seen)} different reports")

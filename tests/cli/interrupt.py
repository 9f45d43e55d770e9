"""Ends a command in each way that users do, while it compiles and while it verifies.
It must go promptly, and leave neither a process nor a file."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

# Far longer than ending takes, and far shorter than the work.
PATIENCE: float = 30

ENDLESS_FOR_CLANG: str = """
constexpr long spin(long n) { long s = 0; while (n--) s += n & 1; return s; }
static_assert(spin(1L << 40));
"""


def processes_of(session: int) -> list[str]:
    found: list[str] = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        try:
            name, fields = stat.read_text().rsplit(")", 1)
        except OSError:
            continue
        state, _, _, own = fields.split()[:4]
        if int(own) == session and state != "Z":
            found.append(name.split("(", 1)[1])
    return found


def wait_until(what: str, holds: Callable[[], bool]) -> None:
    end: float = time.monotonic() + PATIENCE
    while not holds():
        assert time.monotonic() < end, what
        time.sleep(0.02)


def check(command: list[str], is_busy: Callable[[list[str]], bool], ending: signal.Signals) -> None:
    with tempfile.TemporaryDirectory() as folder:
        run = subprocess.Popen(
            command,
            stdout=subprocess.PIPE,
            cwd=folder,
            env={**os.environ, "TMPDIR": folder},
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        try:
            wait_until("it never got to work", lambda: is_busy(processes_of(run.pid)))
            if ending == signal.SIGPIPE:
                assert run.stdout
                run.stdout.close()
            else:
                run.send_signal(ending)
            assert run.wait(PATIENCE) == -ending, (command, ending, run.returncode)
            wait_until(f"{ending.name} leaves a process", lambda: not processes_of(run.pid))
            assert not os.listdir(folder), (ending, os.listdir(folder))
        finally:
            if processes_of(run.pid):
                os.killpg(run.pid, signal.SIGKILL)


source: Path = Path(sys.argv[2] + ".cpp")
source.write_text(ENDLESS_FOR_CLANG)
for way in signal.SIGINT, signal.SIGTERM, signal.SIGKILL, signal.SIGPIPE:
    for verb in "report", "lower":
        check(
            ["matlens", verb, str(source), "--", "-fconstexpr-steps=2000000000"],
            lambda names: any(name.startswith("clang") for name in names),
            way,
        )
    check(
        ["matlens", "verify", sys.argv[1], "--cases", "1000000", "--time-limit", "0"],
        lambda names: names.count("matlens") >= 3 and len(set(names)) == 1,
        way,
    )

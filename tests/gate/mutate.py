"""Applies edits to the sources in this folder, one at a time, and checks the gate.

usage: mutate.py EDITS FLAG...

A line of EDITS is `worse|same FILE | OLD | NEW`, where `\\n` breaks a line. An
edit that is worse must fail, and its first finding must be on the first line
that differs. Any other replaces each OLD, or swaps two paragraphs if NEW is
`<swap>`. It must pass from another folder, and leave the baseline as it is.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

FLAGS: list[str] = sys.argv[2:]


def check(source: Path, *more: str) -> subprocess.CompletedProcess[str]:
    command = ["matlens", "check", source.name, "--baseline", f"{source.name}.json"]
    return subprocess.run(
        [*command, "--root", ".", *more, *FLAGS],
        cwd=source.parent,
        capture_output=True,
        text=True,
        check=False,
    )


def edited(text: str, old: str, new: str) -> str:
    if new != "<swap>":
        return text.replace(old, new)
    parts = text.split("\n\n")
    at = next(number for number, part in enumerate(parts) if old in part)
    parts[at], parts[at + 1] = parts[at + 1], parts[at]
    return "\n\n".join(parts)


def flaw_of(kind: str, source: Path, old: str, new: str) -> str:
    before = source.read_text()
    after = edited(before, old, new)
    if after == before or (kind == "worse" and before.count(old) != 1):
        return "the edit does not apply"
    copy = Path("another checkout") / source
    copy.parent.mkdir(exist_ok=True)
    copy.write_text(after)
    baseline = Path(shutil.copy(f"{source}.json", copy.parent))
    done = check(copy, "--format", "json")
    if done.returncode != (3 if kind == "worse" else 0):
        return f"exit status {done.returncode}: {done.stderr}"
    changes = json.loads(done.stdout)["changes"]
    if kind == "same":
        if any(change["status"] != "unchanged" for change in changes):
            return "something has changed"
        check(copy, "--update").check_returncode()
        same = baseline.read_text() == Path(f"{source}.json").read_text()
        return "" if same else "an update changes the baseline"
    lines = zip(before.splitlines(), after.splitlines())
    line = next(number for number, (a, b) in enumerate(lines, 1) if a != b)
    findings = [finding for change in changes for finding in change["findings"]]
    print(f"{source}:{line}:", *(finding["message"] for finding in findings))
    places = [finding["line"] for finding in findings]
    return "" if places == [line] else f"findings at {places}, edit at {line}"


def main() -> int:
    passed = {"worse": 0, "same": 0}
    failed = 0
    for entry in Path(sys.argv[1]).read_text().splitlines():
        head, old, new = entry.replace("\\n", "\n").split(" | ")
        kind, name = head.split()
        if not Path(f"{name}.json").exists():
            check(Path(name), "--update").check_returncode()
        if flaw := flaw_of(kind, Path(name), old, new):
            print(f"WRONG: {entry}: {flaw}")
            failed += 1
        else:
            passed[kind] += 1
    print(f"{passed['worse']} failed on their line, {passed['same']} passed")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())

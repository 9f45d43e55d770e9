"""usage: against_a_run.py SOURCE AT_LEAST M N K [PROFILE_FLAG] [CLANG_FLAG...]

Holds `whole` to an instrumented build of plain clang's code, for each function
`f_*` for which nothing is assumed. AT_LEAST of them have to be so. With a flag
-fprofile-*, matlens is told no sizes, and gets the profile of such a run instead.
"""

import json
import os
import subprocess
import sys
import tempfile
from typing import Any

FIGURES = "loads stores compute shuffles bytes_loaded bytes_stored flops int_ops".split()


def run(*command: str, given: str | None = None) -> str:
    return subprocess.run(command, input=given, stdout=subprocess.PIPE, text=True, check=True).stdout


def report(source: str, settings: list[str], flags: list[str]) -> dict[str, Any]:
    text = run("matlens", "report", source, "--target=stock", "--format=json", *settings, "--", *flags)
    functions = json.loads(text)["functions"]
    return {f["symbol"]: f["lowerings"][0] for f in functions if f["symbol"].startswith("f_")}


def measure(source: str, bits: int, sizes: list[str], flags: list[str], *link: str) -> dict[str, list[int]]:
    code = run("clang", "-S", "-emit-llvm", "-fno-discard-value-names", *flags, source, "-o", "-")
    metered = run("matlens-instrument", "-", str(bits), *sizes, given=code)
    with tempfile.TemporaryDirectory() as folder:
        run("clang++", "-w", "-O0", *link, "-x", "ir", "-", "-o", f"{folder}/run", given=metered)
        lines = map(str.split, run(f"{folder}/run").splitlines())
    return {name: list(map(int, numbers)) for name, *numbers in lines}


def main() -> int:
    source, at_least, sizes, flags = sys.argv[1], int(sys.argv[2]), sys.argv[3:6], sys.argv[6:]
    if flags[0].startswith("-fprofile"):
        with tempfile.TemporaryDirectory() as folder:
            os.environ["LLVM_PROFILE_FILE"] = f"{folder}/raw"
            measure(source, 128, sizes, flags, "-fprofile-instr-generate")
            run("llvm-profdata", "merge", f"{folder}/raw", "-o", f"{folder}/merged")
            del flags[0]
            reported = report(source, [f"--profile={folder}/merged"], flags)
    else:
        given = [f"--set={way}{name}={size}" for way in ("", "d.") for name, size in zip("mnk", sizes)]
        reported = report(source, given, flags)
    bits = next(iter(reported.values()))["vector_bits"]
    agreed, differed, assumed = 0, 0, 0
    for name, measured in measure(source, bits, sizes, flags).items():
        if name not in reported:
            print(f"{name} is not listed")
            differed += 1
        elif reported[name]["assumed"]:
            print(f"{name} is left out: {reported[name]['assumed'][0]}")
            assumed += 1
        elif (counted := [reported[name]["whole"][figure] for figure in FIGURES]) != measured:
            print(f"{name} differs: counted {counted}, measured {measured}")
            differed += 1
        else:
            agreed += 1
    print(f"{agreed} agree, {differed} differ, {assumed} rest on an assumption")
    return 0 if differed == 0 and agreed >= at_least else 1


sys.exit(main())

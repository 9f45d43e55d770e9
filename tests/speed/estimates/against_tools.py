"""Compares estimates with the listing, the symbol table and llvm-mca."""

import json
import re
import subprocess
import sys
from typing import Any

source, scratch = sys.argv[1:]
HASWELL = ["--triple", "x86_64-linux-gnu", "--cpu", "haswell"]


def output(*command: str, feed: str | None = None) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, input=feed).stdout


def matlens(command: str, function: str, *options: str) -> str:
    return output("matlens", command, source, "--function", function, "--contract", *options, "--", "-xc")


def estimate(function: str, *options: str) -> Any:
    report = json.loads(matlens("report", function, "--estimate", "--format", "json", *options))
    return report["functions"][0]["lowerings"][0]["estimate"]


def listing(function: str, *options: str) -> list[str]:
    """Instructions and labels."""
    lines = matlens("lower", function, "--emit", "asm", *options).splitlines()
    return [line for line in lines if re.match(r"\t[a-z]|\.LBB", line)]


def instructions(lines: list[str]) -> int:
    return sum(line.startswith("\t") for line in lines)


def check_straight_code(function: str, *options: str) -> Any:
    found, lines = estimate(function, *options), listing(function, *options)
    assert found["instructions"] == len(lines), (function, found, len(lines))
    matlens("lower", function, "--emit", "obj", "-o", scratch, *options)
    size = re.search(rf"^{function} T \S+ (\S+)", output("llvm-nm", "-P", scratch), re.M)
    assert size and found["code_bytes"] == int(size[1], 16), (function, found)
    return found


for machine in [HASWELL, ["--triple", "aarch64-linux-gnu", "--cpu", "neoverse-n1"]]:
    small = check_straight_code("small", "--target", "vector", *machine)
    assert small["spills"] == small["library_calls"] == small["stack_bytes"] == 0

options = ["--target", "stock", *HASWELL]
stock = check_straight_code("small", *options)
body = "\n".join(listing("small", *options)[:-1])
total = re.search(r"Total Cycles: +(\d+)", output("llvm-mca", "-mtriple=x86_64", "-mcpu=haswell", feed=body))
assert total and abs(stock["cycles"] / (int(total[1]) / 100) - 1) < 0.1, (stock, total)

options = ["--target", "vector", *HASWELL]
crowded, lines = check_straight_code("crowded", *options), listing("crowded", *options)
assert crowded["spills"] == sum(line.endswith(("Spill", "Reload")) for line in lines) > 0
slots = {match[0] for line in lines if (match := re.search(r"-?\d*\(%rsp\)", line))}
assert 32 * len(slots) <= crowded["stack_bytes"] < 32 * len(slots) + 64, (crowded, len(slots))

# A loop counts once for each trip, and 64 times where nothing gives its bound.
lines = listing("repeated", *options)
(first,) = (at for at, line in enumerate(lines) if line.startswith(".LBB"))
(last,) = (at for at, line in enumerate(lines) if line.startswith("\tj"))
for trips, given in [(64, []), (1000, ["--set", "n=1000"])]:
    repeated = estimate("repeated", *options, *given)
    assert repeated["library_calls"] == trips
    assert repeated["instructions"] == instructions(lines) + (trips - 1) * instructions(lines[first : last + 1])

# Two FMA ports of 8 lanes bound a product, and Zen 5 has two of 16.
for cpu, peak in [("haswell", 16), ("znver5", 32)]:
    large = estimate("large", "--triple", "x86_64-linux-gnu", "--cpu", cpu)
    assert large["peak_macs_per_cycle"] == peak
    assert 0.99 <= large["cycles"] / (48**3 / peak) < 1.5, (cpu, large)

# The corrections for Zen 5 cover shuffles of one, two and three registers.
assert estimate("turned", "--triple", "x86_64-linux-gnu", "--cpu", "znver5")["cycles"] >= 4

# The copy for overlapping operands is in the code, but not in a typical call.
large, checked = estimate("large", *HASWELL), estimate("checked", *HASWELL)
assert checked["stack_bytes"] >= 48 * 48 * 4 > large["stack_bytes"]
assert checked["instructions"] < 1.2 * large["instructions"]

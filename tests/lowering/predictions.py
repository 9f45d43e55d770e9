"""usage: predictions.py SCRATCH.c"""

import json
import random
import re
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any

SOURCE = Path(sys.argv[1])
FIGURES = ["loads", "stores", "compute"]
I, J, P = (f"for (int {c} = 0; {c} < {size}; ++{c})" for c, size in ("iM", "jN", "pK"))
NESTS = [
    f"{I} {J} {{ T s = 0; {P} s += a[i * K + p] * b[p * N + j]; c[i * N + j] = s; }}",
    f"{I} {J} {{ T s = 0; {P} s += a[i * K + p] * b[j * K + p]; c[i * N + j] = s > 0 ? s : 0; }}",
    f"{I} {P} {J} c[i * N + j] += a[i * K + p] * b[p * N + j];",
    f"{I} {{ T s = 0; {P} s += a[i * K + p] * b[p]; c[i] = s; }}",
    f"{I} {{ T s = 0; {P} s += a[p * M + i]; c[i] = s; }}",
    f"{I} {J} c[i * N + j] = a[i * N + j] + b[j * M + i];",
]
MATRICES = [
    "*(MN *)c = *(MK *)a * *(KN *)b;",
    "*(MN *)c = *(MK *)a * __builtin_matrix_transpose(*(NK *)b) + *(MN *)c;",
    "*(MN *)c = *(MN *)a - *(MN *)b;",
]


def write(bodies: list[str], sizes: list[int], count: int,
          elements: tuple[str, ...] = ("float", "double", "int")) -> None:
    rng = random.Random(1)
    text = ""
    for number in range(count):
        names = {size: str(rng.choice(sizes)) for size in "MNK"}
        names["T"] = rng.choice(elements)
        body = bodies[number % len(bodies)]
        types = "".join(f"typedef T __attribute__((matrix_type({rows}, {columns}))) {rows}{columns};"
                        for rows, columns in ("MN", "MK", "KN", "NK") if bodies is MATRICES)
        code = f"void f{number}(const T *restrict a, const T *restrict b, T *restrict c) {{ {types} {body} }}\n"
        text += re.sub(r"\b[MNKT]\b", lambda found, own=names: own[found[0]], code)
    SOURCE.write_text(text)


def matlens(*words: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(["matlens", words[0], SOURCE, *words[1:]], check=True, text=True,
                          capture_output=True)


def compare(stage: str, target: str, against: str, part: str, cpu: str) -> list[tuple[str, Any, Any]]:
    """Each function's name, and its figures as predicted and as counted."""
    printed = matlens("lower", "--target", target, "--cpu", cpu, "--print-after", stage, "-o", "/dev/null")
    predicted = {name: list(map(int, figures)) for name, *figures in re.findall(
        r"^(f\d+), after \w+:\n(?:  .*\n)*?  .*: (\d+) loads, (\d+) stores, (\d+) compute",
        printed.stderr, re.MULTILINE)}
    report = json.loads(matlens("report", "--target", against, "--cpu", cpu, "--format", "json").stdout)
    assert len(report["functions"]) == len(predicted) > 0
    return [(f"{function['name']} on {cpu}", predicted[function["name"]],
             [function["lowerings"][0][part][figure] for figure in FIGURES])
            for function in report["functions"]]


def ratios(rows: list[tuple[str, Any, Any]]) -> list[float]:
    return sorted(sum(predicted) / sum(counted) for _, predicted, counted in rows)


CPUS = ["x86-64", "x86-64-v3", "znver5"]

# Where the registers divide the sizes, the prediction is the count.
for bodies in NESTS, MATRICES:
    write(bodies, [16, 32, 48], 12)
    for cpu in CPUS:
        for target in "vector", "tiles":
            for name, predicted, counted in compare("plan", target, target, "counts", cpu):
                assert predicted == counted, (target, name, predicted, counted)

# Ragged ends, shared registers and the edges of blocks are estimated.
write(NESTS, [5, 7, 13, 21, 50, 131, 300], 30)
ragged = ratios([row for cpu in CPUS for row in compare("plan", "tiles", "tiles", "counts", cpu)])
assert sum(abs(ratio - 1) < 0.01 for ratio in ragged) >= 0.85 * len(ragged), ragged
assert 0.4 < ragged[0] and ragged[-1] < 2, ragged

# LLVM's choices are only guessed at, and the whole has no spills, which the price has.
original = ratios([row for cpu in CPUS for row in compare("graph", "auto", "stock", "whole", cpu)])
assert 0.9 < statistics.median(original) < 1.1, original
assert sum(0.5 <= ratio <= 2 for ratio in original) >= 0.75 * len(original), original

# Loops that are too long to unroll leave LLVM no such choice.
write(NESTS[:5], [1024, 2048], 10, ("float", "double"))
for name, predicted, counted in compare("graph", "auto", "stock", "whole", "x86-64-v3"):
    assert abs(sum(predicted) / sum(counted) - 1) < 0.05, (name, predicted, counted)

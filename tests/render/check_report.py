"""Checks a report against the schema, and that its parts add up."""

import json
import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import jsonschema


def total(counts: Iterable[dict[str, int]]) -> Counter[str]:
    return sum(map(Counter, counts), Counter())


def reachable(nodes: list[Any], root: int) -> set[int]:
    found, pending = set(), [root]
    while pending:
        if (node := pending.pop()) not in found:
            found.add(node)
            pending += nodes[node]["operands"]
    return found


def check_whole(whole: Any) -> None:
    def figures(row: Any) -> dict[str, int]:
        return {name: row[name] for name in whole["own"]}

    callees = whole["subprograms"]
    assert total([figures(whole)]) == total(map(figures, whole["lines"])) == total([callees[0]["inclusive"]])
    for number, callee in enumerate(callees):
        lines = [figures(line) for line in whole["lines"] if line["subprogram"] == number]
        called = [other["inclusive"] for other in callees if other["parent"] == number]
        assert total([callee["self"]]) == total(lines)
        assert total([callee["inclusive"]]) == total(lines + called)


def check(lowering: Any) -> None:
    if "whole" in lowering:
        check_whole(lowering["whole"])
    nodes, whole = lowering["nodes"], total([lowering["counts"]])
    assert whole == total(node["counts"] for node in nodes)
    assert whole == total(one["self"] for one in lowering["subprograms"])
    assert whole == total([lowering["subprograms"][0]["inclusive"]])

    needs = [reachable(nodes, one["root"]) for one in lowering["expressions"]]
    users = Counter(node for needed in needs for node in needed)
    for expression, needed in zip(lowering["expressions"], needs):
        own = total(nodes[n]["counts"] for n in needed if users[n] == 1)
        shared = total(nodes[n]["counts"] for n in needed if users[n] > 1)
        assert own == total([expression["counts"]])
        assert own == total(part["self"] for part in expression["parts"])
        assert shared == total([expression["shared"]])
        assert expression["text"].count("(") == expression["text"].count(")")


schema, report = (json.loads(Path(name).read_text()) for name in sys.argv[1:])
jsonschema.validate(report, schema)
assert report["functions"]
for function in report["functions"]:
    for each in function["lowerings"]:
        check(each)

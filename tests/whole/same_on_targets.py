"""usage: matlens compare ... --format json | same_on_targets.py AT_LEAST

Each function has the same assumptions on every target that has figures, and the
same `macs` on each that takes all of it. AT_LEAST have products to compare.
Whether a count had to be sampled depends on the target's code.
"""

import json
import sys

functions = json.load(sys.stdin)["functions"]
with_products = 0
for function in functions:
    counted = [one for one in function["lowerings"] if "whole" in one]
    assumed = {tuple(a for a in one["assumed"] if "sampled" not in a) for one in counted}
    assert len(counted) > 1 and len(assumed) == 1, (function["name"], assumed)
    macs = {
        one["target"]: one["counts"]["macs"]
        for one in counted
        if one["status"] == "lowered" and one["nodes"] and not any("sampled" in a for a in one["assumed"])
    }
    assert len(set(macs.values())) <= 1, (function["name"], macs)
    with_products += len(macs) > 1 and all(macs.values())
print(f"{len(functions)} functions, {with_products} with products on several targets")
assert with_products >= int(sys.argv[1])

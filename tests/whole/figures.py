"""usage: matlens ... --format json | figures.py FIELD...

Prints each function's name and these fields of each of its lowerings, such as
`whole.flops` or `target`, and then what was assumed.
"""

import json
import sys
from functools import reduce
from operator import getitem
from typing import Any


def spell(assumption: dict[str, Any]) -> str:
    amount = f"={assumption['amount']}" if "amount" in assumption else ""
    return f"{assumption['kind']}:{assumption.get('name', assumption.get('line', ''))}{amount}"


for function in json.load(sys.stdin)["functions"]:
    for lowering in function["lowerings"]:
        values = [reduce(getitem, field.split("."), lowering) for field in sys.argv[1:]]
        assumed = " ".join(sorted(map(spell, lowering.get("assumptions", []))))
        print(function["name"].split("(")[0], *values, f"<{assumed}>")

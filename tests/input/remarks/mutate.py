"""Writes copies of remark files with one byte changed, and copies cut short."""

import random
import sys
from pathlib import Path

random.seed(1)
for folder in ("changed", "cut"):
    Path(folder).mkdir()
for name in sys.argv[1:]:
    whole, suffix = Path(name).read_bytes(), Path(name).suffix
    for number in range(300):
        changed = bytearray(whole)
        # A bitstream's structure is in its first bytes, and only strings follow.
        changed[random.randrange(2000)] = random.randrange(256)
        Path(f"changed/{number}.opt{suffix}").write_bytes(changed)
        cut = whole[: random.randrange(1, len(whole))]
        if not cut.rstrip().endswith(b"\n..."):
            Path(f"cut/{number}.opt{suffix}").write_bytes(cut)

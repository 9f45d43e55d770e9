"""usage: page.py PAGE RESULTS

Times a page of matlens in Chromium, beside one that has only its overview.
"""

import re
import sys
import time
from collections.abc import Callable
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests" / "render"))
from browser import Browser

page = Path(sys.argv[1])
bare = page.with_name("bare.html")
bare.write_text(re.sub(r"<details id=.*</details>", "", page.read_text(), flags=re.DOTALL))

with Browser() as browser:

    def milliseconds(work: Callable[[], object]) -> float:
        """The median of five, until the page is drawn."""
        times: list[float] = []
        for _ in range(5):
            start = time.perf_counter()
            work()
            browser.ask("0")
            times.append(1000 * (time.perf_counter() - start))
        return sorted(times)[2]

    peer = milliseconds(lambda: browser.open(str(bare)))
    opening = milliseconds(lambda: browser.open(str(page)))
    sorting = milliseconds(lambda: browser.ask('all("#index button")[1].click()'))
    browser.ask('document.getElementById("filter").focus()')
    typing = milliseconds(lambda: browser.press("f"))
Path(sys.argv[2]).write_text(f"open_ms {opening} over_overview_alone {opening / peer} sort_ms {sorting} key_ms {typing}")

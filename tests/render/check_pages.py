"""usage: check_pages.py AXE_JS

Reads the pages that pages.test wrote, as a reviewer would.
"""

import re
import sys
from pathlib import Path

from browser import Browser
from selenium.webdriver.common.keys import Keys

PAGES: list[str] = ["report.html", "compare.html", "verify.html", "check.html"]
OPEN_ALL = 'all("details").slice(0, 12).forEach((d) => (d.open = true))'
IS_ON_SCREEN = """((e) => {
  const box = e.getBoundingClientRect();
  return box.width > 0 && box.left >= 0 && box.right <= innerWidth && box.bottom > 0 && box.top < innerHeight;
})"""


def check_layout(browser: Browser, page: str, width: int) -> None:
    browser.open(page, width)
    assert browser.ask('all("main > details[open]").length') == 0
    browser.ask(OPEN_ALL)
    assert browser.ask("document.documentElement.scrollWidth <= innerWidth"), "the page scrolls sideways"

    rows = 'Array.from(document.querySelector(".figures").tBodies[0].rows)'
    names = browser.ask(f"{rows}.map((row) => row.cells[0].textContent)")
    assert len({name for name in names if "apply" in name}) == 2, "two long names look alike"
    edge = 'row.closest(".wide").getBoundingClientRect().right'
    assert browser.ask(f"{rows}.every((row) => row.cells[1].getBoundingClientRect().right <= {edge})")

    cut = browser.ask(
        """all("p, li, h1, h2, figure span, .source code, th[scope=row], td.prose").filter((e) => e.checkVisibility() &&
             (e.scrollWidth > e.clientWidth + 1 && e.clientWidth > 0 ||
              !e.closest(".wide") && e.getBoundingClientRect().right > innerWidth)).map((e) => e.textContent)"""
    )
    assert not cut, cut
    assert browser.ask('all(".roofline text").every((e) => !e.checkVisibility() || e.getBoundingClientRect().height >= 11)')

    browser.ask('all(".wide").forEach((box) => (box.scrollLeft = 9999))')
    assert browser.ask('all(".figures th[scope=row]").every((e) => e.getBoundingClientRect().left >= 0)')


def check_keyboard(browser: Browser, page: str, width: int) -> None:
    def tab_to(target: str) -> None:
        for _ in range(20):
            browser.press(Keys.TAB)
            assert browser.ask(f"{IS_ON_SCREEN}(document.activeElement) || document.activeElement.matches('.wide')")
            assert browser.ask("getComputedStyle(document.activeElement).outlineStyle") != "none"
            if browser.ask(f"document.activeElement.matches('{target}')"):
                return
        raise AssertionError(f"Tab does not reach {target}")

    def enter_costliest() -> None:
        browser.press(Keys.ENTER)
        assert browser.ask(f'document.activeElement.matches("#s1[open] > summary") && {IS_ON_SCREEN}(document.activeElement)')
        assert "LevenbergMarquardtStep" in browser.ask("document.activeElement.textContent")

    back_on_row = f'document.activeElement.id === "r1" && {IS_ON_SCREEN}(document.activeElement)'
    browser.open(page, width)
    tab_to("#r1")
    enter_costliest()
    tab_to("#s1 .back")
    browser.press(Keys.ENTER)
    assert browser.ask(back_on_row)
    enter_costliest()
    browser.driver.back()
    assert browser.ask(back_on_row)


def check_overview(browser: Browser) -> None:
    browser.open("compare.html")
    assert browser.ask('all("#index tbody tr").length') == 70
    assert browser.ask('texts("#s1 > p")[0]').startswith("fastest on x86-64-v3")
    assert browser.ask('all("#s1 button").length') == 0, "rows that are not alike sort"
    browser.ask('document.getElementById("filter").focus()')
    browser.press("levenberg")
    assert browser.ask('all("#index tbody tr, main > details").filter((e) => e.checkVisibility()).length') == 4


def check_long_list(browser: Browser) -> None:
    shown = 'all("#index tbody tr").filter((row) => row.checkVisibility()).length'
    browser.open("long.html")
    assert browser.ask(shown) == 200
    browser.ask('all("#index button")[1].click() ?? all("#index button")[1].click() ?? all("#index a")[0].click()')
    assert browser.ask('all("main > details[open] .source").length') == 1
    browser.ask('document.getElementById("more").click()')
    assert browser.ask(shown) == 250


def check_sayings(browser: Browser) -> None:
    browser.open("report.html")
    for notes in browser.ask('all("main > details").map((d) => Array.from(d.querySelectorAll(".notes li"), (e) => e.textContent))'):
        assert len({re.sub(r"line \d+: ", "", note) for note in notes}) == len(notes), notes
    assert browser.ask('all(".source td > .notes").every((list) => list.children.length <= 4)')
    assert "`" not in browser.ask('document.querySelector("main").textContent') and "out" in browser.ask('texts(".notes code")')

    browser.open("verify.html")
    title = browser.ask('texts("h1")[0]')
    emulated = "" if "amx_tile" in Path("/proc/cpuinfo").read_text() else "1 ok on an emulator, "
    assert re.fullmatch(rf"1 wrong, \d+ not run, {emulated}\d+ ok on hardware", title), title
    assert "literal reading" in browser.ask('texts("p")[0]') and "The CPU that ran it was" in browser.ask('texts("p")[0]')
    looks = browser.ask('all("tbody td:nth-child(2)").map((e) => [e.textContent, getComputedStyle(e).color])')
    assert len({words for words, _ in looks}) == len({colour for _, colour in looks}) == title.count(",") + 1

    browser.open("check.html")
    # 72 rounds for 48, in two functions, and a second product.
    findings = browser.ask('texts(".findings li")')
    assert sum("+50%" in text for text in findings) >= 1 and sum("+100%" in text for text in findings) == 1, findings
    browser.ask('all(".findings a").find((a) => a.textContent === "k.cpp:3").click()')
    assert browser.ask(f'{IS_ON_SCREEN}(document.querySelector(":target"))')
    assert "*f * *p * *f" in browser.ask('document.querySelector(":target").textContent')
    assert any("multiply" in text and "store" not in text for text in browser.ask('texts("ins")'))
    assert browser.ask('texts("#index td.wrong")') == ["regressed"] * 3
    assert sum("9 flops" in text for text in browser.ask('texts("details > p")')) == 2


def check_axe(browser: Browser, page: str, width: int, theme: str) -> None:
    browser.open(page, width, theme)
    browser.ask(OPEN_ALL)
    browser.driver.execute_script(Path(sys.argv[1]).read_text())
    faults = browser.ask(
        """axe.run().then((found) => found.violations.filter((v) => ["serious", "critical"].includes(v.impact))
                                                      .map((v) => [v.id, v.nodes[0].html]))"""
    )
    assert not faults, (page, theme, faults)


with Browser() as chromium:
    for pixels, colours in [(390, "dark"), (1280, "light")]:
        for name in PAGES:
            print(name, pixels, flush=True)
            check_layout(chromium, name, pixels)
            check_axe(chromium, name, pixels, colours)
        for name in PAGES[:2]:
            check_keyboard(chromium, name, pixels)
    check_overview(chromium)
    check_long_list(chromium)
    check_sayings(chromium)

"""Reads what formats.test wrote. The three functions load 12, 8 and 4 registers; each loaded 4."""

import csv
import json
import re
import subprocess
from pathlib import Path
from typing import Any
from urllib.parse import unquote
from xml.etree import ElementTree

from browser import Browser

FILE = "é dir/k #1.cpp"
ODD, LESS, PIPE = '=1+2,"<img src=x>&amp;|*a*`b`[c](d)\\N{0}', "operator<(S&, S&)", "operator|(S&, S&)"


def run(*command: str) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True, timeout=300).stdout


def check_html(browser: Browser) -> None:
    def read(name: str) -> None:
        assert not re.search(r"https?:|url\(|@import", Path(name).read_text())
        browser.open(name)
        browser.ask('all("details").forEach((d) => (d.open = true))')
        assert browser.ask('all("img, .line *, [src], link").length') == 0
        assert browser.ask('all("#index a").every((a) => a.textContent === texts(a.hash + " h2")[0])')

    def order_by(heading: str) -> Any:
        browser.ask(f'all("#index button").find((b) => b.textContent === "{heading}").click()')
        return browser.ask('texts("#index a")')

    def bars() -> Any:
        return browser.ask('all("figure:first-child .bar").map((e) => e.offsetWidth)')

    read("report.html")
    assert browser.ask('texts("h2")') == [ODD, LESS, PIPE, "All figures"]
    orders = [order_by(heading) for heading in ("operations", "operations", "function")]
    assert orders == [[ODD, LESS, PIPE], [PIPE, LESS, ODD], [ODD, LESS, PIPE]]
    assert "bool operator<(S &c, S &a) { c.v = a.v + c.v; return true; } // </script><b>é" in browser.ask('texts(".line")')
    assert "12 loads, 4 stores, 8 compute, 0 shuffles, 32 flops" in browser.ask('texts(".cost")')

    read("check.html")
    assert browser.ask('texts("h1")') == ["Failed: 2 regressed, 1 unchanged"]
    assert [order_by("loads"), order_by("loads")] == [[ODD, LESS], [LESS, ODD]]
    old, new = bars()[:2]
    assert new > 30 and abs(3 * old - new) <= 3

    read("compare.html")
    assert browser.ask('texts("h2")') == [ODD, LESS, PIPE] and max(bars()) > 30
    assert "operations: vector 24" in browser.ask('texts(".cost")')


def check_markdown() -> None:
    def read(name: str) -> ElementTree.Element:
        html = run("cmark-gfm", "--unsafe", "--extension", "table", name)
        return ElementTree.fromstring(f"<body>{html}</body>")

    def rows(table: Any) -> list[list[str]]:
        return [["".join(cell.itertext()) for cell in row] for row in table.iter("tr")][1:]

    report = read("report.markdown")
    assert [row[:2] for row in rows(report.find("table"))] == [[ODD, "24"], [LESS, "16"], [PIPE, "12"]]
    assert [name.text for name in report.findall("details/summary/b")] == [ODD, LESS, PIPE, "All figures"]
    check = read("check.markdown")
    assert check[0].text == "Failed: 2 regressed, 1 unchanged"
    assert [[*row[:4], *row[-2:]] for row in rows(check.find("table"))] == [
        [ODD, "+100%", "regressed", "4 → 12", "vector", FILE],
        [LESS, "+33%", "regressed", "4 → 8", "vector", FILE],
    ]
    assert [name.text for name in check.findall("h3")] == [ODD, LESS]
    assert [row[0] for row in rows(check.find("details/table"))] == [PIPE]
    assert [name.text for name in read("compare.markdown").findall("h3")] == [ODD, LESS, PIPE]


def check_sarif() -> None:
    def results(name: str) -> list[Any]:
        log = json.loads(Path(name).read_text())
        (only,) = log["runs"]
        assert log["version"] == "2.1.0" and only["invocations"][0]["executionSuccessful"]
        for rule in only["tool"]["driver"]["rules"]:
            assert 0 < len(rule["fullDescription"]["text"]) <= 1024 and rule["help"]["text"]
        for result in only["results"]:
            assert only["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"]
            assert result["partialFingerprints"]["primaryLocationLineHash"]
            uri = result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
            assert re.fullmatch(r"[\w%/.-]+", uri, re.ASCII) and unquote(uri) == FILE
        return only["results"]

    def line(result: Any) -> int:
        return result["locations"][0]["physicalLocation"]["region"]["startLine"]

    found, moved = results("check.sarif"), results("moved.sarif")
    first = found[0]
    assert (first["ruleId"], first["level"], line(first)) == ("count-increased", "error", 6)
    assert [first["properties"][key] for key in ("metric", "old", "new", "limit")] == ["whole.flops", 16, 32, 16]
    assert first["locations"][0]["logicalLocations"][0]["fullyQualifiedName"] == ODD
    assert r"\[c\](d)\\N{{0}}" in first["message"]["text"]
    prints = [result["partialFingerprints"]["matlens/v1"] for result in found]
    assert len(set(prints)) == len(prints) == 2
    assert [(r["partialFingerprints"]["matlens/v1"], line(r) - 2) for r in moved] == list(zip(prints, map(line, found)))
    assert [result["ruleId"] for result in results("report.sarif")].count("cost") == 3
    assert any(result["ruleId"] == "declined" for result in results("compare.sarif"))


def check_junit() -> None:
    suite = ElementTree.parse("check.junit").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("3", "2")
    assert [(case.get("name"), case.get("classname"), case.find("failure") is not None) for case in suite] == [
        (f"{name} [vector on x86-64-v3]", FILE, name != PIPE) for name in (ODD, LESS, PIPE)
    ]
    assert suite[0].find("failure").get("message").startswith("whole.flops 16 → 32")
    assert len(ElementTree.parse("compare.junit").findall(".//skipped")) == 3


def check_csv() -> None:
    def read(name: str, *columns: str) -> list[tuple[str, ...]]:
        with open(name, newline="", encoding="utf-8") as file:
            return [tuple(row[column] for column in columns) for row in csv.DictReader(file, strict=True)]

    assert read("report.csv", "function", "file", "loads") == [(LESS, FILE, "8"), (PIPE, FILE, "4"), ("'" + ODD, FILE, "12")]
    assert read("check.csv", "status", "old_loads", "new_loads") == [
        ("regressed", "4", "12"), ("regressed", "4", "8"), ("unchanged", "4", "4")
    ]


def check_dot() -> None:
    def drawn(name: str) -> tuple[list[str], int]:
        svg = ElementTree.fromstring(run("dot", "-Tsvg", name))
        edges = [group for group in svg.findall(".//{*}g") if group.get("class") == "edge"]
        return [text.text for text in svg.findall(".//{*}text")], len(edges)

    texts, edges = drawn("report.dot")
    # Two operands for each of the 4 operations, and one for each of the 3 stores.
    assert {ODD, LESS, PIPE, "4×4 double"} <= set(texts) and edges == 11
    texts, _ = drawn("check.dot")
    assert LESS in texts and PIPE not in texts


for each in (check_markdown, check_sarif, check_junit, check_csv, check_dot):
    each()
with Browser() as chromium:
    check_html(chromium)

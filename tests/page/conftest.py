"""A browser, and pages made from the first release's stored result."""
import json
import os
import subprocess
from pathlib import Path
from typing import Any, Iterator

import browser
import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures"
WIDE, PHONE = (1280, 720), (390, 844)
SLOW = "demo :: timing/slow.c"
PROOF = "failed 2 of 2 times when shown the delay, and passed 2 of 2 with it taken out"


def write_history(path: Path, result: Any) -> None:
    """slow.c gets 25% slower on the ninth night. good.test drifts far below its bound."""
    with path.open("w") as file:
        for night in range(12):
            slow = (0.0125 if night >= 8 else 0.01) + night % 3 * 1e-5
            for name, key, value, bound in [(SLOW, "sleep", slow, 0.0105),
                                            ("demo :: timing/good.test", "drift", 1 + night / 100, 50)]:
                code = "INCONCLUSIVE" if night == 3 else "PASS" if value < bound else "FAIL"
                figure = {"key": key, "left": key, "dimension": "seconds", "code": code,
                          "value": value * (9 if night == 3 else 1), "bound_high": bound}
                print(json.dumps({
                    "lull_history": 1, "machine": result["lull"]["hosts"][0]["fingerprint"],
                    "time_unix_s": result["lull"]["started_unix_s"] - 86400 * (12 - night),
                    "revision": f"r{night}", "name": name, "code": code, "figures": [figure]}), file=file)
            for name, excused in ("retried.test", night % 4 == 0), ("plain.test", night == 5):
                print(json.dumps({
                    "lull_history": 1, "machine": result["lull"]["hosts"][0]["fingerprint"],
                    "time_unix_s": result["lull"]["started_unix_s"] - 86400 * (12 - night),
                    "name": f"demo :: {name}", "code": "FLAKYPASS" if excused else "PASS",
                    "excuse": PROOF if excused else None}), file=file)


def make_page(folder: Path, more_tests: int) -> Path:
    """The first release's stored result, with load, a wait, an experiment and more tests."""
    result = json.loads((FIXTURES / "result-v1.json").read_text("utf-8"))
    tests = {test["lull"]["path"]: test for test in result["tests"]}
    load = {"cpus": 2, "foreign_cpus": 1.5, "own_cpus": 0.5, "busiest": ["cc1plus x3"]}
    result["lull"]["hosts"][0].update(load=load, warnings=["the governor is powersave"], periods=[
        {"start_s": 0, "end_s": 0.4, "foreign_cpus": 0.2, "own_cpus": 1},
        {"start_s": 0.4, "end_s": 0.9, "foreign_cpus": 1.5, "own_cpus": 0.5}])
    arms = [("real clock", "too <late>")] + [("delay shown", "too <late>"), ("delay taken out", None)] * 2
    tests["retried.test"].update(elapsed=0.5)
    tests["retried.test"]["lull"].update(
        start_s=0.3, reason=PROOF, attempts=[{"reason": "too <late>", "output": "took 112 ms\n"}],
        trials=[{"arm": arm, "reason": why, "elapsed_s": 0.1, "delay_s": 0.06} for arm, why in arms],
        time={"attempts": 5, "running_s": 0.01, "delayed_s": 0.06, "sleeping_s": 0.03, "skipped_s": 2,
              "repeating_s": 0.4})
    tests["timing/slow.c"]["lull"]["load"] = load
    tests["timing/good.test"].update(elapsed=0.7)
    tests["timing/good.test"]["lull"].update(
        start_s=0, waits=[{"start_s": 0, "end_s": 0.4, "awaited": "free CPUs"}])
    tests["broken <b>&.test"]["lull"]["warnings"] = ["plain.test left this behind"]
    plain = tests["plain.test"]
    result["tests"] += [{**plain, "elapsed": 0.9 / more_tests, "lull": {
        **plain["lull"], "path": f"many/{i}", "start_s": 0.9 * i / more_tests},
        **({"code": "FAIL"} if i == more_tests // 2 else {})}
                        for i in range(more_tests)]
    (folder / "result.json").write_text(json.dumps(result))
    write_history(folder / "history", result)
    done = subprocess.run([os.environ["LULL"], "merge", "-q", "result.json", "--html", "page.html",
                           "--history", "history"], cwd=folder, capture_output=True)
    assert (done.returncode, done.stderr) == (1, b"")
    return folder / "page.html"


@pytest.fixture(scope="session")
def small(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return make_page(tmp_path_factory.mktemp("small"), 0)


@pytest.fixture(scope="session")
def large(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return make_page(tmp_path_factory.mktemp("large"), 10000)


@pytest.fixture(scope="session")
def driver() -> Iterator[webdriver.Chrome]:
    with browser.start() as started:
        yield started


class Page:
    def __init__(self, driver: Any) -> None:
        self.driver = driver
        self.run = driver.execute_script

    def go(self, address: str, size: tuple[int, int] = WIDE, theme: str = "light") -> None:
        self.driver.get("about:blank")
        browser.emulate(self.driver, *size, theme)
        self.driver.get(address)
        browser.settle(self.driver)

    def find(self, selector: str) -> Any:
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector: str) -> Any:
        return self.run("return [...document.querySelectorAll(arguments[0])].map(n => n.textContent)",
                        selector)

    def box(self, selector: str) -> Any:
        return self.run("return document.querySelector(arguments[0]).getBoundingClientRect().toJSON()",
                        selector)

    def click(self, selector: str, text: str = "") -> None:
        next(found for found in self.driver.find_elements(By.CSS_SELECTOR, selector)
             if text in found.text).click()
        browser.settle(self.driver)

    def press(self, *keys: str) -> None:
        chain: Any = webdriver.ActionChains
        chain(self.driver).send_keys(*keys).perform()
        browser.settle(self.driver)

    def tap(self, selector: str) -> None:
        self.run("arguments[0].scrollIntoView({block: 'center'})", self.find(selector))
        box = self.box(selector)
        finger = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        for kind, points in ("touchStart", [finger]), ("touchEnd", []):
            self.driver.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        browser.settle(self.driver)

    def click_at(self, x: float, y: float) -> None:
        for kind in "mouseMoved", "mousePressed", "mouseReleased":
            self.driver.execute_cdp_cmd("Input.dispatchMouseEvent",
                                        {"type": kind, "x": x, "y": y, "button": "left", "clickCount": 1})
        browser.settle(self.driver)

    def rows(self, selector: str) -> Any:
        return self.run("return [...document.querySelectorAll(arguments[0] + ' tr:not([hidden])')]"
                        ".map(row => [...row.cells].map(cell => cell.textContent))", selector)

    def readout(self, chart: str) -> Any:
        return self.texts(f"{chart} ~ .readout")[0]

    def view(self) -> tuple[Any, ...]:
        browser.settle(self.driver)
        return (self.texts(".name"), self.texts(".test[open] .name"), self.texts("[aria-pressed=true]"),
                self.find("#search").get_property("value"), self.find("#order").get_property("value"))


@pytest.fixture
def page(driver: Any) -> Iterator[Page]:
    yield Page(driver)
    assert driver.get_log("browser") == []

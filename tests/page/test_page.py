"""The HTML report in a browser, used by mouse, finger and keyboard. Run by `make check-page`."""
import json
import os
import re
import subprocess
from pathlib import Path

import browser
import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures"
WIDE, PHONE = (1280, 720), (390, 844)
SLOW = "demo :: timing/slow.c"
SAMPLES, TREND = "[aria-label^='Samples for sleep']", "[aria-label='Trend of sleep']"


def write_history(path, result):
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


def make_page(folder, more_tests):
    """The first release's stored result, with load, a wait and more tests."""
    result = json.loads((FIXTURES / "result-v1.json").read_text("utf-8"))
    tests = {test["lull"]["path"]: test for test in result["tests"]}
    load = {"cpus": 2, "foreign_cpus": 1.5, "own_cpus": 0.5, "busiest": ["cc1plus x3"]}
    result["lull"]["hosts"][0].update(load=load, warnings=["the governor is powersave"])
    tests["timing/slow.c"]["lull"]["load"] = load
    tests["timing/good.test"].update(elapsed=0.7)
    tests["timing/good.test"]["lull"].update(
        start_s=0, waits=[{"start_s": 0, "end_s": 0.4, "awaited": "free CPUs"}])
    tests["broken <b>&.test"]["lull"]["warnings"] = ["plain.test left this behind"]
    plain = tests["plain.test"]
    result["tests"] += [{**plain, "lull": {**plain["lull"], "path": f"many/{i}"}}
                        for i in range(more_tests)]
    (folder / "result.json").write_text(json.dumps(result))
    write_history(folder / "history", result)
    done = subprocess.run([os.environ["LULL"], "merge", "-q", "result.json", "--html", "page.html",
                           "--history", "history"], cwd=folder, capture_output=True)
    assert (done.returncode, done.stderr) == (1, b"")
    return folder / "page.html"


@pytest.fixture(scope="session")
def small(tmp_path_factory):
    return make_page(tmp_path_factory.mktemp("small"), 0)


@pytest.fixture(scope="session")
def large(tmp_path_factory):
    return make_page(tmp_path_factory.mktemp("large"), 10000)


@pytest.fixture(scope="session")
def driver():
    with browser.start() as started:
        yield started


class Page:
    def __init__(self, driver):
        self.driver = driver
        self.run = driver.execute_script

    def go(self, address, size=WIDE, theme="light"):
        self.driver.get("about:blank")
        browser.emulate(self.driver, *size, theme)
        self.driver.get(address)
        browser.settle(self.driver)

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return self.run("return [...document.querySelectorAll(arguments[0])].map(n => n.textContent)",
                        selector)

    def box(self, selector):
        return self.run("return document.querySelector(arguments[0]).getBoundingClientRect().toJSON()",
                        selector)

    def click(self, selector, text=""):
        next(found for found in self.driver.find_elements(By.CSS_SELECTOR, selector)
             if text in found.text).click()
        browser.settle(self.driver)

    def press(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()
        browser.settle(self.driver)

    def tap(self, selector):
        self.run("arguments[0].scrollIntoView({block: 'center'})", self.find(selector))
        box = self.box(selector)
        finger = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        for kind, points in ("touchStart", [finger]), ("touchEnd", []):
            self.driver.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        browser.settle(self.driver)

    def readout(self, chart):
        return self.texts(f"{chart} ~ .readout")[0]

    def view(self):
        browser.settle(self.driver)
        return (self.texts(".name"), self.texts(".test[open] .name"), self.texts("[aria-pressed=true]"),
                self.find("#search").get_property("value"), self.find("#order").get_property("value"))


@pytest.fixture
def page(driver):
    yield Page(driver)
    assert driver.get_log("browser") == []


def test_page_loads_nothing(small):
    assert set(re.findall(r"https?://[^\"']*|\b(?:src|href)=|url\(", small.read_text("utf-8"))) == {
        "http://www.w3.org/2000/svg"}


def test_address_keeps_the_view(page, small):
    page.go(small.as_uri())
    views = [page.view()]
    for step in (lambda: page.click("#filters button", "Timing"), lambda: page.press("/", "demo"),
                 lambda: page.click("option", "Slowest"), lambda: page.click(".name", "good.test")):
        step()
        views.append(page.view())
        assert views[-1] != views[-2]
    address = page.driver.current_url
    page.driver.refresh()
    for view in views[:0:-1]:
        assert page.view() == view
        page.driver.back()
    assert page.view() == views[0]
    page.go(address)
    assert page.view() == views[-1]


def test_link_leads_to_a_test_far_down_the_list(page, large):
    page.go(large.as_uri() + "#test=demo+::+many/1300")
    assert page.texts(".test[open] .name") == ["demo :: many/1300"]
    assert page.box("#bar")["bottom"] <= page.box(".test[open]")["top"] < WIDE[1]
    page.go(page.find(".test[open] a").get_property("href"))
    assert page.texts(".name")[0] == page.texts(".test[open] .name")[0] == "demo :: many/1300"


@pytest.mark.parametrize("size", [WIDE, PHONE])
def test_failure_starts_with_its_cause(page, small, size):
    page.go(small.as_uri(), size)
    assert page.texts(".name")[0] == SLOW and page.box(".cause")["bottom"] < size[1]
    assert page.texts(".test:first-child .cause p") == [
        "sleep == 10ms +- 5%: 12.53 ms",
        "Failing since 2025-12-28 00:00 UTC (r8); last passed 2025-12-27 00:00 UTC (r7)",
        "Load during this test: other programs used 1.5 of 2 CPUs (cc1plus x3), this run 0.5"]


def test_users_text_stays_text(page, small):
    page.go(small.as_uri())
    assert page.texts(".name")[1] == "demo :: broken <b>&.test"
    assert page.texts(".test:nth-child(2) details[open] pre") == ["# | error ]]> </script> ``` café\n"]


def test_machine_is_described(page, small):
    page.go(small.as_uri())
    assert "other programs used 1.5 of 2 CPUs" in page.find("#machine").text
    page.click("#machine summary")
    assert "Doctor: the governor is powersave" in page.find("#remarks").text


def test_search_puts_the_name_first_and_the_counts_follow(page, small):
    page.go(small.as_uri())
    page.press("/", "PLAIN.test")
    assert page.texts(".name") == ["demo :: plain.test", "demo :: broken <b>&.test"]
    assert [text for text in page.texts("#filters button") if text[0] != "0"] == [
        "1 Failed", "1 Passed"]
    page.press("zzz")
    assert page.texts(".name") == [] and page.find("#shown").text == "No test matches."


def test_finger_gets_a_samples_evidence_and_a_runs_revision(page, small):
    page.go(small.as_uri(), PHONE)
    page.tap(f"{SAMPLES} .disturbed")
    assert re.match(r"30.2 ms: trimmed, disturbed\n.*waited [\d.]+ ms for a CPU", page.readout(SAMPLES))
    page.tap(f"{TREND} .inconclusive")
    assert page.readout(TREND) == "90 ms: INCONCLUSIVE\n2025-12-23 00:00 UTC (r3)"


def test_keyboard_reaches_every_sample(page, small):
    page.go(small.as_uri())
    page.run("document.querySelector('.test summary').focus()")
    page.press(Keys.TAB)
    assert page.readout(SAMPLES).startswith("13.1 ms: superseded")
    page.press(Keys.END)
    assert page.readout(SAMPLES).startswith("12.9 ms: dropped")
    page.press(Keys.ARROW_LEFT)
    assert page.find(SAMPLES).get_attribute("aria-valuetext") == page.readout(SAMPLES)
    assert page.readout(SAMPLES).startswith("30.2 ms")


def test_focus_stays_in_sight(page, large):
    page.go(large.as_uri() + "#code=PASS")
    page.run("document.querySelector('#more').focus()")
    page.press(Keys.ENTER)
    assert len(page.texts(".name")) == 400
    assert page.texts(":focus .name") == [page.texts(".name")[200]]
    for _ in range(25):
        ActionChains(page.driver).key_down(Keys.SHIFT).send_keys(Keys.TAB).key_up(Keys.SHIFT).perform()
        assert page.box("#bar")["bottom"] <= page.box(":focus")["top"] < WIDE[1]


def test_outlier_does_not_flatten_the_kept_samples(page, small):
    page.go(small.as_uri() + "#test=demo+::+timing/slow.c")
    assert page.box(f"{SAMPLES} .kept")["height"] > 18
    assert "sleep 12.53 ms" in page.texts(f"{SAMPLES} + .legend span")
    assert page.texts(".test[open] dd")[1].startswith("12.53 ms (interval")


def test_trend_marks_its_change_and_shows_a_drift(page, small):
    page.go(small.as_uri() + "#test=demo+::+timing/slow.c&test=demo+::+timing/good.test")
    assert page.texts(f"{TREND} .strong") == ["+25.1%"]
    assert page.texts(".changed")[0].endswith("on 2025-12-28 00:00 UTC, between r7 and r8")
    assert page.box(f"{TREND} .pass")["right"] < page.box(f"{TREND} .change")["x"]
    assert page.box(f"{TREND} .fail")["left"] > page.box(f"{TREND} .change")["x"]
    assert page.box("[aria-label='Trend of drift'] .line")["height"] > 90


def test_timeline_tells_waiting_from_running(page, small):
    page.go(small.as_uri() + "#show=timeline")
    assert "2 workers" in page.find("#facts").text
    assert page.texts("#timeline .lane") == ["worker 1", "worker 2", "CPU 0", "CPU 1", "waiting"]
    page.run("document.querySelector('#timeline summary').focus()")
    page.press(Keys.TAB, Keys.END)
    assert page.readout("#timeline .plot").endswith("good.test\nwaited 400 ms for free CPUs. Open")
    page.press(Keys.ENTER)
    assert page.texts(".test[open] .name") == ["demo :: timing/good.test"]


@pytest.mark.parametrize("theme", ["light", "dark"])
@pytest.mark.parametrize("size", [WIDE, PHONE])
def test_everything_is_legible_and_accessible(page, small, size, theme):
    page.go(small.as_uri() + "#code=FAIL&code=PASS&code=INCONCLUSIVE&code=UNSUPPORTED", size, theme)
    for _ in range(2):
        page.run("document.querySelectorAll('details').forEach(fold => fold.open = true)")
        browser.settle(page.driver)
    assert page.run("return document.documentElement.scrollWidth") == size[0]
    assert page.run("return [...document.querySelectorAll('svg text')].map(text => "
                    "text.getBoundingClientRect()).filter(box => box.width && "
                    "(box.height < 11 || box.left < 0 || box.right > innerWidth)).length") == 0
    page.run(Path(os.environ["AXE"]).read_text("utf-8"))
    found = page.driver.execute_async_script(
        "scrollTo(0, 0); axe.run({runOnly: ['wcag2a', 'wcag2aa', 'wcag21a', 'wcag21aa', 'wcag22aa', "
        "'best-practice']}).then(arguments[0])")
    assert [(rule["id"], rule["nodes"][0]["html"], rule["nodes"][0]["failureSummary"])
            for rule in found["violations"]] == []
    contrast = next(rule for rule in found["passes"] if rule["id"] == "color-contrast")
    assert sum('class="badge' in node["html"][:20] for node in contrast["nodes"]) == len(
        page.texts(".badge"))

"""The HTML report in a browser, used by mouse, finger and keyboard. Run by `make check-page`."""
import os
import re
from pathlib import Path

import browser
import pytest
from conftest import PHONE, SLOW, WIDE
from selenium.webdriver import ActionChains, Keys

SAMPLES, TREND = "[aria-label^='Samples for sleep']", "[aria-label='Trend of sleep']"
OPEN_SLOW = "#test=demo+::+timing/slow.c"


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
    assert page.texts(".test[open] .name") == ["demo :: many/1300"] and SLOW in page.texts(".name")
    assert page.find("#search").get_property("value") == "" and "3 Failed" in page.texts("#filters button")


@pytest.mark.parametrize("size", [WIDE, PHONE])
def test_every_failure_is_on_the_first_screen(page, small, size):
    page.go(small.as_uri(), size)
    assert page.texts(".test:nth-child(-n + 5) .badge.bad") == ["FAIL", "FAIL", "TIMEOUT", "UNRESOLVED", "INCONCLUSIVE"]
    assert page.box(".test:nth-child(5)")["bottom"] < size[1]


@pytest.mark.parametrize("size", [WIDE, PHONE])
def test_failure_starts_with_its_cause(page, small, size):
    page.go(small.as_uri() + OPEN_SLOW, size)
    assert page.texts(".name")[0] == SLOW and page.box(".cause")["bottom"] < size[1]
    assert page.texts(".test:first-child .cause p") == [
        "sleep == 10ms +- 5%: 12.53 ms",
        "Failing since 2025-12-28 00:00 UTC (r8); last passed 2025-12-27 00:00 UTC (r7)",
        "Load during this test: other programs used 1.5 of 2 CPUs (cc1plus x3), this run 0.5"]


def test_users_text_stays_text(page, small):
    page.go(small.as_uri())
    page.click(".name", "broken")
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
    page.go(small.as_uri() + OPEN_SLOW, PHONE)
    page.tap(f"{SAMPLES} .disturbed")
    assert re.match(r"30.2 ms: trimmed, disturbed\n.*waited [\d.]+ ms for a CPU", page.readout(SAMPLES))
    page.tap(f"{TREND} .inconclusive")
    assert page.readout(TREND) == "90 ms: INCONCLUSIVE\n2025-12-23 00:00 UTC (r3)"


def test_keyboard_reaches_every_sample(page, small):
    page.go(small.as_uri() + OPEN_SLOW)
    page.run("document.querySelector('.test summary').focus()")
    page.press(Keys.TAB)
    assert page.readout(SAMPLES).startswith("13.1 ms: of another round")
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


def test_failing_step_shows_its_bound_and_trimmed_samples_and_no_outlier_flattens_it(page, small):
    page.go(small.as_uri() + OPEN_SLOW)
    kept, trimmed, bound = (page.box(f"{SAMPLES} .{mark}") for mark in ("kept", "trimmed", "bound"))
    assert trimmed["bottom"] < kept["top"] and kept["bottom"] + 60 < bound["top"] < page.box(SAMPLES)["bottom"]
    assert {"trimmed", "bound 9.5 ms to 10.5 ms"} <= set(page.texts(f"{SAMPLES} + .legend span"))
    assert "sleep 12.53 ms" in page.texts(f"{SAMPLES} + .legend span")
    assert page.texts(".test[open] dd")[1].startswith("12.53 ms (interval")


def test_trend_marks_its_change_and_shows_a_drift(page, small):
    page.go(small.as_uri() + "#test=demo+::+timing/slow.c&test=demo+::+timing/good.test")
    assert page.texts(f"{TREND} .strong") == ["+25.1%"]
    assert page.texts(".changed")[0].endswith("on 2025-12-28 00:00 UTC, between r7 and r8")
    assert page.box(f"{TREND} .pass")["right"] < page.box(f"{TREND} .change")["x"]
    assert page.box(f"{TREND} .fail")["left"] > page.box(f"{TREND} .change")["x"]
    assert page.box("[aria-label='Trend of drift'] .line")["height"] > 90


@pytest.mark.parametrize("theme", ["light", "dark"])
@pytest.mark.parametrize("size", [WIDE, PHONE])
def test_everything_is_legible_and_accessible(page, small, size, theme):
    page.go(small.as_uri() + "#code=FAIL&code=PASS&code=FLAKYPASS&code=INCONCLUSIVE&code=UNSUPPORTED", size, theme)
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

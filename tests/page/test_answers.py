"""The page's views of a whole run: a comparison, excuses, time and the timeline."""
import json
import os
import subprocess

import pytest
from conftest import FIXTURES, PROOF, SLOW
from selenium.webdriver import Keys

TRIALS = [["Run", "How it ran", "Delay", "Took", "Outcome"],
          ["1", "real clock", "60 ms", "100 ms", "failed too <late>"],
          ["2", "delay shown", "60 ms", "100 ms", "failed too <late>"],
          ["3", "delay taken out", "60 ms", "100 ms", "passed"]]


def lull(folder, *args):
    return subprocess.run([os.environ["LULL"], *args, "--html=page.html"], cwd=folder, capture_output=True,
                          env={"PATH": os.environ["PATH"], "HOME": str(folder), "LULL_LOCK_DIR": str(folder)})


def commit(folder, subject, **cycles):
    (folder / "figures").write_text("".join(f"lull-sample: {k} {v} cycles\n" for k, v in cycles.items()))
    git = ["git", "-C", folder, "-c", "user.name=t", "-c", "user.email=t@example.org"]
    subprocess.run([*git, "add", "figures", "suite/lull.ini", "suite/a.test"], check=True)
    subprocess.run([*git, "commit", "-qm", subject, "--allow-empty"], check=True)
    return subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()


@pytest.fixture
def checkout(tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    (tmp_path / "suite").mkdir()
    (tmp_path / "suite/lull.ini").write_text("[suite]\nname = demo\nsuffixes = .test\n")
    (tmp_path / "suite/a.test").write_text("MEASURE: cat %S/../figures\nEXPECT: a < 99\nEXPECT: a > 1\n")
    return tmp_path


def test_a_comparison_starts_with_its_table(page, checkout):
    steady = {f"b{i}": 5 for i in range(10)}
    old, new = commit(checkout, "Before", a=10, **steady), commit(checkout, "After", a=12, **steady)
    assert lull(checkout, "compare", "--max-wait=0", "--max-slowdown=5%", old, "suite").returncode == 1
    page.go((checkout / "page.html").as_uri())
    assert page.box("#comparison")["bottom"] <= page.box(".folds")["top"]
    assert page.texts("#comparison p") == [f"Old: {old[:7]} (Before). New: {new[:7]} (After).",
                                           "Each end of an interval holds with at least 99% confidence."]
    page.click("#comparison button")
    rows = page.rows("#comparison")
    assert rows[:2] == [["Test", "Metric", "Old", "New", "Change", "Interval", "Verdict"],
                        ["demo :: a.test", "a", "10 cycles", "12 cycles", "20.0% slower", "+20.0% to +20.0%", "FAIL"]]
    assert [row[-1] for row in rows[2:]] == ["PASS"] * 10
    assert "baseline" in page.texts("[aria-label*='x baseline'] + .legend span")
    assert "baseline" not in "".join(page.texts("[aria-label='Samples for a < 99'] + .legend span"))


def test_a_trend_names_the_commits_of_a_checkout(page, checkout):
    commits = []
    for cycles in 10, 10, 10, 15, 15, 15:
        commits.append(commit(checkout, "Change", a=cycles)[:12])
        lull(checkout, "--max-wait=0", "--history=history", "suite")
    page.go((checkout / "page.html").as_uri())
    assert page.texts(".trends h3") == ["a"]
    assert page.texts(".changed")[0].endswith(f"between {commits[2]} and {commits[3]}")


def test_the_plot_has_the_samples_that_the_figure_and_the_trimming_used(page, tmp_path):
    """Correction hardly moves this figure, since the sample that it moves most is kept."""
    result = json.loads((FIXTURES / "result-v1.json").read_text("utf-8"))
    finding = next(test for test in result["tests"] if test["name"] == SLOW)["lull"]["measurements"][0]["findings"][0]
    kept = next(sample for sample in finding["samples"] if sample["fate"] == "kept")
    kept.update(corrected=kept["value"], value=0.04)
    (tmp_path / "result.json").write_text(json.dumps(result))
    lull(tmp_path, "merge", "result.json")
    page.go((tmp_path / "page.html").as_uri() + "#test=demo+::+timing/slow.c")
    assert page.box(".plot .kept")["height"] < 40
    assert "9 corrected samples, in order" in page.texts(".plot text")


def test_an_excused_test_says_why_it_failed_and_why_it_can_be_believed(page, small):
    page.go(small.as_uri() + "#test=demo+::+retried.test")
    cause = page.texts(".test[open] .cause p")
    assert cause[:2] == [PROOF, "It failed at first: too <late>"] and "clock alone" in cause[2]
    assert page.rows(".test[open]")[:4] == TRIALS
    assert page.texts(".test[open] details[open] pre") == ["took 112 ms\n"]


def test_one_view_lists_what_was_excused_and_how_often(page, small):
    page.go(small.as_uri())
    assert page.find("#excused").text == "What was excused 1 test in this run, and 1 more in earlier runs"
    page.click("#excused summary")
    assert page.texts("#excused h2") == ["demo :: retried.test", "demo :: plain.test"]
    assert [text[:23] for text in page.texts(".often")] == ["Excused in 4 of 13 runs", "Excused in 1 of 13 runs"]
    assert page.rows("#excused")[:4] == TRIALS and page.texts("#excused pre") == ["took 112 ms\n"]


def test_one_view_says_where_the_time_went(page, small):
    page.go(small.as_uri() + "#show=time")
    headings, _, longest, *_ = page.rows("#time")
    assert list(zip(headings, longest))[:7] == [
        ("Test", "retried.test"), ("Share", ""), ("Running", "10 ms"), ("Sleeping", "30 ms"),
        ("Skipped", "2 s"), ("Waiting for a CPU", "60 ms"), ("Repeating", "400 ms")]


def test_timeline_tells_waiting_from_running(page, small):
    page.go(small.as_uri() + "#show=timeline")
    assert page.texts("#timeline .lane")[-5:] == ["worker 1", "worker 2", "CPU 0", "CPU 1", "waiting"]
    page.run("document.querySelector('#timeline summary').focus()")
    page.press(Keys.TAB, Keys.END)
    assert page.readout("#timeline .plot").endswith("good.test\nAt 0, it waited 400 ms for free CPUs. Open")
    page.press(Keys.ENTER)
    assert page.texts(".test[open] .name") == ["demo :: timing/good.test"]


def test_timeline_shows_the_load_and_when_a_test_was_disturbed(page, small):
    page.go(small.as_uri() + "#show=timeline")
    assert {"load", "slow.c", "retried.test"} <= set(page.texts("#timeline .lane"))
    page.run("document.querySelector('#timeline summary').focus()")
    said = []
    for key in [Keys.TAB] + [Keys.ARROW_RIGHT] * 20:
        page.press(key)
        said.append(page.readout("#timeline .plot"))
    assert "From 400 ms to 900 ms, other programs used 1.5 of 2 CPUs, and this run 0.5." in said
    assert "FLAKYPASS: demo :: retried.test\nAt 300 ms, its first attempt waited 60 ms for a CPU. Open" in said
    assert any(SLOW in text and "1 launch was disturbed" in text for text in said)


@pytest.mark.parametrize("offset", [-2, 0, 2])
def test_a_red_mark_among_thousands_opens_the_failed_test(page, large, offset):
    page.go(large.as_uri() + "#show=timeline")
    plot = page.box("#timeline .plot")
    marks = [[int(number) for number in box.replace("h", " ").replace("v", " ").split()[:3]]
             for box in page.find("#timeline .plot .bar.bad").get_attribute("d").split("M")[1:]]
    x, y, width = max(marks, key=lambda mark: (mark[2] == 5 and abs(mark[0] - plot["width"] / 2) < 90, mark[1]))
    page.click_at(plot["x"] + x + width / 2 + offset, plot["y"] + y + 8)
    assert page.texts(".test[open] .name") == ["demo :: many/5000"]

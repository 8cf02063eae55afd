"""What every report says, whatever its format: true figures, the machine's load, and names."""
import json
import re
import xml.etree.ElementTree as ElementTree

import pytest
from conftest import ROOT

FLAGS = {"--junit": "r.xml", "--html": "r.html", "--markdown": "r.md", "--history": "history",
         "--benchmark-json": "benchmark.json", "--time-trace-output": "trace.json"}
REPORTS = [word for pair in FLAGS.items() for word in pair]
LOAD = {"cpus": 2, "span_s": 1, "foreign_cpus": 1.5, "own_cpus": 0.5, "busiest": ["cc1plus x3"]}


class Stored:
    """The first release's stored result, to be changed and then reported."""

    def __init__(self, project):
        self.project = project
        self.result = json.loads((ROOT / "tests/fixtures/result-v1.json").read_text("utf-8"))
        self.tests = {test["lull"]["path"]: test["lull"] for test in self.result["tests"]}
        for test in self.result["tests"]:
            test.pop("metrics", None)
        self.step = self.tests["timing/slow.c"]["measurements"][0]
        self.finding = self.step["findings"][0]

    def report(self, *flags):
        self.project.write("stored.json", json.dumps(self.result).encode())
        self.run = self.project.lull("merge", "stored.json", "-o", "result.json", *REPORTS, *flags)
        assert self.run.err == ""
        return {"console": self.run.out, "json": json.dumps(self.run.report),
                **{name: (self.project.path / name).read_text("utf-8") for name in FLAGS.values()}}


@pytest.fixture
def stored(project):
    return Stored(project)


def lacking(reports, text):
    return {name for name, report in reports.items() if text not in report}


FOR_PROGRAMS = {"history", "benchmark.json", "trace.json"}


def estimate(value):
    return {"value": value, "low": value, "high": value}


def test_near_miss_gets_the_digits_that_show_it(stored):
    stored.finding.update(text="sleep <= 10ms", bound_low=None, bound_high=0.01,
                          raw=estimate(0.0100004), corrected=estimate(0.0100004))
    reports = stored.report()
    assert lacking(reports, "10.0004 ms") == FOR_PROGRAMS
    assert lacking(reports, "0.004% over the bound") == FOR_PROGRAMS
    assert not any(re.search(r"-0\.0+%|headroom -", report) for report in reports.values())


def test_corrected_figure_leads(stored):
    stored.finding.update(raw=estimate(0.2118), corrected=estimate(0.047))
    reports = stored.report()
    for name in reports.keys() - FOR_PROGRAMS:
        assert 0 <= reports[name].find("47 ms without interference") < reports[name].find("211.8 ms")
    assert stored.run.tests["timing/slow.c"]["metrics"] == {"sleep": 0.047}
    for name in "history", "benchmark.json":
        assert "0.047" in reports[name] and "0.2118" not in reports[name]


def test_both_sides_of_a_comparison_are_corrected(stored):
    stored.finding.update(text="sleep < 1.1 x baseline", relative=True, bound_low=None,
                          bound_high=1.1, raw=estimate(0.06), baseline=0.04, ratio=estimate(1.5),
                          corrected=estimate(1.5))
    for sample in stored.finding["samples"]:
        sample.update(value=0.06, low=0.015, high=0.015, disturbed=True)
    reports = stored.report()
    assert lacking(reports, "10 ms, against 15 ms (with interference, 40 ms against 60 ms)") == FOR_PROGRAMS
    assert stored.run.tests["timing/slow.c"]["metrics"] == pytest.approx(
        {"sleep": 0.015, "sleep/baseline": 1.5})


def test_flaky_pass_gives_its_reason(stored):
    stored.tests["retried.test"].update(timing=True, reason="passed with 31 ms of delay taken out")
    assert lacking(stored.report("-s"), "31 ms of delay taken out") <= FOR_PROGRAMS


def test_every_report_says_what_the_machine_was_doing(stored):
    stored.result["lull"]["hosts"][0].update(load=LOAD, warnings=["the governor is powersave"])
    stored.tests["timing/slow.c"]["load"] = {**LOAD, "foreign_cpus": 1.9, "busiest": ["ld"]}
    reports = stored.report()
    assert lacking(reports, "cc1plus x3") == {"history"}
    assert lacking(reports, "the governor is powersave") <= FOR_PROGRAMS
    assert lacking(reports, "during this test: other programs used 1.9 of 2 CPUs (ld)") <= {
        "json", *FOR_PROGRAMS}
    assert stored.run.tests["timing/slow.c"]["lull"]["load"]["busiest"] == ["ld"]
    assert {json.loads(line)["foreign_cpus"] for line in reports["history"].splitlines()} == {1.5, 1.9}


def test_load_is_kept_for_the_run_and_its_failures(project):
    project.suite({"bad.test": "RUN: sleep 0.15 && false", "good.test": "RUN: true"})
    run = project.run()
    for load in run.report["lull"]["hosts"][0]["load"], run.tests["bad.test"]["lull"]["load"]:
        assert load["span_s"] >= 0.15 and 0 <= load["foreign_cpus"] <= load["cpus"]
    assert "load" not in run.tests["good.test"]["lull"]
    assert "\nLoad: other programs used" in run.out


def test_miss_of_a_zero_bound_has_the_least_headroom(stored):
    stored.finding.update(text="n == 0", dimension="count", bound_low=0, bound_high=0,
                          raw=estimate(3), corrected=estimate(3))
    page = json.loads(re.search(r'id="report">([^<]*)<', stored.report()["r.html"])[1])
    judged = [test for test in page["tests"] if test["headroom"] is not None]
    assert len(judged) == 3 and min(judged, key=lambda test: test["headroom"])["path"] == "timing/slow.c"


def test_name_cannot_reorder_or_colour_a_report(stored):
    stored.tests["timing/slow.c"].update(path="a\u202eb\x1b[31m\x9b.c", file="/a\u202eb\x1b[31m\x9b.c")
    reports = stored.report("--time-tests", "--suggest-bounds")
    reports["trends"] = stored.project.lull("history", "history").out
    for name in reports.keys() - {"json", *FOR_PROGRAMS}:
        assert "\\u202eb" in reports[name] and not re.search("[\u202e\x1b\x9b]", reports[name]), name


def test_no_two_junit_cases_share_a_name(project):
    names = ["v1.2/x.test", "v1_2/x.test", "demo/y.test", "y.test", "v1_2/alone.test"]
    project.suite({name: "RUN: true" for name in names})
    project.write("twin/lull.ini", "[suite]\nname = demo\nsuffixes = .test\n")
    project.write("twin/y.test", "RUN: true")
    project.run("--junit", "r.xml", "twin")
    cases = [(case.get("classname"), case.get("name"))
             for case in ElementTree.parse(project.path / "r.xml").iter("testcase")]
    assert len(set(cases)) == len(cases) == 6
    assert {("demo.v1_2", "alone.test"), ("demo.v1_2", "x.test (demo :: v1.2/x.test)")} < set(cases)


def test_page_stays_small_however_many_samples_there_are(stored):
    sample = stored.finding["samples"][1]
    stored.finding["samples"] = [{**sample, "value": 0.0125 + i % 97 * 1e-6} for i in range(20000)]
    stored.finding["samples"][12345]["value"] = 0.777
    stored.step["findings"] *= 3
    page = stored.report()["r.html"]
    assert len(page) < 800_000 and page.count("777 ms: kept") == 3


def test_measure_prints_no_pass_when_quiet(project):
    def measure(bound):
        return project.lull("measure", "-q", "--max-wait=0", "--expect", f"n < {bound}", "--",
                            "echo", "lull-sample: n 5")

    assert (measure(9).out, measure(9).status) == ("", 0)
    assert "FAIL: n < 2" in measure(2).out


PROOF = "failed 2 of 2 times when shown the delay, and passed 2 of 2 with it taken out"
TRIALS = [{"arm": arm, "reason": reason, "elapsed_s": 0.1, "delay_s": 0.061}
          for arm, reason in [("real clock", "too late")]
          + [("delay shown", "too late"), ("delay taken out", None)] * 2]


def test_an_excuse_comes_with_its_proof(stored):
    stored.tests["retried.test"].update(reason=PROOF, trials=TRIALS)
    reports = stored.report("-s")
    assert lacking(reports, PROOF) == {"benchmark.json", "trace.json"}
    assert lacking(reports, "delay taken out") == {"console", *FOR_PROGRAMS}
    assert re.search(r"FLAKYPASS: .* 5 attempts", reports["console"])
    case = ElementTree.fromstring(reports["r.xml"]).find(".//testcase[@name='retried.test']")
    assert case.find("flakyFailure").get("message").endswith(PROOF)


@pytest.mark.parametrize("timing, elapsed, sleeping, skipped, said", [
    (False, 1, 0, 12.5, "Skipped Sleeps: 12.50s"),
    (False, 20, 18, 0, "--skip-sleeps"),
    (True, 20, 18, 0, None),
    (False, 20, 8, 0, None),
    (False, 2, 1.9, 0, None),
])
def test_the_summary_speaks_of_sleeps_when_they_matter(stored, timing, elapsed, sleeping, skipped, said):
    test, = stored.result["tests"] = [test for test in stored.result["tests"] if test["name"].endswith("plain.test")]
    stored.result["elapsed"] = test["elapsed"] = elapsed
    test["lull"].update(timing=timing, time={"attempts": 1, "sleeping_s": sleeping, "skipped_s": skipped})
    lines = [line for line in stored.report()["console"].splitlines() if "sleep" in line.lower()]
    assert [said in line for line in lines] == [True] if said else lines == []

"""Red or green: the exit status, JUnit, the console and the other reports agree."""
import json
import re
import subprocess
import xml.etree.ElementTree as ElementTree

import pytest
from conftest import LULL, ROOT

STORED = (ROOT / "tests/fixtures/result-v1.json").read_text("utf-8")
STATUS = {"passed": 0, "failed": 1, "skipped": 77}


def undecided(*values, **changes):
    """A run of one INCONCLUSIVE test, with a finding `wall < 50ms` for each best estimate."""
    result = json.loads(STORED)
    result["lull"].update(cut_short=None, unrun=[])
    test, = result["tests"] = [test for test in result["tests"] if test["code"] == "INCONCLUSIVE"]
    step = test["lull"]["measurements"][0]
    step["findings"] = [
        {**step["findings"][0], "text": "wall < 50ms", "bound_low": None, "bound_high": 0.05,
         "measured": value is not None, "raw": {"value": 0.2, "low": 0.1, "high": 0.3},
         "corrected": {"value": value, "low": 0.01, "high": 0.09}} for value in values]
    test["code"] = changes.pop("code", "INCONCLUSIVE")
    test["lull"].update(changes)
    return result


FAILED_ONCE = [{"reason": "exit status 1", "output": ""}]
CASES = {
    "inside": (undecided(0.049), [], "passed"),
    "outside": (undecided(0.051), [], "failed"),
    "at a strict bound": (undecided(0.05), [], "failed"),
    "one of two outside": (undecided(0.049, 0.051), [], "failed"),
    "one of two unmeasured": (undecided(0.049, None), [], "failed"),
    "no estimate": (undecided(), [], "failed"),
    "inside after a failure": (undecided(0.049, attempts=FAILED_ONCE), [], "failed"),
    "inside, strictly": (undecided(0.049), ["--inconclusive=fail"], "failed"),
    "outside, leniently": (undecided(0.051), ["--inconclusive=pass"], "skipped"),
    "no estimate, leniently": (undecided(), ["--inconclusive", "pass"], "skipped"),
    "flaky, strictly": (undecided(code="FLAKYPASS", attempts=FAILED_ONCE), ["--flaky=fail"], "failed"),
}


def junit_standing(path):
    root = ElementTree.parse(path)
    kinds = {element.tag for element in root.iterfind(".//testcase/*")}
    red = sum(int(suite.get("failures")) + int(suite.get("errors")) for suite in root.iter("testsuite"))
    assert bool(red) == bool(kinds & {"failure", "error"})
    return "failed" if red else "skipped" if "skipped" in kinds else "passed"


@pytest.mark.parametrize("case", CASES)
def test_every_report_agrees_with_the_exit_status(project, case):
    result, flags, standing = CASES[case]
    project.write("stored.json", json.dumps(result))
    run = project.lull("merge", "stored.json", "--skip-code=77", *flags, "-o", "result.json",
                       "--junit=r.xml", "--markdown=r.md", "--html=r.html", "--resultdb-output=db.json")
    red = standing == "failed"
    assert run.status == STATUS[standing], run
    assert junit_standing(project.path / "r.xml") == standing
    assert f"counts as {standing})" in run.out, run
    assert run.test["lull"]["fails"] == red
    assert ("## lull: failed" in (project.path / "r.md").read_text()) == red
    page = json.loads(re.search(r'id="report">([^<]*)<', (project.path / "r.html").read_text())[1])
    assert (page["verdict"] == "failed", page["groups"][0]["fails"]) == (red, red)
    assert json.loads((project.path / "db.json").read_text())["tests"][0]["expected"] != red


@pytest.mark.parametrize("case", ["inside", "outside", "no estimate, leniently", "flaky, strictly"])
def test_the_automake_driver_agrees_too(project, case):
    result, flags, standing = CASES[case]
    project.write("stored.json", json.dumps(result))
    replay = project.write("replay", f"""
        #!/bin/sh
        [ "$1" = merge ] || {{ shift 2; set -- merge stored.json "$@"; }}
        exec '{LULL}' "$@"
        """, executable=True)
    subprocess.run([ROOT / "config/integration/automake-driver.sh", "--test-name=t", "--log-file=log",
                    "--trs-file=trs", "--", replay, "-v", *flags], cwd=project.path, check=True,
                   capture_output=True)
    assert re.findall(r":test-result: (\w+)", (project.path / "trs").read_text()) == [standing[:4].upper()]


def test_a_run_that_was_cut_short_is_red_in_junit_too(project):
    run = project.run_one("RUN: sleep 100", "--max-time=0.05", "--junit=r.xml")
    assert (run.status, junit_standing(project.path / "r.xml")) == (1, "failed"), run


def test_a_run_that_skips_every_timing_test_warns_even_when_quiet(project):
    project.write("stored.json", json.dumps(undecided(0.051)))
    run = project.lull("merge", "stored.json", "-q", "--inconclusive=pass")
    assert "Inconclusive: 1" in run.out and "WARNING: every timing test (1)" in run.out, run

"""Tests that judge their own timing, beside a rival for their CPU."""
import subprocess
import xml.etree.ElementTree as ET

import pytest
from rivalry import BUDGET, RIVALLED, build, rival

assert rival
pytestmark = pytest.mark.usefixtures("rival")


def attempts(run):
    return [attempt["reason"] for attempt in run.test["lull"].get("attempts") or []]


@pytest.mark.parametrize("mark, ini, flags", [
    ("TIMING-SENSITIVE.", "", []),
    ("", "timing-sensitive = ^one\nshell = bash\n", []),
    ("", "", ["--timing-sensitive", "one"]),
    ("", "deflake = Yes\n", []),
    ("", "", ["--deflake"]),
])
def test_a_good_test_passes_visibly_on_the_corrected_clock(project, mark, ini, flags):
    run = project.run_one(f"{mark}\nRUN: {build(project, 'budget', BUDGET)} 0.04\n",
                          "--junit=r.xml", *flags, ini=ini, **RIVALLED)
    assert (run.status, run.test["code"]) == (0, "FLAKYPASS"), run
    assert "on the corrected clock, with" in run.test["lull"]["reason"]
    assert "excused" in ET.parse(project.path / "r.xml").find(".//flakyFailure").get("message")


def test_only_named_tests_get_the_clock(project):
    run = project.run_one(f"RUN: {build(project, 'budget', BUDGET)} 0.04\n", **RIVALLED)
    assert (run.test["code"], attempts(run)) == ("FAIL", []), run


def test_a_wrong_answer_is_never_excused(project):
    run = project.run_one(f"RUN: {build(project, 'budget', BUDGET)} 0\n", "--deflake", **RIVALLED)
    assert (run.status, run.test["code"]) == (1, "FAIL"), run
    assert "every doubt in its favour" in run.test["lull"]["reason"]
    strict = [reason for reason in attempts(run)
              if "corrected clock" in reason and "every doubt" not in reason]
    assert strict and not any("excused" in reason for reason in strict), run


def test_a_crash_is_never_rerun(project):
    budget = build(project, "budget", BUDGET)
    run = project.run_one(f"TIMING-SENSITIVE.\nRUN: {budget} 99\nRUN: sh -c 'kill -SEGV $$'\n",
                          **RIVALLED)
    assert (run.test["code"], attempts(run)) == ("FAIL", []), run


def test_a_failure_that_started_no_program_stands(project):
    run = project.run_one("TIMING-SENSITIVE.\nRUN: rm no-such-file\n", **RIVALLED)
    assert (run.test["code"], attempts(run)) == ("FAIL", []), run


def test_an_expected_failure_is_not_deflaked(project):
    run = project.run_one(f"XFAIL: *\nRUN: {build(project, 'budget', BUDGET)} 0.04\n", "--deflake",
                          **RIVALLED)
    assert (run.test["code"], attempts(run)) == ("XFAIL", []), run


def test_no_noise_correction_keeps_to_the_real_clock(project):
    run = project.run_one(f"TIMING-SENSITIVE.\nRUN: {build(project, 'budget', BUDGET)} 0.04\n",
                          "--no-noise-correction", **RIVALLED)
    assert run.test["code"] == "INCONCLUSIVE" and "--no-noise-correction" in run.out, run
    assert len(attempts(run)) == 5 and "corrected clock" not in run.out


def test_a_program_that_cannot_be_preloaded_is_named(project):
    try:
        static = build(project, "sealed", BUDGET, "-static")
    except subprocess.CalledProcessError:
        pytest.skip("needs a static C library")
    run = project.run_one(f"TIMING-SENSITIVE.\nRUN: sh -c 'env -i {static} 0.04'\n", **RIVALLED)
    assert run.test["code"] == "INCONCLUSIVE" and "'sealed' cannot be preloaded" in run.out, run


def test_a_tests_own_preload_stays(project):
    own = build(project, "own.so", "double atof(const char *text) { return 0.04; }", "-shared",
                "-fPIC")
    run = project.run_one(f"RUN: env LD_PRELOAD={own} {build(project, 'budget', BUDGET)} 0\n",
                          "--deflake", **RIVALLED)
    assert run.test["code"] == "FLAKYPASS", run


def test_a_sanitizer_build_gets_the_clock(project):
    try:
        program = build(project, "checked", BUDGET, "-fsanitize=address")
    except subprocess.CalledProcessError:
        pytest.skip("needs AddressSanitizer")
    run = project.run_one(f"RUN: {program} 0.04\n", "--deflake", **RIVALLED)
    assert run.test["code"] == "FLAKYPASS", run


def test_a_timeout_under_load_says_so(project):
    run = project.run_one("TIMING-SENSITIVE.\nRUN: sh -c 'while :; do :; done'\n", "--timeout=1",
                          **RIVALLED)
    assert run.test["code"] == "TIMEOUT" and "under load" in run.test["lull"]["reason"], run


def test_deflake_takes_yes_or_no(project):
    run = project.run_one("RUN: true\n", ini="deflake = maybe\n")
    assert run.status == 2 and "lull.ini:4" in run.err and "yes or no" in run.err, run

"""Tests that judge their own timing, beside a rival for their CPU."""
import subprocess
import xml.etree.ElementTree as ET
from pathlib import Path

import pytest
from rivalry import BUDGET, RIVALLED, UNPRIVILEGED, build, rival
from scheduling import CPUS

assert rival
pytestmark = pytest.mark.usefixtures("rival")

SUBJECT = (Path(__file__).parent / "subject.c").read_text()


def arms(run):
    return [(trial["arm"], not trial.get("reason")) for trial in run.test["lull"].get("trials") or []]


def deflake(project, arguments, *flags, cflags=(), **options):
    subject = build(project, "subject", SUBJECT, "-pthread", *cflags)
    return project.run_one(f"RUN: {subject} {arguments}\n", "--deflake", *flags,
                           **{**RIVALLED, **options})


@pytest.mark.parametrize("mark, ini, flags", [
    ("TIMING-SENSITIVE.", "", []),
    ("", "timing-sensitive = ^one\nshell = bash\n", []),
    ("", "deflake = Yes\n", []),
])
def test_a_good_test_is_excused_with_its_proof(project, mark, ini, flags):
    run = project.run_one(f"{mark}\nRUN: {build(project, 'budget', BUDGET)} 0.04\n",
                          "--junit=r.xml", *flags, ini=ini, **RIVALLED)
    assert (run.status, run.test["code"]) == (0, "FLAKYPASS"), run
    proof = "times when shown that delay, and passed 4 of 4 with it taken out"
    assert proof in run.test["lull"]["reason"] and proof in run.out
    assert proof in ET.tostring(ET.parse(project.path / "r.xml").getroot(), "unicode")
    assert arms(run)[0] == ("real clock", False)
    assert arms(run).count(("delay shown", False)) == arms(run).count(("delay taken out", True)) == 4


@pytest.mark.parametrize("kind", ["timed-wait", "sleep-then-check", "ticks", "least", "alarm",
                                  "socket", "file-time"])
def test_each_kind_of_timing_check_is_cured(project, kind):
    run = deflake(project, kind)
    assert (run.status, run.test["code"]) == (0, "FLAKYPASS"), run


@pytest.mark.skipif(len(CPUS) < 2, reason="needs two CPUs")
def test_a_team_is_paced_to_its_verdict(project):
    two = {"prefix": (*UNPRIVILEGED, "prlimit", "--nice=0", "taskset", "-c", f"{CPUS[0]},{CPUS[1]}")}
    run = deflake(project, "team 0.07", **two)
    assert run.test["code"] == "FLAKYPASS" and ("delay taken out, paced", True) in arms(run), run
    assert deflake(project, "team 0.025", **two).test["code"] == "FAIL"


def test_only_named_tests_get_the_experiment(project):
    run = project.run_one(f"RUN: {build(project, 'budget', BUDGET)} 0.04\n", **RIVALLED)
    assert (run.test["code"], arms(run)) == ("FAIL", []), run


@pytest.mark.parametrize("bound, runs", [(0.01, 3), (0.029, 6)])
def test_a_slow_test_fails_as_soon_as_others_cannot_be_the_cause(project, bound, runs):
    run = project.run_one(f"RUN: {build(project, 'budget', BUDGET)} {bound}\n", "--deflake", **RIVALLED)
    assert (run.status, run.test["code"], len(arms(run))) == (1, "FAIL", runs), run
    assert "also failed with the delay taken out" in run.test["lull"]["reason"]


def test_a_trial_is_void_only_if_other_work_can_explain_its_time(project):
    run = deflake(project, f"slowed-once {project.path}/runs")
    assert "1 more failed while other work slowed its core" in run.out, run
    assert (run.status, arms(run)[1]) == (0, ("delay taken out, slowed by other work", False))
    run = deflake(project, f"slow-once {project.path}/other-runs")
    assert (run.status, run.test["code"], len(arms(run))) == (1, "FAIL", 4), run


@pytest.mark.parametrize("kind, runs", [
    ("wrong-without-time", 1),
    ("wrong-once", 5),
    ("wrong-once-and-late", 4),
    ("late-then-wrong", 3),
    ("lost-wake-up-once", 5),
    ("corrupts-once", 1),
    ("crashes-once", 1),
])
def test_a_bug_that_time_does_not_cause_stands(project, kind, runs):
    run = deflake(project, f"{kind} {project.path}/runs")
    assert (run.status, run.test["code"]) == (1, "FAIL"), run
    assert (project.path / "runs").stat().st_size == runs, run


def test_each_run_starts_from_the_same_files(project):
    project.write("suite/Output/one.test.tmp.old", "kept\n")
    run = project.run_one(f"""
        RUN: grep -qx kept %t.old && rm %t.old
        RUN: mkdir %t.new
        RUN: {build(project, 'budget', BUDGET)} 0.04
        """, "--deflake", **RIVALLED)
    assert run.test["code"] == "FLAKYPASS", run
    assert not list(project.path.glob("suite/Output/*.before"))


def test_a_crash_on_the_clock_alone_is_not_blamed_on_the_test(project):
    run = deflake(project, f"late-then-crashes {project.path}/runs")
    reason = run.test["lull"]["reason"]
    assert run.test["code"] == "FAIL" and "status 1; run again on lull's clock it crashed" in reason
    assert "lull exec --clock=corrected" in reason


def test_allowed_retries_keep_their_meaning(project):
    subject = build(project, "subject", SUBJECT, "-pthread")
    run = project.run_one(f"ALLOW_RETRIES: 1\nRUN: {subject} wrong-without-time %t\n", "--deflake",
                          **RIVALLED)
    assert (run.test["code"], run.test["lull"]["reason"]) == ("FLAKYPASS", "passed on attempt 2")


def test_an_expected_failure_is_not_deflaked(project):
    run = project.run_one(f"XFAIL: *\nRUN: {build(project, 'budget', BUDGET)} 0.04\n", "--deflake",
                          **RIVALLED)
    assert (run.test["code"], arms(run)) == ("XFAIL", []), run


def test_no_noise_correction_keeps_to_the_real_clock(project):
    run = project.run_one(f"TIMING-SENSITIVE.\nRUN: {build(project, 'budget', BUDGET)} 0.04\n",
                          "--no-noise-correction", **RIVALLED)
    assert (run.status, run.test["code"], arms(run)) == (1, "INCONCLUSIVE", []), run
    assert "--no-noise-correction" in run.out


def test_a_program_that_bypasses_the_clock_stays_red_and_is_named(project):
    try:
        static = build(project, "sealed", BUDGET, "-static")
    except subprocess.CalledProcessError:
        pytest.skip("needs a static C library")
    run = project.run_one(f"TIMING-SENSITIVE.\nRUN: sh -c 'env -i {static} 0.04'\n",
                          "--junit=r.xml", "--skip-code=77", **RIVALLED)
    assert run.status == 1 and "'sealed' cannot load lull's clock" in run.out, run
    assert ET.parse(project.path / "r.xml").find(".//failure") is not None


def test_a_tests_own_preload_stays(project):
    own = build(project, "own.so", "double atof(const char *text) { return 0.04; }", "-shared",
                "-fPIC")
    run = project.run_one(f"RUN: env LD_PRELOAD={own} {build(project, 'budget', BUDGET)} 0\n",
                          "--deflake", **RIVALLED)
    assert run.test["code"] == "FLAKYPASS", run


def test_a_sanitizer_build_gets_the_clock_and_its_report_stands(project):
    try:
        run = deflake(project, "timed-wait", cflags=["-fsanitize=address"])
    except subprocess.CalledProcessError:
        pytest.skip("needs AddressSanitizer")
    assert run.test["code"] == "FLAKYPASS", run
    run = project.run_one(f"RUN: {project.path}/subject corrupts-once {project.path}/runs\n",
                          "--deflake", **RIVALLED)
    assert run.test["code"] == "FAIL" and (project.path / "runs").stat().st_size == 1


def test_waiting_for_a_cpu_does_not_count_against_the_timeout(project):
    assert deflake(project, "long-work", "--timeout=0.4").test["code"] == "PASS"
    for hang in "sh -c 'while :; do :; done'", "sleep 60":
        run = project.run_one(f"RUN: {hang}\n", "--timeout=0.1", "--deflake", **RIVALLED)
        assert (run.test["code"], arms(run)) == ("TIMEOUT", []), run


def test_deflake_takes_yes_or_no(project):
    run = project.run_one("RUN: true\n", ini="deflake = maybe\n")
    assert run.status == 2 and "lull.ini:4" in run.err and "yes or no" in run.err, run

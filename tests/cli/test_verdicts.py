"""Steps from directive to verdict. The commands report invented figures, so load changes nothing."""
import re

import pytest
from scheduling import TWO_CORES, needs_two_cpus


@pytest.fixture
def script(project):
    """Makes a command of shell code, in which $n counts its runs from 1."""
    def make(code, name="command"):
        return project.write(name, f"""
            #!/bin/sh
            echo {name} >> '{project.path}/runs'
            n=0
            while read -r who; do [ $who = {name} ] && n=$((n + 1)); done < '{project.path}/runs'
            {code}
            """, executable=True)
    return make


def runs(project):
    return (project.path / "runs").read_text().split()


def step(run):
    return run.test["lull"]["measurements"][0]


def fates(run):
    return [sample["fate"] for sample in step(run)["findings"][0]["samples"]]


def test_only_the_step_is_repeated_and_a_clear_verdict_stops_it(project, script):
    run = project.run_one(f"""
        RUN: {script("", "build")}
        MEASURE: {script("echo lull-sample: x 9.5 ms")}
        WARMUP: 2
        EXPECT: x == 10ms +- 10%
        EXPECT: x < 1s
        RUN: {script("", "after")}
        """)
    assert (run.status, run.test["code"]) == (0, "PASS"), run
    assert runs(project) == ["build"] + ["command"] * 12 + ["after"]
    assert run.test["metrics"] == pytest.approx({"x": 0.0095, "x#2": 0.0095})


def test_a_failure_is_confirmed_and_explained(project):
    run = project.run_one("MEASURE: echo lull-sample: x 12.5 ms\nEXPECT: x == 10ms +- 5%\n")
    assert (run.status, run.test["code"], step(run)["rounds"]) == (1, "FAIL", 2), run
    for part in ("one.test:2: FAIL", "9.5 ms to 10.5 ms", "measured  12.5 ms (interval",
                 "9 kept, 1 trimmed, 0 dropped", "|#########."):
        assert part in run.out


def test_a_failure_that_does_not_come_back_is_no_failure(project, script):
    command = script("echo lull-sample: x $((n <= 11 ? 9 : 1)) B")
    run = project.run_one(f"MEASURE: {command}\nEXPECT: x < 5 B\n")
    assert run.test["code"] == "PASS", run
    assert "one round failed" in run.out


@pytest.mark.parametrize("trim, code", [("worst 10%", "PASS"), ("none", "INCONCLUSIVE")])
def test_the_worst_tenth_is_trimmed(project, script, trim, code):
    command = script("echo lull-sample: x $((n == 5 ? 900 : 10)) B")
    run = project.run_one(f"MEASURE: {command}\nREPEAT: 10\nTRIM: {trim}\nEXPECT: x < 11 B\n")
    assert run.test["code"] == code, run
    assert fates(run)[3] == ("kept" if trim == "none" else "trimmed")


@pytest.mark.parametrize("bound, status", [(15, 0), (13, 1)])
def test_a_bound_inside_the_spread_is_inconclusive_and_follows_the_estimate(project, script, bound, status):
    command = script("echo lull-sample: x $((n % 4 * 10)) B")
    run = project.run_one(f"MEASURE: {command}\nREPEAT: 12\nEXPECT: x < {bound} B\n")
    assert (run.status, run.test["code"]) == (status, "INCONCLUSIVE"), run
    assert "too near the bound" in run.out and "move the bound past" in run.out


def test_an_invalid_sample_is_replaced(project, script):
    command = script("echo lull-sample: x $((n % 3 ? 1 : 99)) B; echo lull-sample: ok $((n % 3))")
    run = project.run_one(f"MEASURE: {command}\nEXPECT: max(x) < 2 B\nVALIDATE: ok > 0\n")
    assert run.test["code"] == "PASS", run
    assert (fates(run).count("kept"), fates(run).count("invalid")) == (10, 5)
    run = project.run_one(f"MEASURE: {command}\nEXPECT: max(x) < 2 B\nVALIDATE: ok > 1\n")
    assert run.status == 1 and re.search("one.test:3: .* broke `ok > 1`", run.out, re.DOTALL), run


@pytest.mark.parametrize("period, passes", [(7, True), (2, False)])
def test_processes_that_read_double(project, script, period, passes):
    command = script(f"yes lull-sample: x $((n % {period} ? 3 : 6)) B | head -n 30")
    run = project.run_one(f"MEASURE: {command}\nREPEAT: 20\nEXPECT: x == 3 B +- 3%\n")
    assert (run.test["code"] == "PASS") == passes, run
    assert "second cluster" in run.out


@pytest.mark.parametrize("cost, code", [(100, "PASS"), (110, "FAIL")])
def test_a_baseline_runs_in_balanced_pairs(project, script, cost, code):
    run = project.run_one(f"""
        MEASURE: {script(f"echo lull-sample: x {cost} ms", "a")}
        BASELINE: {script("echo lull-sample: x 100 ms", "b")}
        WARMUP: 0
        EXPECT: x <= 1.05 x baseline
        """)
    assert run.test["code"] == code, run
    assert "".join(runs(project)).startswith("abba" * 5)
    assert run.test["metrics"]["x/baseline"] == pytest.approx(cost / 100)


@pytest.mark.parametrize("lines, code, cause", [
    ("MEASURE: sh -c 'echo oops >&2; exit 3'\nEXPECT: wall < 9s", "FAIL", "exited with status 3"),
    ("MEASURE: sh -c 'kill -ABRT $$'\nEXPECT: wall < 9s", "FAIL", "killed by signal 6"),
    ("MEASURE: no-such-program\nEXPECT: wall < 9s", "UNRESOLVED", "no-such-program"),
    ("MEASURE: echo lull-sample: parse 1ms\nEXPECT: prase < 9s", "UNRESOLVED", "'parse'"),
    ("MEASURE: true\nEXPECT: wall < 9", "UNRESOLVED", "unit"),
    ("MEASURE: true\nEXPECT: max-rss < 9s", "UNRESOLVED", "one.test:2"),
    ("CPUS: 1000\nMEASURE: true\nEXPECT: wall < 9s", "UNSUPPORTED", "1000"),
    ("XFAIL: *\nMEASURE: true\nEXPECT: max-rss < 1 B", "XFAIL", "max-rss"),
])
def test_what_keeps_a_step_from_passing(project, lines, code, cause):
    run = project.run_one(lines + "\n")
    assert run.test["code"] == code, run
    assert cause in run.test["lull"]["reason"]


def test_a_launch_has_its_own_metrics_and_evidence(project):
    run = project.run_one("""
        MEASURE: dd if=/dev/zero of=/dev/null bs=40M count=1
        REPEAT: 2
        EXPECT: max-rss > 40 MiB
        EXPECT: user < 1000s
        EXPECT: sys > 100us
        EXPECT: cpu > 100us
        EXPECT: wall > 100us
        """, "--show-samples")
    assert run.test["code"] == "PASS", run
    assert "point estimate" in run.out
    values = {finding["metric"]: [sample["value"] for sample in finding["samples"]]
              for finding in step(run)["findings"]}
    assert values["cpu"] == pytest.approx(list(map(sum, zip(values["user"], values["sys"]))), abs=1e-5)
    assert values["wall"] == pytest.approx([launch["wall_s"] for launch in step(run)["launches"]])
    for launch in step(run)["launches"]:
        assert 0 < launch["cpu_s"] <= launch["wall_s"] * 1.1
        assert 0 <= launch["delay_s"] <= launch["wall_s"]


@needs_two_cpus
@pytest.mark.parametrize("setting, cpus", [
    ("MEASURE:", 1), ("CPUS: 2\nMEASURE:", 2), ("MEASURE: env OMP_NUM_THREADS=2", 2),
    ('MEASURE: env OMP_NUM_THREADS="2"', 2), ("MEASURE: env 'OMP_NUM_THREADS=2'", 2)])
def test_a_step_is_confined_to_its_cores(project, script, setting, cpus):
    command = script("echo lull-sample: cpus $(env -u OMP_NUM_THREADS nproc)")
    run = project.run_one(f"{setting} {command}\nREPEAT: 1\nEXPECT: cpus == {cpus}\n",
                          **TWO_CORES)
    assert run.test["code"] == "PASS", run


def test_a_sample_that_comes_too_early_is_not_trimmed(project, script):
    command = script("echo lull-sample: nap $((n % 14 == 4 ? 1000 : 10001)) s")
    run = project.run_one(f"MEASURE: {command}\nREPEAT: 30\nEXPECT: nap >= 10000s\n")
    assert run.status == 1 and run.test["metrics"]["nap"] < 9900, run

"""Wildcards, fixtures, scans, simulated counts, profiles, and measuring without judging."""
import csv
import json
import os
import re
import shutil
import subprocess

import pytest
from rivalry import build

SPIN = """
    #include <stdlib.h>
    static volatile long sink;
    __attribute__((noinline)) void steady(void) { for (long i = 0; i < 100000; i++) sink += i; }
    __attribute__((noinline)) void grows(long n) { for (long i = 0; i < n; i++) sink ^= i; }
    int main(int argc, char **argv) { steady(); grows(atol(argv[argc - 1])); return 0; }
    """


def measure(project, *args, **options):
    return project.lull("measure", "-o", "result.json", "--max-wait=0", *args, **options)


def test_a_wildcard_judges_every_match_and_every_metric_is_kept(project):
    for name, slow in ("old", 10), ("new", 11):
        project.write(f"suite/{name}", "".join(
            f"lull-sample: BM_{i} {slow if i == 1234 else 10} cycles\n" for i in range(2000))
            + "lull-sample: other 3 cycles\n")
    run = project.run_one("""
        # MEASURE: cat %S/new
        # BASELINE: cat %S/old
        # REPEAT: 2
        # EXPECT: BM_* <= 1.05 x baseline
        """, "--history=history.jsonl")
    assert run.test["code"] == "FAIL"
    assert re.findall(r": FAIL: (.*)", run.out) == ["BM_1234 <= 1.05 x baseline"]
    assert {"BM_0", "BM_1999/baseline", "other"} <= set(run.test["metrics"])
    assert '"other"' in (project.path / "history.jsonl").read_text()


@pytest.mark.parametrize("line, code", [
    ("BM_* < 1000", "PASS"), ("BN_* < 1000", "UNRESOLVED"), ("rate > 400MB/s", "PASS"),
    ("rate > 1GB/s", "FAIL"), ("BM_Sort/4096 < 12 x BM_Sort/512", "PASS"),
    ("BM_Sort/4096 < 9 x BM_Sort/512", "FAIL"), ("BM_Sort/4096 < 12 x BM_Sort/51", "UNRESOLVED"),
    ("BM_Sort/4096 < 12 x rate", "UNRESOLVED")])
def test_bounds_on_reported_metrics(project, line, code):
    project.write("figures", "lull-sample: BM_Sort/512 1 cycles\nlull-sample: BM_Sort/4096 10 cycles\n"
                             "lull-sample: rate 500 MB/s\n")
    run = measure(project, "--expect", line, "--", "cat", "figures")
    assert run.test["code"] == code, run


def test_fixtures_surround_every_launch_and_are_not_timed(project):
    run = project.run_one("""
        # RUN: rm -f %t.log
        # MEASURE: sh -c 'rm %t.input && echo launch >> %t.log'
        # BASELINE: sh -c 'rm %t.input && echo launch >> %t.log'
        # LULL-PREPARE: echo prepare >> %t.log && \\
        # LULL-PREPARE: touch %t.input && cd /
        # LULL-CLEANUP: echo cleanup >> %t.log
        # REPEAT: 2
        # EXPECT: wall < 100s
        # RUN: cp %t.log log
        """)
    assert run.test["code"] == "PASS", run
    log = (project.path / "suite/log").read_text().split()
    assert len(log) >= 18 and log == ["prepare", "launch", "cleanup"] * (len(log) // 3)


@pytest.mark.parametrize("flag", ["--prepare", "--cleanup"])
def test_a_fixture_that_fails_is_shown(project, flag):
    run = measure(project, flag, "sh -c 'echo no-$0 >&2; exit 3' disk", "--", "true")
    assert run.status == 1 and flag[2:].upper() in run.test["output"] + run.out, run
    assert "no-disk" in run.out


@pytest.mark.parametrize("prefix", ["", "LULL-"])
def test_fixtures_and_scans_take_the_spellings_of_other_directives(project, prefix):
    run = project.run_one(f"""
        # MEASURE: cat %t.%{{n}}
        # {prefix}PREPARE: echo lull-sample: x %{{n}} > %t.%{{n}}
        # {prefix}FOR: n = 3 4
        # For: the record, a remark may start so.
        # REPEAT: 1
        # EXPECT: x < 5
        """)
    assert run.test["code"] == "PASS" and run.test["metrics"] == {"x[n=3]": 3, "x[n=4]": 4}, run


def test_work_left_in_the_background_is_timed(project):
    run = project.run_one("MEASURE: sh -c 'sleep 0.1 &'\nREPEAT: 1\nWARMUP: 0\nEXPECT: wall < 100s\n")
    assert run.test["lull"]["measurements"][0]["launches"][0]["wall_s"] > 0.1, run


@pytest.mark.parametrize("bound, code, message", [
    ("wall < 100s", "UNRESOLVED", r"one.test:1: .* left sleep .* SERVICE:"), ("x < 2", "PASS", "killed sleep")])
def test_a_process_that_stays_is_refused_where_its_work_would_count(project, bound, code, message):
    run = project.run_one(f"MEASURE: sh -c 'sleep 60 & until [ $(cat /proc/$!/comm) = sleep ]; do :; done; "
                          f"echo lull-sample: x 1'\nREPEAT: 1\nEXPECT: {bound}\n", "-a")
    assert run.test["code"] == code and re.search(message, run.out), run


def test_a_service_is_up_for_the_rest_of_the_test_and_then_stopped(project):
    project.write("suite/server", """
        #!/bin/sh
        trap 'rm up; touch stopped; exit' TERM
        sleep 60 &
        sleep 0.1; echo $! > up; cp up child; wait
        """, executable=True)
    run = project.run_one("""
        # MEASURE: cat up
        # LULL-SERVICE: ./server
        # LULL-READY: test -s child
        # EXPECT: wall < 100s
        # RUN: test -e up
        """)
    assert run.test["code"] == "PASS" and "outlived" not in run.out, run
    assert (project.path / "suite/stopped").exists()
    with pytest.raises(ProcessLookupError):
        os.kill(int((project.path / "suite/child").read_text()), 0)


@pytest.mark.parametrize("args, code, message", [
    (["--service", "sh -c 'echo port $0; exit 1' taken", "--ready", "false"], "FAIL", "port taken"),
    (["--service", "no-such-server"], "UNRESOLVED", "no-such-server"),
    (["--service", "sleep 60", "--ready", "no-such-probe"], "UNRESOLVED", "no-such-probe"),
    (["--service", "sleep 60", "--ready", "false", "--timeout=0.3"], "TIMEOUT", "timeout")])
def test_a_service_that_does_not_come_up(project, args, code, message):
    run = measure(project, *args, "--", "true")
    assert run.test["code"] == code and message in run.out, run


def scan(project, points, exponent, bound):
    return project.run_one(f"""
        # DEFINE: %{{report}} = awk 'BEGIN {{ print "lull-sample: t", %{{n}} ^ {exponent}, "B" }}'
        # MEASURE: %{{report}}
        # EXPECT: growth(t, n) <= {bound}
        # LULL-FOR: n = {points}
        # REPEAT: 5
        """)


def test_points_keep_their_keys_and_growth_is_the_exponent(project):
    run = scan(project, "10 1000", 2, 1.1)
    assert run.test["code"] == "FAIL" and "growth(t, n) is 2," in run.test["output"] + json.dumps(run.test), run
    metrics = scan(project, "10 100 1000", 2, 2.1).test["metrics"]
    assert metrics["growth(t, n)"] == pytest.approx(2)
    assert metrics["t[n=1000]"] == run.test["metrics"]["t[n=1000]"] == pytest.approx(1e6)


def test_a_scan_goes_on_past_a_failed_point_and_sets_the_cpus(project):
    run = project.run_one("""
        # MEASURE: sh -c 'echo lull-sample: cpus $(nproc)'
        # LULL-FOR: n = 1 4096
        # CPUS: %{n}
        # REPEAT: 1
        # EXPECT: cpus > 1000
        """)
    assert run.test["code"] == "FAIL" and "[n=1]" in run.out, run
    run = measure(project, "--for", "n = 4096 1", "--cpus", "%{n}", "--repeat=1", "--", "true")
    assert run.test["code"] == "UNSUPPORTED" and "wall[n=1]" in run.test["metrics"], run


@pytest.mark.parametrize("lines, message", [
    ("LULL-FOR: n = 1,2", "spaces between"), ("LULL-FOR: n = 1 1", "twice"),
    ("LULL-FOR: 1 2", "write a name"), ("LULL-FOR: n = 1..9999", "limit of 1000"),
    ("LULL-FOR: n = 1\n# LULL-FOR: m = 1", "given twice"), ("LULL-FOR: pathsep = 1", "another name"),
    ("EXPECT: growth(wall, n) < 2", "needs a scan"), ("LULL-READY: true", "add SERVICE:"),
    ("LULL-FOR: n = a b\n# EXPECT: growth(wall, n) < 2", "needs numbers"),
    ("LULL-PREPAER: true", "write 'PREPARE:'")])
def test_mistakes_name_their_line(project, lines, message):
    run = project.run_one(f"# MEASURE: true\n# EXPECT: wall < 1s\n# {lines}\n")
    assert run.test["code"] == "UNRESOLVED", run
    assert re.search(r"one\.test:\d: .*" + re.escape(message), run.out), run


def test_without_an_expectation_it_prints_the_figures(project):
    run = measure(project, "--csv=out.csv", "--name==SUM(1,\"2\")", "--", "echo",
                  "lull-sample: parse 3 cycles")
    assert run.status == 0 and "PASS" not in run.out, run
    assert [line.split()[0] for line in run.out.splitlines()[1:6]] == [
        "wall", "user", "sys", "max-rss", "parse"]
    with open(project.path / "out.csv", newline="") as file:
        parse = list(csv.DictReader(file))[-1]
    assert (parse["test"], parse["unit"], parse["value"]) == (
        'measure :: =SUM(1,"2")', "cycles", "3")


@pytest.mark.parametrize("args", [
    ["echo a", "echo b", "echo c"], ["-c", "echo a", "-c", "echo b", "-c", "echo c"],
    ["--baseline=echo b", "--baseline=echo c", "--", "echo", "a"]])
def test_several_commands_are_ranked(project, args):
    run = measure(project, "--repeat=5", *args)
    ranked = re.findall(r"^  (echo \w) ", run.out, re.M)
    ratio = {name: run.test["metrics"].get(f"wall[{name}]/baseline", 1) for name in ranked}
    assert sorted(ranked) == ["echo a", "echo b", "echo c"], run
    assert ranked == sorted(ranked, key=ratio.get) and len(set(ratio.values())) == 3
    assert run.status == 0 and run.out.splitlines()[1].endswith("fastest")


@pytest.mark.parametrize("values", [(5, 20), (20, 5)])
def test_an_expectation_holds_against_every_baseline(project, values):
    run = measure(project, *(f"--baseline=echo lull-sample: a {n} cycles" for n in values),
                  "--expect=a <= baseline", "--", "echo", "lull-sample: a 10 cycles")
    assert run.status == 1 and "FAIL: a <= baseline [against echo lull-sample: a 5 cycles]" in run.out


@pytest.mark.skipif(not shutil.which("valgrind"), reason="needs valgrind")
def test_simulated_counts_see_one_percent_in_a_child_that_outlives_the_command(project):
    build(project, "spin", SPIN, "-O1")
    run = measure(project, "--baseline", "sh -c './spin 3000000; true'",
                  "--expect", "sim-instructions <= 1.005 x baseline",
                  "--", "sh", "-c", "./spin 3032000 & true")
    assert run.test["code"] == "FAIL" and "took 4 launches" in run.out, run
    assert run.test["metrics"]["sim-instructions/baseline"] == pytest.approx(1.01, abs=0.001)


def test_a_validation_that_could_not_apply_is_refused(project):
    run = measure(project, "--expect=sim-instructions < 5", "--validate=wall < 1s", "--", "true")
    assert run.status == 2 and "does not apply" in run.err, run


def test_without_valgrind_the_count_is_unsupported(project):
    run = measure(project, "--expect=sim-instructions < 5", "--", shutil.which("true"),
                  env={"PATH": str(project.path)})
    assert run.test["code"] == "UNSUPPORTED" and "needs valgrind" in run.out, run


def test_a_profile_names_the_function_that_grew(project):
    if not shutil.which("perf") or subprocess.run(
            ["perf", "record", "-N", "-e", "cpu-clock", "-o", project.path / "probe", "true"],
            capture_output=True).returncode:
        pytest.skip("perf cannot record here")
    build(project, "spin", SPIN, "-O1")
    script = "case $1 in 1) echo lull-sample: a 1 cycles;; *) echo lull-sample: a 2 cycles;; esac; ./spin $1"
    build(project, "less", SPIN.replace("grows", "grows_less"), "-O1")
    project.write("run.sh", script + "; ./less $(($1 / 4))")
    run = measure(project, "--profile-failures=profiles", "--repeat=1", "--warmup=0",
                  "--baseline=sh run.sh 1", "--expect=a <= baseline",
                  "--", "sh", "run.sh", "150000000")
    assert re.search(r"note +(\w+) grew from", run.out)[1] == "grows", run
    assert {path.name[:3] for path in project.path.glob("profiles/*/*.data")} == {"old", "new"}

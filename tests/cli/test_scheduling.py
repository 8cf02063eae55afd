"""Job slots, locks and cores, within one run and between runs."""
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import LULL
from scheduling import (CPUS, TWO_CORES, Gates, children, cpu_ticks, eventually, exclusive, finish,
                        is_running, measured, needs_two_cpus, start)


@pytest.fixture
def gates(project):
    return Gates(project)


def other_suite(project, content):
    project.write("other/lull.ini", "[suite]\nname = other\nsuffixes = .test\n")
    return project.write("other/one.test", content).parent


def test_default_jobs_follow_affinity(project):
    project.suite({f"{n}.test": "RUN: true" for n in range(3)})
    run = project.run(prefix=("taskset", "-c", str(CPUS[0])))
    assert "3 tests, 1 workers" in run.out


def test_only_a_timing_sensitive_test_gets_short_time_slices(project):
    sched = Path("/proc/self/sched")
    version = tuple(map(int, re.findall(r"\d+", os.uname().release)[:2]))
    if version < (6, 12) or not sched.exists() or "se.slice" not in sched.read_text():
        pytest.skip("this kernel lets no thread choose its slice, or does not show it")
    check = f"grep -E '^se.slice +: +100000$' {sched}"
    project.suite({"timed.test": f"TIMING-SENSITIVE.\nRUN: {check}", "plain.test": f"RUN: not {check}"})
    assert project.run().codes == {"timed.test": "PASS", "plain.test": "PASS"}


def test_every_test_runs_once(project):
    log = project.path / "log"
    project.suite({f"{n}.test": f"RUN: echo {n} >> {log}" for n in range(400)})
    run = project.run("-j7")
    assert list(run.codes.values()) == ["PASS"] * 400
    assert sorted(map(int, log.read_text().split())) == list(range(400))


def test_jobs_are_used_and_not_exceeded(project, gates):
    project.suite({f"{n}.test": f"RUN: {gates.hold(n)}" for n in "abcd"})
    lull = start(project, "-j3")
    for name in "abc":
        gates.pid(name)
    assert len(children(lull.pid)) == 3 and not gates.reached("d")
    gates.open("b")
    gates.pid("d")
    gates.open(*"acd")
    finish(lull)


def test_tests_with_one_lock_never_overlap(project):
    lines = exclusive(project.path / "held")
    project.suite({f"{n}.test": f"LOCK: own{n}\nLOCK: port\n{lines}" for n in range(5)})
    assert project.run("-j4").status == 0


def test_a_test_that_waits_for_a_lock_gives_up_its_slot(project, gates):
    project.suite({"a.test": f"LOCK: x\nRUN: {gates.hold('a')}",
                   "b.test": f"LOCK: x\nRUN: {gates.hold('a')}",
                   "c.test": f"RUN: touch {project.path}/c.pid"})
    lull = start(project, "-j2")
    eventually(lambda: gates.reached("c"))
    gates.open("a")
    finish(lull)


def test_a_parallelism_group_is_limited_and_holds_nobody_else_up(project, gates):
    project.write("suite/lit.cfg", """
        import lit.formats
        config.name = "groups"
        config.suffixes = [".test"]
        config.test_format = lit.formats.ShTest()
        lit_config.parallelism_groups["one"] = 1
        """)
    project.write("suite/grouped/lit.local.cfg", 'config.parallelism_group = "one"')
    for n in range(3):
        project.write(f"suite/grouped/{n}.test",
                      f"RUN: {gates.hold('group')}\n" + exclusive(project.path / "held"))
    project.write("suite/later.test", f"RUN: touch {project.path}/group.open")
    finish(start(project, "-j2", "--timeout=50"))


@needs_two_cpus
def test_a_running_test_is_kept_off_a_reserved_core_and_gets_it_back(project, gates):
    project.suite({"a.test": f"RUN: {gates.hold('plain')}",
                   "b.test": f"RUN: {gates.hold('before')}\n" + measured(gates.hold("step"))})
    lull = start(project, "-j2", **TWO_CORES)
    plain = gates.pid("plain")
    assert os.sched_getaffinity(plain) == set(CPUS)
    gates.open("before")
    reserved = os.sched_getaffinity(gates.pid("step"))
    assert len(reserved) == 1
    assert os.sched_getaffinity(plain) == os.sched_getaffinity(lull.pid) == set(CPUS) - reserved
    gates.open("step")
    eventually(lambda: os.sched_getaffinity(plain) == set(CPUS))
    gates.open("plain")
    finish(lull)


@needs_two_cpus
def test_timing_tests_run_side_by_side_and_the_main_process_sleeps(project, gates):
    project.suite({f"{n}.test": measured(gates.hold(n)) for n in "ab"})
    lull = start(project, "-j2", **TWO_CORES)
    assert sorted(cpu for n in "ab" for cpu in os.sched_getaffinity(gates.pid(n))) == CPUS

    def wakeups():
        with open(f"/proc/{lull.pid}/status") as status:
            return next(int(line.split()[1]) for line in status if line.startswith("voluntary"))

    # Neither polling nor spinning. The first would make 40 wake-ups, and the second none.
    woken, used = wakeups(), cpu_ticks(lull.pid)
    subprocess.run(["sleep", "1"])
    assert wakeups() - woken <= 4 and cpu_ticks(lull.pid) - used <= 4
    gates.open(*"ab")
    finish(lull)


@needs_two_cpus
def test_smt_siblings_are_one_core(project):
    held = project.path / "held"
    step = measured(f"sh -c 'mkdir {held} && sleep 0.05 && rmdir {held} && echo lull-sample: x 1'")
    project.suite({"a.test": step, "b.test": step, "two.test": "CPUS: 2\n" + step})
    run = project.run("-j3", prefix=TWO_CORES["prefix"],
                      env={"HWLOC_SYNTHETIC": f"core:1 pu:{CPUS[-1] + 1}"})
    assert run.codes == {"a.test": "PASS", "b.test": "PASS", "two.test": "UNSUPPORTED"}


def test_cpus_all_runs_alone(project):
    folder = project.path / "running"
    folder.mkdir()
    tests = {f"{n}.test": f"RUN: touch {folder}/{n}\nRUN: sleep 0.02\nRUN: rm {folder}/{n}"
             for n in range(9)}
    empty = f'test -z "$(ls {folder})"'
    tests["4-all.test"] = "CPUS: all\n" + measured(
        f"sh -c '{empty} && sleep 0.05 && {empty} && echo lull-sample: x 1'")
    project.suite(tests)
    assert project.run("-j3", "--order=lexical").status == 0


@needs_two_cpus
def test_two_runs_share_the_cores(project, gates):
    project.suite({"a.test": f"RUN: {gates.hold('plain')}\n" + measured(gates.hold("second"))})
    other_suite(project, measured(gates.hold("first")))
    lull = start(project, **TWO_CORES)
    plain = gates.pid("plain")
    other = start(project, suite="other", **TWO_CORES)
    free = set(CPUS) - os.sched_getaffinity(gates.pid("first"))
    eventually(lambda: os.sched_getaffinity(plain) == free)
    gates.open("plain")
    assert os.sched_getaffinity(gates.pid("second")) == free
    gates.open("first", "second")
    finish(lull)
    finish(other)


def test_two_runs_share_a_lock(project):
    test = "LOCK: port\n" + exclusive(project.path / "held")
    project.suite({f"{n}.test": test for n in range(4)})
    other_suite(project, test)
    for lull in start(project, "-j2"), start(project, suite="other"):
        finish(lull)


def test_the_wait_for_another_run_is_bounded_and_ends_with_it(project, gates):
    other_suite(project, "LOCK: port\nCPUS: all\n" + measured(gates.hold("other")))
    other = start(project, suite="other")
    step = gates.pid("other")
    project.suite({"a.test": "LOCK: port\n" + measured("echo lull-sample: x 1"),
                   "b.test": measured("echo lull-sample: x 1")})
    run = project.run(env={"LULL_LOCK_WAIT": "0"})
    assert run.codes == {"a.test": "UNRESOLVED", "b.test": "PASS"}
    assert "a.test:1: another lull kept its LOCK" in run.out and "another lull had reserved" in run.out

    waiting = start(project)
    other.kill()
    assert "another lull" not in finish(waiting)
    eventually(lambda: not is_running(step))
    other.communicate()


@pytest.mark.parametrize("directive", ["RUN", "MEASURE"])
def test_a_nested_run_does_not_wait_for_its_own_test(project, directive):
    inner = other_suite(project, "LOCK: port\nCPUS: all\n" + measured("echo lull-sample: x 1"))
    command = (f"env -i PATH=/usr/bin:/bin LULL_LOCK_DIR={project.path} {LULL} --max-wait=0"
               f" -o {project.path}/inner.json {inner}")
    step = "EXPECT: wall < 1000s\nREPEAT: 1\nWARMUP: 0" if directive == "MEASURE" else ""
    run = project.run_one(f"LOCK: port\n{directive}: {command}\n{step}", "--timeout=50")
    assert run.test["code"] == "PASS", run
    assert json.loads((project.path / "inner.json").read_text())["tests"][0]["code"] == "PASS"


def test_a_nested_run_may_wait_for_a_test_that_wants_to_be_alone(project, gates):
    inner = other_suite(project, "LOCK: port\nRUN: true")
    project.suite({"a.test": f"RUN: {gates.hold('a')}\nRUN: {LULL} {inner}",
                   "b.test": f"LOCK: port\nRUN: {gates.hold('b')}\n"
                             + measured("echo lull-sample: x 1")})
    lull = start(project, "-j2", "--timeout=50", prefix=("taskset", "-c", str(CPUS[0])))
    gates.pid("a"), gates.pid("b")
    gates.open(*"ab")
    finish(lull)


@pytest.mark.parametrize("name, value", [("LULL_LOCK_DIR", "/nonexistent"), ("LULL_LOCK_WAIT", "1,5")])
def test_a_wrong_lock_setting_is_refused(project, name, value):
    run = project.run_one("RUN: true", env={name: value})
    assert run.status == 2 and name in run.err and value in run.err


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
def test_under_make(project, gates):
    project.suite({f"{n}.test": f"RUN: {gates.hold(n)}" for n in "abc"})
    project.write("Makefile", f"shared:\n\t+{LULL} -j8 --order=lexical suite\n"
                              f"closed:\n\t{LULL} -j8 suite\n".encode())

    def make(*args):
        return subprocess.Popen(["make", *args], cwd=project.path, env=project.env, text=True,
                                stdout=subprocess.PIPE, stderr=subprocess.STDOUT)

    assert "make -n: 3 tests found, none run" in finish(make("-n"))
    assert "make -t: 3 tests found, none run" in finish(make("-t"))
    assert finish(make("-sq"), 1) == "" and not gates.reached("a")
    shared = make("-j2")
    gates.pid("a"), gates.pid("b")
    assert len(children(*children(shared.pid))) == 2 and not gates.reached("c")
    gates.open(*"abc")
    said = finish(shared)
    assert "token" not in said and "warning" not in said
    said = finish(make("-j2", "closed"))
    assert "Passed: 3" in said and "warning: make's jobserver is out of reach" in said
    assert "warning" not in finish(make("closed"))


def test_a_fifo_jobserver_is_waited_for_and_repaid_after_a_signal(project, gates):
    fifo = project.path / "tokens"
    os.mkfifo(fifo)
    tokens = os.open(fifo, os.O_RDWR | os.O_NONBLOCK)
    project.suite({f"{n}.test": f"RUN: {gates.hold(n)}" for n in "abcd"})
    lull = start(project, "-j8", env={"MAKEFLAGS": f" -j3 --jobserver-auth=fifo:{fifo}"})
    gates.pid("a")
    assert not gates.reached("b")
    os.write(tokens, b"xy")
    gates.pid("c")
    lull.terminate()
    finish(lull, 143)
    assert sorted(os.read(tokens, 10)) == list(b"xy") and not gates.reached("d")
    os.close(tokens)


def test_stress_gives_each_tests_failure_rate(project):
    flip = project.path / "flip"
    project.suite({"half.test": f"RUN: rmdir {flip} || not mkdir {flip}", "good.test": "RUN: true"})
    run = project.run("--stress=4", prefix=("taskset", "-c", str(CPUS[0])))
    assert run.status == 1 and run.codes == {"half.test": "FAIL", "good.test": "PASS"}
    tallies = {path: test["lull"]["stress"] for path, test in run.tests.items()}
    assert [(t["runs"], t["failed"]) for _, t in sorted(tallies.items())] == [(4, 0), (4, 2)]
    assert "2 of 4 runs failed" in run.out


def test_the_load_of_a_stress_run_ends_with_it(project, gates):
    project.suite({"a.test": f"RUN: {gates.hold('a')}"})
    lull = start(project, "--stress=2", prefix=("taskset", "-c", str(CPUS[0])))
    gates.pid("a")
    started = children(lull.pid)
    assert len(started) == 4
    eventually(lambda: sum(cpu_ticks(pid) >= 10 for pid in started) >= 3)
    lull.kill()
    lull.communicate()
    eventually(lambda: not any(map(is_running, started)))

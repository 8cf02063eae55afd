"""Runs that are cut short, and tests that signal their workers."""
import json
import os
import signal
from xml.etree import ElementTree

import pytest
from scheduling import Gates, children, eventually, finish, is_running, measured, start

LOUD = "RUN: seq 20000\n"


@pytest.fixture
def gates(project):
    return Gates(project)


def codes(project):
    report = json.loads((project.path / "suite.json").read_text())
    return {test["name"].split(" :: ")[1]: test["code"] for test in report["tests"]}


def junit_cases(project):
    cases = ElementTree.parse(project.path / "r.xml").iter("testcase")
    return {case.get("name"): case.find("skipped") for case in cases}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_keeps_finished_results_and_marks_the_rest(project, gates, number):
    project.suite({"a.test": "RUN: true",
                   "b.test": f"RUN: sh -c \"trap '' TERM INT HUP; exec {gates.hold('b')}\"",
                   "c.test": "RUN: true"})
    lull = start(project, "-j1", "--junit=r.xml")
    test = gates.pid("b")
    lull.send_signal(number)
    assert number.name in finish(lull, 128 + number)
    assert not is_running(test)
    assert codes(project)["a.test"] == "PASS"
    cases = junit_cases(project)
    assert cases["a.test"] is None
    assert all(number.name in cases[name].get("message") for name in ("b.test", "c.test"))


def test_a_signal_ends_the_waits_for_locks_and_cores(project, gates):
    project.suite({"a.test": f"LOCK: x\nRUN: {gates.hold('a')}",
                   "b.test": f"LOCK: x\nRUN: {gates.hold('a')}",
                   "c.test": f"CPUS: all\nRUN: {gates.hold('c')}\n" + measured("true")})
    lull = start(project, "-j3", "--junit=r.xml")
    eventually(lambda: gates.reached("a") or gates.reached("c"))
    gates.open("c")
    gates.pid("a")
    workers = children(lull.pid)
    lull.terminate()
    finish(lull, 143)
    assert junit_cases(project)["b.test"] is not None
    assert not any(map(is_running, workers))


def test_max_failures_stops_at_the_limit(project):
    project.suite({f"{n}.test": "RUN: false" for n in range(9)})
    assert "--max-failures=2" in finish(start(project, "-j1", "--max-failures=2", "--junit=r.xml"), 1)
    assert sum(skipped is None for skipped in junit_cases(project).values()) == 2


def test_max_time_ends_a_running_test(project, gates):
    project.suite({"a.test": f"RUN: {gates.hold('a')}"})
    assert "--max-time" in finish(start(project, "--max-time=0.1", "--junit=r.xml"), 1)
    assert junit_cases(project)["a.test"] is not None


def test_a_closed_stdout_ends_the_run_with_reports(project, gates):
    project.suite({"a.test": f"RUN: {gates.hold('a')}", "b.test": f"RUN: {gates.hold('b')}"})
    reader, writer = os.pipe()
    lull = start(project, "-j1", "--junit=r.xml", stdout=writer)
    os.close(writer)
    gates.pid("a")
    os.close(reader)
    gates.open("a")
    finish(lull, 1)
    assert codes(project)["a.test"] == "PASS"
    assert "stdout" in junit_cases(project)["b.test"].get("message")


def test_a_full_disk_under_stdout_fails_the_run(project):
    project.suite({"a.test": "RUN: true"})
    with open("/dev/full", "w") as full:
        finish(start(project, "--junit=r.xml", stdout=full), 1)
    assert "a.test" in junit_cases(project)


@pytest.mark.parametrize("read_at_last", [True, False])
def test_a_blocked_stdout_holds_up_neither_tests_nor_reports(project, read_at_last):
    project.suite({f"{n}.test": LOUD for n in range(40)})
    lull = start(project, "-a", "-j2")
    eventually((project.path / "suite.json").exists)
    assert list(codes(project).values()) == ["PASS"] * 40
    assert lull.poll() is None
    if read_at_last:
        assert finish(lull).count("PASS: demo") == 40
    else:
        lull.terminate()
        assert lull.wait(timeout=60) == 143
        lull.communicate()


@pytest.mark.parametrize("limit", [5, 8, 11, 24])
def test_few_descriptors_give_results_or_a_clear_error(project, limit):
    project.suite({f"{n}.test": "RUN: true" for n in range(30)})
    run = project.run("-j30", "-v", prefix=("prlimit", f"--nofile={limit}"))
    if limit > 20 or run.status == 0:
        assert list(run.codes.values()) == ["PASS"] * 30, run
    else:
        assert "Too many open files" in run.out + run.err
        assert "FAIL" not in run.codes.values()


@pytest.mark.parametrize("name", ["KILL", "TERM", "QUIT"])
def test_a_test_that_kills_its_worker(project, gates, name):
    command = f"sh -c 'setsid {gates.hold('daemon')} & until [ -e {project.path}/daemon.pid ];" \
             f" do sleep 0.01; done; kill -{name} $PPID; wait'"
    project.suite({"a.test": f"LOCK: x\nRUN: {command}", "b.test": "LOCK: x\nRUN: true"})
    run = project.run("-j1", "--order=lexical", prefix=("prlimit", "--core=0"))
    assert run.codes == {"a.test": "UNRESOLVED", "b.test": "PASS"}
    assert f"signal {signal.Signals['SIG' + name].value}" in run.out
    assert not is_running(gates.pid("daemon"))


def test_the_next_test_is_not_blamed_for_a_signal_to_the_worker(project):
    project.suite({"a.test": "RUN: sh -c 'kill $PPID'", "b.test": "RUN: true"})
    assert project.run("-j1", "--order=lexical").codes == {"a.test": "UNRESOLVED", "b.test": "PASS"}


def test_a_child_that_lull_inherited_is_not_taken_for_a_leftover(project):
    project.suite({"a.test": "RUN: sh -c 'kill -KILL $PPID'"})
    run = project.run(prefix=("bash", "-c", 'exec "$@" > >(cat)', "bash"))
    assert "Unresolved: 1" in run.out


def test_a_test_that_stops_its_worker(project):
    assert project.run_one("RUN: sh -c 'kill -STOP $PPID'\nRUN: true").test["code"] == "PASS"


@pytest.mark.parametrize("kill", [os.kill, os.killpg])
def test_after_sigkill_nothing_runs_and_the_earlier_report_is_whole(project, gates, kill):
    project.suite({"a.test": f"RUN: setsid -w {gates.hold('a')}"})
    project.write("suite.json", "earlier")
    lull = start(project, start_new_session=True)
    started = [gates.pid("a"), *children(lull.pid)]
    kill(lull.pid, signal.SIGKILL)
    lull.communicate()
    eventually(lambda: not any(map(is_running, started)))
    assert (project.path / "suite.json").read_text() == "earlier"


def test_two_runs_that_end_together_leave_whole_files(project, gates):
    tests = {f"{n}.test": LOUD for n in range(9)}
    project.suite({**tests, "last.test": f"RUN: {gates.hold('%{who}')}"})
    runs = [start(project, "--junit=r.xml", f"-Dwho={who}") for who in "ab"]
    gates.pid("a"), gates.pid("b")
    gates.open(*"ab")
    for lull in runs:
        finish(lull)
    times = (project.path / "suite/.lit_test_times.txt").read_text().split()
    assert sorted(times[1::2]) == sorted(junit_cases(project)) == sorted(codes(project))
    assert len(codes(project)) == 10 and not list(project.path.glob(".lull-*"))


def test_a_suspended_run_lets_running_tests_finish_and_goes_on_later(project, gates):
    project.suite({"a.test": f"RUN: {gates.hold('a')}", "b.test": f"RUN: {gates.hold('b')}"})
    lull = start(project, "-j1")
    first = gates.pid("a")
    lull.send_signal(signal.SIGTSTP)
    os.waitpid(lull.pid, os.WUNTRACED)
    gates.open("a", "b")
    eventually(lambda: not is_running(first))
    assert not gates.reached("b")
    lull.send_signal(signal.SIGCONT)
    finish(lull)
    assert codes(project) == {"a.test": "PASS", "b.test": "PASS"}

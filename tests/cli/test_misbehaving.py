"""Whatever a test does, the run goes on and nothing is left running."""
import os
from pathlib import Path

import pytest
from scheduling import measured

ONCE = "REPEAT: 1\nWARMUP: 0\nEXPECT: wall < 1000s\n"
either_way = pytest.mark.parametrize("line", ["RUN: {}\n", "MEASURE: {}\n" + ONCE],
                                     ids=["run", "measure"])


def run_beside_a_good_test(project, script, line="RUN: {}\n", **options):
    """Runs the sh script as a test, then another in the same worker, and returns the first."""
    project.write("suite/bad.sh", script)
    project.suite({"a.test": line.format("sh %S/bad.sh"), "b.test": "RUN: echo\n"},
                  f"[environment]\nMARK = {project.path}\n")
    run = project.run("-j1", "--order=lexical", **options)
    assert run.codes["b.test"] == "PASS", run
    assert marked_processes(f"MARK={project.path}\0".encode()) == []
    return run.tests["a.test"]


def marked_processes(mark):
    found = []
    for environment in Path("/proc").glob("[0-9]*/environ"):
        try:
            if mark in environment.read_bytes():
                found.append(environment.parent.name)
        except OSError:
            continue
    return found


@either_way
def test_a_daemon_that_holds_the_pipes_is_killed_and_named(project, line):
    test = run_beside_a_good_test(project, """
        mkfifo ready
        setsid sh -c 'trap "" TERM; echo $$ > ready; while :; do sleep 600; done' &
        cat ready > pid
        """, line)
    pid = int((project.path / "suite/pid").read_text())
    assert test["code"] == ("UNRESOLVED" if "MEASURE" in line else "PASS")
    assert f"sh ({pid})" in test["output"]


def test_a_daemon_serves_later_lines(project):
    run = project.run_one("""
        RUN: mkfifo %t.in %t.out
        RUN: sh -c '(read word < "$0"; echo noise; echo $word > "$1") &' %t.in %t.out
        RUN: echo hello > %t.in
        RUN: grep hello < %t.out
        """)
    assert run.test["code"] == "PASS", run


def test_an_orphan_that_ends_is_reaped_at_once(project):
    test = run_beside_a_good_test(project, """
        orphan=$(sh -c 'true & echo $!')
        while kill -0 $orphan; do sleep 0.01; done
        """)
    assert test["code"] == "PASS"


@either_way
def test_one_that_ignores_sigterm_and_stops_itself_times_out(project, line):
    project.suite({"stops.test": line.format("sh -c 'trap \"\" TERM; sleep 600 & kill -STOP $$'")},
                  f"[environment]\nMARK = {project.path}\n")
    run = project.run("--timeout=1")
    assert run.test["code"] == "TIMEOUT"
    assert marked_processes(f"MARK={project.path}\0".encode()) == []


@either_way
def test_a_signal_to_its_own_group_hits_only_the_test(project, line):
    test = run_beside_a_good_test(project, "kill 0", line, start_new_session=True)
    assert test["code"] == "FAIL"
    assert "signal 15" in test["output"]


@either_way
def test_standard_input_is_empty(project, line):
    read, write = os.pipe()
    test = run_beside_a_good_test(project, 'test -z "$(cat)"', line, stdin=read)
    os.close(read)
    os.close(write)
    assert test["code"] == "PASS"


def test_a_thousand_children(project):
    test = run_beside_a_good_test(project, """
        mkfifo never
        for i in $(seq 1000); do read line < never & done
        """)
    assert test["code"] == "PASS"
    assert "990 more" in test["output"]


def test_one_that_deletes_its_folder(project):
    project.suite({"a.test": "RUN: mkdir %t && cd %t && rm -r %T\nRUN: true\n",
                   "b.test": "RUN: echo > %t\n"})
    run = project.run("-j1", "--order=lexical")
    assert run.codes == {"a.test": "FAIL", "b.test": "PASS"}
    assert "cannot enter the folder" in run.tests["a.test"]["output"]


def peak_kib(log):
    return max(int(rest.split()[0]) for rest in log.split("VmHWM:")[1:])


def test_a_gigabyte_of_output_keeps_its_ends(project):
    test = run_beside_a_good_test(project, """
        echo first
        dd if=/dev/zero bs=1M count=1024 status=none
        echo last
        grep VmHWM /proc/$PPID/status
        false
        """)
    log = test["output"]
    assert "# | first\n" in log and "\\0last\n" in log and "bytes left out" in log
    assert "\0" not in log and len(log) < 200_000
    assert peak_kib(log) < 64 * 1024


def test_a_gigabyte_from_a_measured_command_is_not_kept(project):
    test = run_beside_a_good_test(project, """
        echo first
        dd if=/dev/zero bs=1M count=1024 status=none
        echo last
        worker=$(cut -d' ' -f4 /proc/$PPID/stat)
        grep -h VmHWM /proc/$PPID/status /proc/$worker/status
        false
        """, "MEASURE: {}\n" + ONCE)
    log = test["output"]
    assert "# | first\n" in log and "\\0last\n" in log and len(log) < 200_000
    assert peak_kib(log) < 64 * 1024


def test_many_loud_commands_give_a_bounded_log(project):
    loud = "RUN: seq 20000\n" * 6 + measured("echo lull-sample: x 1")
    run = project.run_one(loud * 5 + "RUN: sh -c 'echo last-$0; false'\n")
    assert "last-sh" in run.test["output"]
    assert len(run.test["output"]) < 1_100_000


def test_many_loud_tests_leave_room_for_the_log_of_a_failure(project):
    loud = "RUN: seq 20000\n" * 6
    project.suite({**{f"{n:02}.test": loud for n in range(15)}, "last.test": loud + "RUN: false"})
    run = project.run("-j1", "--order=lexical")
    first, *_, cut, failed = (test["output"] for test in run.tests.values())
    assert min(len(first), len(failed)) > 500_000
    assert len(cut) < 3000 and "logs passed 8 MiB" in cut and "20000" in cut

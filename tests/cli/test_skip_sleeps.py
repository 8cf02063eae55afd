"""--skip-sleeps. A sleep that is not skipped here outlasts the time that a test may take."""
import os
import socket
import subprocess
import sys
import threading
import time

import pytest
from rivalry import build

WAITS = """
    import os, select, signal, socket, threading, time
    order, start = [], time.monotonic()
    def note(name, at):
        assert time.monotonic() - start >= at, name
        order.append(name)
    ours, theirs = socket.socketpair()
    def receive():
        ours.settimeout(2000)
        try:
            ours.recv(1)
        except TimeoutError as error:
            note("socket", 2000)
        except socket.timeout:
            note("socket", 2000)
    waits = [lambda: (threading.Event().wait(3000), note("event", 3000)), receive,
             lambda: (select.epoll().poll(4000), note("epoll", 4000)),
             lambda: (os.system("sleep 1000"), note("child", 1000))]
    threads = [threading.Thread(target=wait) for wait in waits]
    signal.signal(signal.SIGALRM, lambda *_: note("alarm", 500))
    signal.alarm(500)
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert order == ["alarm", "child", "socket", "event", "epoll"], order
    assert time.monotonic() - start < 4200
    """


def skipped_s(run):
    return run.test["lull"]["time"]["skipped_s"]


@pytest.mark.parametrize("ini, flags", [("", ["--skip-sleeps"]), ("skip-sleeps = yes\n", []),
                                        ("shell = bash\n", ["--skip-sleeps", "--deflake"])])
def test_deadlines_pass_in_their_order_in_all_threads_and_processes(project, ini, flags):
    run = project.run_one(f"RUN: {sys.executable} {project.write('waits.py', WAITS)}\n", *flags,
                          "--timeout=5000", ini=ini)
    assert run.test["code"] == "PASS" and 3800 < skipped_s(run) <= 4000, run.test
    assert "skipped" in run.out.lower()


def test_files_grow_older_meanwhile(project):
    script = 'touch a; sleep 1000; touch b; [ b -nt a ] && echo $(($(stat -c %Y b) - $(stat -c %Y a)))'
    assert 999 <= int(project.lull("exec", "--skip-sleeps", "--", "sh", "-c", script).out) < 1100


def test_nothing_is_skipped_while_a_thread_works(project):
    script = "(i=0; while [ $i -lt 100000 ]; do i=$((i + 1)); done; : >done) & sleep 1000; ls done"
    assert project.lull("exec", "--skip-sleeps", "--", "sh", "-c", script).out == "done\n"


def test_nothing_is_skipped_while_a_thread_is_held_in_the_kernel(project):
    """The parent of vfork is in the state of a process that waits for a lock as it exits."""
    program = build(project, "held", "#include <unistd.h>\nint main(void) { if (!vfork()) _exit(usleep(200000)); }")
    run = project.run_one(f"RUN: {program}", "--skip-sleeps")
    assert run.test["code"] == "PASS" and skipped_s(run) == 0


def test_nothing_is_skipped_while_an_answer_may_come_from_outside(project):
    reader, writer = os.pipe()
    answering = threading.Thread(target=lambda: (time.sleep(0.3), os.write(writer, b"answer\n")))
    answering.start()
    run = project.lull("exec", "--skip-sleeps", "--", "timeout", "1000", "head", "-n1", stdin=reader)
    answering.join()
    assert (run.status, run.out) == (0, "answer\n")


@pytest.mark.parametrize("poll", [
    "select.select([0], [], [], 0)[0]",
    "socket.socket().connect_ex(('127.0.0.1', int(sys.argv[1]))) == 0",
])
def test_a_test_that_polls_another_program_gives_it_time(project, poll):
    script = ("import select, socket, sys, time\nfor n in range(200):\n"
              f"    if {poll}: sys.exit()\n    print(n, flush=True)\n    time.sleep(0.6)\nsys.exit(1)")
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        with project.start("exec", "--skip-sleeps", "--", sys.executable, "-c", script,
                           server.getsockname()[1], stdin=subprocess.PIPE) as process:
            began = time.monotonic()
            assert [process.stdout.readline() for _ in range(2)] == ["0\n", "1\n"]
            assert time.monotonic() - began >= 0.6
            server.listen()
            process.communicate("answer")
    assert process.returncode == 0


@pytest.mark.parametrize("text", ["TIMING-SENSITIVE.\nRUN: sleep 0.1",
                                  "RUN: sleep 0.1\nMEASURE: true\nEXPECT: wall < 100s\nREPEAT: 5"])
def test_a_timing_test_sleeps_as_usual(project, text):
    run = project.run_one(text, "--skip-sleeps")
    assert run.test["code"] == "PASS" and skipped_s(run) == 0 and run.test["elapsed"] >= 0.1


def test_a_program_that_bypasses_the_clock_runs_as_usual(project):
    try:
        nap = build(project, "nap", "#include <unistd.h>\nint main(void) { usleep(100000); }", "-static")
    except subprocess.CalledProcessError:
        pytest.skip("needs a static C library")
    run = project.run_one(f"RUN: timeout 1000 {nap}", "--skip-sleeps")
    assert run.test["code"] == "PASS" and skipped_s(run) == 0


def test_no_verdict_changes(project):
    project.suite({"fails.test": "RUN: sleep 0.5\nRUN: false", "long.test": "RUN: sleep 1000",
                   "stuck.test": "RUN: rm -f %t && mkfifo %t && cat %t"})
    run = project.run("--skip-sleeps", "--timeout=1.5")
    assert run.codes == {"fails.test": "FAIL", "long.test": "TIMEOUT", "stuck.test": "TIMEOUT"}
    reason = run.tests["fails.test"]["lull"]["reason"]
    assert "may be the cause" in reason and "--timing-sensitive" in reason


def test_ctest_tests_are_skipped_too(project):
    project.write("build/CTestTestfile.cmake", "add_test(nap sleep 1000)\n")
    assert project.lull("--skip-sleeps", "--ctest", "build").status == 0


def test_a_test_inherits_nothing_from_the_one_before(project):
    """A worker uses a clock again if nothing has waited on it, and its keeper may sleep meanwhile."""
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        call = f"import socket; socket.socket().connect_ex({server.getsockname()})"
        project.suite({"1.test": f'RUN: {sys.executable} -c "{call}"', "2.test": "RUN: sleep 1000",
                       "3.test": "RUN: /bin/true",
                       "4.test": "MEASURE: sleep 0.02\nEXPECT: wall < 100s\nREPEAT: 5",
                       "5.test": "RUN: timeout 1000 sleep 2000 || true"})
        run = project.run("--skip-sleeps", "-j1", "--order=lexical", "--timeout=5000")
    assert set(run.codes.values()) == {"PASS"}
    assert [round(run.tests[f"{n}.test"]["lull"]["time"]["skipped_s"], -2) for n in (1, 2, 3, 5)] == [0, 1000, 0, 1000]

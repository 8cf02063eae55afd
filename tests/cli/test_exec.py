"""lull exec: one test of another runner."""
import os
import signal
import socket
import subprocess
from pathlib import Path

import pytest
import rivalry
from conftest import LULL
from formats import place_cases
from rivalry import BUDGET, RIVALLED, build

rival = rivalry.rival


def shell(project, script, *flags, **options):
    return project.lull("exec", "--max-wait=0", *flags, "--", "sh", "-c", script, **options)


def test_the_command_seems_to_run_by_itself(project):
    run = shell(project, 'echo "$WORD $PWD"; echo error >&2', env={"WORD": "é"})
    assert (run.status, run.out, run.err) == (0, f"é {project.path}\n", "error\n")
    run = shell(project, "echo 1; echo 2 >&2; echo 3 >/dev/stdout", stderr=subprocess.STDOUT)
    assert run.out == "1\n2\n3\n"
    run = shell(project, "echo once; exit 77")
    assert (run.status, run.out) == (77, "once\n")
    assert shell(project, "kill -SEGV $$").status == -signal.SIGSEGV
    assert shell(project, "exec sleep 60", "--timeout=0.05").status == 124
    run = project.lull("exec", "absent-program")
    assert run.status == 127 and "absent-program" in run.err


def test_a_daemon_of_a_passing_command_goes_on(project):
    daemon = int(shell(project, "sleep 60 >/dev/null 2>&1 & echo $!").out)
    state = Path(f"/proc/{daemon}/stat").read_text().split()[2]
    os.kill(daemon, signal.SIGKILL)
    assert state != "Z"


def test_late_output_arrives(project):
    assert shell(project, "(sleep 0.1; echo late) &").out == "late\n"
    run = shell(project, "(sleep 0.1; echo late >&2) & exit 3", "--no-noise-correction")
    assert run.status == 3 and run.err.startswith("late\n"), run


def test_what_a_command_has_printed_outlives_a_killed_lull(project):
    with project.start("exec", "--", "sh", "-c", "echo case 42; exec sleep 60") as process:
        assert process.stdout.readline() == "case 42\n"
        process.kill()


@pytest.mark.parametrize("kind", ["pipe", "socket"])
def test_input_that_it_does_not_read_stays(project, kind):
    reader, writer = os.pipe() if kind == "pipe" else (end.detach() for end in socket.socketpair())
    lines = [f"{number}\n".encode() for number in range(3000)]
    os.write(writer, b"".join(lines))
    os.close(writer)
    with open(reader, "rb") as stdin:
        assert shell(project, "true", stdin=stdin).status == 0
        script = 'while read -r n && [ "$n" != 1999 ]; do :; done'
        assert shell(project, script, stdin=stdin).status == 0
        assert stdin.read() == b"".join(lines[2000:])


@pytest.mark.parametrize("kind", ["file", "pipe"])
def test_each_run_gets_the_input_and_what_was_excused_is_kept(project, rival, kind):
    build(project, "budget", BUDGET)
    reader, writer = os.pipe()  # it never ends
    os.write(writer, b"word\n")
    flags = ["--flaky=fail"] if kind == "file" else []
    with open(project.write("input", "word\n") if kind == "file" else reader) as stdin:
        run = shell(project, 'read -r word; echo "$word" >>heard; ./budget 0.045 || exit 5',
                    "--history=h.jsonl", *flags, stdin=stdin, **RIVALLED)
    os.close(writer)
    heard = (project.path / "heard").read_text().splitlines()
    assert run.status == (5 if flags else 0) and "lull: FLAKYPASS: failed after" in run.err, run
    assert run.out.count("lull-sample") == 2 and run.err.count("Assertion") == 1, run
    assert len(heard) >= 9 and set(heard) == {"word"}
    assert "./budget 0.045" in project.lull("history", "h.jsonl").out


def test_a_failure_under_load_never_turns_green(project, rival):
    build(project, "budget", BUDGET)
    run = shell(project, "./budget 0.01 || exit 5", **RIVALLED)
    assert run.status == 5 and run.out.count("lull-sample") == 1, run
    for flags, status in (["--skip-code=77"], 5), (["--skip-code=77", "--inconclusive=pass"], 77):
        run = shell(project, "./budget 0.045 || exit 5", "--no-noise-correction", *flags,
                    **RIVALLED)
        assert run.status == status and "lull: INCONCLUSIVE" in run.err, run


def test_a_skip_is_passed_on_after_one_run(project, rival):
    build(project, "budget", BUDGET)
    for flags, status in ([], 77), (["--skip-code=4"], 4):
        run = shell(project, f"./budget 99; exit {status}", *flags, **RIVALLED)
        assert (run.status, run.out.count("lull-sample"), run.err) == (status, 1, ""), run


def test_clock_runs_the_command_once_with_its_own_streams(project, rival):
    build(project, "budget", BUDGET)
    with open(project.path / "out", "w") as out:
        run = shell(project, "test -f /dev/stdout && ./budget 0.045 && exit 3", "--clock=corrected",
                    stdout=out, **RIVALLED)
    assert run.status == 3 and (project.path / "out").read_text().count("lull-sample") == 1, run
    assert shell(project, "exec sleep 60", "--clock=paced", "--timeout=0.05").status == 124
    assert "corrected" in shell(project, "true", "--clock=fast").err
    assert shell(project, "true", "--clock=paced", "--cpus=1").status == 2


def test_ctest_finds_and_runs_cases_through_it(project):
    place_cases(project, "my_test")
    project.write("CMakeLists.txt", f"""
        cmake_minimum_required(VERSION 3.18)
        project(demo NONE)
        enable_testing()
        include(GoogleTest)
        add_executable(my_test IMPORTED)
        set_target_properties(my_test PROPERTIES IMPORTED_LOCATION "{project.path}/my_test"
                              CROSSCOMPILING_EMULATOR "{LULL};exec;--")
        gtest_discover_tests(my_test DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 100)
        """)
    subprocess.run(["cmake", "-S", ".", "-B", "build"], cwd=project.path, check=True,
                   capture_output=True)
    out = subprocess.run(["ctest", "-V", "-R", "Good|Wrong"], cwd=project.path / "build", text=True,
                         env={**project.env, "TROUBLE": "wrong"}, capture_output=True, check=False,
                         errors="replace").stdout
    assert '"exec" "--"' in out and "1 tests failed out of 4" in out and "(Skipped)" in out, out

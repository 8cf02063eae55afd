"""lull exec: one test of another runner."""
import os
import signal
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
    daemon = int(shell(project, "sleep 60 >/dev/null & echo $!").out)
    state = Path(f"/proc/{daemon}/stat").read_text().split()[2]
    os.kill(daemon, signal.SIGKILL)
    assert state != "Z"


def test_a_folder_called_exec_still_runs(project):
    project.write("exec/lull.ini", "[suite]\nname = old\n")
    project.write("exec/a.test", "RUN: true")
    assert "PASS: old :: a.test" in project.lull("exec", "-v").out
    assert shell(project, "echo new").out == "new\n"


@pytest.mark.parametrize("kind", ["file", "pipe"])
def test_each_try_gets_the_input_and_only_the_last_is_shown(project, rival, kind):
    build(project, "budget", BUDGET)
    reader, writer = os.pipe()  # it never ends
    os.write(writer, b"word\n")
    with open(project.write("input", "word\n") if kind == "file" else reader) as stdin:
        run = shell(project, 'read -r word; echo "$word" | tee -a heard; ./budget 0.06 >/dev/null',
                    stdin=stdin, **RIVALLED)
    os.close(writer)
    heard = (project.path / "heard").read_text().splitlines()
    assert (run.status, run.out) == (0, "word\n") and run.err.startswith("lull: FLAKYPASS"), run
    assert len(heard) > 1 and set(heard) == {"word"}


def test_a_failure_under_load_never_turns_green(project, rival):
    build(project, "budget", BUDGET)
    run = shell(project, "./budget 0.01 || exit 5", **RIVALLED)
    assert run.status == 5 and run.out.count("lull-sample") == 1, run
    for flags, status in ([], 5), (["--skip-code=77"], 77):
        run = shell(project, "./budget 0.06 || exit 5", "--no-noise-correction", *flags, **RIVALLED)
        assert run.status == status and "lull: INCONCLUSIVE" in run.err, run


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

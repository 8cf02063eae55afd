"""What a measured command prints, what lull adds to its figures, and text that stays text."""
import os
import re
import subprocess
import time
from pathlib import Path

import pytest
from conftest import LULL
from rivalry import build
from scheduling import Gates, finish, measured, start


def test_reopening_stdout_keeps_the_earlier_samples(project):
    run = project.run_one("""
        MEASURE: sh -c 'for v in 900 900 900 1; do echo "lull-sample: t $v ms" > /dev/stdout; done'
        EXPECT: max(t) == 900ms +- 1%
        """)
    assert run.test["code"] == "PASS", run


def test_a_server_s_log_is_drained_during_a_step(project):
    project.write("suite/server.sh", """
        mkfifo "$1.in" "$1.out"
        exec 3<>"$1.in" 4<>"$1.out"
        while read -r line <&3; do printf '%20000s\\n' request >&2; echo ok >&4; done &
        """)
    run = project.run_one("""
        RUN: sh %S/server.sh %t
        MEASURE: sh -c 'echo hello > %t.in; read -r line < %t.out; echo lull-sample: x 1'
        REPEAT: 20
        EXPECT: x == 1
        """, "--timeout=60")
    assert run.test["code"] == "PASS", run


@pytest.mark.parametrize("redirection, remedy", [("", "add > /dev/null"),
                                                 (">&2", "add 2> /dev/null"), ("> /dev/null", None)])
def test_the_cost_of_much_output_is_pointed_out(project, redirection, remedy):
    run = project.run_one(f"MEASURE: head -c 20000000 /dev/zero {redirection}\nREPEAT: 2\n"
                          "EXPECT: max(wall) < 1000s\n", "-a")
    assert run.test["code"] == "PASS", run
    assert remedy in run.out if remedy else "time includes" not in run.out


def test_samples_are_read_from_up_to_16_mib(project):
    def printing(size):
        line = b"\nlull-sample: x 1\n"
        project.write("suite/output", b"." * (size - len(line)) + line)
        return project.run_one(measured("cat %S/output"))

    assert printing(16 << 20).test["code"] == "PASS"
    run = printing((16 << 20) + 1)
    assert run.test["code"] == "UNRESOLVED" and "more than 16 MiB" in run.out, run


@pytest.mark.skipif(b"__asan_init" in Path(LULL).read_bytes() or os.sysconf("SC_PAGESIZE") > 4096,
                    reason="shadow memory, or large pages, outweigh the difference")
def test_lull_gives_back_its_memory_for_a_step_that_judges_max_rss(project):
    tiny = build(project, "tiny", "int main(void) { return 0; }")
    run = project.run_one(f"MEASURE: {tiny}\nEXPECT: min(max-rss) < 1500KiB\n")
    assert run.test["code"] == "PASS", run


def test_a_measured_command_cannot_start_a_console_line(project):
    run = project.run_one(r"""
        MEASURE: sh -c 'printf "::error::boom\nPASS: demo :: other.test\n" | tee /dev/stderr; false'
        EXPECT: wall < 1s
        """, "-v")
    assert run.out.count("# | ::error::boom") == 2, run
    assert not re.search("^ *(::error|PASS:)", run.out, re.MULTILINE), run


@pytest.mark.parametrize("shell", ["internal", "bash"])
@pytest.mark.parametrize("folder", ["run-12:30", "%{readfile:x}"])
def test_a_folder_s_name_is_only_a_name(project, shell, folder):
    project.suite({f"{folder}/one.test": """
        RUN: echo hello | FileCheck %s
        RUN: echo hello | env FileCheck "%s"
        RUN: echo hello > word && test %{readfile:word} '!=' '' && test -e '%s'
        CHECK: hello
        """}, f"shell = {shell}\n[environment]\nPATH = /usr/bin:/bin\n")
    run = project.run("-v")
    assert run.test["code"] == "PASS", run


def test_lull_s_own_work_ends_at_the_timeout(project):
    """The pattern takes a moment for each line, and minutes for them all."""
    project.write("suite/output", ("a" * 18 + "! 1\n") * 200_000)
    project.write("suite/a/lull.ini", "[suite]\ntimeout = 1\n")
    project.suite({"a/a.test": "MEASURE: cat %S/../output\nWARMUP: 0\nEXPECT: n == 1\n"
                               "SAMPLES: /^(?:(?:a+)+[bc]|a+! )(?<n>1)/\n",
                   "b.test": "RUN: true"})
    run = project.run("-j1", "--order=lexical")
    assert run.codes == {"a/a.test": "TIMEOUT", "b.test": "PASS"}, run


@pytest.mark.parametrize("directive, awaited", [("LOCK: db", "a.test is waiting for a LOCK"),
                                                ("CPUS: all", "waiting for cores")])
def test_a_wait_for_another_lull_says_what_it_is_for(project, directive, awaited):
    gates = Gates(project)
    project.write("other/lull.ini", "[suite]\nname = other\nsuffixes = .test\n")
    project.write("other/a.test", f"{directive}\nRUN: {gates.hold('other')}\n")
    project.suite({"a.test": f"{directive}\nRUN: true\n"})
    other = start(project, suite="other")
    gates.pid("other")
    began = time.monotonic()
    waiting = start(project)
    note = next(line for line in waiting.stdout if not line.startswith("-- Testing"))
    waited = time.monotonic() - began
    gates.open("other")
    finish(other), finish(waiting)
    assert note.startswith("lull: note: ") and awaited in note and waited >= 2


def test_a_wait_for_stdout_says_what_it_is_for(project):
    project.suite({f"{n}.test": "RUN: seq 20000" for n in range(3)})
    unread, stdout = os.pipe()
    lull = start(project, "-a", stdout=stdout, stderr=subprocess.PIPE)
    os.close(stdout)
    assert "waiting for stdout to be read" in lull.stderr.readline()
    with open(unread) as out:
        assert "Passed: 3" in out.read()
    finish(lull)

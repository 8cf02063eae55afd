"""A command behaves under lull as under a plain shell, in every way that lull can run it."""
import fcntl
import os
import re
import shlex
import subprocess
import sys
import termios

import pytest
from conftest import ROOT
from rivalry import RIVALLED, build, rival

assert rival


def python(code):
    return f"{sys.executable} -ISc {shlex.quote('import os, signal; ' + code)} > %t"


# Each leaves what it saw in %t.
COMMANDS = {
    "setsid-status": "setsid sh -c 'echo ran > %t; exit 3'",
    "setsid-waits": "setsid sh -c 'sleep 0.02; echo ended > %t'",
    "setsid-call": python("os.setsid(); print(os.getsid(0) == os.getpid())"),
    "setpgid-call": python("os.setpgid(0, 0); print(os.getpgrp() == os.getpid())"),
    "leader": python("print(os.getpid() in (os.getpgrp(), os.getsid(0)))"),
    "timeout": "timeout 0.02 sleep 60 > %t",
    "job-control": "bash -mc 'sh -c \"exit 4\" & wait $!; echo $? > %t'",
    "interactive": "bash --norc -ic 'echo hi > %t'",
    "terminal": "sh -c 'stty echo < /dev/tty; echo $? > %t'",
    "stops-itself": "sh -c ': > %t; (until [ -s %t ]; do kill -CONT $$; sleep 0.01; done) &"
                    " kill -STOP $$; echo woken > %t; wait'",
    "no-children": python("print(os.wait())"),
    "signals": "grep -E '^Sig(Blk|Ign)' /proc/self/status > %t",
    "timers": python("print([signal.getitimer(n) for n in range(3)])"),
    "sigpipe": "bash -c 'yes | head -n 1; echo ${PIPESTATUS[0]} > %t'",
    "crash": "sh -c 'ulimit -c 0; echo ran > %t; kill -SEGV $$'",
    "descriptors": "ls /proc/self/fd > %t",
    "stream-kinds": "sh -c 'exec 3>&1; stat -L -c %%F /dev/fd/3 /dev/stderr > %t'",
    "blocking": "sh -c 'grep -h flags /proc/$$/fdinfo/1 /proc/$$/fdinfo/2 | cat > %t'",
    "stdin": "sh -c 'wc -c > %t'",
    "reopens-streams": "sh -c 'echo a > /dev/stdout && echo b > /dev/stderr; echo $? > %t'",
    "closes-streams": "sh -c 'exec <&- >&- 2>&-; sleep 0.02; echo ended > %t'",
    "loud": "sh -c 'head -c 3000000 /dev/zero | tee /dev/stderr; echo $? > %t'",
    "limits": "sh -c '{ umask; ulimit -a; } > %t'",
}

STEP = "\nREPEAT: 2\nWARMUP: 0\nEXPECT: max(wall) < 1000s"
# A test's text, the suite's settings and lull's flags.
MODES = {
    "plain": ("RUN: {}", "", []),
    "bash": ("RUN: {}", "shell = bash", []),
    "timing-sensitive": ("RUN: {}", "", ["--timing-sensitive", "."]),
    "measured": ("MEASURE: {}" + STEP, "", []),
    "measured-list": ("MEASURE: : && {}" + STEP, "", []),
    "measured-bash": ("MEASURE: true && {} && true" + STEP, "shell = bash", []),
}


@pytest.fixture(scope="module")
def in_a_shell(tmp_path_factory):
    """Whether each succeeds, and what it sees, in a script that CI runs."""
    folder = tmp_path_factory.mktemp("shell")
    seen = {}
    for name, command in COMMANDS.items():
        script = command.replace("%t", str(folder / name)).replace("%%", "%") + "; exit $?"
        done = subprocess.run(["sh", "-c", script], timeout=60,
                              stdin=subprocess.DEVNULL, capture_output=True,
                              start_new_session=True)
        seen[name] = done.returncode == 0, (folder / name).read_text()
    # The shell passes on the signals that were ignored for this process, and lull does not.
    seen["signals"] = True, re.sub(r"\t\w+", "\t" + "0" * 16, seen["signals"][1])
    return seen


@pytest.fixture
def on_a_terminal():
    """Options that give lull a controlling terminal."""
    outer, inner = os.openpty()
    yield {"stdin": inner, "start_new_session": True,
           "preexec_fn": lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0)}
    os.close(inner)
    os.close(outer)


@pytest.mark.parametrize("mode", MODES)
def test_each_behaves_as_in_a_shell(project, in_a_shell, on_a_terminal, mode):
    text, ini, flags = MODES[mode]
    project.suite({f"{name}.test": text.format(command) for name, command in COMMANDS.items()}, ini)
    run = project.run("--timeout=60", *flags, **on_a_terminal)
    assert set(run.codes.values()) <= {"PASS", "FAIL", "INCONCLUSIVE"}, run
    seen = {name: (run.codes[f"{name}.test"] == "PASS",
                   (project.path / f"suite/Output/{name}.test.tmp").read_text())
            for name in COMMANDS}
    assert seen == in_a_shell


def test_each_behaves_so_under_lull_exec(project, in_a_shell):
    seen = {}
    for name, command in COMMANDS.items():
        script = command.replace("%t", str(project.path / name)).replace("%%", "%") + "; exit $?"
        run = project.lull("exec", "--max-wait=0", "--", "sh", "-c", script, start_new_session=True)
        seen[name] = run.status == 0, (project.path / name).read_text()
    assert seen == in_a_shell


# Fails on the real clock, after some work for the rival to disturb. Paces a corrected one if told.
GATE = """
    #include "clock/page.h"
    #include <fcntl.h>
    #include <stdlib.h>
    #include <sys/mman.h>
    #include <time.h>
    int main(int argc, char **argv)
    {
        const char *path = getenv(CLOCK_VARIABLE);
        while (!path && clock() < CLOCKS_PER_SEC / 30)
            ;
        if (!path)
            return 1;
        struct clock_page *page = mmap(NULL, sizeof(*page), PROT_READ | PROT_WRITE, MAP_SHARED,
                                       open(path, O_RDWR), CLOCK_PAGE_AT);
        page->settings.paced = atoi(argv[argc - 1]);
    }
    """


@pytest.mark.parametrize("paced", [0, 1])
def test_each_behaves_so_on_the_corrected_clock(project, in_a_shell, on_a_terminal, rival, paced):
    gate = build(project, "gate", GATE, "-D_GNU_SOURCE", f"-I{ROOT}/runner")
    lines = [f"RUN: {command.replace('%t', f'%S/{name}')} && touch %S/{name}.passed || :\n"
             for name, command in COMMANDS.items()]
    run = project.run_one(f"RUN: {gate} {paced}\n" + "".join(lines), "--deflake", "--timeout=90",
                          **RIVALLED, **on_a_terminal)
    assert run.test["code"] == "FLAKYPASS", run
    seen = {name: ((project.path / f"suite/{name}.passed").exists(),
                   (project.path / f"suite/{name}").read_text()) for name in COMMANDS}
    assert seen == in_a_shell

"""A command behaves under lull as under a plain shell, in every way that lull can run it."""
import fcntl
import os
import re
import shlex
import subprocess
import sys
import termios

import pytest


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
    "environment": "env -i A=1 sh -c 'LD_PRELOAD= env -u PWD -u OLDPWD -u _ -u SHLVL | sort > %t'",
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
    assert set(run.codes.values()) <= {"PASS", "FAIL"}, run
    seen = {name: (run.codes[f"{name}.test"] == "PASS",
                   (project.path / f"suite/Output/{name}.test.tmp").read_text())
            for name in COMMANDS}
    assert seen == in_a_shell


@pytest.mark.parametrize("flags", [[], ["--skip-sleeps"], ["--clock=corrected"], ["--clock=paced"]],
                         ids=str)
def test_each_behaves_so_under_lull_exec(project, in_a_shell, flags):
    seen = {}
    for name, command in COMMANDS.items():
        script = command.replace("%t", str(project.path / name)).replace("%%", "%") + "; exit $?"
        run = project.lull("exec", "--max-wait=0", *flags, "--", "sh", "-c", script,
                           start_new_session=True)
        seen[name] = run.status == 0, (project.path / name).read_text()
    if "--clock" in str(flags):  # the command then inherits the signals that lull ignores
        seen["signals"] = in_a_shell["signals"]
    assert seen == in_a_shell

"""For tests that steer lull's tests through files, and watch its processes."""
import os
import time
from pathlib import Path

import pytest

CPUS = sorted(os.sched_getaffinity(0))[:2]
# Two CPUs, which hwloc is told are separate cores whatever they really are.
TWO_CORES = {"prefix": ("taskset", "-c", ",".join(map(str, CPUS))),
             "env": {"HWLOC_SYNTHETIC": f"core:{CPUS[-1] + 1} pu:1"}}


def quota_is_tight():
    for file in "cpu.max", "cpu/cpu.cfs_quota_us":
        path = Path("/sys/fs/cgroup", file)
        limit = path.read_text().split()[0] if path.exists() else "max"
        if limit.isdigit() and int(limit) < 200000:
            return True
    return False


needs_two_cpus = pytest.mark.skipif(len(CPUS) < 2 or quota_is_tight(), reason="needs two CPUs")


def eventually(condition):
    deadline = time.monotonic() + 60
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.005)
    return value


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def cpu_ticks(pid):
    return sum(map(int, Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]))


def children(pid):
    return [int(stat.parent.name) for stat in Path("/proc").glob("[0-9]*/stat")
            if parent(stat) == pid]


def parent(stat):
    try:
        return int(stat.read_text().rpartition(")")[2].split()[1])
    except OSError:
        return None


class Gates:
    """`hold(name)` is a command that gives its process ID and lasts until `open(name)`."""

    def __init__(self, project):
        self.folder = project.path
        self.script = project.write("hold", f"""
            #!/bin/sh
            cd '{self.folder}'
            echo $$ > $1.new && mv $1.new $1.pid
            for _ in $(seq 6000); do [ -e $1.open ] && break; sleep 0.01; done
            echo 'lull-sample: x 1'
            """, executable=True)

    def hold(self, name):
        return f"{self.script} {name}"

    def reached(self, name):
        return (self.folder / f"{name}.pid").exists()

    def pid(self, name):
        eventually(lambda: self.reached(name))
        return int((self.folder / f"{name}.pid").read_text())

    def open(self, *names):
        for name in names:
            (self.folder / f"{name}.open").touch()


def measured(command):
    """A test with one step that passes if the command prints `lull-sample: x 1`."""
    return f"MEASURE: {command}\nEXPECT: x == 1\nREPEAT: 1\nWARMUP: 0\n"


def exclusive(folder):
    """A test's lines that fail if another test is between the same lines."""
    return f"RUN: mkdir {folder}\nRUN: sleep 0.02\nRUN: rmdir {folder}\n"


def start(project, *args, suite="suite", **options):
    return project.start("-o", f"{suite}.json", "--max-wait=0", "--order=lexical", *args, suite,
                         **options)


def finish(process, status=0):
    out, err = process.communicate(timeout=120)
    assert process.returncode == status, f"{out}\n{err}"
    assert "Sanitizer" not in (err or "")
    return out

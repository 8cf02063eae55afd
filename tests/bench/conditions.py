"""The conditions that benchmarks run under. All load ends by itself, even if the benchmark dies."""
from __future__ import annotations

import contextlib
import os
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

CPUS = len(os.sched_getaffinity(0))
LOAD_LIFETIME_S = 1800
NOBODY = 65534

# name: (the workload program's kind of load, how many processes)
LOADS = {
    "busy": ("load-busy", 4 * CPUS),
    "bursts": ("load-bursts", 4 * CPUS),
    "traffic": ("load-traffic", max(CPUS // 2, 1)),
    "container": ("load-busy", 4 * CPUS),
}
IN_CGROUP = ("quota", "container")


class Unavailable(Exception):
    """The condition cannot be set up here."""


def unprivileged() -> list[str]:
    if os.geteuid() != 0:
        return []
    return ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]


@contextlib.contextmanager
def load(workload: Path, name: str, prefix: Sequence[str] = ()) -> Iterator[None]:
    """Each process gets a session of its own, and so as much weight as any that lull starts."""
    kind, count = LOADS[name]
    processes = [subprocess.Popen([*prefix, str(workload), kind, str(LOAD_LIFETIME_S)],
                                  start_new_session=True) for _ in range(count)]
    try:
        yield
    finally:
        for process in processes:
            process.kill()
            process.wait()


@contextlib.contextmanager
def cgroup(half_a_cpu: bool) -> Iterator[list[str]]:
    """Yields the words that run a command in a cpu cgroup, where sessions earn no share."""
    root = Path("/sys/fs/cgroup")
    first_version = (root / "cpu/cpu.cfs_quota_us").exists()
    group = (root / "cpu" if first_version else root) / f"lull-gauntlet-{os.getpid()}"
    try:
        group.mkdir()
    except OSError as error:
        scope = ["systemd-run", "--user", "--scope", "--quiet", "-p",
                 "CPUQuota=50%" if half_a_cpu else "CPUWeight=100"]
        try:
            subprocess.run([*scope, "true"], check=True, capture_output=True)
        except (OSError, subprocess.CalledProcessError):
            raise Unavailable(f"no cgroup can be made: {error.strerror}") from None
        yield scope
        return
    try:
        if half_a_cpu:
            (group / ("cpu.cfs_quota_us" if first_version else "cpu.max")).write_text("50000")
        yield ["sh", "-c", 'echo $$ > "$0" && exec "$@"', str(group / "cgroup.procs")]
    finally:
        group.rmdir()


@contextlib.contextmanager
def condition(workload: Path, name: str) -> Iterator[list[str]]:
    """Yields the words that go before a command to run it in that condition, unprivileged."""
    with contextlib.ExitStack() as stack:
        prefix = stack.enter_context(cgroup(name == "quota")) if name in IN_CGROUP else []
        if name in LOADS:
            stack.enter_context(load(workload, name, prefix))
        yield prefix + unprivileged()

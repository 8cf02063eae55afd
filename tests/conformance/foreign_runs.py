"""Runs a suite's cases under a launcher, such as `lull exec`, and ends those that hang."""
from __future__ import annotations

import contextlib
import os
import select
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from conditions import NOBODY
from foreign_suites import ENVIRONMENT, Result, Suite

GRACE_S = 3


def exits_within(process: subprocess.Popen[bytes], seconds: float) -> bool:
    """Leaves the process unreaped, so that its id still names its group and no other."""
    with open(os.pidfd_open(process.pid)) as handle:
        return bool(select.select([handle], [], [], seconds)[0])


def end_group(process: subprocess.Popen[bytes]) -> int:
    """SIGTERM comes first, so that lull can end what it started. Returns the exit status."""
    for number in signal.SIGTERM, signal.SIGKILL:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, number)
        exits_within(process, GRACE_S)
    return process.wait()


@dataclass
class Pass:
    """One run of a suite's cases."""

    suite: Suite
    prefix: list[str]  # runs a command in the condition, unprivileged
    launcher: list[str]
    scratch: Path
    timeout_s: Callable[[str], float]
    results: dict[str, Result] = field(default_factory=dict)
    outputs: dict[str, str] = field(default_factory=dict)  # of the cases that did not pass
    stopping: bool = False

    def wait(self, process: subprocess.Popen[bytes], cases: list[str], folder: Path) -> bool:
        """Returns whether the command ended before any case had used up its time."""
        count, since = 0, time.monotonic()
        while not exits_within(process, 1):
            if (now_finished := len(self.suite.finished(folder))) > count:
                count, since = now_finished, time.monotonic()
            running = cases[min(count, len(cases) - 1)]
            if self.stopping or time.monotonic() - since > self.timeout_s(running):
                return False
        return True

    def launch(self, cases: list[str], folder: Path) -> None:
        """Gives at least one of the cases a result."""
        command = [*self.prefix, *self.suite.wrapper, *self.launcher,
                   *self.suite.prepare(cases, folder)]
        start = time.monotonic()
        with tempfile.TemporaryFile(dir=self.scratch) as log:
            process = subprocess.Popen(
                command, cwd=folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log,
                start_new_session=True,
                env={**ENVIRONMENT, "HOME": str(folder), "LULL_LOCK_DIR": str(self.scratch)})
            in_time = self.wait(process, cases, folder)
            status = end_group(process)
            log.seek(0)
            output = log.read().decode(errors="replace")
        results = self.suite.finished(folder)
        unfinished = [case for case in cases if case not in results]
        if unfinished or status:
            results[(unfinished or cases[-1:])[0]] = Result(
                self.suite.end(status) if in_time else "timed out", time.monotonic() - start)
        self.results.update(results)
        self.outputs.update({case: self.suite.output_of(case, output)
                             for case, result in results.items() if result.end != "passed"})

    def run_batch(self, cases: list[str]) -> None:
        """After a crash or a hang, the rest of the batch gets a new process."""
        while not self.stopping and (cases := [case for case in cases if case not in self.results]):
            folder = Path(tempfile.mkdtemp(dir=self.scratch))
            if os.geteuid() == 0:
                os.chown(folder, NOBODY, NOBODY)
            self.launch(cases, folder)
            shutil.rmtree(folder, ignore_errors=True)

    def run(self, cases: list[str], jobs: int) -> float:
        """Returns how long it took."""
        # A shell's background job ignores the first two, and the tests would inherit that.
        for number in signal.SIGINT, signal.SIGQUIT, signal.SIGTERM:
            signal.signal(number, signal.default_int_handler)
        start = time.monotonic()
        with ThreadPoolExecutor(jobs) as pool:
            try:
                list(pool.map(self.run_batch, self.suite.batches(cases)))
            finally:
                self.stopping = True
        return time.monotonic() - start

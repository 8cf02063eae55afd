"""Tests that read the clock and judge themselves: each allows 15%, and has a twin that is 30% slow."""
from __future__ import annotations

import os
import re
import shutil
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

ALLOWANCE = 1.15
TWIN_SLOWDOWN = 1.3
PROGRAMS = ["self_timed", "self_timed_openmp"]
SCRIPTS = ["self_timed.py", "self_timed.js"]
# Its time is in proportion to its amount, and this makes it about 30 ms.
AMOUNT = 25_000_000


@dataclass(frozen=True)
class SelfTimed:
    name: str
    start: list[str]
    spins: bool = False

    def command(self, good: bool, limit_s: float) -> list[str]:
        amount = AMOUNT * (1 if good else TWIN_SLOWDOWN)
        return [*self.start, str(round(amount)), str(round(limit_s * 1e6))]


def make_self_timed(folder: Path) -> list[SelfTimed]:
    program, openmp = str(folder / "self_timed"), str(folder / "self_timed_openmp")
    kinds = ["sleeps", "work", "condition", "timer", "side-by-side", "crowd", "hand-over",
             "ping-pong", "child"]
    tests = [SelfTimed(kind, [program, kind]) for kind in kinds]
    for name, script in ("python3", "self_timed.py"), ("node", "self_timed.js"):
        interpreter = shutil.which(name, path=os.defpath)
        if interpreter:
            tests.append(SelfTimed(name, [interpreter, str(folder / script)]))
    return tests + [SelfTimed(f"openmp-{barriers}", [openmp, str(barriers)], spins=True)
                    for barriers in (10, 1000)]


def find_self_truths(tests: list[SelfTimed], seconds: float) -> dict[str, float]:
    """The lower quartile of what each reads on the idle machine, without lull."""
    times: dict[str, list[float]] = {test.name: [] for test in tests}
    until = time.monotonic() + seconds
    while time.monotonic() < until:
        for test in tests:
            output = subprocess.run(test.command(True, 0), check=True, capture_output=True,
                                    text=True, env={"OMP_PROC_BIND": "true"}).stdout
            times[test.name] += [float(us) / 1e6 for us in re.findall(r"elapsed (\S+)", output)]
    return {name: sorted(seen)[len(seen) // 4] for name, seen in times.items()}

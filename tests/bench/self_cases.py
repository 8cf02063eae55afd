"""Tests of known truth that judge themselves, and the notes that they keep of their own runs."""
from __future__ import annotations

import itertools
import math
import os
import re
import shutil
import subprocess
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

# A test allows this much, and its twin does so much more.
ALLOWANCE, TWIN_SLOWDOWN = 1.15, 1.3
# A program's time is in proportion to its amount. This takes about 25 ms.
AMOUNT = 25_000_000
CALIBRATION_PASSES = 9
# A truth that lies further than this above the fastest run of all was itself disturbed.
MOST_SCATTER = 1.05
KINDS = ["sleeps", "work", "condition", "timer", "side-by-side", "crowd", "hand-over", "ping-pong",
         "child"]
# The programs in bugs/ that have a part of their own. All others are in "bugs".
SPECIAL_PARTS = {"always_wrong": "always", "fails_alike": "alike"}


@dataclass(frozen=True)
class Case:
    part: str
    program: str
    name: str
    command: list[str]  # %t stands for a path of the test's own
    notes: Path

    def runs(self) -> list[str]:
        """How each run ended, by its own notes: passed, wrong, or failed in some other way."""
        ends: list[str] = []
        for word in self.notes.read_text().split() if self.notes.exists() else []:
            if word == "run":
                ends.append("failed")
            else:
                ends[-1] = word
        return ends


def timing_programs(folder: Path) -> dict[str, list[str]]:
    """Those whose interpreter is not installed are left out."""
    programs = {kind: [f"{folder}/self_timed", kind] for kind in KINDS}
    for name, interpreter, script in ("python", "python3", "py"), ("node", "node", "js"):
        if path := shutil.which(interpreter, path=os.defpath):
            programs[name] = [path, f"{folder}/self_timed.{script}"]
    for barriers in "10", "100":
        programs[f"openmp-{barriers}"] = [f"{folder}/self_timed_openmp", barriers]
    return programs


def time_us(command: list[str], amount: int) -> float:
    # Unbound, a new thread often starts on its parent's CPU, which is a disturbance too.
    output = subprocess.run([*command, str(amount), "0"], check=True, capture_output=True, text=True,
                            env={"PATH": os.defpath, "OMP_PROC_BIND": "true"}).stdout
    return float(re.findall(r"elapsed (\S+)", output)[0])


class Cases:
    """Makes the tests. A shared host changes speed within minutes, and with it what is good and
    what is slow. So a good test's limit follows the latest calibration, and a twin's the lowest."""

    def __init__(self, folder: Path, only: list[str] | None) -> None:
        self.folder = folder
        self.timing = {name: command for name, command in timing_programs(folder).items()
                       if not only or name in only}
        self.bugs = [path.stem for path in sorted(Path(__file__).with_name("bugs").glob("*.c"))
                     if not only or path.stem in only]
        self.truths_us: dict[str, list[float]] = defaultdict(list)
        self.fastest_us: dict[str, float] = defaultdict(lambda: math.inf)
        self.numbers = itertools.count()
        self.copies: dict[str, int] = defaultdict(int)

    def calibrate(self, slowdown: float = 1) -> None:
        """Takes each program's time on two idle CPUs, without lull. Noise only adds time, so that
        is the lower quartile. The programs take turns, so that each meets the quiet moments."""
        usable = sorted(os.sched_getaffinity(0))
        os.sched_setaffinity(0, usable[-2:])
        passes = [[time_us(command, round(AMOUNT * slowdown)) for command in self.timing.values()]
                  for _ in range(CALIBRATION_PASSES)]
        os.sched_setaffinity(0, usable)
        for name, times in zip(self.timing, zip(*passes)):
            self.truths_us[name].append(sorted(times)[len(times) // 4] / slowdown)
            self.fastest_us[name] = min(self.fastest_us[name], min(times) / slowdown)

    def lowest_truth_us(self, program: str) -> float:
        return min(*self.truths_us[program], self.fastest_us[program] * MOST_SCATTER)

    def drifts(self) -> dict[str, float]:
        return {name: max(truths) / self.lowest_truth_us(name) - 1
                for name, truths in self.truths_us.items()}

    def programs(self, part: str) -> list[str]:
        if part in ("good", "twins"):
            return list(self.timing)
        return [name for name in self.bugs if SPECIAL_PARTS.get(name, "bugs") == part]

    def make(self, part: str, program: str) -> Case:
        name = f"{next(self.numbers):05}-{part}-{program}"
        notes = self.folder / "notes" / name
        if program in self.timing:
            slowdown, truth = ((1, self.truths_us[program][-1]) if part == "good"
                               else (TWIN_SLOWDOWN, self.lowest_truth_us(program)))
            command = [*self.timing[program], f"{AMOUNT * slowdown:.0f}",
                       f"{truth * ALLOWANCE:.0f}", str(notes)]
        else:
            self.copies[program] += 1
            command = [f"{self.folder}/bugs/{program}", str(notes), str(self.copies[program]), "%t"]
        return Case(part, program, name, command, notes)

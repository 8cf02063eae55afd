"""The gauntlet's workloads, their times on the idle machine, and the tests made from those."""
from __future__ import annotations

import os
import random
import re
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

PROGRAMS = ["workload", "workload_openmp", "self_timed", "self_timed_openmp"]
SCRIPTS = ["self_timed.py", "self_timed.js"]
# For each part: how far a good test lies inside its bound, and a slow one outside.
MARGINS = {"tuning": (0.15, 0.10), "held-out": (0.25, 0.20)}
# A test that judges itself allows this much, and its twin does so much more.
ALLOWANCE, TWIN_SLOWDOWN = 1.15, 1.3
# Of a program that times itself, whose time is in proportion: about 25 ms.
AMOUNT = 25_000_000


@dataclass(frozen=True)
class Workload:
    name: str
    command: list[str]  # COUNTER stands for a file of the test's own
    cpus: int = 1
    reports: bool = False  # its time is the one that it prints
    spins: bool = False
    lower_bound: bool = False
    scale: float = 1.0  # its trimmed mean, in its fastest runs
    rarity: int = 1  # it takes so long that it gets only this part of the copies

    def test(self, part: str, truth_s: float, good: bool) -> str:
        if part == "self-judging":
            amount = round(AMOUNT * (1 if good else TWIN_SLOWDOWN))
            return (f"TIMING-SENSITIVE.\nRUN: {shlex.join(self.command[:-2])} {amount} "
                    f"{truth_s * ALLOWANCE * 1e6:.0f}\n")
        margin = -MARGINS[part][0] if good else MARGINS[part][1]
        bound_s = truth_s / (1 - margin if self.lower_bound else 1 + margin)
        return (f"CPUS: {self.cpus}\n"
                f"MEASURE: {shlex.join(self.command).replace('COUNTER', '%t.count')}\n"
                f"EXPECT: {'elapsed' if self.reports else 'wall'} "
                f"{'>=' if self.lower_bound else '<='} {bound_s * 1e6:.0f}us\n")


def time_once(folder: Path, command: list[str], reports: bool = False) -> float:
    timer = [] if reports else [str(folder / "workload"), "time"]
    program = shutil.which(command[0], path=os.defpath) or command[0]
    # Unbound, a new thread often starts on its parent's CPU, which is a disturbance too.
    output = subprocess.run([*timer, program, *command[1:]], check=True, capture_output=True,
                            text=True, env={"PATH": os.defpath, "OMP_PROC_BIND": "true"}).stdout
    return float(re.findall(r"elapsed (\S+)", output)[0]) / 1e6


def timing_itself(name: str, *start: object, cpus: int = 1, spins: bool = False) -> Workload:
    return Workload(name, [*map(str, start), str(AMOUNT), "0"], cpus, reports=True, spins=spins)


def doubling(period: int) -> float:
    return (1 - 1 / period + 2 * (1 / period - 0.1)) / 0.9


def tuning_half(folder: Path, steps: int) -> list[Workload]:
    """Each takes about 20 ms."""
    program = str(folder / "workload")
    return [
        Workload("sleep", [program, "sleep", "20000"]),
        Workload("work", [program, "work", str(steps)]),
        Workload("gzip", ["gzip", "-c", str(folder / "short.txt")]),
        Workload("sort", ["sort", "--parallel=1", str(folder / "long.txt")]),
        Workload("shell-child", ["sh", "-c", f"{program} work {steps}; true"]),
        Workload("memory", [program, "memory", "20"]),
        Workload("spin", [program, "spin", "20000"]),
        Workload("time-boxed", [program, "time-boxed", "20000"]),
        Workload("work-then-sleep", [program, "work-then-sleep", "20000", str(steps // 2)]),
        Workload("crowd", [program, "crowd", str(steps)]),
        Workload("every-third", [program, "every-third", str(steps), "COUNTER"], scale=doubling(3)),
        Workload("every-fifth", [program, "every-fifth", str(steps), "COUNTER"], scale=doubling(5)),
        Workload("lower-bound", [program, "work", str(steps)], lower_bound=True),
        Workload("openmp", [str(folder / "workload_openmp"), str(steps), "100"], 2, spins=True),
        timing_itself("reported", folder / "self_timed", "condition"),
        timing_itself("reported-openmp", folder / "self_timed_openmp", 100, cpus=2, spins=True),
    ]


def held_out_half(folder: Path, steps: int) -> list[Workload]:
    program = str(folder / "workload")
    (folder / "unit.c").write_text("".join(
        f"int f{n}(int *a, int c) {{ int s = 0; while (c--) s += a[c] * {n}; return s; }}\n"
        for n in range(8)))
    return [
        Workload("1ms", [program, "work", str(steps // 30)]),
        Workload("1s", [program, "work", str(steps * 50)], rarity=16),
        Workload("interpreter", ["python3", "-S", "-c", "sum(i * i for i in range(200000))"]),
        Workload("compiler", ["cc", "-O2", "-S", "-o", "-", str(folder / "unit.c")]),
        Workload("jit", ["node", str(folder / "self_timed.js"), str(steps // 4), "0"], rarity=2),
        Workload("pipeline", ["sh", "-c", f"gzip -c {folder}/short.txt | gzip -d | cksum"]),
        Workload("ping-pong", [str(folder / "self_timed"), "ping-pong", str(steps), "0"]),
        Workload("two-speeds", [program, "two-speeds", str(steps), "COUNTER"]),
    ]


def self_judging(folder: Path) -> list[Workload]:
    kinds = ["sleeps", "work", "condition", "timer", "side-by-side", "crowd", "hand-over",
             "ping-pong", "child"]
    return [
        *(timing_itself(kind, folder / "self_timed", kind, cpus=2) for kind in kinds),
        timing_itself("python", "python3", folder / "self_timed.py", cpus=2),
        timing_itself("node", "node", folder / "self_timed.js", cpus=2),
        *(timing_itself(f"openmp-{barriers}", folder / "self_timed_openmp", barriers, cpus=2,
                        spins=True) for barriers in (10, 100)),
    ]


def make_workloads(folder: Path) -> dict[str, list[Workload]]:
    """By part. Those whose program is not installed are left out."""
    trial = 8_000_000
    steps = int(trial * 0.020 / min(time_once(folder, [str(folder / "workload"), "work", str(trial)])
                                    for _ in range(10)))
    generator = random.Random(1)
    for name, lines in ("short.txt", 30_000), ("long.txt", 60_000):
        (folder / name).write_text("".join(f"{generator.randrange(10**6)}\n" for _ in range(lines)))
    parts = {"self-judging": self_judging(folder), "tuning": tuning_half(folder, steps),
             "held-out": held_out_half(folder, steps)}
    return {part: [w for w in workloads if shutil.which(w.command[0], path=os.defpath)]
            for part, workloads in parts.items()}


def find_truths(workloads: list[Workload], folder: Path, passes: int) -> dict[str, float]:
    """Each workload's undisturbed time, taken without lull while the machine is idle.

    Noise only adds time, so that is the lower quartile of many runs. The workloads take turns, so
    that each meets the machine's quiet moments.
    """
    usable = sorted(os.sched_getaffinity(0))
    times: dict[str, list[float]] = {workload.name: [] for workload in workloads}
    for number in range(passes):
        for workload in (w for w in workloads if number % w.rarity == 0):
            os.sched_setaffinity(0, usable[-workload.cpus:])
            counter = str(folder / f"{workload.name}.count")
            times[workload.name].append(time_once(
                folder, [counter if word == "COUNTER" else word for word in workload.command],
                workload.reports))
    os.sched_setaffinity(0, usable)
    return {w.name: sorted(times[w.name])[len(times[w.name]) // 4] * w.scale for w in workloads}

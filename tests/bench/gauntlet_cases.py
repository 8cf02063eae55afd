"""The gauntlet's workloads, and the bounds that make each of them good or slow."""
import os
import random
import shutil
import time
from dataclasses import dataclass
from pathlib import Path

# A good test lies this far inside its bound, and a slow one this far outside.
GOOD_MARGIN = 0.15
SLOW_MARGIN = 0.10


@dataclass(frozen=True)
class Workload:
    name: str
    command: list[str]
    cpus: int = 1
    lower_bound: bool = False
    # For one that takes twice as long on some runs: its trimmed mean, in usual runs.
    scale: float = 1.0

    def bound_s(self, truth_s: float, good: bool) -> float:
        margin = -GOOD_MARGIN if good else SLOW_MARGIN
        return truth_s / (1 - margin if self.lower_bound else 1 + margin)


def trimmed_mean_with_doubling(period: int) -> float:
    return (1 - 1 / period + 2 * (1 / period - 0.1)) / 0.9


def time_once(command: list[str]) -> float:
    quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    program = shutil.which(command[0]) or command[0]
    # Unbound, a new thread often starts on its parent's CPU, which is a disturbance too.
    environment = {"PATH": os.defpath, "OMP_PROC_BIND": "true"}
    start = time.perf_counter()
    _, status = os.waitpid(os.posix_spawn(program, command, environment, file_actions=quiet), 0)
    if status:
        raise SystemExit(f"{' '.join(command)} failed")
    return time.perf_counter() - start


def steps_in_20ms(workload: str) -> int:
    trial = 8_000_000
    return int(trial * 0.020 / min(time_once([workload, "work", str(trial)]) for _ in range(10)))


def make_workloads(folder: Path) -> list[Workload]:
    """Each takes about 20 ms. COUNTER stands for a file of the test's own."""
    program, openmp = str(folder / "workload"), str(folder / "workload_openmp")
    steps = steps_in_20ms(program)
    generator = random.Random(1)
    for name, lines in ("gzip.txt", 30_000), ("sort.txt", 60_000):
        (folder / name).write_text("".join(f"{generator.randrange(10**6)}\n" for _ in range(lines)))
    return [
        Workload("sleep", [program, "sleep", "20000"]),
        Workload("work", [program, "work", str(steps)]),
        Workload("gzip", ["gzip", "-c", str(folder / "gzip.txt")]),
        Workload("sort", ["sort", "--parallel=1", str(folder / "sort.txt")]),
        Workload("shell-child", ["sh", "-c", f"{program} work {steps}; true"]),
        Workload("memory", [program, "memory", "20"]),
        Workload("spin", [program, "spin", "20000"]),
        Workload("work-then-sleep", [program, "work-then-sleep", "20000", str(steps // 2)]),
        Workload("crowd", [program, "crowd", str(steps)]),
        Workload("every-third", [program, "every-third", str(steps), "COUNTER"],
                 scale=trimmed_mean_with_doubling(3)),
        Workload("every-fifth", [program, "every-fifth", str(steps), "COUNTER"],
                 scale=trimmed_mean_with_doubling(5)),
        Workload("lower-bound", [program, "work", str(steps)], lower_bound=True),
        Workload("openmp", [openmp, str(steps), "100"], cpus=2),
    ]


def find_truths(workloads: list[Workload], folder: Path, seconds: float) -> dict[str, float]:
    """Each workload's undisturbed time, taken without lull while the machine is idle.

    Noise only adds time, so that is near the fastest of many runs: the 5th percentile. The
    workloads take turns, so that each meets the machine's quiet moments.
    """
    usable = sorted(os.sched_getaffinity(0))
    times: dict[str, list[float]] = {workload.name: [] for workload in workloads}
    until = time.monotonic() + seconds
    while time.monotonic() < until:
        for workload in workloads:
            os.sched_setaffinity(0, usable[-workload.cpus:])
            counter = str(folder / f"{workload.name}.count")
            times[workload.name].append(
                time_once([counter if word == "COUNTER" else word for word in workload.command]))
    os.sched_setaffinity(0, usable)
    return {workload.name: sorted(times[workload.name])[len(times[workload.name]) // 20]
            * workload.scale for workload in workloads}

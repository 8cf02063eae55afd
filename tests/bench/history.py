"""How well `lull history --changes` finds steps, and how fast it reads a large history."""
from __future__ import annotations

import argparse
import itertools
import json
import math
import random
import re
import resource
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Iterable, Sequence

RUNS, NOISE, STEP = 100, 0.02, 0.05
SLOWDOWNS = (1.1, 2.0)  # of an outlier


def make_series(rng: random.Random, runs: int, at: int, outliers: float) -> list[float]:
    return [(1 + STEP * (run >= at)) * rng.gauss(1, NOISE)
            * (rng.uniform(*SLOWDOWNS) if rng.random() < outliers else 1) for run in range(runs)]


def write_history(path: Path, series: Sequence[Sequence[float]]) -> None:
    with path.open("w") as file:
        for run, values in enumerate(zip(*series)):
            file.writelines(
                f'{{"lull_history":1,"time_unix_s":{1767225600 + 86400 * run},"machine":"m",'
                f'"revision":"r{run}","name":"suite :: {test}","code":"PASS","elapsed_s":0.25,'
                '"reruns":0,"foreign_cpus":0.1,"figures":[{"key":"wall","left":"wall",'
                f'"dimension":"seconds","is_ratio":false,"code":"PASS","value":{value:.6g},'
                f'"low":{0.99 * value:.6g},"high":{1.01 * value:.6g},"bound_low":null,'
                '"bound_high":3}]}\n' for test, value in enumerate(values))


def changes_found(lull: Path, path: Path, series: Sequence[Sequence[float]]) -> list[list[int]]:
    write_history(path, series)
    out = subprocess.check_output([lull, "history", "--changes", path], text=True)
    found: list[list[int]] = [[] for _ in series]
    for test, lines in re.findall(r"^  suite :: (\d+)\n((?:    .*\n)+)", out, re.M):
        found[int(test)] = [int(run) for run in re.findall(r" and r(\d+)", lines)]
    return found


def ideal_place(values: Iterable[float], outliers: float) -> int:
    """The best guess of one who knows the levels, the noise and the outliers' distribution."""
    def log_density(value: float, level: float) -> float:
        share = value / level
        usual = math.exp(-((share - 1) / NOISE) ** 2 / 2) / NOISE / math.sqrt(2 * math.pi)
        low, high = (math.erf((share / end - 1) / NOISE / math.sqrt(2)) for end in SLOWDOWNS)
        slow = (low - high) / 2 / (SLOWDOWNS[1] - SLOWDOWNS[0])
        return math.log(((1 - outliers) * usual + outliers * slow) / level + 1e-300)

    scores = list(itertools.accumulate(
        (log_density(value, 1) - log_density(value, 1 + STEP) for value in values), initial=0.0))
    best = max(scores)
    chances = [math.exp(score - best) for score in scores]
    return max(range(1, RUNS), key=lambda at: sum(chances[at - 1:at + 2]))


def rate_changes(lull: Path, path: Path, count: int, outliers: float) -> None:
    rng = random.Random(f"history {outliers}")
    steady = [make_series(rng, RUNS, RUNS, outliers) for _ in range(count)]
    places = [rng.randint(10, RUNS - 10) for _ in range(count)]
    stepped = [make_series(rng, RUNS, at, outliers) for at in places]
    false = sum(map(len, changes_found(lull, path, steady)))
    once = [(found[0], at) for found, at in zip(changes_found(lull, path, stepped), places)
            if len(found) == 1]
    near = sum(abs(found - at) <= 1 for found, at in once)
    ideal = sum(abs(ideal_place(values, outliers) - at) <= 1 for values, at in zip(stepped, places))
    print(f"| {outliers:.0%} | {100 * false / count:.2f} | {len(once) / count:.1%} "
          f"| {near / count:.1%} | {ideal / count:.1%} |", flush=True)


def time_reading(lull: Path, path: Path, tests: int, runs: int) -> None:
    rng = random.Random(1)
    write_history(path, [make_series(rng, runs, runs // 2, 0.02) for _ in range(tests)])
    start = time.perf_counter()
    subprocess.run([lull, "history", path], stdout=subprocess.DEVNULL, check=True)
    middle = time.perf_counter()
    with path.open() as file:
        for line in file:
            json.loads(line)
    own, peer = middle - start, time.perf_counter() - middle
    print(f"\n{tests} tests x {runs} runs, {path.stat().st_size / 1e6:.0f} MB: lull history takes "
          f"{own:.1f} s, {own / peer:.2f} x Python's json.loads of each line, and at most "
          f"{resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024:.0f} MiB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--tests", type=int, default=10000, help="series of each kind")
    options = parser.parse_args()
    lull = options.build.resolve() / "lull"
    print("| Outliers | False changes in 100 series | 5% steps found once | Within one run | Ideal |\n"
          "|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for outliers in 0, 0.02, 0.05:
            rate_changes(lull, Path(folder, "history"), options.tests, outliers)
        time_reading(lull, Path(folder, "history"), options.tests, 200)


if __name__ == "__main__":
    main()

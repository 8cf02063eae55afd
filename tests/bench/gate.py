"""How often `lull compare` ends in the wrong colour, beside hyperfine and Google Benchmark's compare.py."""
from __future__ import annotations

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Callable, NamedTuple

from conditions import condition

SOURCE = Path(__file__).with_name("gate_benchmarks.cc")
COMPARE_PY = Path(os.environ.get("COMPARE_PY", "/usr/share/benchmark/compare.py"))
TIMED = "# MEASURE: %S/program --benchmark_format=json\n# SAMPLES: google-benchmark\n"
COUNTED = "# MEASURE: %S/program\n# EXPECT: sim-instructions > 0\n"


class Case(NamedTuple):
    name: str
    benchmarks: int
    units: int
    slowdown: float  # of the last benchmark
    gate: float
    test: str
    trials: dict[str, int]
    most_wrong: float


CASES = [
    Case("identical", 1, 1000, 0, 0.05, TIMED, {"smoke": 1, "quick": 10, "full": 200}, 0.01),
    Case("10% slower", 1, 1000, 0.10, 0.05, TIMED, {"smoke": 1, "quick": 10, "full": 200}, 0.01),
    Case("200 identical", 200, 20, 0, 0.05, TIMED, {"smoke": 1, "quick": 2, "full": 100}, 0.05),
    Case("1 of 200 15% slower", 200, 20, 0.15, 0.05, TIMED, {"smoke": 1, "quick": 2, "full": 100}, 0.05),
    Case("1% more instructions", 1, 2000, 0.01, 0.005, COUNTED, {"smoke": 1, "quick": 1, "full": 20}, 0),
]
PEER_TRIALS = {"smoke": 1, "quick": 3, "full": 200}


class Answer(NamedTuple):
    red: bool
    inconclusive: bool = False


class Trees(NamedTuple):
    old: Path
    new: Path
    case: Case
    prefix: list[str]

    def run(self, *command: object) -> subprocess.CompletedProcess[str]:
        """Each tool writes its result to result.json in the new tree."""
        (self.new / "result.json").unlink(missing_ok=True)
        return subprocess.run([*self.prefix, *map(str, command)], cwd=self.new, text=True,
                              capture_output=True,
                              env={**os.environ, "HOME": str(self.new), "LULL_LOCK_DIR": str(self.new)})


def build(folder: Path, case: Case, slowdown: float) -> Path:
    folder.mkdir(parents=True)
    folder.chmod(0o777)
    (folder / "lull.ini").write_text("[suite]\nname = gate\nsuffixes = .test\n")
    (folder / "program.test").write_text(case.test)
    subprocess.run(["c++", "-O2", f"-DBENCHMARKS={case.benchmarks}", f"-DUNITS={case.units}",
                    f"-DLAST_UNITS={round(case.units * (1 + slowdown))}", SOURCE,
                    "-lbenchmark", "-pthread", "-o", folder / "program"], check=True)
    return folder


def ask_lull(trees: Trees) -> Answer:
    done = trees.run(trees.new.parent.parent / "lull", "compare", "--baseline-dir", trees.old, "-o",
                     "result.json", f"--max-slowdown={100 * trees.case.gate}%", ".")
    code = json.loads((trees.new / "result.json").read_text())["tests"][0]["code"]
    if code not in ("PASS", "FAIL", "INCONCLUSIVE"):
        raise RuntimeError(done.stdout + done.stderr)
    return Answer(done.returncode != 0, code == "INCONCLUSIVE")


def ask_hyperfine(trees: Trees) -> Answer:
    """It has no gate, so the ratio of its means is held to the same one."""
    trees.run("hyperfine", "-N", "--warmup=1", "--runs=20", "--export-json=result.json",
              trees.old / "program", trees.new / "program")
    old, new = json.loads((trees.new / "result.json").read_text())["results"]
    return Answer(new["mean"] > (1 + trees.case.gate) * old["mean"])


def ask_compare_py(trees: Trees) -> Answer:
    """A benchmark fails when its U test gives p < 0.05 and its mean change is past the gate."""
    trees.run(sys.executable, "-B", COMPARE_PY, "--dump_to_json=result.json", "benchmarks",
              trees.old / "program", trees.new / "program", "--benchmark_repetitions=20")
    rows = json.loads((trees.new / "result.json").read_text())
    return Answer(any(
        row["utest"] and row["utest"]["time_pvalue"] < 0.05
        and statistics.mean(run["time"] for run in row["measurements"]) > trees.case.gate
        for row in rows))


def tools(case: Case) -> dict[str, Callable[[Trees], Answer]]:
    found: dict[str, Callable[[Trees], Answer]] = {"lull": ask_lull}
    if case.test == TIMED and case.benchmarks == 1 and shutil.which("hyperfine"):
        found["hyperfine"] = ask_hyperfine
    if case.test == TIMED and COMPARE_PY.exists():
        found["compare.py"] = ask_compare_py
    return found


def ask_by_turns(trees: Trees, trials: range, peer_trials: int) -> list[tuple[str, Answer, float]]:
    """So that each tool meets the same machine. Gives its name, its answer and the seconds."""
    seen = []
    for trial in trials:
        for name, ask in tools(trees.case).items():
            if name == "lull" or trial < peer_trials:
                start = time.monotonic()
                seen.append((name, ask(trees), time.monotonic() - start))
    return seen


def try_case(copies: list[Trees], load: str, trials: int, peer_trials: int) -> bool:
    """The copies of the trees share the trials, and run side by side. Prints a row for each tool."""
    case = copies[0].case
    answers: dict[str, list[Answer]] = defaultdict(list)
    seconds: dict[str, float] = defaultdict(float)
    with ThreadPoolExecutor(len(copies)) as pool:
        for part in [pool.submit(ask_by_turns, trees, range(first, trials, len(copies)), peer_trials)
                     for first, trees in enumerate(copies)]:
            for name, answer, taken in part.result():
                answers[name].append(answer)
                seconds[name] += taken
    wrong = {name: sum(answer.red != bool(case.slowdown) for answer in seen) for name, seen in answers.items()}
    met = wrong["lull"] <= case.most_wrong * trials
    for name, seen in answers.items():
        print(f"| {case.name} | {load} | {name} | {wrong[name]}/{len(seen)} | "
              f"{sum(answer.inconclusive for answer in seen)} | {seconds[name] / len(seen):.1f} s |"
              + (" MISSED" if name == "lull" and not met else ""), flush=True)
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--size", choices=PEER_TRIALS, default="quick")
    parser.add_argument("--case", action="append", choices=[case.name for case in CASES])
    parser.add_argument("--condition", action="append", choices=["idle", "busy", "container"])
    parser.add_argument("--trials", type=int, help="in place of the size's")
    parser.add_argument("--peer-trials", type=int, help="the same for the other tools")
    parser.add_argument("--parallel", type=int, default=1, help="trials at a time, under load only")
    args = parser.parse_args()
    if not COMPARE_PY.exists():
        print("compare.py is left out: install libbenchmark-tools and SciPy, or set COMPARE_PY")
    print("| Builds | Load | Tool | Wrong colour | INCONCLUSIVE | Each |\n"
          "|---|---|---|--:|--:|--:|")
    met = True
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        scratch.chmod(0o755)
        shutil.copy(args.build / "lull", scratch)
        for index, case in enumerate(CASES):
            if args.case and case.name not in args.case:
                continue
            old = build(scratch / f"{index}/old", case, 0)
            new = build(scratch / f"{index}/new", case, case.slowdown)
            news = [new, *(shutil.copytree(new, f"{new}-{n}") for n in range(1, args.parallel))]
            for load in args.condition or ["idle", "busy"]:
                with condition(args.build.resolve() / "tests/bench/workload", load) as prefix:
                    copies = [Trees(old, Path(own), case, prefix) for own in news]
                    met &= try_case(copies[:1] if load == "idle" else copies, load,
                                    args.trials or case.trials[args.size],
                                    PEER_TRIALS[args.size] if args.peer_trials is None else args.peer_trials)
    return not met


if __name__ == "__main__":
    sys.exit(main())

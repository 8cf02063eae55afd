"""How often `lull compare` is wrong, beside hyperfine and Google Benchmark's compare.py."""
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
from collections import Counter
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
    steps: int
    slowdown: float
    gate: float
    test: str
    trials: dict[str, int]
    most_wrong: float = 0


CASES = [
    Case("identical", 1, 1_000_000, 0, 0.02, TIMED, {"smoke": 1, "quick": 12, "full": 200}),
    Case("5% slower", 1, 1_000_000, 0.05, 0.02, TIMED, {"smoke": 1, "quick": 6, "full": 100}),
    Case("200 identical", 200, 10_000, 0, 0.02, TIMED, {"smoke": 1, "quick": 2, "full": 300}, 0.01),
    Case("1% more instructions", 1, 3_000_000, 0.01, 0.005, COUNTED,
         {"smoke": 1, "quick": 1, "full": 20}),
]
PEER_TRIALS = {"smoke": 1, "quick": 3, "full": 200}


class Trees(NamedTuple):
    old: Path
    new: Path
    case: Case
    prefix: list[str]

    def run(self, *command: object) -> subprocess.CompletedProcess[str]:
        """Each tool writes its result to result.json in the new tree."""
        (self.new / "result.json").unlink(missing_ok=True)
        return subprocess.run([*self.prefix, *map(str, command)], cwd=self.new, text=True,
                              capture_output=True, env={**os.environ, "HOME": str(self.new)})


def build(folder: Path, case: Case, steps: int) -> Path:
    folder.mkdir(parents=True)
    folder.chmod(0o777)
    (folder / "lull.ini").write_text("[suite]\nname = gate\nsuffixes = .test\n")
    (folder / "program.test").write_text(case.test)
    subprocess.run(["c++", "-O2", f"-DBENCHMARKS={case.benchmarks}", f"-DSTEPS={steps}", SOURCE,
                    "-lbenchmark", "-pthread", "-o", folder / "program"], check=True)
    return folder


def ask_lull(trees: Trees) -> str:
    trees.run(trees.new.parent.parent / "lull", "compare", "--baseline-dir", trees.old, "-o",
              "result.json", f"--max-slowdown={100 * trees.case.gate}%", "--max-wait=0", ".")
    return str(json.loads((trees.new / "result.json").read_text())["tests"][0]["code"])


def ask_hyperfine(trees: Trees) -> str:
    """It has no gate, so the ratio of its means is held to the same one."""
    trees.run("hyperfine", "-N", "--warmup=1", "--runs=20", "--export-json=result.json",
              trees.old / "program", trees.new / "program")
    old, new = json.loads((trees.new / "result.json").read_text())["results"]
    return "FAIL" if new["mean"] > (1 + trees.case.gate) * old["mean"] else "PASS"


def ask_compare_py(trees: Trees) -> str:
    """A benchmark fails when its U test gives p < 0.05 and its mean change is past the gate."""
    trees.run(sys.executable, "-B", COMPARE_PY, "--dump_to_json=result.json", "benchmarks",
              trees.old / "program", trees.new / "program", "--benchmark_repetitions=20")
    rows = json.loads((trees.new / "result.json").read_text())
    return "FAIL" if any(
        row["utest"] and row["utest"]["time_pvalue"] < 0.05
        and statistics.mean(run["time"] for run in row["measurements"]) > trees.case.gate
        for row in rows) else "PASS"


def tools(case: Case) -> dict[str, Callable[[Trees], str]]:
    found: dict[str, Callable[[Trees], str]] = {"lull": ask_lull}
    if case.test == TIMED and case.benchmarks == 1 and shutil.which("hyperfine"):
        found["hyperfine"] = ask_hyperfine
    if case.test == TIMED and COMPARE_PY.exists():
        found["compare.py"] = ask_compare_py
    return found


def meets_target(case: Case, codes: Counter[str]) -> bool:
    total = sum(codes.values())
    if set(codes) - {"PASS", "FAIL", "INCONCLUSIVE"}:
        return False
    if not case.slowdown:
        return codes["FAIL"] <= case.most_wrong * total
    allowed = 0.05 * total if case.test == TIMED else 0
    return not codes["PASS"] and codes["INCONCLUSIVE"] <= allowed


def try_case(trees: Trees, load: str, size: str, most: int) -> bool:
    """The tools take turns, so that each meets the same machine. Prints a row for each."""
    case, asked = trees.case, tools(trees.case)
    codes: dict[str, Counter[str]] = {name: Counter() for name in asked}
    seconds = dict.fromkeys(asked, 0.0)
    for trial in range(min(case.trials[size], most)):
        for name, ask in asked.items():
            if name == "lull" or trial < PEER_TRIALS[size]:
                start = time.monotonic()
                codes[name][ask(trees)] += 1
                seconds[name] += time.monotonic() - start
    met = meets_target(case, codes["lull"])
    for name, seen in codes.items():
        total = sum(seen.values())
        print(f"| {case.name} | {load} | {name} | {total} | {seen['PASS']} | {seen['FAIL']} | "
              f"{seen['INCONCLUSIVE']} | {seconds[name] / total:.1f} s |"
              + (" MISSED" if name == "lull" and not met else ""), flush=True)
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--size", choices=PEER_TRIALS, default="quick")
    parser.add_argument("--case", action="append", choices=[case.name for case in CASES])
    parser.add_argument("--condition", action="append", choices=["idle", "busy"])
    parser.add_argument("--most-trials", type=int, default=sys.maxsize)
    args = parser.parse_args()
    if not COMPARE_PY.exists():
        print("compare.py is left out: install libbenchmark-tools and SciPy, or set COMPARE_PY")
    print("| Builds | Load | Tool | Runs | PASS | FAIL | INCONCLUSIVE | Each |\n"
          "|---|---|---|--:|--:|--:|--:|--:|")
    met = True
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        scratch.chmod(0o755)
        shutil.copy(args.build / "lull", scratch)
        (scratch / "locks").mkdir()
        (scratch / "locks").chmod(0o777)
        os.environ["LULL_LOCK_DIR"] = str(scratch / "locks")
        for index, case in enumerate(CASES):
            if args.case and case.name not in args.case:
                continue
            old = build(scratch / f"{index}/old", case, case.steps)
            new = build(scratch / f"{index}/new", case, round(case.steps * (1 + case.slowdown)))
            for load in args.condition or ["idle", "busy"]:
                with condition(args.build.resolve() / "tests/bench/workload", load) as prefix:
                    met &= try_case(Trees(old, new, case, prefix), load, args.size, args.most_trials)
    return not met


if __name__ == "__main__":
    sys.exit(main())

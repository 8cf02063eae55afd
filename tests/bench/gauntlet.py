"""How often lull, and lit beside it, give a wrong verdict or none on tests of known truth."""
from __future__ import annotations

import argparse
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from conditions import CPUS, Unavailable, condition
from gauntlet_cases import PROGRAMS, SCRIPTS, Workload, find_truths, make_workloads
from gauntlet_record import record_step

CONDITIONS = ["idle", "own", "busy", "bursts", "traffic", "quota", "container"]
PARTS = ["self-judging", "tuning", "held-out"]
# Copies of each good and each slow test: where that is cheap, and under steady load.
COPIES = {
    "quick": {part: ((1, 1), (1, 1)) for part in PARTS},
    "full": {"self-judging": ((4, 3), (4, 2)), "tuning": ((1, 1), (1, 1)),
             "held-out": ((20, 14), (4, 3))},
}
STEADY_LOAD = ("busy", "quota", "container")
CALIBRATION_PASSES = 17
LIT_CONFIG = """import lit.formats
config.name = "gauntlet"
config.suffixes = [".test"]
config.test_format = lit.formats.ShTest()
"""


@dataclass(frozen=True)
class Outcome:
    runner: str
    where: str
    workload: Workload
    good: bool
    code: str
    tries: int

    def is_wrong(self) -> bool:
        return self.code in (("FAIL",) if self.good else ("PASS", "FLAKYPASS"))

    def is_undecided(self) -> bool:
        return not self.is_wrong() and self.code not in ("PASS", "FLAKYPASS", "FAIL")


def row(label: str, outcomes: list[Outcome], seconds: float) -> str:
    cells = [f"{sum(o.is_wrong() for o in group)}/{len(group)}"
             for group in ([o for o in outcomes if o.good == good] for good in (True, False))]
    cells += [f"{sum(o.is_undecided() for o in group)}/{len(group)}"
              for group in ([o for o in outcomes if o.workload.spins == spins]
                            for spins in (False, True))]
    tries = [o.tries for o in outcomes if o.good] or [0]
    return (f"| {label} | {' | '.join(cells)} | {statistics.mean(tries):.1f}, {max(tries)} "
            f"| {seconds / max(len(outcomes), 1):.2f} s |")


class Gauntlet:
    def __init__(self, options: argparse.Namespace, folder: Path, part: str,
                 workloads: list[Workload]) -> None:
        self.options, self.folder, self.part = options, folder, part
        self.workloads = [w for w in workloads if w.cpus <= CPUS
                          and (not options.workloads or w.name in options.workloads)]
        self.truths: list[dict[str, float]] = []  # as found before each condition
        self.outcomes: list[Outcome] = []
        self.seconds: dict[tuple[str, str], float] = {}

    def calibrate(self) -> None:
        """A shared host changes speed within minutes, and with it what is good and what is slow."""
        self.truths.append(find_truths(self.workloads, self.folder, CALIBRATION_PASSES))
        print(f"{self.part}:", ", ".join(f"{k} {v * 1e3:.1f} ms" for k, v in self.truths[-1].items()),
              file=sys.stderr, flush=True)

    def write_suite(self, runner: str, where: str) -> Path:
        suite = Path(tempfile.mkdtemp(dir=self.folder))
        suite.chmod(0o777)
        if runner == "lull":
            (suite / "lull.ini").write_text(
                "[suite]\nname = gauntlet\nsuffixes = .test\ntimeout = 300\n")
        else:
            (suite / "lit.cfg").write_text(LIT_CONFIG)
        copies = COPIES[self.options.size if runner == "lull" else "quick"][self.part]
        tests = [(f"{w.name}.{'good' if good else 'slow'}",
                  w.test(self.part, self.truths[-1][w.name], good))
                 for w in self.workloads for good, count in zip((True, False), copies[where in STEADY_LOAD])
                 for _ in range(-(-count // w.rarity))]
        if where == "own":
            filler = f"RUN: {self.folder}/workload crowd 20000000\n" * 5
            tests += [("filler.good", filler)] * max(len(tests) // 4, 16)
        for number, (name, text) in enumerate(random.Random(1).sample(tests, len(tests))):
            (suite / f"{number:04}.{name}.test").write_text(text)
        return suite

    def enter(self, runner: str, where: str, test: dict[str, Any]) -> None:
        _, name, truth, _ = test["name"].split(".")
        if name == "filler":
            return
        own = test.get("lull", {})
        workload = next(w for w in self.workloads if w.name == name)
        launches = sum(len(step["launches"]) for step in own.get("measurements") or [])
        outcome = Outcome(runner, where, workload, truth == "good", test["code"],
                          launches or 1 + len(own.get("attempts") or []))
        self.outcomes.append(outcome)
        if runner == "lull" and (outcome.is_wrong() or outcome.is_undecided()):
            print(f"  {test['code']}: {truth} {name}: {own['reason']}", file=sys.stderr)
        if self.options.record and launches:
            with self.options.record.open("a") as file:
                file.write(record_step(f"{where}/{name}", outcome.good, own["measurements"][0]))

    def run(self, runner: str, where: str, prefix: list[str]) -> None:
        suite = self.write_suite(runner, where)
        report = suite / "result.json"
        program = self.folder / "lull" if runner == "lull" else self.options.lit
        bus = {name: os.environ[name] for name in ("XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS")
               if name in os.environ}
        start = time.monotonic()
        subprocess.run([*prefix, program, "-q", "-o", report, suite,
                        *(["-j16"] if where == "own" else [])],
                       check=False, stdout=subprocess.DEVNULL, env={"PATH": os.defpath, **bus})
        self.seconds[runner, where] = time.monotonic() - start
        for test in json.loads(report.read_text())["tests"]:
            self.enter(runner, where, test)
        if self.options.keep:
            shutil.copy(report, self.options.keep / f"{self.part}-{runner}-{where}.json")
        print(self.row(runner, [where]), file=sys.stderr, flush=True)

    def run_conditions(self) -> None:
        has_peer = self.part == "self-judging" and self.options.lit
        for where in self.options.conditions:
            self.calibrate()
            try:
                with condition(self.folder / "workload", where) as prefix:
                    for runner in ("lull", "lit") if has_peer else ("lull",):
                        self.run(runner, where, prefix)
            except Unavailable as why:
                print(f"Left out {where}: {why}")

    def row(self, runner: str, places: list[str]) -> str:
        return row(f"{runner}: {places[0] if len(places) == 1 else 'all'}",
                   [o for o in self.outcomes if o.runner == runner and o.where in places],
                   sum(self.seconds[runner, where] for where in places))

    def print_table(self) -> None:
        print(f"\n| {self.part} | False FAIL | False PASS | Undecided | Undecided, spinning teams "
              "| Runs of a good test: mean, most | Time for a test |\n" + "|---" * 7 + "|")
        for runner in dict.fromkeys(runner for runner, _ in self.seconds):
            places = [where for who, where in self.seconds if who == runner]
            for group in [[where] for where in places] + [places]:
                print(self.row(runner, group), flush=True)
        undecided = [o for o in self.outcomes if o.runner == "lull" and o.is_undecided()]
        drifts = {name: max(truths[name] for truths in self.truths)
                  / min(truths[name] for truths in self.truths) - 1 for name in self.truths[0]}
        print(f"\nOf lull's {len(undecided)} undecided, {sum(o.good for o in undecided)} were good "
              "tests. Times without lull drifted by", ", ".join(
                  f"{drift:.0%} ({name})" for name, drift in drifts.items() if drift > 0.05)
              or "at most 5%", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--size", choices=COPIES, default="quick")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--conditions", nargs="+", choices=CONDITIONS, default=CONDITIONS)
    parser.add_argument("--workloads", nargs="+", help="only these")
    parser.add_argument("--lit", default=shutil.which("lit", path="/usr/lib/llvm-22/bin")
                        or shutil.which("lit"))
    parser.add_argument("--keep", type=Path, help="a folder for each run's JSON report")
    parser.add_argument("--record", type=Path, help="append each step's launches, for replay")
    options = parser.parse_args()
    wrong = 0
    with tempfile.TemporaryDirectory(prefix="lull-gauntlet-") as name:
        folder = Path(name)
        folder.chmod(0o755)
        for source in (options.build / "lull", *(options.build / "tests/bench" / p for p in PROGRAMS),
                       *(Path(__file__).with_name(script) for script in SCRIPTS)):
            shutil.copy(source, folder)
        workloads = make_workloads(folder)
        for part in options.parts:
            gauntlet = Gauntlet(options, folder, part, workloads[part])
            gauntlet.run_conditions()
            gauntlet.print_table()
            wrong += sum(o.runner == "lull" and o.is_wrong() for o in gauntlet.outcomes)
    return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main())

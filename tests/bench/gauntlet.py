"""How often a measured step of known truth ends in the wrong colour, as CI sees it with default flags."""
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
import xml.etree.ElementTree as ET
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from conditions import CPUS, Unavailable, condition
from gauntlet_cases import PROGRAMS, Truths, Workload, make_workloads
from gauntlet_record import record_step

CONDITIONS = ["idle", "busy", "container", "own", "bursts", "traffic", "quota"]
HALVES = ["tuning", "held-out"]
# A pass runs one good and one slow test of each workload, in each condition.
PASSES = {"quick": 1, "full": 12}
# A shared host is slow for many seconds at a time, and a truth from then would mislabel its tests.
FIRST_CALIBRATION_S = 60
CALIBRATION_RUNS = 4  # of each workload, before each condition
MOST_GOOD_RED, MOST_SLOW_GREEN, MOST_INCONCLUSIVE, MOST_TIME_OVER_IDLE = 1 / 200, 2 / 200, 0.05, 3


@dataclass(frozen=True)
class Outcome:
    where: str
    good: bool
    red: bool
    code: str
    launches: int
    seconds: float  # its share of the run's time


def share(outcomes: list[bool]) -> float:
    return sum(outcomes) / max(len(outcomes), 1)


class Gauntlet:
    def __init__(self, options: argparse.Namespace, folder: Path, half: str,
                 workloads: list[Workload]) -> None:
        self.options, self.folder, self.half = options, folder, half
        self.workloads = [w for w in workloads if w.cpus <= CPUS
                          and (not options.workloads or w.name in options.workloads)]
        self.truths = Truths(self.workloads, folder)
        self.outcomes: list[Outcome] = []
        self.order = random.Random(1)

    def write_suite(self, where: str) -> Path:
        suite = Path(tempfile.mkdtemp(dir=self.folder))
        suite.chmod(0o777)
        (suite / "lull.ini").write_text("[suite]\nname = gauntlet\nsuffixes = .test\ntimeout = 300\n")
        tests = [(f"{w.name}.{'good' if good else 'slow'}", w.test(self.truths.of(w), good))
                 for w in self.workloads for good in (True, False)]
        if where == "own":
            tests += [("filler.good", f"RUN: {self.folder}/workload crowd 20000000\n" * 5)] * 16
        for number, (name, text) in enumerate(self.order.sample(tests, len(tests))):
            (suite / f"{number:04}.{name}.test").write_text(text)
        return suite

    def enter(self, where: str, test: dict[str, Any], red: bool, seconds: float) -> None:
        _, name, truth, _ = test["name"].split(".")
        steps = test["lull"].get("measurements") or []
        outcome = Outcome(where, truth == "good", red, test["code"],
                          sum(len(step["launches"]) for step in steps), seconds)
        self.outcomes.append(outcome)
        if red == outcome.good or outcome.code not in ("PASS", "FAIL"):
            print(f"  {where}: {truth} {name} is {'red' if red else 'green'}, {outcome.code}: "
                  f"{test['lull']['reason']}", file=sys.stderr)
        if self.options.record and outcome.launches:
            with self.options.record.open("a") as file:
                file.write(record_step(f"{where}/{name}", outcome.good, steps[0]))

    def run(self, where: str, prefix: list[str]) -> None:
        suite = self.write_suite(where)
        report, junit = suite / "result.json", suite / "result.xml"
        bus = {name: os.environ[name] for name in ("XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS")
               if name in os.environ}
        start = time.monotonic()
        subprocess.run([*prefix, self.folder / "lull", "-q", "-o", report, "--junit", junit, suite,
                        *(["-j16"] if where == "own" else [])],
                       check=False, stdout=subprocess.DEVNULL,
                       env={"PATH": os.defpath, "LULL_LOCK_DIR": str(suite), **bus})
        seconds = time.monotonic() - start
        reds = {case.get("name") for case in ET.parse(junit).iter("testcase")
                if case.find("failure") is not None or case.find("error") is not None}
        tests = [test for test in json.loads(report.read_text())["tests"] if ".filler." not in test["name"]]
        for test in tests:
            self.enter(where, test, test["lull"]["path"] in reds, seconds / len(tests))
        if self.options.keep:
            shutil.copy(report, self.options.keep / f"{self.half}-{where}-{len(self.outcomes)}.json")

    def run_passes(self) -> None:
        """The conditions take turns, since a shared host changes speed within minutes."""
        end = time.monotonic() + FIRST_CALIBRATION_S
        while time.monotonic() < end:
            self.truths.add_runs(CALIBRATION_RUNS)
        for _ in range(self.options.passes or PASSES[self.options.size]):
            for where in self.options.conditions:
                self.truths.add_runs(CALIBRATION_RUNS)
                try:
                    with condition(self.folder / "workload", where) as prefix:
                        self.run(where, prefix)
                except Unavailable as why:
                    print(f"Left out {where}: {why}")
        print(f"\n{self.half}:", ", ".join(f"{w.name} {self.truths.of(w) * 1e3:.1f} ms" for w in self.workloads))

    def print_row(self, where: str) -> bool:
        """Returns whether it meets its targets: the rates are for all conditions together."""
        own = [o for o in self.outcomes if where in (o.where, "all")]
        counts = [[o.red for o in own if o.good], [not o.red for o in own if not o.good],
                  [o.code == "INCONCLUSIVE" for o in own]]
        seconds = statistics.mean(o.seconds for o in own)
        over_idle = seconds / statistics.mean([o.seconds for o in self.outcomes if o.where == "idle"] or [seconds])
        launches = [o.launches for o in own]
        met = (all(share(count) <= most for count, most in
                   zip(counts, (MOST_GOOD_RED, MOST_SLOW_GREEN, MOST_INCONCLUSIVE)))
               if where == "all" else over_idle <= MOST_TIME_OVER_IDLE)
        print(f"| {where} | {' | '.join(f'{sum(count)}/{len(count)}' for count in counts)} "
              f"| {statistics.mean(launches):.1f}, {max(launches)} | {seconds:.2f} s | {over_idle:.1f} |"
              + ("" if met else " MISSED"), flush=True)
        return met

    def print_table(self) -> bool:
        print("\n| Condition | Good and red | Slow and green | INCONCLUSIVE | Launches: mean, most "
              "| Time for a test | Over idle |\n" + "|---" * 7 + "|")
        return all([self.print_row(where) for where in [*dict.fromkeys(o.where for o in self.outcomes), "all"]])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--size", choices=PASSES, default="quick")
    parser.add_argument("--passes", type=int, help="in place of the size's")
    parser.add_argument("--halves", nargs="+", choices=HALVES, default=HALVES)
    parser.add_argument("--conditions", nargs="+", choices=CONDITIONS, default=CONDITIONS[:3])
    parser.add_argument("--workloads", nargs="+", help="only these")
    parser.add_argument("--keep", type=Path, help="a folder for each run's JSON report")
    parser.add_argument("--record", type=Path, help="append each step's launches, for replay")
    options = parser.parse_args()
    met = True
    with tempfile.TemporaryDirectory(prefix="lull-gauntlet-") as name:
        folder = Path(name)
        folder.chmod(0o755)
        for source in (options.build / "lull", *(options.build / "tests/bench" / p for p in PROGRAMS)):
            shutil.copy(source, folder)
        workloads = make_workloads(folder)
        for half in options.halves:
            gauntlet = Gauntlet(options, folder, half, workloads[half])
            gauntlet.run_passes()
            met &= gauntlet.print_table()
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())

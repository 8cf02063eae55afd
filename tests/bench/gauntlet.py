"""How often lull, and lit beside it, give a wrong verdict or none on tests of known truth."""
import argparse
import json
import os
import random
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from conditions import CPUS, Unavailable, condition
from gauntlet_cases import Workload, find_truths, make_workloads

CONDITIONS = ["idle", "own", "busy", "bursts", "traffic", "quota"]
# For each condition: copies of each good and of each slow workload, and of each baseline pair.
SIZES = {
    "quick": {name: (1, 1, 4 * (name in ("idle", "busy"))) for name in CONDITIONS},
    "full": {"idle": (25, 7, 100), "own": (20, 5, 0), "busy": (7, 3, 100), "bursts": (9, 3, 0),
             "traffic": (9, 3, 0), "quota": (7, 3, 0)},
}
# For each workload.
CALIBRATION_S = {"quick": 0.6, "full": 3}
# A truth that a later calibration undercuts by this much was taken on a disturbed machine.
STALE_RATIO = 1.05
# The runs in which a wrong verdict is shown, and fails the gauntlet.
JUDGED = ("lull", "baseline")
# How lit's tests judge themselves: (runs, retries).
LIT_RECIPES = {"lit": (1, 0), "lit, 2 retries": (1, 2), "lit, 100 minus 10": (100, 0)}
LIT_CONFIG = """import lit.formats
config.name = "gauntlet"
config.suffixes = [".test"]
config.test_format = lit.formats.ShTest()
"""


@dataclass
class Score:
    """Codes by (workload, whether it is good)."""
    codes: Counter[tuple[str, bool, str]] = field(default_factory=Counter)
    seconds: float = 0

    def count(self, good: bool, *codes: str, team: bool | None = None) -> int:
        return sum(n for (name, is_good, code), n in self.codes.items()
                   if is_good == good and (not codes or code in codes)
                   and team in (None, name == "openmp"))

    def forget(self, workloads: set[str]) -> None:
        self.codes = Counter({key: n for key, n in self.codes.items() if key[0] not in workloads})

    def wrong(self) -> int:
        return self.count(True, "FAIL") + self.count(False, "PASS", "FLAKYPASS")

    def row(self, label: str) -> str:
        def undecided(team: bool) -> str:
            return (f"{sum(self.count(good, 'INCONCLUSIVE', team=team) for good in (True, False))}"
                    f"/{sum(self.count(good, team=team) for good in (True, False))}")
        return (f"| {label} | {self.count(True, 'FAIL')}/{self.count(True)} "
                f"| {self.count(False, 'PASS', 'FLAKYPASS')}/{self.count(False)} "
                f"| {undecided(False)} | {undecided(True)} | {self.seconds:.0f} s |")


class Gauntlet:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options = options
        self.folder = folder
        for name in "workload", "workload_openmp", "self_judge":
            shutil.copy(options.build / "tests/bench" / name, folder)
        shutil.copy(options.build / "lull", folder)
        self.all_workloads = make_workloads(folder)
        self.workloads = [w for w in self.all_workloads if w.cpus <= CPUS
                          and (not options.workloads or w.name in options.workloads)]
        self.truths: dict[str, float] = {}
        self.scores: dict[str, dict[str, Score]] = {}

    def calibrate(self) -> None:
        """Other guests can slow a workload for minutes, so the lowest calibration counts."""
        seconds = CALIBRATION_S[self.options.size] * len(self.workloads)
        found = find_truths(self.workloads, self.folder, seconds)
        self.truths = {name: min(new, self.truths.get(name, new)) for name, new in found.items()}
        print("Truth:", ", ".join(f"{k} {v * 1e3:.1f} ms" for k, v in self.truths.items()),
              file=sys.stderr, flush=True)

    def command(self, workload: Workload) -> str:
        return shlex.join(workload.command).replace("COUNTER", "%t.count")

    def measured(self, workload: Workload, good: bool) -> str:
        bound_us = workload.bound_s(self.truths[workload.name], good) * 1e6
        return (f"CPUS: {workload.cpus}\nMEASURE: {self.command(workload)}\n"
                f"EXPECT: wall {'>=' if workload.lower_bound else '<='} {bound_us:.0f}us\n")

    def self_judged(self, workload: Workload, good: bool, runs: int) -> str:
        bound_us = round(workload.bound_s(self.truths[workload.name], good) * 1e6)
        least, most = (bound_us, 10**9) if workload.lower_bound else (0, bound_us)
        return f"RUN: {self.folder}/self_judge {runs} {least} {most} {self.command(workload)}\n"

    def compared(self, good: bool) -> str:
        program, kind, steps = next(w for w in self.all_workloads if w.name == "work").command
        return (f"MEASURE: {program} {kind} {int(int(steps) * (1 if good else 1.1))}\n"
                f"BASELINE: {program} {kind} {steps}\nEXPECT: wall <= 1.05 x baseline\n")

    def write_suite(self, tests: list[tuple[str, bool, str]], own_load: bool, lit: bool) -> Path:
        suite = Path(tempfile.mkdtemp(dir=self.folder))
        suite.chmod(0o777)
        if lit:
            (suite / "lit.cfg").write_text(LIT_CONFIG)
        else:
            (suite / "lull.ini").write_text("[suite]\nname = gauntlet\nsuffixes = .test\n")
        if own_load:
            crowd = shlex.join(next(w for w in self.all_workloads if w.name == "crowd").command)
            tests = tests + [("filler", True, f"RUN: {crowd}\n" * 5)] * max(len(tests) // 2, 16)
        for number, (name, good, text) in enumerate(random.Random(1).sample(tests, len(tests))):
            (suite / f"{number:04}.{name}.{'good' if good else 'slow'}.test").write_text(text)
        return suite

    def run(self, label: str, where: str, prefix: list[str],
            tests: list[tuple[str, bool, str]]) -> None:
        if not tests or (self.options.runners and label.split(",")[0] not in self.options.runners):
            return
        lit = label in LIT_RECIPES
        suite = self.write_suite(tests, where == "own", lit)
        report = suite / "result.json"
        command = [self.options.lit if lit else self.folder / "lull", "-q", "-o", report, suite]
        start = time.monotonic()
        subprocess.run([*prefix, *command, *(["-j16"] if where == "own" else [])], check=False,
                       stdout=subprocess.DEVNULL, env={"PATH": os.defpath, **session_bus()})
        score = self.scores.setdefault(label, {}).setdefault(where, Score())
        suffix = "-again" if score.codes else ""
        score.seconds += time.monotonic() - start
        score.forget({name for name, _, _ in tests})
        for test in json.loads(report.read_text())["tests"]:
            _, name, truth, _ = test["name"].split(".")
            if test["code"] not in ("PASS", "FLAKYPASS", "FAIL", "INCONCLUSIVE"):
                raise SystemExit(f"{test['name']} is {test['code']}:\n{test['output']}")
            if name != "filler":
                score.codes[name, truth == "good", test["code"]] += 1
            if label in JUDGED and test["code"] == ("FAIL" if truth == "good" else "PASS"):
                print(f"Wrong: {test['code']}: {test['name']}\n{test['output']}", file=sys.stderr)
        if self.options.keep:
            shutil.copy(report,
                        self.options.keep / f"{label.replace(', ', '-')}-{where}{suffix}.json")
        print(score.row(f"{label}: {where}"), file=sys.stderr, flush=True)

    def run_comparisons(self, where: str, prefix: list[str]) -> None:
        pairs = SIZES[self.options.size][where][2]
        self.run("baseline", where, prefix, [("work", True, self.compared(True))] * pairs
                 + [("work", False, self.compared(False))] * (pairs // 2))

    def run_bounded(self, where: str, prefix: list[str], workloads: list[Workload]) -> None:
        good, slow, _ = SIZES[self.options.size][where]
        cases = [(workload, truth) for workload in workloads for truth in (True, False)]
        self.run("lull", where, prefix, [(w.name, truth, self.measured(w, truth))
                                         for w, truth in cases
                                         for _ in range(good if truth else slow)])
        self.run("sensitive", where, prefix,
                 [(w.name, truth, "TIMING-SENSITIVE.\nCPUS: 1\n" + self.self_judged(w, truth, 1))
                  for w, truth in cases if w.name == "sleep"] * good)
        for label, (runs, retries) in LIT_RECIPES.items() if self.options.lit else ():
            # A hundred runs under load take so long that two workloads have to do.
            self.run(label, where, prefix,
                     [(w.name, truth, f"ALLOW_RETRIES: {retries}\n" + self.self_judged(w, truth, runs))
                      for w, truth in cases if runs == 1 or w.name in ("sleep", "work")])

    def run_conditions(self) -> None:
        """Tests whose bounds came from a stale truth run again, whatever their verdicts were."""
        used: dict[str, dict[str, float]] = {}
        self.calibrate()
        for where in self.options.conditions:
            try:
                with condition(self.folder / "workload", where) as prefix:
                    self.run_bounded(where, prefix, self.workloads)
                    self.run_comparisons(where, prefix)
            except Unavailable as why:
                print(f"Left out {where}: {why}")
                continue
            used[where] = self.truths
            self.calibrate()
        for where, truths in used.items():
            stale = [w for w in self.workloads
                     if truths[w.name] > STALE_RATIO * self.truths[w.name]]
            if stale:
                print(f"Again, {where}, with a lower truth:", *(w.name for w in stale), flush=True)
                with condition(self.folder / "workload", where) as prefix:
                    self.run_bounded(where, prefix, stale)

    def print_table(self) -> None:
        print("| Runner: condition | False FAIL | False PASS | INCONCLUSIVE, one CPU "
              "| INCONCLUSIVE, OpenMP | Time |\n|---|---|---|---|---|---|")
        for label, scores in self.scores.items():
            for where, score in scores.items():
                print(score.row(f"{label}: {where}"))
            total = Score(sum((score.codes for score in scores.values()), Counter()),
                          sum(score.seconds for score in scores.values()))
            print(total.row(f"**{label}: all**"))
        print("\nlull's undecided and wrong verdicts:")
        for where, score in self.scores.get("lull", {}).items():
            odd = [f"{'good' if good else 'slow'} {name} {code} x{n}"
                   for (name, good, code), n in sorted(score.codes.items())
                   if code != ("PASS" if good else "FAIL")]
            print(f"  {where}: {', '.join(odd) or 'none'}")


def session_bus() -> dict[str, str]:
    """What systemd-run needs."""
    names = ("XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS")
    return {name: os.environ[name] for name in names if name in os.environ}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--size", choices=SIZES, default="quick")
    parser.add_argument("--conditions", nargs="+", choices=CONDITIONS, default=CONDITIONS)
    parser.add_argument("--workloads", nargs="+", help="only these")
    parser.add_argument("--runners", nargs="+", choices=["lull", "baseline", "sensitive", "lit"])
    parser.add_argument("--lit", default=shutil.which("lit", path="/usr/lib/llvm-22/bin")
                        or shutil.which("lit"))
    parser.add_argument("--keep", type=Path, help="a folder for each run's JSON report")
    options = parser.parse_args()
    if not options.lit:
        print("lit is not installed, so lull runs alone", file=sys.stderr)
    with tempfile.TemporaryDirectory(prefix="lull-gauntlet-") as name:
        os.chmod(name, 0o755)
        gauntlet = Gauntlet(options, Path(name))
        gauntlet.run_conditions()
        gauntlet.print_table()
    return int(any(score.wrong() for label in JUDGED
                   for score in gauntlet.scores.get(label, {}).values()))


if __name__ == "__main__":
    sys.exit(main())

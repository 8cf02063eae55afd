"""What CI sees, red or green, of tests that judge themselves: under lull, lit and CTest.

Exits with 1 when lull misses a target, or when an exit status and its JUnit report disagree.
"""
from __future__ import annotations

import argparse
import contextlib
import shlex
import shutil
import sys
import tempfile
import time
from pathlib import Path

from conditions import Unavailable, condition
from self_cases import TWIN_SLOWDOWN, Case, Cases
from self_runners import LULL_WAYS, PEERS, Outcome, Runners
from self_score import faults, gave_a_wrong_answer, print_details, print_targets

CONDITIONS = ["idle", "own", "busy", "bursts", "traffic", "quota", "container"]
STEADY_LOAD = ("busy", "quota", "container")
PARTS = ["good", "twins", "bugs", "always", "alike"]
# Copies of each program in a condition: where that is cheap, and under steady load.
COPIES = {
    "quick": {"good": (1, 1), "twins": (1, 1), "bugs": (2, 2), "always": (2, 2), "alike": (4, 4)},
    "full": {"good": (4, 4), "twins": (3, 2), "bugs": (4, 4), "always": (2, 2), "alike": (8, 8)},
}
# The bugs are run in rounds until so many tests have given a wrong answer in each condition.
WRONG_ANSWERS = {"quick": 1, "full": 72}
MOST_ROUNDS = 20


class Gauntlet:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options, self.folder = options, folder
        self.cases = Cases(folder, options.programs)
        self.runners = Runners(folder, options.lit, shlex.split(options.lull_flags))
        self.outcomes: list[Outcome] = []
        self.turn = 0

    def copies(self, size: str, part: str, where: str) -> int:
        return int(COPIES[size][part][where in STEADY_LOAD] * self.options.scale)

    def run(self, runner: str, where: str, prefix: list[str], cases: list[Case]) -> None:
        batch = self.options.batch or len(cases) or 1
        for first in range(0, len(cases), batch):
            outcomes = self.runners.run(runner, where, prefix, cases[first:first + batch])
            self.outcomes += outcomes
            for line in faults(outcomes):
                print(" ", line, file=sys.stderr, flush=True)

    def run_round(self, part: str, where: str, prefix: list[str]) -> None:
        """Deals the copies out among lull's ways. Each part is a run of its own, so that the good
        tests have an exit status of their own."""
        ways, copies = self.options.ways, self.copies(self.options.size, part, where)
        self.turn += 1
        for place, way in enumerate(ways):
            self.run(way, where, prefix,
                     [self.cases.make(part, program)
                      for number, program in enumerate(self.cases.programs(part))
                      for copy in range(copies)
                      if (number + copy + self.turn) % len(ways) == place])

    def run_lull(self, part: str, where: str, prefix: list[str]) -> None:
        first = len(self.outcomes)
        wanted = WRONG_ANSWERS[self.options.size] * self.options.scale if part == "bugs" else 0
        for _ in range(MOST_ROUNDS):
            self.run_round(part, where, prefix)
            if sum(map(gave_a_wrong_answer, self.outcomes[first:])) >= wanted:
                break

    def run_condition(self, where: str, prefix: list[str]) -> None:
        start = time.monotonic()
        for part in self.options.parts:
            self.run_lull(part, where, prefix)
        middle = time.monotonic()
        for peer in self.options.peers:
            self.run(peer, where, prefix,
                     [self.cases.make(part, program) for part in self.options.parts
                      for program in self.cases.programs(part)
                      for _ in range(self.copies(self.options.peer_size, part, where))])
        print(f"{where}: lull took {middle - start:.0f} s, and its peers "
              f"{time.monotonic() - middle:.0f} s", file=sys.stderr, flush=True)

    def run_conditions(self) -> None:
        if "twins" in self.options.parts:
            self.cases.calibrate(TWIN_SLOWDOWN)
        for where in self.options.conditions:
            if {"good", "twins"} & set(self.options.parts):
                self.cases.calibrate()
            try:
                with condition(self.folder / "workload", where) as prefix:
                    self.run_condition(where, prefix)
            except Unavailable as why:
                print(f"Left out {where}: {why}")

    def report(self) -> bool:
        print_details(self.outcomes)
        met = print_targets(self.outcomes)
        print(*faults(self.outcomes), sep="\n")
        drifts = [f"{drift:.0%} ({name})" for name, drift in self.cases.drifts().items()
                  if drift > 0.05]
        if drifts:
            print("Times without lull drifted by", ", ".join(drifts))
        for line in self.runners.disagreements:
            print("ERROR:", line)
        return met and not self.runners.disagreements


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--size", choices=COPIES, default="quick")
    parser.add_argument("--peer-size", choices=COPIES, default="quick")
    parser.add_argument("--scale", type=int, default=1, help="multiplies the sample")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--conditions", nargs="+", choices=CONDITIONS, default=CONDITIONS)
    parser.add_argument("--programs", nargs="+", help="only these, such as python or timed_rare")
    parser.add_argument("--ways", nargs="+", choices=LULL_WAYS, default=LULL_WAYS[:2],
                        help="of running lull, which share the sample")
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=PEERS)
    parser.add_argument("--lull-flags", default="", help="as in --lull-flags=--skip-sleeps")
    parser.add_argument("--batch", type=int, help="tests in a run; 1 checks each one's exit status")
    parser.add_argument("--lit", default=shutil.which("lit", path="/usr/lib/llvm-22/bin")
                        or shutil.which("lit"))
    parser.add_argument("--keep", action="store_true", help="keep the suites, reports and notes")
    options = parser.parse_args()
    missing = [peer for peer in options.peers
               if not (options.lit if peer.startswith("lit") else shutil.which("ctest"))]
    if missing:
        print("Left out, since they are not installed:", ", ".join(missing))
    options.peers = [peer for peer in options.peers if peer not in missing]
    return options


def install(build: Path, folder: Path) -> None:
    """Copies the programs to where an unprivileged user can run them."""
    folder.chmod(0o755)
    programs, sources = build / "tests/bench", Path(__file__).parent
    for source in (build / "lull", programs / "workload", programs / "self_timed",
                   programs / "self_timed_openmp", sources / "self_timed.py",
                   sources / "self_timed.js"):
        shutil.copy(source, folder)
    shutil.copytree(programs / "bugs", folder / "bugs")
    (folder / "notes").mkdir()
    (folder / "notes").chmod(0o777)


def main() -> int:
    options = parse_options()
    with contextlib.ExitStack() as stack:
        folder = Path(tempfile.mkdtemp(prefix="lull-gauntlet-"))
        if options.keep:
            print(f"The suites, reports and notes are in {folder}", flush=True)
        else:
            stack.callback(shutil.rmtree, folder)
        install(options.build, folder)
        gauntlet = Gauntlet(options, folder)
        if not any(map(gauntlet.cases.programs, options.parts)):
            sys.exit("--programs names no program of these parts")
        gauntlet.run_conditions()
    return int(not gauntlet.outcomes or not gauntlet.report())


if __name__ == "__main__":
    sys.exit(main())

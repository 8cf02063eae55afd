"""How much time --skip-sleeps saves, beside a peer with the same jobs, and that no result changes.

Tests that never sleep are always run. The other suites must be prepared and named. Exits with 1
when a target is missed or a test's result differs.
"""
from __future__ import annotations

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

sys.path.append(str(Path(__file__).parents[1] / "conformance"))

import overhead
from conditions import CPUS, unprivileged
from foreign_runs import Pass
from foreign_suites import CPython, Libuv, Suite

FLAG = "--skip-sleeps"
CPYTHON_MODULES = ["test_queue", "test_sched", "test_threading", "test_asyncio"]
SLEEPLESS_TESTS, MOST_COST = 2000, 1.1
TIMEOUT_S = 600


@dataclass(frozen=True)
class Run:
    seconds: float
    results: dict[str, str]
    times: dict[str, float]


class Bench:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options, self.scratch = options, scratch
        self.lull = str(shutil.copy(options.build / "lull", scratch))
        self.rows: list[str] = []
        self.missed = False

    def enter(self, cells: list[str], met: bool) -> None:
        self.rows.append(f"| {' | '.join(cells)}{'' if met else ': MISSED'} |")
        self.missed |= not met

    def compare(self, title: str, peer_name: str, peer: Run, ours: Run, least: float = 0) -> None:
        names = sorted({*peer.results, *ours.results})
        differing = [name for name in names if peer.results.get(name) != ours.results.get(name)]
        passed = sum(result in ("PASS", "passed") for result in peer.results.values())
        gain = peer.seconds / ours.seconds
        print(f"\n{title}: {gain:.1f} x faster", flush=True)
        for name in sorted(ours.times, key=lambda name: -ours.times[name])[:5]:
            print(f"  slow still: {name}: {ours.times[name]:.2f} s, against {peer.times.get(name, 0):.2f} s")
        for name in differing:
            print(f"  DIFFERS {name}: {ours.results.get(name)}, against {peer.results.get(name)}")
        self.enter([title, f"{ours.seconds:.1f} s", f"{peer_name}: {peer.seconds:.1f} s",
                    f"{gain:.1f} x faster", f"{len(names) - len(differing)} of {len(names)}, "
                    f"{passed} passing", f"at least {least} x" if least else "the same results"],
                   gain >= least and not differing and passed > 0)

    def run_lit_suite(self, command: list[str], suite: Path) -> Run:
        report = Path(tempfile.mkdtemp(dir=self.scratch), "result.json")
        report.parent.chmod(0o777)
        start = time.monotonic()
        # In the same order for both: each would otherwise start with what was slow before.
        done = subprocess.run(
            [*unprivileged(), *command, "-q", f"-j{self.options.jobs}", "--order=lexical",
             f"--timeout={TIMEOUT_S}",
             f"--filter={self.options.filter}", "-o", report, suite], check=False, text=True,
            errors="replace", capture_output=True, cwd=report.parent, env={"PATH": os.defpath})
        seconds = time.monotonic() - start
        if not report.exists():
            sys.exit(f"{shlex.join(command)} wrote no results for {suite}:\n{done.stderr}")
        tests = [t for t in json.loads(report.read_text())["tests"] if t["code"] != "EXCLUDED"]
        return Run(seconds, {test["name"]: test["code"] for test in tests},
                   {test["name"]: test.get("elapsed") or 0 for test in tests})

    def lit_suite(self, title: str, suite: Path, least: float) -> None:
        if not self.options.lit:
            sys.exit("lit was not found; name it with --lit")
        ours = self.run_lit_suite([self.lull, FLAG], suite)
        self.compare(title, "lit", self.run_lit_suite([self.options.lit], suite), ours, least)

    def as_lit_suite(self, programs: Suite) -> Path:
        suite = Path(tempfile.mkdtemp(dir=self.scratch))
        suite.chmod(0o777)
        (suite / "lit.cfg").write_text(overhead.LIT_CONFIG)
        for name in programs.cases([]):
            (suite / f"{name}.test").write_text(f"RUN: {shlex.quote(str(programs.path / name))}\n")
        return suite

    def under_exec(self, title: str, suite: Suite) -> None:
        cases = [case for case in suite.cases(unprivileged()) if re.search(self.options.filter, case)]

        def run(launcher: list[str]) -> Run:
            each = Pass(suite, unprivileged(), launcher, self.scratch, lambda _: TIMEOUT_S)
            seconds = each.run(cases, self.options.jobs)
            # A case's own time is as its clock read it, which includes what was skipped.
            return Run(seconds, {name: result.end for name, result in each.results.items()}, {})

        self.compare(title, "without lull", run([]), run([self.lull, "exec", FLAG, "--"]))

    def sleepless(self) -> None:
        """A contender ends the benchmark unless all of its tests pass."""
        plain = overhead.Bench(self.options, self.scratch).lull(SLEEPLESS_TESTS)
        skipping = overhead.Contender(f"lull {FLAG}", [*plain.command, FLAG])
        title = f"{SLEEPLESS_TESTS:,} tests that never sleep"
        overhead.race(title, [plain, skipping], self.options.rounds)
        cost = overhead.ratio(skipping, plain)
        self.enter([title, f"{median(skipping.seconds):.2f} s",
                    f"without the flag: {median(plain.seconds):.2f} s", f"{cost:.2f} x the time",
                    "all, and all passing", f"at most {MOST_COST} x"], cost <= MOST_COST)

    def run(self) -> None:
        options = self.options
        self.sleepless()
        if options.libcxx:
            self.lit_suite("libc++'s test/std/thread", self.as_lit_suite(Suite(options.libcxx)), 3)
        if options.cpython:
            self.under_exec("CPython", CPython(options.cpython, CPYTHON_MODULES, self.scratch))
        if options.libuv:
            self.under_exec("libuv", Libuv(*options.libuv))
        if options.openmp:
            self.lit_suite("OpenMP's runtime/test", options.openmp.resolve(), 5)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--openmp", type=Path, metavar="FOLDER", help="a configured lit suite")
    parser.add_argument("--libcxx", type=Path, metavar="FOLDER", help="of compiled tests")
    parser.add_argument("--cpython", type=Path, nargs="?", const=Path("/usr/bin/python3"),
                        metavar="PYTHON", help="whose test suite is installed")
    parser.add_argument("--libuv", type=Path, nargs=2, metavar=("UV_RUN_TESTS", "SOURCE_FOLDER"))
    parser.add_argument("--filter", default=".", metavar="REGEX", help="of those suites' tests")
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--jobs", type=int, default=CPUS)
    parser.add_argument("--rounds", type=int, default=5, help="of the tests that never sleep")
    parser.add_argument("--lit", default=shutil.which("lit", path="/usr/lib/llvm-22/bin")
                        or shutil.which("lit"))
    parser.add_argument("--only", action="append", help=argparse.SUPPRESS)  # overhead.py's
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="lull-bench-") as scratch:
        os.chmod(scratch, 0o755)
        bench = Bench(options, Path(scratch))
        bench.run()
    print(f"\n| Suite, at -j{options.jobs} | lull {FLAG} | Peer | Ratio | Same result | Target |\n"
          + "|---" * 6 + "|", *bench.rows, sep="\n")
    return int(bench.missed)


if __name__ == "__main__":
    sys.exit(main())

"""Runs other projects' tests on the real clock and on each of lull's, idle and under load.

Lists each test that passes on the idle machine's real clock but not on one of lull's, keeps its
output, and then exits with 1.
"""
from __future__ import annotations

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import astuple
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "bench"))

from conditions import CPUS, IN_CGROUP, LOADS, Unavailable, condition, unprivileged
from foreign_runs import Pass
from foreign_suites import CPYTHON_MODULES, CPython, Libuv, Result, Suite

CLOCKS = {"real": "", "corrected": "--clock=corrected", "paced": "--clock=paced",
          "skipping": "--skip-sleeps"}
# A test has hung once it takes this much longer than on the idle machine's real clock.
HANG_FACTOR, HANG_MARGIN_S = 10, 30


class Conformance:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options, self.scratch = options, scratch
        self.lull = str(shutil.copy(options.lull or options.build / "lull", scratch / "lull"))
        self.workload = Path(shutil.copy(options.build / "tests/bench/workload", scratch))
        self.rows: list[str] = []
        self.exceptions: list[str] = []

    def launcher(self, clock: str) -> list[str]:
        return [self.lull, "exec", CLOCKS[clock], "--"] if CLOCKS[clock] else []

    def run_pass(self, suite: Suite, clock: str, where: str, cases: list[str],
                 baseline: dict[str, Result]) -> dict[str, Result]:
        def timeout_s(case: str) -> float:
            return float(HANG_MARGIN_S + HANG_FACTOR * baseline[case].seconds if case in baseline
                         else self.options.timeout)

        with condition(self.workload, where) as prefix:
            run = Pass(suite, prefix, self.launcher(clock), self.scratch, timeout_s)
            seconds = run.run(cases, self.options.jobs)
        logs = self.options.output / suite.name / f"{clock}-{where}"
        logs.mkdir(parents=True, exist_ok=True)
        for case in cases:
            log = logs / f"{case}.log"
            log.unlink(missing_ok=True)
            if case in run.outputs:
                log.write_text(run.outputs[case])
                if clock != "real":
                    self.exceptions.append(f"{suite.name}: {case}: {clock}, {where}: "
                                           f"{run.results[case].end}; see {log}")
                    print(" ", self.exceptions[-1], file=sys.stderr)
        self.rows.append(f"| {suite.name} | {clock} | {where} | {len(cases) - len(run.outputs)} of "
                         f"{len(cases)} | {seconds:.1f} s |")
        print(self.rows[-1], file=sys.stderr, flush=True)
        return run.results

    def baseline(self, suite: Suite, cases: list[str]) -> dict[str, Result]:
        """The results on the idle machine's real clock, which are also stored for a later run."""
        path = self.options.output / suite.name / "baseline.json"
        known = {case: Result(*result) for case, result
                 in (json.loads(path.read_text()) if path.exists() else {}).items()}
        needed = [case for case in cases if case not in known or not self.options.reuse_baseline]
        if needed:
            known.update(self.run_pass(suite, "real", "idle", needed, {}))
            path.write_text(json.dumps({case: astuple(result) for case, result in known.items()}))
        return known

    def check(self, suite: Suite) -> None:
        cases = [case for case in suite.cases(unprivileged()) if re.search(self.options.only, case)
                 and not (self.options.skip and re.search(self.options.skip, case))]
        baseline = self.baseline(suite, cases)
        passing = [case for case in cases if baseline[case].end == "passed"
                   and baseline[case].seconds <= self.options.longest]
        if not passing:
            sys.exit(f"{suite.name}: of {len(cases)} chosen tests, none passes on the real clock; "
                     f"see {self.options.output / suite.name}")
        passing.sort(key=lambda case: -round(baseline[case].seconds))
        for where in self.options.conditions:
            for clock in self.options.clocks:
                if (clock, where) != ("real", "idle"):
                    self.run_pass(suite, clock, where, passing, baseline)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=Path, nargs="+", default=[], metavar="FOLDER",
                        help="of programs that pass by exiting with 0, such as Open POSIX's")
    parser.add_argument("--cpython", nargs="*", metavar="MODULE",
                        help="of CPython's installed suite; the default if no suite is named")
    parser.add_argument("--python", type=Path, default=Path("/usr/bin/python3"))
    parser.add_argument("--libuv", type=Path, nargs=2, metavar=("UV_RUN_TESTS", "SOURCE_FOLDER"))
    parser.add_argument("--clocks", nargs="+", choices=CLOCKS, default=list(CLOCKS))
    parser.add_argument("--conditions", nargs="+", choices=sorted({"idle", *LOADS, *IN_CGROUP}),
                        default=["idle", "busy"])
    parser.add_argument("--jobs", type=int, default=CPUS)
    parser.add_argument("--only", default="", metavar="REGEX", help="the tests to run")
    parser.add_argument("--skip", metavar="REGEX", help="the tests to leave out")
    parser.add_argument("--timeout", type=float, default=300, metavar="SECONDS",
                        help="for a test on the idle machine's real clock")
    parser.add_argument("--longest", type=float, default=float("inf"), metavar="SECONDS",
                        help="leave out the tests that took longer there")
    parser.add_argument("--reuse-baseline", action="store_true",
                        help="take the idle real clock's results from the last run")
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--lull", type=Path, help="another than the build's, such as a portable one")
    parser.add_argument("--output", type=Path, default=Path("build/conformance"))
    return parser.parse_args()


def chosen_suites(options: argparse.Namespace, scratch: Path) -> list[Suite]:
    suites = [Suite(folder) for folder in options.programs]
    if options.libuv:
        suites.append(Libuv(*options.libuv))
    if options.cpython is not None or not suites:
        suites.append(CPython(options.python, options.cpython or CPYTHON_MODULES, scratch))
    return suites


def main() -> int:
    options = parse_options()
    with tempfile.TemporaryDirectory(prefix="lull-conformance-") as name:
        scratch = Path(name)
        scratch.chmod(0o755)
        try:
            conformance = Conformance(options, scratch)
            for clock in options.clocks:
                subprocess.run([*conformance.launcher(clock), "true"], check=True)
            for suite in chosen_suites(options, scratch):
                conformance.check(suite)
        except (OSError, subprocess.CalledProcessError, Unavailable) as error:
            sys.exit(f"conformance: {error}")
    print("\n| Suite | Clock | Load | Passed | Time |\n" + "|---" * 5 + "|", *conformance.rows, sep="\n")
    print(f"\n{len(conformance.exceptions)} exceptions", *conformance.exceptions, sep="\n")
    return int(bool(conformance.exceptions))


if __name__ == "__main__":
    sys.exit(main())

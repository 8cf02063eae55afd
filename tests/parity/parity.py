"""Runs generated projects under lull and under their own runner. Exits with 1 on any difference.

Two seeds of three make a CMake project for ctest, and the third a GoogleTest program that runs by
itself. With --ctest-build, a build folder of your own is compared instead.
"""
import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

import cmake_projects
import googletest_programs


@dataclass
class Comparison:
    is_red: bool
    codes: dict[str, str]  # by the other runner
    differences: list[str] = field(default_factory=list)

    def check(self, what: str, theirs: object, ours: object) -> None:
        if theirs != ours:
            self.differences.append(f"{what}: expected {theirs!r}, and lull gave {ours!r}")

    def check_run(self, status: int, codes: dict[str, str]) -> None:
        self.check("the exit status", int(self.is_red), status)
        for name in sorted({*self.codes, *codes}):
            self.check(name, self.codes.get(name), codes.get(name))


def environment(folder: Path) -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if name in ("PATH", "HOME") or "SAN_" in name}
    return {**kept, "LULL_LOCK_DIR": str(folder), "OUTER": "1", "MARKS": str(folder / "scratch/marks")}


def run_lull(lull: Path, folder: Path, *flags: object) -> tuple[int, dict[str, str]]:
    report = folder / "result.json"
    with open(folder / "lull.log", "wb") as log:
        status = subprocess.run([lull, "-v", "--max-wait=0", "-o", report, *map(str, flags)], stdout=log, stderr=log,
                                env=environment(folder), stdin=subprocess.DEVNULL, check=False).returncode
    tests = json.loads(report.read_text("utf-8"))["tests"] if report.exists() else []
    return status, {test["name"].split(" :: ", 1)[1]: test["code"] for test in tests if test["code"] != "EXCLUDED"}


def take_marks(folder: Path) -> dict[str, str]:
    """What the tests have left, which is then cleared for the next run."""
    marks = {path.name: path.read_text() for path in sorted(folder.glob("scratch/marks/*"))}
    shutil.rmtree(folder / "scratch", ignore_errors=True)
    (folder / "scratch/marks").mkdir(parents=True)
    return marks


def compare_build(options: argparse.Namespace, folder: Path, build: Path, flags: list[str],
                  own_flags: list[str]) -> Comparison:
    take_marks(folder)
    ctest = str(Path(options.cmake).with_name("ctest"))
    comparison = Comparison(*cmake_projects.run_ctest(ctest, build, flags, environment(folder)))
    marks = take_marks(folder)
    status, codes = run_lull(options.lull, folder, "--ctest", build, *flags, *own_flags)
    if codes.pop("CTEST_CUSTOM_PRE_TEST", None) == "FAIL":  # ctest then stops, and names no test
        codes = {name: code for name, code in codes.items() if code not in ("UNRESOLVED", "UNSUPPORTED")}
    codes.pop("CTEST_CUSTOM_POST_TEST", None)
    comparison.check_run(status, codes)
    comparison.check("the tests' marks", marks, take_marks(folder))
    return comparison


def compare_project(options: argparse.Namespace, random: Random, folder: Path) -> Comparison:
    flags = cmake_projects.invent(random, folder / "source", options.scripted)
    subprocess.run([options.cmake, "-S", folder / "source", "-B", folder / "build"], check=True,
                   env=environment(folder), stdout=subprocess.DEVNULL)
    return compare_build(options, folder, folder / "build", flags, [f"-j{random.randint(1, 3)}"])


def compare_program(options: argparse.Namespace, random: Random, folder: Path) -> Comparison:
    lines = googletest_programs.invent(random)
    googletest_programs.place(options.scripted, folder / "cases", lines)
    verdict = googletest_programs.run_by_itself(folder / "cases", lines)
    status, by_path = run_lull(options.lull, folder, f"-j{random.randint(1, 3)}", folder / "cases")
    names = {f"cases/{line.suite}/{line.case}": line.name for line in lines}
    codes = {names.get(path, path): code for path, code in by_path.items()}
    blamed = {name: "FAIL" for name in verdict.suspects if codes.get(name) == "FAIL"}
    comparison = Comparison(verdict.is_red, {**verdict.codes, **blamed})
    comparison.check_run(status, codes)
    for suite in verdict.failed_suites:
        comparison.check(f"a failure in {suite}", True, any(name.startswith(f"{suite}.") for name in blamed))
    return comparison


def compare_seed(options: argparse.Namespace, scratch: Path, seed: int) -> Comparison:
    folder = scratch / str(seed)
    folder.mkdir()
    comparison = (compare_project if seed % 3 else compare_program)(options, Random(seed), folder)
    for difference in comparison.differences:
        print(f"seed {seed}: {difference}", flush=True)
    if not comparison.differences:
        shutil.rmtree(folder)
    return comparison


def compare_all(options: argparse.Namespace, scratch: Path) -> list[Comparison]:
    if options.ctest_build:
        comparison = compare_build(options, scratch, options.ctest_build.resolve(), [f"-j{options.jobs}"], [])
        print(*comparison.differences, sep="\n")
        return [comparison]
    options.scripted = scratch / "scripted"
    subprocess.run([os.environ.get("CXX", "c++"), Path(__file__).with_name("scripted.cc"), "-o", options.scripted,
                    *os.environ.get("CXXFLAGS", "").split(), "-lgtest", "-pthread"], check=True)
    with ThreadPoolExecutor(options.jobs) as pool:
        return list(pool.map(lambda seed: compare_seed(options, scratch, seed),
                             range(options.seed, options.seed + options.count)))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lull", type=lambda path: Path(path).resolve())
    parser.add_argument("--seed", type=int, default=0, help="the first")
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--cmake", default=shutil.which("cmake"), help="its path; ctest is beside it")
    parser.add_argument("--ctest-build", type=Path)
    options = parser.parse_args()
    scratch = Path(tempfile.mkdtemp(prefix="lull-parity-"))
    comparisons = compare_all(options, scratch)
    codes = Counter(code for comparison in comparisons for code in comparison.codes.values())
    differing = sum(bool(comparison.differences) for comparison in comparisons)
    print(f"{differing} of {len(comparisons)} projects differ. {sum(each.is_red for each in comparisons)} are red, "
          f"and their {sum(codes.values())} tests are", ", ".join(f"{n} {code}" for code, n in codes.most_common()))
    if differing:
        print(f"Those that differ are kept in {scratch}")
    else:
        shutil.rmtree(scratch)
    return int(differing > 0 or not codes)


if __name__ == "__main__":
    sys.exit(main())

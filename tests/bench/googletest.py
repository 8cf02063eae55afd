"""GoogleTest under lull, lit and CTest. Exits with 1 when a target is missed.

speed: many empty cases, as lit's shards and as tests that gtest_discover_tests has found.
deflake: cases that time themselves, beside busy processes.
"""
import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from conditions import condition
from overhead import Contender, race, ratio

PROJECT = """cmake_minimum_required(VERSION 3.18)
project(bench CXX)
enable_testing()
find_package(GTest REQUIRED)
include(GoogleTest)
add_executable(BenchTests "{source}")
target_compile_definitions(BenchTests PRIVATE {definitions})
target_link_libraries(BenchTests GTest::gtest_main)
gtest_discover_tests(BenchTests DISCOVERY_TIMEOUT 100)
"""
LIT_CONFIG = """import lit.formats
config.name = "bench"
config.test_format = lit.formats.GoogleTest(".", "Tests")
"""


def build(folder: Path, definitions: str) -> Path:
    folder.mkdir()
    source = Path(__file__).resolve().with_suffix(".cc")
    (folder / "CMakeLists.txt").write_text(PROJECT.format(source=source, definitions=definitions))
    for words in ["-S", ".", "-B", "build", "-DCMAKE_BUILD_TYPE=Release"], ["--build", "build"]:
        subprocess.run(["cmake", *words], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return folder / "build"


def judge(what: str, met: bool) -> bool:
    print(f"  {'met   ' if met else 'MISSED'} {what}")
    return met


def speed(options: argparse.Namespace, scratch: Path) -> bool:
    folder, suite = build(scratch / "speed", f"CASES={options.cases}"), scratch / "suite"
    suite.mkdir()
    shutil.copy(folder / "BenchTests", suite)
    (suite / "lit.cfg").write_text(LIT_CONFIG)
    lull, jobs = str(options.build.resolve() / "lull"), f"-j{options.jobs}"
    ours = [Contender("lull PROGRAM", [lull, jobs, str(folder / "BenchTests")]),
            Contender("lull, lit's config", [lull, jobs, str(suite)])]
    lit = [Contender("lit", [options.lit, jobs, str(suite)])] if options.lit else []
    race(f"{options.cases:,} empty cases at {jobs}", [*ours, *lit], 3 * options.rounds)
    met = [judge(f"lit / {each.name}: {ratio(lit[0], each):.2f}, target at least {target}",
                 ratio(lit[0], each) >= target) for each, target in zip(ours, (3, 1)) if lit]
    if not lit:
        print("  lit was not found, so its target is not checked; see --lit")

    ours = [Contender("lull --ctest", [lull, jobs, "--ctest", str(folder)])]
    ctest = Contender("ctest", [str(shutil.which("ctest")), jobs, "--test-dir", str(folder)])
    race("The same as discovered tests", [*ours, ctest], options.rounds)
    gain = ratio(ctest, ours[0])
    return all([*met, judge(f"ctest / lull --ctest: {gain:.2f}, target at least 30", gain >= 30)])


def deflake(options: argparse.Namespace, scratch: Path) -> bool:
    folder = build(scratch / "deflake", "")
    lull, report = shutil.copy(options.build / "lull", scratch), folder / "result.json"
    subprocess.run(["chmod", "-R", "a+rwX", scratch], check=True)
    ctest_green = lull_green = undecided = caught = 0
    jobs, env = f"-j{options.jobs}", {"PATH": "/usr/bin:/bin", "LULL_LOCK_DIR": str(scratch)}
    with condition(options.build.resolve() / "tests/bench/workload", "busy") as prefix:
        def run(*command: object) -> int:
            return subprocess.run([*prefix, *map(str, command)], cwd=folder, env=env, check=False,
                                  stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL).returncode

        for _ in range(options.runs):
            ctest_green += not run(shutil.which("ctest"), jobs, "-R", "Good")
            run(lull, jobs, "--ctest", ".", "--deflake", "-o", report)
            codes = {test["name"]: test["code"] for test in json.loads(report.read_text())["tests"]}
            report.unlink()
            caught += codes.pop("build :: Bad.WrongAnswer") == "FAIL"
            lull_green += set(codes.values()) <= {"PASS", "FLAKYPASS"}
            undecided += "INCONCLUSIVE" in codes.values()
    print(f"\nThree good cases that time themselves and one wrong answer, {options.runs} runs under load")
    print(f"  ctest: {ctest_green} green")
    return all([judge(f"lull --ctest --deflake: {lull_green} green with every good case passed, "
                      f"{undecided} with one INCONCLUSIVE", lull_green == options.runs),
                judge(f"the wrong answer is a FAIL in {caught}", caught == options.runs)])


def main() -> int:
    parts = {"speed": speed, "deflake": deflake}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--cases", type=int, default=5000)
    parser.add_argument("--rounds", type=int, default=2, help="against ctest; thrice that against lit")
    parser.add_argument("--runs", type=int, default=20, help="under load")
    parser.add_argument("--lit", default=shutil.which("/usr/lib/llvm-22/bin/lit")
                        or shutil.which("lit"), help="the path of lit")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="lull-bench-") as scratch:
        return int(not parts[options.part](options, Path(scratch)))


if __name__ == "__main__":
    sys.exit(main())

"""What lull adds to a test, beside lit, CTest and a bare posix_spawn loop.

The contenders take turns, in an order that rotates, and each ratio is the median over the rounds
of that round's ratio. Exits with 1 when a target is missed.
"""
import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

PROGRAM = "/bin/true"
LIT_CONFIG = """import lit.formats
config.name = "bench"
config.suffixes = [".test"]
config.test_format = lit.formats.ShTest()
"""
TESTS_IN_A_FOLDER = 1000


@dataclass
class Contender:
    name: str
    command: list[str]
    seconds: list[float] = field(default_factory=list)
    peak_mb: float = 0

    def run(self) -> float:
        # A small environment, the same for all: each process start copies it.
        env = {"PATH": "/usr/bin:/bin"}
        start = time.perf_counter()
        child = os.posix_spawn(self.command[0], self.command, env, file_actions=[
            (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)])
        _, status, usage = os.wait4(child, 0)
        elapsed = time.perf_counter() - start
        if status:
            sys.exit(f"{' '.join(self.command)} failed")
        self.peak_mb = max(self.peak_mb, usage.ru_maxrss * 1024 / 1e6)
        return elapsed


def ratio(a: Contender, b: Contender) -> float:
    return statistics.median(x / y for x, y in zip(a.seconds, b.seconds))


def race(title: str, contenders: list[Contender], rounds: int) -> None:
    """Prints each one's times, and its ratio to the first."""
    for contender in contenders:
        contender.run()
    for turn in range(rounds):
        first = turn % len(contenders)
        for contender in contenders[first:] + contenders[:first]:
            contender.seconds.append(contender.run())
    print(f"\n{title}: median of {rounds} (least to most)")
    for each in contenders:
        ms = [1000 * s for s in each.seconds]
        print(f"  {each.name:22} {statistics.median(ms):9.1f} ms"
              f" {ratio(each, contenders[0]):7.2f} x  ({min(ms):.1f} to {max(ms):.1f})")


class Bench:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.build: Path = options.build.resolve()
        self.jobs = str(options.jobs)
        self.lit_path: str | None = options.lit
        self.rounds: int = options.rounds
        self.scratch = scratch
        self.missed = False

    def suite(self, count: int, python: bool) -> str:
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        if python:
            (folder / "lit.cfg.py").write_text(LIT_CONFIG)
        else:
            (folder / "lull.ini").write_text("[suite]\nname = bench\nsuffixes = .test\n")
        for number in range(count):
            part = folder / f"part{number // TESTS_IN_A_FOLDER}"
            part.mkdir(exist_ok=True)
            (part / f"{number}.test").write_text(f"RUN: {PROGRAM}\n")
        return str(folder)

    def bare(self, count: int, split: bool = False) -> Contender:
        """posix_spawn blocks until the exec, so a loop for each job can beat a single loop."""
        shape = [self.jobs, "1"] if split else ["1", self.jobs]
        return Contender("a loop for each job" if split else "posix_spawn loop",
                         [str(self.build / "tests/bench/spawn_loop"), str(count), *shape, PROGRAM])

    def lull(self, count: int, python: bool = False) -> Contender:
        return Contender("lull, Python config" if python else "lull, lull.ini",
                         [str(self.build / "lull"), "-j", self.jobs, self.suite(count, python)])

    def lit(self, count: int) -> list[Contender]:
        if not self.lit_path:
            return []
        version = subprocess.check_output([self.lit_path, "--version"], text=True).strip()
        return [Contender(version, [self.lit_path, "-j", self.jobs, self.suite(count, True)])]

    def ctest(self, count: int) -> list[Contender]:
        ctest = shutil.which("ctest")
        if not ctest:
            return []
        folder = tempfile.mkdtemp(dir=self.scratch)
        Path(folder, "CTestTestfile.cmake").write_text(
            "".join(f"add_test(t{number} {PROGRAM})\n" for number in range(count)))
        return [Contender("CTest", [ctest, "-j", self.jobs, "--test-dir", folder])]

    def judge(self, what: str, value: float, target: str, met: bool) -> None:
        print(f"  {'met   ' if met else 'MISSED'} {what}: {value:.2f}, target {target}")
        self.missed |= not met

    def many(self) -> None:
        loops, lull = [self.bare(2000), self.bare(2000, split=True)], self.lull(2000)
        others = [self.lull(2000, python=True), *self.lit(2000), *self.ctest(2000)]
        race(f"2,000 tests at -j{self.jobs}", [*loops, lull, *others], self.rounds)
        cost = max(ratio(lull, loop) for loop in loops)
        self.judge("lull / the faster bare loop", cost, "at most 1.15", cost <= 1.15)

    def one(self) -> None:
        ini, python, lit = self.lull(1), self.lull(1, True), self.lit(1)
        race("One test", [self.bare(1), ini, python, *lit, *self.ctest(1)], 5 * self.rounds)
        if not lit:
            print("  lit was not found, so these targets are not checked; see --lit")
            return
        for lull, least in (ini, 15), (python, 1):
            gain = ratio(lit[0], lull)
            self.judge(f"lit / {lull.name}", gain, f"at least {least}", gain >= least)

    def huge(self) -> None:
        """With a JUnit report, and only once: it takes a while."""
        small, large = self.lull(10_000), self.lull(100_000)
        print(f"\nLarge suites at -j{self.jobs}, with a JUnit report")
        for lull, count in (small, 10_000), (large, 100_000):
            lull.command += ["--junit", str(self.scratch / "results.xml")]
            lull.seconds.append(lull.run() / count)
            print(f"  {count:7,} tests {lull.seconds[0] * count:7.2f} s"
                  f" {lull.seconds[0] * 1e6:6.0f} us a test {lull.peak_mb:6.1f} MB")
        growth = ratio(large, small)
        self.judge("time a test, 100,000 / 10,000", growth, "linear (at most 1.2)", growth <= 1.2)
        self.judge("MB of the largest process", large.peak_mb, "under 150", large.peak_mb < 150)


def main() -> int:
    parts = {"many": Bench.many, "one": Bench.one, "huge": Bench.huge}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--lit", default=shutil.which("/usr/lib/llvm-22/bin/lit")
                        or shutil.which("lit"), help="the path of lit")
    parser.add_argument("--only", choices=parts, action="append")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="lull-bench-") as scratch:
        bench = Bench(options, Path(scratch))
        for name in options.only or parts:
            parts[name](bench)
    return int(bench.missed)


if __name__ == "__main__":
    sys.exit(main())

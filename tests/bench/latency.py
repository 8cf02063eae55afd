"""How often SNIPPET comes within 3% of a known latency, on an idle and on a loaded machine."""
import argparse
import contextlib
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

TOLERANCE_PERCENT = 3
TIME_LIMIT_S = 1.0
BUSY_PER_CPU = 4

SNIPPETS = {
    "add": ["add %rbx, %rax"],
    "imul": ["imul %rbx, %rax"],
    "crc32": ["crc32q %rbx, %rax"],
    "popcnt": ["popcnt %rax, %rax"],
    "l1-chase": ["setup: lea 64(%rdi), %rax", "setup: mov %rax, (%rdi)",
                 "setup: mov %rdi, (%rax)", "mov (%rdi), %rdi"],
}


def known_latencies() -> dict[str, int]:
    """For AMD's Zen cores and Intel's large ones, whose loads got slower with Ice Lake."""
    words = set(Path("/proc/cpuinfo").read_text().split())
    if "adx" not in words:
        sys.exit("latency.py knows the latencies of x86-64 CPUs since Broadwell and Zen only")
    intel = "GenuineIntel" in words
    return {"add": 1, "imul": 3, "crc32": 3, "popcnt": 3 if intel else 1,
            "l1-chase": 5 if intel and "gfni" in words else 4}


@contextlib.contextmanager
def load(count: int) -> Iterator[None]:
    """Busy processes, which stop by themselves if this one dies."""
    spin = f"while kill -0 {os.getpid()}; do i=0; while [ $i -lt 99999 ]; do i=$((i+1)); done; done"
    spinners = [subprocess.Popen(["sh", "-c", spin]) for _ in range(count)]
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()


def run_once(lull: Path, test: Path) -> tuple[str, float, float]:
    """The verdict, the latency (NaN if there is none) and the seconds that lull took."""
    report = test.with_suffix(".json")
    start = time.monotonic()
    subprocess.run([lull, "-o", report, test], stdout=subprocess.DEVNULL, check=False)
    seconds = time.monotonic() - start
    result = json.loads(report.read_text())["tests"][0]
    report.unlink()
    return result["code"], result.get("metrics", {}).get("latency", float("nan")), seconds


def measure(lull: Path, folder: Path, condition: str, runs: int) -> bool:
    """Prints a row for each snippet. True when all meet the target."""
    met = True
    for name, known in known_latencies().items():
        test = folder / f"{name}.test"
        test.write_text("".join(f"SNIPPET: {line}\n" for line in SNIPPETS[name]) +
                        f"EXPECT: latency == {known} cycles +- {TOLERANCE_PERCENT}%\n")
        codes, latencies, seconds = zip(*(run_once(lull, test) for _ in range(runs)))
        within = sum(abs(value / known - 1) * 100 <= TOLERANCE_PERCENT for value in latencies)
        print(f"| {condition} | {name} | {known} | {min(latencies):.3f} to {max(latencies):.3f} "
              f"| {within} of {runs} | {codes.count('PASS')} | {codes.count('FAIL')} "
              f"| {sorted(seconds)[runs // 2]:.2f} s | {max(seconds):.2f} s |", flush=True)
        met = met and within == runs and max(seconds) < TIME_LIMIT_S
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"), help="the folder of lull")
    parser.add_argument("--runs", type=int, default=100, help="for each snippet and condition")
    parser.add_argument("--only", choices=["idle", "loaded"], help="one condition")
    options = parser.parse_args()
    conditions = {"idle": 0, "loaded": BUSY_PER_CPU * len(os.sched_getaffinity(0))}
    met = True

    print(f"| Machine | Snippet | Known | Measured | Within {TOLERANCE_PERCENT}% | PASS | FAIL "
          "| Median time | Longest |\n" + "|---" * 9 + "|")
    for condition in [options.only] if options.only else conditions:
        with tempfile.TemporaryDirectory() as folder, load(conditions[condition]):
            met &= measure(options.build.resolve() / "lull", Path(folder), condition, options.runs)
    print("target met" if met else "target missed")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())

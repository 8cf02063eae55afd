"""How often the shipped suites fail, and how often their broken twins do not."""
import argparse
import json
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

from conditions import LOADS, load

ROOT = Path(__file__).resolve().parents[2]


def run_often(build: Path, folder: str, expected: str, runs: int) -> Counter[str]:
    """Prints one row of the table, and returns how often each code was given."""
    report = build / "bench-suites.json"
    codes: Counter[str] = Counter()
    seconds = []
    for _ in range(runs):
        report.unlink(missing_ok=True)
        start = time.monotonic()
        subprocess.run([build / "lull", "-q", "-o", report, "--output-dir", build / "suites",
                        *sorted((ROOT / folder).iterdir())], stdout=subprocess.DEVNULL, check=False)
        seconds.append(time.monotonic() - start)
        for test in json.loads(report.read_text())["tests"]:
            colour = "red" if test["lull"]["fails"] else "green"
            codes[test["code"] + (f" and {colour}" if test["code"] == "INCONCLUSIVE" else "")] += 1
            if test["code"] not in (expected, "UNSUPPORTED"):
                print(f"{test['code']}: {test['name']}: {test['lull']['reason']}", file=sys.stderr)
    counts = ", ".join(f"{count} {code}" for code, count in codes.most_common())
    print(f"| {folder} | {runs} | {counts} | {min(seconds):.1f} to {max(seconds):.1f} s |", flush=True)
    return codes


def compare(build: Path, runs: int) -> int:
    print("| Tests | Runs | Results | One run |\n|---|---|---|---|")
    good = run_often(build, "suites", "PASS", runs)
    broken = run_often(build, "tests/twins", "FAIL", runs)
    return int(bool(set(good) - {"PASS", "UNSUPPORTED", "INCONCLUSIVE and green"}
                    or set(broken) - {"FAIL", "UNSUPPORTED", "INCONCLUSIVE and red"}))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--load", choices=LOADS)
    options = parser.parse_args()
    if not options.load:
        return compare(options.build, options.runs)
    with load(options.build / "tests/bench/workload", options.load):
        return compare(options.build, options.runs)


if __name__ == "__main__":
    sys.exit(main())

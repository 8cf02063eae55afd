"""How much of lull is in the figures that it reports, beside hyperfine and GNU time.

Each figure is the median over rounds in which the tools take turns. Exits with 1 when a target is
missed.
"""
from __future__ import annotations

import argparse
import json
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Callable

GNU_TIME = "/usr/bin/time"
LAUNCHES = 10
# Prints what a reading costs, and the library that answers it.
READER = r"""
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <time.h>
int main(void)
{
    struct timespec now;
    Dl_info place;
    clock_t start = clock();
    for (int i = 0; i < 2000000; i++)
        clock_gettime(CLOCK_MONOTONIC, &now);
    double ns = (clock() - start) / 2000.0;
    return !dladdr(dlsym(RTLD_DEFAULT, "clock_gettime"), &place)
        || printf("%f %s", ns, place.dli_fname) < 0;
}
"""


class Tools:
    def __init__(self, lull: Path, scratch: Path) -> None:
        self.lull_path = lull
        self.report = scratch / "report.json"

    def lull(self, metric: str, bound: str, command: list[str]) -> float:
        """The median of the launches as they were timed, without a correction."""
        subprocess.run([self.lull_path, "measure", "-q", "--max-wait=0", "--no-noise-correction",
                        f"--repeat={LAUNCHES}", f"--expect=median({metric}) < {bound}",
                        "-o", self.report, "--", *command], check=True, stdout=subprocess.DEVNULL)
        step = json.loads(self.report.read_text())["tests"][0]["lull"]["measurements"][0]
        return float(statistics.median(each["value"] for each in step["findings"][0]["samples"]))

    def hyperfine(self, output: str, command: list[str], one_cpu: bool = False) -> float:
        pin = ["taskset", "-c", str(max(os.sched_getaffinity(0)))] if one_cpu else []
        subprocess.run([*pin, "hyperfine", "-N", "--warmup=1", f"--runs={LAUNCHES}",
                        f"--output={output}", "--export-json", str(self.report),
                        shlex.join(command)], check=True, capture_output=True)
        return float(json.loads(self.report.read_text())["results"][0]["median"])


def gnu_time_bytes(command: list[str]) -> float:
    done = subprocess.run([GNU_TIME, "-f", "%M", *command], check=True, capture_output=True)
    return 1024 * float(done.stderr)


def race(title: str, unit: str, size: float, rounds: int,
         tools: dict[str, Callable[[], float]]) -> float:
    """Prints each tool's figure. Returns the ratio of the first's to the second's."""
    names = list(tools)
    figures: dict[str, list[float]] = {name: [] for name in names}
    for turn in range(rounds):
        first = turn % len(names)
        for name in names[first:] + names[:first]:
            figures[name].append(tools[name]() / size)
    print(f"\n{title}: median of {rounds} (least to most)")
    for name, values in figures.items():
        print(f"  {name:30} {statistics.median(values):9.2f} {unit}"
              f"  ({min(values):.2f} to {max(values):.2f})")
    return statistics.median(a / b for a, b in zip(figures[names[0]], figures[names[1]]))


def judge(what: str, ratio: float, most: float) -> bool:
    print(f"  {'met   ' if ratio <= most else 'MISSED'} {what}: {ratio:.2f}, target at most {most}")
    return ratio <= most


def time_of_output(tools: Tools, rounds: int) -> bool:
    command = ["head", "-c", "200000000", "/dev/zero"]
    ratio = race("200 MB to stdout", "ms", 1e-3, rounds, {
        "lull": lambda: tools.lull("wall", "1000s", command),
        "hyperfine, a pipe, one CPU": lambda: tools.hyperfine("pipe", command, one_cpu=True),
        "hyperfine, a pipe": lambda: tools.hyperfine("pipe", command),
        "hyperfine, /dev/null": lambda: tools.hyperfine("null", command)})
    return judge("lull / hyperfine's pipe, both on one CPU", ratio, 1.1)


def time_of_nothing(tools: Tools, rounds: int, empty: list[str]) -> bool:
    ratio = race("An empty static program", "us", 1e-6, rounds, {
        "lull": lambda: tools.lull("wall", "1000s", empty),
        "hyperfine": lambda: tools.hyperfine("null", empty)})
    return judge("lull / hyperfine", ratio, 1.1)


def memory(tools: Tools, rounds: int, title: str, command: list[str]) -> bool:
    ratio = race(f"max-rss of {title}", "KiB", 1024, rounds, {
        "lull": lambda: tools.lull("max-rss", "1GiB", command),
        "GNU time": lambda: gnu_time_bytes(command)})
    return judge("lull / GNU time", ratio, 1.5)


def cost_of_a_reading(tools: Tools, rounds: int, scratch: Path) -> bool:
    """In CPU time: alone, and then beside a busy process, which gives the clock delay to take out."""
    reader = str(scratch / "reader")
    subprocess.run(["cc", "-O2", "-x", "c", "-", "-ldl", "-o", reader], check=True, text=True,
                   input=READER)
    pin = ["taskset", "-c", str(max(os.sched_getaffinity(0)))]

    def cost(*launcher: str) -> float:
        ns, library = subprocess.check_output([*pin, *launcher, reader], text=True).split(" ", 1)
        if ("/libc.so" in library) == bool(launcher):
            sys.exit(f"the wrong clock answered: {library}")
        return float(ns)

    def is_cheap(title: str) -> bool:
        return judge("corrected / plain", race(title, "ns", 1, 3 * rounds, {
            "corrected": lambda: cost(str(tools.lull_path), "exec", "--clock=corrected", "--"),
            "plain": cost}), 1.3)

    alone = is_cheap("Reading the clock")
    with subprocess.Popen([*pin, "timeout", "60", "sh", "-c", "while :; do :; done"],
                          start_new_session=True) as rival:
        try:
            return is_cheap("Reading the clock beside a busy process") and alone
        finally:
            rival.terminate()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--rounds", type=int, default=5)
    options, _ = parser.parse_known_args()  # `make bench` gives it overhead.py's flags too
    if not shutil.which("hyperfine") or not shutil.which(GNU_TIME):
        sys.exit("this needs hyperfine and GNU time; run `make setup-dev`")
    with tempfile.TemporaryDirectory(prefix="lull-bench-") as scratch:
        tools = Tools(options.build.resolve() / "lull", Path(scratch))
        empty = [f"{scratch}/empty"]
        subprocess.run(["cc", "-O1", "-static", "-x", "c", "-", "-o", *empty], check=True,
                       input=b"int main(void) { return 0; }")
        return int(not all([cost_of_a_reading(tools, options.rounds, Path(scratch)),
                            time_of_output(tools, options.rounds),
                            time_of_nothing(tools, options.rounds, empty),
                            memory(tools, options.rounds, "an empty static program", empty),
                            memory(tools, options.rounds, "/bin/true", ["/bin/true"])]))


if __name__ == "__main__":
    sys.exit(main())

"""The gauntlet's workloads, their times on the idle machine, and the tests made from those."""
from __future__ import annotations

import contextlib
import json
import os
import random
import re
import shlex
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

PROGRAMS = ["workload", "workload_openmp", "self_timed", "self_timed_openmp"]
SOURCES = Path(__file__).parent
# A good step leaves this part of its bound unused, and a slow one is this much over its bound.
HEADROOM, EXCESS = 0.25, 0.25
# Of a program that times itself, whose time is in proportion: about 25 ms.
AMOUNT = 25_000_000


@dataclass(frozen=True)
class Workload:
    name: str
    command: list[str]  # COUNTER stands for a file of the test's own
    cpus: int = 1
    reports: bool = False  # its time is the one that it prints
    lower_bound: bool = False
    scale: float = 1.0  # its trimmed mean, in its fastest runs

    def test(self, truth_s: float, good: bool) -> str:
        margin = -HEADROOM if good else EXCESS
        bound_s = truth_s / (1 - margin if self.lower_bound else 1 + margin)
        return (f"CPUS: {self.cpus}\n"
                f"MEASURE: {shlex.join(self.command).replace('%', '%%').replace('COUNTER', '%t.count')}"
                f"{'' if self.reports else ' > /dev/null'}\n"  # as when its truth is taken
                f"EXPECT: {'elapsed' if self.reports else 'wall'} "
                f"{'>=' if self.lower_bound else '<='} {bound_s * 1e6:.0f}us\n")


def time_once(folder: Path, command: list[str], reports: bool = False) -> float:
    timer = [] if reports else [str(folder / "workload"), "time"]
    program = shutil.which(command[0], path=os.defpath) or command[0]
    # Unbound, a new thread often starts on its parent's CPU, which is a disturbance too.
    output = subprocess.run([*timer, program, *command[1:]], check=True, capture_output=True,
                            stdin=subprocess.DEVNULL, text=True,
                            env={"PATH": os.defpath, "OMP_PROC_BIND": "true"}).stdout
    return float(re.findall(r"elapsed (\S+)", output)[0]) / 1e6


def timing_itself(name: str, *start: object, cpus: int = 1) -> Workload:
    return Workload(name, [*map(str, start), str(AMOUNT), "0"], cpus, reports=True)


def doubling(period: int) -> float:
    return (1 - 1 / period + 2 * (1 / period - 0.1)) / 0.9


def tuning_half(folder: Path, steps: int) -> list[Workload]:
    """The judge's rules were chosen with these in view. Most take about 20 ms."""
    program, static = str(folder / "workload"), str(folder / "workload_static")
    subprocess.run(["cc", "-O2", "-static", "-pthread", SOURCES / "workload.c", "-o", static],
                   check=False)
    return [
        Workload("sleep", [program, "sleep", "20000"]),
        Workload("work", [program, "work", str(steps)]),
        Workload("1ms", [program, "work", str(steps // 30)]),
        Workload("shell-child", ["sh", "-c", f"{program} work {steps}; true"]),
        Workload("memory", [program, "memory", "20"]),
        Workload("spin", [program, "spin", "20000"]),
        Workload("time-boxed", [program, "time-boxed", "20000"]),
        Workload("work-then-sleep", [program, "work-then-sleep", "20000", str(steps // 2)]),
        Workload("crowd", [program, "crowd", str(steps)]),
        Workload("every-third", [program, "every-third", str(steps), "COUNTER"], scale=doubling(3)),
        Workload("every-fifth", [program, "every-fifth", str(steps), "COUNTER"], scale=doubling(5)),
        Workload("two-speeds", [program, "two-speeds", str(steps), "COUNTER"]),
        Workload("lower-bound", [program, "work", str(steps)], lower_bound=True),
        Workload("static-work", [static, "work", str(steps)]),
        Workload("static-sleep", [static, "sleep", "20000"]),
        Workload("static-spin", [static, "spin", "20000"]),
        Workload("openmp", [str(folder / "workload_openmp"), str(steps), "100"], 2),
        Workload("ping-pong", [str(folder / "self_timed"), "ping-pong", str(steps), "0"]),
        timing_itself("reported", folder / "self_timed", "condition"),
        timing_itself("reported-openmp", folder / "self_timed_openmp", 100, cpus=2),
        Workload("gzip", ["gzip", "-c", f"{folder}/short.txt"]),
        Workload("sort", ["sort", "--parallel=1", f"{folder}/long.txt"]),
        Workload("pipeline", ["sh", "-c", f"gzip -c {folder}/short.txt | gzip -d | cksum"]),
        Workload("python", ["python3", "-S", "-c", "sum(i * i for i in range(200000))"]),
        Workload("cc", ["cc", "-O2", "-S", "-o", "-", f"{folder}/unit.c"]),
        Workload("node", ["node", "-e", "let s = 0; for (let i = 0; i < 1e6; i++) s += i"]),
    ]


def real_programs(folder: Path) -> list[Workload]:
    """These belong to the tuning half too."""
    short, long = f"{folder}/short.txt", f"{folder}/long.txt"
    count = "with recursive n(i) as (select 1 union all select i + 1 from n where i < 40000)"
    commands = [
        ["perl", "-e", "my %h; $h{$_ * 7919 % 10007} .= 'x' for 1 .. 150000"],
        ["sqlite3", ":memory:", f"{count} select count(distinct i * i % 9973) from n"],
        ["xz", "-1", "-c", short],
        ["bzip2", "-c", short],
        ["zstd", "-9", "-c", long],
        ["jq", "map(.size) | add", f"{folder}/records.json"],
        ["awk", "{ n[$1 % 5003] += $1 } END { print length(n) }", long],
        ["sed", "-n", "-E", r"/^(1|2).*(3|4)(5|6)7$/s/(.)(.)/\2\1/p", long, long],
        ["bc", "-lq", f"{folder}/pi.bc"],
        ["tclsh", f"{folder}/loop.tcl"],
        ["m4", f"{folder}/count.m4"],
        ["openssl", "dgst", "-sha3-512", *[long] * 12],
        ["git", "hash-object", *[long] * 12],
        ["as", "-o", "/dev/null", f"{folder}/unit.s"],
        ["cmake", "-P", f"{folder}/loop.cmake"],
        ["bash", "-c", f"for i in 1 2 3 4; do tr 0-4 5-9 < {short} | uniq | wc -l; done"],
        ["diff", "-i", "-I", "^[0-9]*$", short, long],
        ["sha512sum", *[long] * 24],
        ["factor", *(str(10**17 + n) for n in range(500))],
        ["od", "-tx2", short],
        ["iconv", "-f", "latin1", "-t", "utf-16", "-o", "/dev/null", *[long] * 12],
        ["dash", "-c", "i=0; while [ $i -lt 20000 ]; do i=$((i + 1)); done"],
        ["make", "-s", "-f", f"{folder}/rules.mk"],
        ["cpp", "-o", "/dev/null", f"{folder}/headers.c"],
        ["objdump", "-d", "/bin/true"],
        ["xmllint", "--noout", f"{folder}/records.xml"],
        ["clang-format", f"{folder}/unit.c"],
        ["tar", "-czf", "-", "-C", str(folder), "short.txt"],
        ["pr", "-4", long, long],
        ["ptx", "-w", "30", f"{folder}/unit.c", f"{folder}/rules.mk"],
        ["numfmt", "--to=si", *map(str, range(0, 3 * 10**6, 10**3))],
        ["tac", "-rs", "7", long],
        ["env", "sh", "-c", f"cut -c2-4 {short} | sort | uniq -c | tail -n1"],
    ]
    return [Workload(command[0], command) for command in commands]


def held_out_half(folder: Path) -> list[Workload]:
    """Real programs, run only for the final figures. One that leads to a change of the judge moves
    to the tuning half."""
    short, long = f"{folder}/short.txt", f"{folder}/long.txt"
    commands = [
        ["md5sum", *[long] * 30],
        ["basenc", "--base2msbf", long],
        ["comm", "--nocheck-order", long, short],
        ["join", "--nocheck-order", long, long],
        ["paste", long, long, long, long],
        ["unexpand", "-a", f"{folder}/records.xml"],
        ["seq", "-f", "%.3f", "50000"],
        ["date", "-u", "-f", f"{folder}/dates.txt"],
        ["hexdump", "-C", f"{folder}/records.json"],
        ["column", "-t", f"{folder}/dates.txt"],
        ["nm", "-D", "/bin/bash", "/bin/bash"],
        ["c++filt", *(f"_ZNSt6vectorIiSaIiEE5f{n}Ev" for n in range(1000, 4000))],
        ["file", long, f"{folder}/unit.c"],
        ["ls", "-lR", "/usr/include/linux"],
        ["lz4", "-9", "-c", long],
        ["ninja", "-n", "-f", f"{folder}/build.ninja"],
        ["nice", "-n0", "sh", "-c", f"paste -sd+ {short} | tr + '\\n' | sum"],
    ]
    return [Workload(command[0], command) for command in commands]


def write_inputs(folder: Path) -> None:
    generator = random.Random(1)
    numbers = [generator.randrange(10**6) for _ in range(60_000)]
    inputs = {
        "short.txt": "".join(f"{n}\n" for n in numbers[:30_000]),
        "long.txt": "".join(f"{n}\n" for n in numbers),
        "unit.c": "".join(f"int f{n}(int *a, int c) {{ int s = 0; while (c--) s += a[c] * {n}; "
                          "return s; }\n" for n in range(8)),
        "unit.s": "".join(f"l{i}: .long {n}, l{i // 2} - l{i}\n" for i, n in enumerate(numbers[:15_000])),
        "records.json": json.dumps([{"name": f"n{n}", "size": n} for n in numbers[:3000]]),
        "records.xml": "<all>" + "".join(f'<one size="{n}">n{n}</one>' for n in numbers[:25_000]) + "</all>",
        "rules.mk": "".join(f"t{i}: t{2 * i + 1} t{2 * i + 2}\n" for i in range(2000))
                    + ".PHONY: " + " ".join(f"t{i}" for i in range(4001)) + "\n",
        "headers.c": "".join(f"#include <{name}.h>\n" for name in ("stdio", "stdlib", "math", "pthread")),
        "dates.txt": "".join(f"@{n * 1000}\n" for n in numbers[:8000]),
        "build.ninja": "".join(f"build t{i}: phony t{i // 2}\n" for i in range(1, 4000)) + "build t0: phony\n",
        "pi.bc": "scale = 300\n4 * a(1)\nquit\n",
        "loop.tcl": "for {set i 0} {$i < 40000} {incr i} { set a([expr {$i % 997}]) $i }\n",
        "count.m4": "define(`down', `ifelse($1, 0, , `down(decr($1))')')down(20000)\n",
        "loop.cmake": 'foreach(i RANGE 4000)\n  math(EXPR s "${i} * 3")\nendforeach()\n',
    }
    for name, text in inputs.items():
        (folder / name).write_text(text)


def make_workloads(folder: Path) -> dict[str, list[Workload]]:
    """By half. Those whose program is not installed are left out."""
    trial = 8_000_000
    steps = int(trial * 0.020 / min(time_once(folder, [str(folder / "workload"), "work", str(trial)])
                                    for _ in range(10)))
    write_inputs(folder)
    halves = {"tuning": tuning_half(folder, steps) + real_programs(folder),
              "held-out": held_out_half(folder)}
    return {half: [w for w in workloads if shutil.which(w.command[0], path=os.defpath)]
            for half, workloads in halves.items()}


@contextlib.contextmanager
def undisturbed() -> Iterator[None]:
    """Puts this process and its children before all others, where that is allowed."""
    usable = os.sched_getaffinity(0)
    with contextlib.suppress(PermissionError):
        os.sched_setscheduler(0, os.SCHED_RR, os.sched_param(1))
    try:
        yield
    finally:
        os.sched_setscheduler(0, os.SCHED_OTHER, os.sched_param(0))
        os.sched_setaffinity(0, usable)


class Truths:
    """Each workload's undisturbed time, taken without lull while the machine is idle.

    Noise only adds time, so that is the lower quartile of all its runs so far. The workloads take
    turns, so that each meets the machine's quiet moments.
    """

    def __init__(self, workloads: list[Workload], folder: Path) -> None:
        self.workloads, self.folder = workloads, folder
        self.times: dict[str, list[float]] = {workload.name: [] for workload in workloads}

    def add_runs(self, passes: int) -> None:
        usable = sorted(os.sched_getaffinity(0))
        with undisturbed():
            for number in range(passes):
                for workload in self.workloads:
                    os.sched_setaffinity(0, (usable * 2)[number % len(usable):][:workload.cpus])
                    counter = str(self.folder / f"{workload.name}.count")
                    command = [counter if word == "COUNTER" else word for word in workload.command]
                    self.times[workload.name].append(time_once(self.folder, command, workload.reports))

    def of(self, workload: Workload) -> float:
        times = sorted(self.times[workload.name])
        return times[len(times) // 4] * workload.scale

"""Seeded GoogleTest programs, and what each says when it runs by itself."""
import os
import re
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import NamedTuple

PLAIN_NAMES = ["First", "Second", "Third", "Case", "Case2", "Param/0", "Param/1", "DISABLED_Off"]
ODD_NAMES = ["a-b", "a_b", "a:b", "a*b", "a?b", "a b", "two words", " lead", "trail ", "é<&>", "x  # y"]
SUITES = ["Alpha", "AlphaBeta", "Small/Numbers", "Typed/0", "DISABLED_Suite"]
ODD_SUITES = ["With space", "With-dash", "With_dash"]
CASE_ACTIONS = ["fail", "fatal", "throw", "crash", "exit-0", "exit-1", "leak"]
HARMLESS = ["pass", "pass", "pass", "print", "skip"]
FIXTURE_ACTIONS = ["fail", "fatal", "throw", "crash", "skip", "print"]


class Line(NamedTuple):
    """One of scripted.cc's. A line without a case is for a suite, or for the whole program."""
    place: str
    action: str
    suite: str = ""
    case: str = ""

    @property
    def name(self) -> str:
        return f"{self.suite}.{self.case}"


def invent_suite(random: Random, suite: str, names: list[str], trouble: float, shares: bool) -> list[Line]:
    lines = [Line(random.choice(["case", "case", "case-set-up", "case-tear-down"]),
                  random.choice(CASE_ACTIONS if random.random() < trouble else HARMLESS), suite, name)
             for name in random.sample(names, random.randint(1, 5))]
    if shares and len(lines) > 1 and random.random() < 2 * trouble:
        lines[0] = lines[0]._replace(action="spoil")
        lines[-1] = lines[-1]._replace(action=random.choice(["fail-if-spoilt", "crash-if-spoilt"]))
    return lines + [Line(place, random.choice(FIXTURE_ACTIONS), suite)
                    for place in ("suite-set-up", "suite-tear-down") if random.random() < trouble / 2]


def invent(random: Random, for_ctest: bool = False) -> list[Line]:
    """Cases share state only within a suite, and not where CTest or their names keep them apart."""
    is_odd, trouble = random.random() < 0.3, random.choice([0, 0.05, 0.15, 0.3])
    names = PLAIN_NAMES + ODD_NAMES * is_odd
    lines = [Line("case", "pass", "Always", "Runs")]
    for suite in random.sample(SUITES + ODD_SUITES * is_odd, random.randint(1, 4)):
        lines += invent_suite(random, suite, names, trouble, not (is_odd or for_ctest))
    lines += [Line(place, random.choice(FIXTURE_ACTIONS))
              for place in ("program-set-up", "program-tear-down") if random.random() < trouble / 2 + 0.03]
    return lines + [Line("chatter", "print")] * (not for_ctest and random.random() < 0.15)


def place(scripted: Path, program: Path, lines: list[Line]) -> None:
    os.link(scripted, program)
    Path(f"{program}.script").write_text("".join("\t".join(line) + "\n" for line in lines), "utf-8")


@dataclass
class Verdict:
    """A case in `suspects` may be FAIL instead, for a failure that belongs to no case."""
    is_red: bool = False
    codes: dict[str, str] = field(default_factory=dict)
    suspects: set[str] = field(default_factory=set)
    failed_suites: set[str] = field(default_factory=set)  # each must have a case that is FAIL


def run_once(program: Path, cases: list[Line], first: int, verdict: Verdict) -> int:
    """Returns the first case that the process did not get to."""
    done = subprocess.run([program], env={"LEAVE_OUT": str(first)}, capture_output=True,
                          encoding="utf-8", check=False)
    verdict.is_red |= done.returncode != 0
    verdict.failed_suites.update(re.findall(r"\[  FAILED  \] (.*): SetUpTestSuite or", done.stdout))
    ends = {"       OK ": "PASS", "  SKIPPED ": "UNSUPPORTED", "  FAILED  ": "FAIL"}
    for number, case in enumerate(cases[first:], first):
        end = re.search(rf"\[({'|'.join(ends)})\] {re.escape(case.name)} \(\d+ ms\)\n", done.stdout)
        if end:
            verdict.codes[case.name] = ends[end[1]]
        elif f"[ RUN      ] {case.name}\n" in done.stdout:
            verdict.codes[case.name], verdict.is_red = "FAIL", True
            return number + 1
    opened = re.findall(r"\[-+\] \d+ tests? from (.*)\n", done.stdout)
    if opened and not opened[-1].endswith(" ms total)"):
        verdict.failed_suites.add(opened[-1])
        return 1 + max(number for number, case in enumerate(cases) if case.suite == opened[-1])
    return len(cases)


def run_by_itself(program: Path, lines: list[Line]) -> Verdict:
    """After a crash it is started again for the rest. A case that never ran is UNSUPPORTED."""
    cases = [line for line in lines if line.case]
    verdict, first = Verdict(codes={case.name: "UNSUPPORTED" for case in cases}), 0
    while first < len(cases):
        first = run_once(program, cases, first, verdict)
    for line in lines:
        if line.action == "leak":
            verdict.suspects.add(line.name)
        elif not line.case and line.action not in ("skip", "print"):
            verdict.suspects |= {case.name for case in cases if line.suite in ("", case.suite)}
    return verdict

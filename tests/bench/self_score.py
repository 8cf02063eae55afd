"""The figures and targets for tests that judge themselves."""
from __future__ import annotations

import statistics
from collections.abc import Callable
from dataclasses import dataclass

from self_runners import LULL_WAYS, Outcome

MOST_RUNS_OF_A_FAILURE, MOST_RUNS_OF_A_FLAKE = 2, 10
Predicate = Callable[[Outcome], bool]


@dataclass(frozen=True)
class Row:
    title: str
    part: str
    counts: Predicate  # which tests of the part the row is about
    is_bad: Predicate
    target: str = "none"
    allowed: float = 1  # the share of those tests that may be bad
    shows_runs: bool = False

    def tests(self, outcomes: list[Outcome]) -> list[Outcome]:
        return [o for o in outcomes if o.case.part == self.part and self.counts(o)]

    def bad(self, outcomes: list[Outcome]) -> list[Outcome]:
        return [o for o in self.tests(outcomes) if self.is_bad(o)]

    def is_met(self, outcomes: list[Outcome]) -> bool:
        return len(self.bad(outcomes)) <= self.allowed * len(self.tests(outcomes)) + 1e-9

    def cell(self, outcomes: list[Outcome]) -> str:
        runs = [len(o.runs) for o in self.tests(outcomes)]
        if not runs:
            return "-"
        if self.shows_runs:
            return f"mean {statistics.mean(runs):.1f}, most {max(runs)}"
        return f"{len(self.bad(outcomes))} of {len(runs)}"


def every(_: Outcome) -> bool:
    return True


def is_green(outcome: Outcome) -> bool:
    return not outcome.red


def gave_a_wrong_answer(outcome: Outcome) -> bool:
    return "wrong" in outcome.runs


ROWS = [
    Row("Tests that gave a wrong answer and end green", "bugs", gave_a_wrong_answer, is_green,
        "at most 1% of 500", 0.01),
    Row("Slow twins that end green", "twins", every, is_green, "at most 2 of 234", 2 / 234),
    Row("Good tests that end red", "good", every, lambda o: o.red, "at most 1 of 364", 1 / 364),
    Row("Runs of a test that always fails", "always", every,
        lambda o: len(o.runs) > MOST_RUNS_OF_A_FAILURE, f"at most {MOST_RUNS_OF_A_FAILURE}", 0, True),
    Row("Tests that always fail and end green", "always", every, is_green, "0", 0),
    Row("Runs of a good test that flaked", "good", lambda o: o.runs[0] != "passed",
        lambda o: len(o.runs) > MOST_RUNS_OF_A_FLAKE, f"at most {MOST_RUNS_OF_A_FLAKE}", 0, True),
    Row("Good tests that passed and were run again", "good", lambda o: o.runs[0] == "passed",
        lambda o: len(o.runs) > 1, "0", 0),
    Row("Wrong answers that look like a late run and end green", "alike", gave_a_wrong_answer,
        is_green),
    Row("Tests with a bug that did not show, which end red", "bugs",
        lambda o: not gave_a_wrong_answer(o), lambda o: o.red),
]


def of_lull(outcomes: list[Outcome]) -> list[Outcome]:
    return [o for o in outcomes if o.runner in LULL_WAYS]


def grouped(outcomes: list[Outcome], key: Callable[[Outcome], str]) -> dict[str, list[Outcome]]:
    groups: dict[str, list[Outcome]] = {}
    for outcome in outcomes:
        groups.setdefault(key(outcome), []).append(outcome)
    return groups


def print_table(lines: list[list[str]]) -> None:
    print()
    for cells in [lines[0], ["---"] * len(lines[0]), *lines[1:]]:
        print(f"| {' | '.join(cells)} |")


def faults(outcomes: list[Outcome]) -> list[str]:
    """A line for each test that counts against one of lull's targets."""
    return [f"{row.title}: {o.case.name} ({o.runner}, {o.where}; its runs: {' '.join(o.runs)}) "
            f"{o.reason}" for row in ROWS if row.allowed < 1 for o in row.bad(of_lull(outcomes))]


def print_bugs(outcomes: list[Outcome]) -> None:
    """A bug that hardly shows, or hardly fails to, puts no runner to the test."""
    lines = []
    bugs = [o for o in outcomes if o.case.part == "bugs"]
    for program, group in sorted(grouped(bugs, lambda o: o.case.program).items()):
        runs = [run for o in group for run in o.runs]
        lines.append([program, f"{runs.count('wrong') / len(runs):.0%} of {len(runs)}",
                      ROWS[0].cell(of_lull(group))])
    if lines:
        print_table([["Bug", "Wrong runs, under all runners", "Hidden by lull"], *lines])


def print_details(outcomes: list[Outcome]) -> None:
    ours = of_lull(outcomes)
    for groups in grouped(ours, lambda o: o.where), grouped(ours, lambda o: o.runner):
        print_table([["lull", *groups],
                     *([row.title, *map(row.cell, groups.values())]
                       for row in ROWS if row.tests(ours)),
                     ["Mean time of a test", *(f"{statistics.mean(o.seconds for o in group):.2f} s"
                                               for group in groups.values())]])
    print_bugs(outcomes)


def print_targets(outcomes: list[Outcome]) -> bool:
    """Returns whether lull met every target. A smaller sample is allowed the same share."""
    ours = of_lull(outcomes)
    columns = grouped(outcomes, lambda o: "lull" if o.runner in LULL_WAYS else o.runner)
    print_table([["", *columns, "Target"],
                 *([row.title, *map(row.cell, columns.values()),
                    row.target + ("" if row.is_met(ours) else ": MISSED")]
                   for row in ROWS if row.tests(outcomes))])
    return all(row.is_met(ours) for row in ROWS)

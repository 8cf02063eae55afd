"""A step's launches as lines that tests/unit/test_replay.c judges again."""
from __future__ import annotations

from collections import Counter
from typing import Any

TIMES = ["wall_s", "cpu_s", "delay_s", "observer_delay_s", "steal_s", "foreign_s", "throttled_s",
         "asleep_s", "private_s", "active_s", "together_s", "outside_s", "tracing_s"]
NUMBERS = ["paced", "several_tasks", "voluntary_switches", "involuntary_switches", "core_share"]
LAUNCHES_OF_A_MODE = 30


def record_step(name: str, good: bool, step: dict[str, Any]) -> str:
    """A heading, and a line for each launch: its sample and times in us, and then its numbers."""
    finding, launches = step["findings"][0], step["launches"]
    lines = [f"step {name} {'good' if good else 'slow'} {launches[0]['cpus']} {finding['text']}"]
    by_mode: Counter[tuple[bool, bool]] = Counter()
    for sample in finding["samples"]:
        launch = launches[sample["launch"]]
        mode = (launch["private_s"] is None, launch["paced"])
        by_mode[mode] += 1
        if by_mode[mode] > LAUNCHES_OF_A_MODE:
            continue
        times = [sample["value"], *(launch[key] for key in TIMES)]
        lines.append(" ".join(
            ["-" if time is None else f"{time * 1e6:.0f}" for time in times]
            + ["-" if launch[key] is None else f"{launch[key]:.3g}" for key in NUMBERS]))
    return "\n".join(lines) + "\n"

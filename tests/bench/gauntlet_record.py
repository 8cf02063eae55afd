"""A step's launches as lines that tests/unit/test_replay.c judges again."""
from __future__ import annotations

from typing import Any

TIMES = ["wall_s", "cpu_s", "delay_s", "observer_delay_s", "steal_s", "foreign_s", "throttled_s",
         "asleep_s", "private_s", "active_s", "together_s", "outside_s", "tracing_s"]
NUMBERS = ["paced", "several_tasks", "voluntary_switches", "involuntary_switches", "core_share",
           "cache_share"]


def record_step(name: str, good: bool, step: dict[str, Any]) -> str:
    """A heading, and a line for each launch: its sample and times in us, and then its numbers."""
    finding, launches = step["findings"][0], step["launches"]
    lines = [f"step {name} {'good' if good else 'slow'} {launches[0]['cpus']} {finding['text']}"]
    for sample in finding["samples"]:
        launch = launches[sample["launch"]]
        times = [sample["value"], *(launch[key] for key in TIMES)]
        lines.append(" ".join(
            ["-" if time is None else f"{time * 1e6:.0f}" for time in times]
            + ["-" if launch[key] is None else f"{launch[key]:.3g}" for key in NUMBERS]))
    return "\n".join(lines) + "\n"

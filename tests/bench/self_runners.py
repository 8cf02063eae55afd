"""Runs tests under lull and its peers, and reads each result as CI does: red or green."""
from __future__ import annotations

import json
import os
import random
import shlex
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from conditions import CPUS
from overhead import LIT_CONFIG
from self_cases import Case

LULL_WAYS = ["timing-sensitive", "deflake", "lull-ctest", "lull-exec"]
PEERS = ["lit", "lit-retries", "ctest-repeat"]
LULL_CONFIG = "[suite]\nname = gauntlet\nsuffixes = .test\ntimeout = 120\n"
# In the condition "own", the load is the suite's: threaded fillers, at so many jobs.
OWN_JOBS = 16


@dataclass(frozen=True)
class Outcome:
    runner: str
    where: str
    case: Case
    red: bool
    runs: list[str]
    seconds: float
    reason: str


def write_lit_suite(suite: Path, runner: str, commands: dict[str, list[str]]) -> None:
    if runner in LULL_WAYS:
        (suite / "lull.ini").write_text(LULL_CONFIG)
    else:
        (suite / "lit.cfg").write_text(LIT_CONFIG)
    for name, command in commands.items():
        marked = runner == "timing-sensitive" and not name.endswith("filler")
        (suite / f"{name}.test").write_text(
            "TIMING-SENSITIVE.\n" * marked + f"RUN: {shlex.join(command)}\n")


def write_ctest_suite(suite: Path, launcher: list[str], commands: dict[str, list[str]]) -> None:
    lines = []
    for name, command in commands.items():
        words = [f"{suite}/{name}.tmp" if word == "%t" else word for word in launcher + command]
        lines.append(f"add_test({name} {' '.join(f'[=[{word}]=]' for word in words)})\n")
    (suite / "CTestTestfile.cmake").write_text("".join(lines))


def bare_name(reported: str) -> str:
    """Without the suite's name, the place in the order and the suffix."""
    return reported.split(" :: ")[-1].split("_", 1)[1].removesuffix(".test")


def read_junit(path: Path) -> dict[str, tuple[bool, float]]:
    """Whether each test is red, and its time. A dashboard shows a skipped test as green."""
    return {bare_name(case.attrib["name"]): (any(child.tag in ("failure", "error") for child in case),
                                             float(case.get("time", 0)))
            for case in ElementTree.parse(path).iter("testcase")}


def read_reasons(path: Path) -> dict[str, str]:
    tests = json.loads(path.read_text())["tests"] if path.exists() else []
    return {bare_name(test["name"]): f"{test['code']}: {test.get('lull', {}).get('reason') or ''}"
            for test in tests}


class Runners:
    def __init__(self, folder: Path, lit: str, lull_flags: list[str]) -> None:
        self.folder, self.lit, self.lull_flags = folder, lit, lull_flags
        self.disagreements: list[str] = []
        self.shuffler = random.Random(1)

    def prepare(self, runner: str, suite: Path, commands: dict[str, list[str]]) -> list[str]:
        """Writes the suite, and returns the command that runs it."""
        lull, junit = str(self.folder / "lull"), str(suite / "junit.xml")
        ours = [lull, "-q", "--junit", junit, "-o", str(suite / "result.json"), *self.lull_flags]
        lit = [self.lit, "-q", "--xunit-xml-output", junit, str(suite)]
        ctest = ["ctest", "-Q", "--output-junit", junit, "--test-dir", str(suite)]
        if runner in ("lull-ctest", "lull-exec", "ctest-repeat"):
            launcher = [lull, "exec", *self.lull_flags, "--"] if runner == "lull-exec" else []
            write_ctest_suite(suite, launcher, commands)
        else:
            write_lit_suite(suite, runner, commands)
        return {"timing-sensitive": [*ours, str(suite)],
                "deflake": [*ours, "--deflake", str(suite)],
                "lull-ctest": [*ours, "--deflake", "--ctest", str(suite)],
                "lull-exec": ctest,
                "lit": lit,
                "lit-retries": [*lit, "--max-retries-per-test", "2"],
                "ctest-repeat": [*ctest, "--repeat", "until-pass:3"]}[runner]

    def run(self, runner: str, where: str, prefix: list[str], cases: list[Case]) -> list[Outcome]:
        suite = Path(tempfile.mkdtemp(dir=self.folder, prefix=f"{where}-{runner}-"))
        suite.chmod(0o777)
        tests = [(case.name, case.command) for case in cases]
        if where == "own":
            tests += [("filler", [f"{self.folder}/workload", "crowd", "100000000"])] * OWN_JOBS
        self.shuffler.shuffle(tests)
        command = self.prepare(runner, suite, {f"{place:04}_{name}": words
                                               for place, (name, words) in enumerate(tests)})
        bus = {name: os.environ[name] for name in ("XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS")
               if name in os.environ}
        done = subprocess.run([*prefix, *command, f"-j{OWN_JOBS if where == 'own' else CPUS}"],
                              check=False, capture_output=True, text=True, errors="replace",
                              stdin=subprocess.DEVNULL, cwd=suite,
                              env={"PATH": os.defpath, "LULL_LOCK_DIR": str(self.folder), **bus})
        if not (suite / "junit.xml").exists() or not all(case.runs() for case in cases):
            raise SystemExit(f"{shlex.join(command)} did not run all tests:\n"
                             f"{done.stdout}{done.stderr}")
        results, reasons = read_junit(suite / "junit.xml"), read_reasons(suite / "result.json")
        if any(red for red, _ in results.values()) != bool(done.returncode):
            self.disagreements.append(f"{runner}, {where}: exit status {done.returncode} is at odds "
                                      f"with {suite.name}/junit.xml")
        return [Outcome(runner, where, case, results[case.name][0], case.runs(),
                        results[case.name][1], reasons.get(case.name, "")) for case in cases]

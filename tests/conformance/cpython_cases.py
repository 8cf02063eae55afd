"""Lists or runs the cases of CPython's installed test suite. The interpreter under test runs this.

Usage: cpython_cases.py list MODULE...
       cpython_cases.py run RESULTS CASE...

RESULTS gets a line for each case as soon as it ends, so that a crash or a hang loses no result.
"""
from __future__ import annotations

import faulthandler
import importlib
import sys
import time
import unittest
from collections.abc import Iterator


def flatten(suite: unittest.TestSuite | unittest.TestCase) -> Iterator[unittest.TestCase]:
    if isinstance(suite, unittest.TestCase):
        yield suite
    else:
        for part in suite:
            yield from flatten(part)


def load(module: str) -> list[unittest.TestCase]:
    return list(flatten(unittest.defaultTestLoader.loadTestsFromModule(
        importlib.import_module(f"test.{module}"))))


def name_of(case: unittest.TestCase) -> str:
    return case.id().removeprefix("test.")


def run(results: str, names: list[str]) -> None:
    modules = {name.rsplit(".", 2)[0] for name in names}
    cases = {name_of(case): case for module in modules for case in load(module)}
    for name in names:
        print(f"\n=== {name}", flush=True)
        result, start = unittest.TestResult(), time.monotonic()
        unittest.TestSuite([cases[name]]).run(result)
        for _, trace in result.errors + result.failures:
            print(trace, flush=True)
        end = ("failed" if not result.wasSuccessful() else "skipped" if result.skipped else "passed")
        with open(results, "a") as file:
            print(name, end, time.monotonic() - start, file=file)


def main() -> None:
    # Unset, this would enable every resource, the network among them.
    setattr(importlib.import_module("test.support"), "use_resources", [])
    faulthandler.enable()
    if sys.argv[1] == "list":
        print(*dict.fromkeys(name_of(case) for module in sys.argv[2:] for case in load(module)),
              sep="\n")
    else:
        run(sys.argv[2], sys.argv[3:])


if __name__ == "__main__":
    main()

"""Formats that configs define in Python, for bridge.py. They need lit's own package.

The bridge finds the tests and pickles them, as lit does for its workers. A Python that belongs to
one of lull's workers loads them once, and executes those that it is asked for.
"""
from __future__ import annotations

import importlib.util
import json
import os
import pickle
import re
import shlex
import sys
import tempfile
import traceback
from typing import Any


def updaters() -> list[Any]:
    """lit's own, for --update-tests; they came with lit 22."""
    if not importlib.util.find_spec("lit.DiffUpdater"):
        return []
    return [importlib.import_module("lit.DiffUpdater").diff_test_updater]


class Finder:
    def __init__(self, runner: Any) -> None:
        self.runner = runner
        self.suites: dict[int, Any] = {}
        self.tests: list[Any] = []
        self.store = tempfile.TemporaryFile()

    def find(self, root: Any, config: Any, request: dict[str, Any]) -> list[Any]:
        """The tests of a folder or a file. They are the last of self.tests."""
        lit = sys.modules["lit"]
        if id(root) not in self.suites:
            suite = lit.Test.TestSuite(root.name, request["source_root"], request["exec_root"], root)
            suite.test_times = {}
            self.suites[id(root)] = suite
        suite, test_format = self.suites[id(root)], config.test_format
        place = suite, tuple(part for part in request["path"].split("/") if part)
        if not request["is_file"]:
            found = list(test_format.getTestsInDirectory(*place, self.runner, config))
        elif config.standalone_tests or not hasattr(test_format, "getTestsForPath"):
            found = [lit.Test.Test(*place, config)]
        else:
            found = list(test_format.getTestsForPath(*place, self.runner, config))
        self.tests += found
        return found

    def save(self) -> str:
        """Returns the path by which other processes can read it while this one lives."""
        files = {name: getattr(module, "__file__", None) for name, module in sys.modules.items()}
        try:
            tests: bytes | str = pickle.dumps((self.runner, self.tests))
        except Exception as error:
            tests = (f"the test format cannot be passed to a worker ({error}); as with lit, define "
                     "its classes and functions in a module that the config imports")
        pickle.dump((sys.path, dict(os.environ), os.getcwd(), files, tests), self.store)
        self.store.flush()
        return f"/proc/{os.getpid()}/fd/{self.store.fileno()}"


class KnownFiles:
    """Finds a module that a config loaded from a file, without putting it on sys.path."""

    def __init__(self, files: dict[str, str | None]) -> None:
        self.files = files

    def find_spec(self, name: str, *_: Any) -> Any:
        file = self.files.get(name)
        return importlib.util.spec_from_file_location(name, file) if file else None


class Executor:
    def __init__(self, store: str) -> None:
        with open(store, "rb") as file:
            sys.path[:], self.environment, folder, files, tests = pickle.load(file)
        os.chdir(folder)
        sys.meta_path.append(KnownFiles(files))
        self.problem = tests if isinstance(tests, str) else None
        if not self.problem:
            for name in ("formats", "util", "Test", "TestRunner"):
                __import__(f"lit.{name}")
            self.runner, self.tests = pickle.loads(tests)
            self.runner.maxIndividualTestTime = 0  # lull keeps the time

    def execute(self, request: dict[str, Any]) -> dict[str, Any]:
        if self.problem:
            return {"code": "UNRESOLVED", "reason": self.problem}
        lit = sys.modules["lit"]
        # A format may change the test and its config, which must not reach the next test.
        test = pickle.loads(pickle.dumps(self.tests[request["number"]]))
        test.xfail_not, test.exclude_xfail = request["never_xfail"], request["exclude_xfail"]
        self.set_variables(test.config, dict(entry.split("=", 1) for entry in request["variables"]))
        try:
            result = test.config.test_format.execute(test, self.runner)
            test.setResult(lit.Test.Result(*result) if isinstance(result, tuple) else result)
            return {**describe(test.result), "parts": parts_of(test)}
        except (Exception, SystemExit) as error:
            return {"code": "UNRESOLVED",
                    "reason": plain(f"its format raised {type(error).__name__}: {error}"),
                    "output": plain(f"Exception during script execution:\n{traceback.format_exc()}")}
        finally:
            sys.stdout.flush()

    def set_variables(self, config: Any, variables: dict[str, str]) -> None:
        os.environ.clear()
        os.environ.update({**self.environment, **variables})
        config.environment.update(variables)
        if "LD_PRELOAD" in variables:  # libc++'s executor starts a test with no variables
            words = " ".join(shlex.quote(f"{name}={value}") for name, value in variables.items())
            config.substitutions = [(name, f"{text} env {words} " if name == "%{exec}" else text)
                                    for name, text in config.substitutions]


def plain(value: object) -> str:
    """Text that can be sent: any bytes, but no NUL."""
    data = value if isinstance(value, bytes) else str(value).encode("utf-8", "backslashreplace")
    return os.fsdecode(data.replace(b"\0", b"\\0"))


def as_json(value: object) -> str:
    try:
        return json.dumps(value, allow_nan=False)
    except ValueError:
        return "null"


def describe(result: Any) -> dict[str, Any]:
    output, code = plain(result.output or ""), result.code
    ending = re.search(r"^Exit Code: (-?\d{1,9})$", output, re.MULTILINE)
    status = int(ending[1]) if ending else int(code.isFailure)
    reason = f"its format gave {code.name}"
    if ending and status:
        reason = f"a command exited with status {status}"
    elif code.name in ("UNSUPPORTED", "UNRESOLVED", "EXCLUDED") and output.strip():
        reason = output.strip().splitlines()[0]
    if ending and ending.start() == 0:  # lull writes that line itself
        output = output[ending.end():].lstrip("\n")
    return {"code": plain(code.name), "label": plain(code.label), "fails": bool(code.isFailure),
            "output": output, "status": status, "reason": reason,
            "elapsed": float(result.elapsed or 0),
            "metrics": [[plain(name), as_json(value.todata())]
                        for name, value in result.metrics.items()]}


def parts_of(test: Any) -> list[dict[str, Any]]:
    """Its micro results, or the cases of a shard that a subclass of GoogleTest made."""
    report = getattr(test, "gtest_json_file", None)
    if not (report and os.path.exists(report)):
        return [{"name": plain(name), **describe(result)}
                for name, result in test.result.microResults.items()]
    cases, _ = test.config.test_format.post_process_shard_results([test], [test])
    return [{"name": "", "code": "EXCLUDED", "is_case": True}] + [
        {"name": plain("/".join(case.path_in_suite)), "is_case": True, **describe(case.result)}
        for case in cases if case is not test]

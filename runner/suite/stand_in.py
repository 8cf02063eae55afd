"""The `lit` package where it is not installed: what the configs of ShTest suites commonly use."""
from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Iterable

__version__ = "22.0.0"
__versioninfo__ = (22, 0, 0)


class TestFormat:
    """A class of its own with one of these methods needs the real package."""

    execute = getTestsInDirectory = getTestsForPath = None

    def __init__(self, *arguments: object, **options: object) -> None:
        pass


class ShTest(TestFormat):
    def __init__(self, execute_external: bool = False,
                 extra_substitutions: Iterable[tuple[str, str]] = (),
                 preamble_commands: Iterable[str] = ()) -> None:
        self.execute_external = execute_external
        self.extra_substitutions = list(extra_substitutions)
        self.preamble_commands = list(preamble_commands)


class GoogleTest(TestFormat):
    def __init__(self, test_sub_dirs: object, test_suffix: str, run_under: object = (),
                 test_prefix: str | None = None) -> None:
        self.test_sub_dirs = str(test_sub_dirs).split(";")
        self.test_suffixes = {test_suffix, f"{test_suffix}.py"}
        self.test_prefixes = {test_prefix} if test_prefix else None
        self.run_under = run_under


class SubstituteCaptures(str):
    """A replacement in which \\1 stands for a group of the pattern."""


def which(command: str, paths: str | None = None) -> str | None:
    import shutil
    found = shutil.which(command, path=None if paths is None else paths or os.defpath)
    return found and os.path.normpath(found)


def pythonize_bool(value: object) -> bool:
    if not isinstance(value, str):
        return bool(value)
    truth = {"1": True, "on": True, "true": True, "yes": True,
             "0": False, "off": False, "false": False, "no": False, "": False}.get(value.lower())
    if truth is None:
        raise ValueError(f"{value!r} is neither true nor false")
    return truth


def execute_command(command: Any, **options: Any) -> tuple[str, str, int]:
    import subprocess
    options["timeout"] = options.get("timeout") or None
    options["input"] = options.get("input") or ""
    done = subprocess.run(command, capture_output=True, errors="replace", check=False, **options)
    return done.stdout, done.stderr, done.returncode


def provide(name: str, **members: object) -> None:
    module = globals()[name] = sys.modules[f"lit.{name}"] = type(sys)(f"lit.{name}")
    vars(module).update(members)


def report_misses(on_miss: Any) -> None:
    """Calls it before a module or a name of lit's turns out to be missing here."""
    class Watch:
        def find_spec(self, name: str, *_: object) -> None:
            if name.startswith("lit."):
                on_miss()

    def lookup_in(module: str) -> Any:
        def lookup(name: str) -> None:
            if not name.startswith("__"):
                on_miss()
            raise AttributeError(f"module '{module}' has no attribute '{name}'")
        return lookup

    sys.meta_path.insert(0, Watch())
    for name, module in sys.modules.items():
        if name.partition(".")[0] == "lit":
            vars(module).update(__getattr__=lookup_in(name), __path__=[])


provide("formats", TestFormat=TestFormat, ShTest=ShTest, GoogleTest=GoogleTest,
        **{name: type(name, (TestFormat,), {}) for name in ("FileBasedTest", "ExecutableTest")})
provide("util", which=which, pythonize_bool=pythonize_bool, executeCommand=execute_command,
        make_word_regex=lambda word: rf"\b{word}\b", abs_path_preserve_drive=os.path.realpath,
        usable_core_count=lambda: len(os.sched_getaffinity(0)),
        usePlatformSdkOnDarwin=lambda config, lit_config: None)
provide("TestingConfig", SubstituteCaptures=SubstituteCaptures)
provide("Test")
provide("TestRunner")

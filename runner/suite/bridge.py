"""Evaluates lit's Python configs for lull, which runs this with `python3 -c`.

argv[1] is a socket, on which each request and each reply is one line of JSON. Every string there
holds one byte in each character, so that any file name gets across. argv[2] is the source of the
stand-in for the `lit` package. Start-up time counts: import nothing that can wait.
"""
from __future__ import annotations

import json
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn


class Refusal(BaseException):
    """Ends a request with a message. A config's `except Exception` does not catch it."""


class Config:
    """`config` in a config file."""

    def __init__(self, environment: dict[str, str], features: list[str]) -> None:
        self.parent: Config | None = None
        self.name = "<unnamed>"
        self.environment = environment
        self.available_features = set(features)
        self.limit_to_features: set[str] = set()
        self.suffixes: set[str] = set()
        self.excludes: set[str] = set()
        self.substitutions: list[tuple[str, Any]] = []
        self.test_format: Any = None
        self.test_source_root = self.test_exec_root = None
        self.parallelism_group: Any = None
        self.recursiveExpansionLimit: int | None = None
        self.unsupported = self.standalone_tests = False
        self.pipefail = True

    @property
    def root(self) -> Config:
        return self.parent.root if self.parent else self

    def load_from_path(self, path: str, lit_config: Runner) -> None:
        lit_config.load_config(self, path)


class Runner:
    """`lit_config` in a config file."""

    progname = "lull"
    isWindows = per_test_coverage = update_tests = gtest_sharding = False
    maxIndividualTestTimeIsSupported = (True, "")

    def __init__(self, options: dict[str, Any]) -> None:
        self.params = dict(entry.split("=", 1) for entry in options["params"])
        self.path: list[str] = options["path"]
        self.valgrindArgs: list[str] = options["valgrind"]
        self.useValgrind = bool(self.valgrindArgs)
        self.valgrindLeakCheck = "vg_leak" in options["features"]
        self.noExecute: bool = options["no_execute"]
        self.debug: bool = options["debug"]
        self.diagnostic_level: str = options["diagnostic_level"]
        self.maxIndividualTestTime = self.numErrors = self.numWarnings = 0
        self.parallelism_groups: dict[Any, int | None] = {}
        self.test_updaters: list[Any] = []

    def load_config(self, config: Config, path: str) -> Config:
        path = os.fspath(path)
        self.dbg(f"loading {path}")
        with open(path, "rb") as file:
            code = compile(file.read(), path, "exec", dont_inherit=True)
        captures = sys.modules["lit.TestingConfig"].SubstituteCaptures
        try:
            exec(code, {"config": config, "lit_config": self, "os": os, "sys": sys,
                        "SubstituteCaptures": captures, "__file__": path, "__name__": "lit.cfg"})
        except SystemExit as request:
            if request.args:  # a bare exit() only ends this file
                raise
        # A later file may count on these types, whatever this one assigned.
        config.suffixes, config.excludes = set(config.suffixes), set(config.excludes)
        config.environment = dict(config.environment)
        config.substitutions = list(config.substitutions)
        return config

    def substitute(self, text: str) -> str:
        try:
            return text % self.params
        except KeyError as missing:
            raise Refusal(f"{caller(2)}: give -D {missing.args[0]}=VALUE") from None

    def getBashPath(self) -> str:
        which = sys.modules["lit.util"].which
        return str(which("bash", os.pathsep.join(self.path)) or which("bash") or "")

    def diagnostic_level_enabled(self, kind: str) -> bool:
        levels = ["fatal", "error", "warning", "note"]
        if kind == "debug":
            return self.debug
        return levels.index(kind) <= levels.index(self.diagnostic_level)

    def _say(self, kind: str, message: str) -> None:
        if self.diagnostic_level_enabled(kind):
            place = "" if kind == "debug" else caller(3) + ": "
            print(f"lull: {place}{kind}: {message}", file=sys.stderr)

    def dbg(self, message: str) -> None:
        self._say("debug", message)

    def note(self, message: str) -> None:
        self._say("note", message)

    def warning(self, message: str) -> None:
        self.numWarnings += 1
        self._say("warning", message)

    def error(self, message: str) -> None:
        self.numErrors += 1
        self._say("error", message)

    def fatal(self, message: str) -> NoReturn:
        raise Refusal(f"{caller(2)}: {message}")


class Test:
    """What a `parallelism_group` function is given."""

    def __init__(self, config: Config, request: dict[str, Any]) -> None:
        self.config = config
        self.path_in_suite = tuple(request["path"].split("/"))
        self.file_path = None
        self.getFullName = lambda: f"{request['suite']} :: {request['path']}"
        self.getFilePath = self.getSourcePath = lambda: request["source"]
        self.getExecPath = lambda: request["exec"]


def caller(depth: int) -> str:
    frame = sys._getframe(depth)
    return f"{frame.f_code.co_filename}:{frame.f_lineno}"


def import_lit() -> None:
    """Configs count on lit's modules being loaded already."""
    try:
        for name in ("formats", "util", "Test", "TestingConfig"):
            __import__(f"lit.{name}")
    except ImportError:
        stand_in = sys.modules["lit"] = type(sys)("lit")
        exec(sys.argv[2], vars(stand_in))


def foreign_format(test_format: Any) -> str | None:
    """The name of a format that would find or run tests differently from ShTest."""
    kind, plain = type(test_format), sys.modules["lit.formats"].ShTest
    methods = ("execute", "getTestsInDirectory", "getTestsForPath")
    if test_format is None or isinstance(test_format, plain) and all(
            getattr(kind, name, None) is getattr(plain, name, None) for name in methods):
        return None
    return kind.__name__


def whole_number(owner: object, name: str, unset: int) -> int:
    value = getattr(owner, name, None)
    if value is not None and not (isinstance(value, int) and value >= 0):
        raise ValueError(f"{name} must be a whole number, not {value!r}")
    return unset if value is None else int(value)


def group_name(group: object) -> str:
    return "" if group is None else str(group)


def describe(config: Config) -> dict[str, Any]:
    test_format, group = config.test_format, config.parallelism_group
    substitutions = [*getattr(test_format, "extra_substitutions", ()), *config.substitutions]
    return {
        "name": str(config.name),
        "source_root": str(config.test_source_root or ""),
        "exec_root": str(config.test_exec_root or ""),
        "foreign_format": foreign_format(test_format),
        "suffixes": [str(suffix) for suffix in config.suffixes if test_format],
        "excludes": [str(name) for name in config.excludes],
        "standalone": bool(config.standalone_tests),
        "environment": [f"{name}={value}" for name, value in config.environment.items()],
        "features": sorted(map(str, config.available_features)),
        "required_features": sorted(map(str, config.limit_to_features)),
        "preamble": [str(line) for line in getattr(test_format, "preamble_commands", ())],
        "substitutions": [[str(pattern), str(text), type(text).__name__ == "SubstituteCaptures"]
                          for pattern, text in substitutions],
        "recursion_limit": whole_number(config, "recursiveExpansionLimit", -1),
        "retries": whole_number(config, "test_retry_attempts", -1),
        "unsupported": bool(config.unsupported),
        "pipefail": bool(config.pipefail),
        "external_shell": bool(getattr(test_format, "execute_external", False)),
        "group": None if callable(group) else group_name(group),
    }


class Bridge:
    """A request names one of these methods."""

    def start(self, request: dict[str, Any]) -> dict[str, Any]:
        import_lit()
        self.options = request
        self.runner = Runner(request)
        self.configs: list[Config] = []
        return {}

    def load(self, request: dict[str, Any]) -> dict[str, Any]:
        """A suite's config, or a local one on a copy of `parent`."""
        if request["parent"] is None:
            environment = dict(entry.split("=", 1) for entry in self.options["environment"])
            config = Config(environment, self.options["features"])
        else:
            import copy
            config = copy.deepcopy(self.configs[request["parent"]])
        self.configs.append(self.runner.load_config(config, request["file"]))
        return {"id": len(self.configs) - 1, **describe(config)}

    def group(self, request: dict[str, Any]) -> dict[str, Any]:
        config = self.configs[request["id"]]
        return {"group": group_name(config.parallelism_group(Test(config, request)))}

    def finish(self, request: dict[str, Any]) -> dict[str, Any]:
        """What configs set for the whole run."""
        if self.runner.numErrors:
            raise Refusal(f"the Python configs reported {self.runner.numErrors} error(s)")
        if self.runner.per_test_coverage:
            raise Refusal("lit_config.per_test_coverage is not supported")
        limits = self.runner.parallelism_groups.items()
        return {"timeout": whole_number(self.runner, "maxIndividualTestTime", 0),
                "groups": [[group_name(group), int(limit)]
                           for group, limit in limits if limit is not None]}


def explain(error: BaseException, file: str) -> str:
    """The exception after the innermost file and line, then the lines that led there."""
    import traceback
    frames = traceback.extract_tb(error.__traceback__)
    places = [f"{frame.filename}:{frame.lineno}" for frame in frames if frame.filename[0] != "<"]
    text = str(error)
    if isinstance(error, SyntaxError):
        places.append(f"{error.filename}:{error.lineno}")
        text = error.msg
    lines = [f"{places.pop() if places else file}: {type(error).__name__}: {text}"]
    lines += [f"  called from {place}" for place in reversed(places)]
    if (isinstance(error, (ImportError, AttributeError)) and "'lit" in text
            and not hasattr(sys.modules.get("lit"), "__file__")):
        lines.append("  this config needs lit's own Python package: install it, or put the "
                     "folder that holds it on PYTHONPATH")
    return "\n".join(lines)


def recode(value: Any, change: Any) -> Any:
    if isinstance(value, dict):
        return {key: recode(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [recode(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


def serve(socket: int) -> None:
    bridge = Bridge()
    os.set_inheritable(socket, False)
    with open(socket, "rb") as requests, open(socket, "wb", closefd=False) as replies:
        for line in requests:
            request = recode(json.loads(line), lambda text: os.fsdecode(text.encode("latin-1")))
            try:
                reply = getattr(bridge, request["do"])(request)
            except Refusal as refusal:
                reply = {"error": str(refusal)}
            except (Exception, SystemExit) as error:
                reply = {"error": explain(error, request.get("file", "a Python config"))}
            sys.stdout.flush()
            reply = recode(reply, lambda text: os.fsencode(text).decode("latin-1"))
            replies.write(json.dumps(reply).encode() + b"\n")
            replies.flush()


if __name__ == "__main__":
    try:
        serve(int(sys.argv[1]))
    except (KeyboardInterrupt, ConnectionError):
        pass

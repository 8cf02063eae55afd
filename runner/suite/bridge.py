"""Evaluates lit's Python configs for lull, which runs this with `python3 -c`.

The arguments are those of python_command in python.c. On the socket, each request and each reply is
one line of JSON. Every string there holds one byte in each character, so that any file name gets
across. Start-up time counts: import nothing that can wait.
"""
from __future__ import annotations

import json
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn


SOURCES = ("stand_in", "locate", "foreign")
LOADED_FILES: list[str] = []
NEEDS_LIT = ("needs lit's own Python package, and none was found: put lit on PATH, or the folder "
             "that holds the package on PYTHONPATH")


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
    """`lit_config` in a config file, with what the package of lit 14 to 22 reads there."""

    progname = "lull"
    isWindows = echo_all_commands = False
    bashPath = None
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
        self.quiet = self.diagnostic_level != "note"
        self.maxIndividualTestTime = self.numErrors = self.numWarnings = 0
        self.parallelism_groups: dict[Any, int | None] = {}
        self.test_updaters: list[Any] = []
        self.per_test_coverage: bool = options["per_test_coverage"]
        self.update_tests: bool = options["update_tests"]
        self.gtest_sharding: bool = options["gtest_sharding"]
        self.order: str = options["order"]
        self.maxRetriesPerTest: int | None = options["retries"] or None
        self.config_prefix: str = options["prefix"]
        self.config_names, self.site_config_names, self.local_config_names = (
            [f"{self.config_prefix}.{kind}cfg{ending}" for ending in (".py", "")]
            for kind in ("", "site.", "local."))

    def load_config(self, config: Config, path: str) -> Config:
        path = os.fspath(path)
        self.dbg(f"loading {path}")
        LOADED_FILES.append(path)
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


def embedded(source: str, name: str = "") -> Any:
    """One of SOURCES as a module, which is made on first use."""
    name = name or f"lull_{source}"
    if name not in sys.modules:
        module = sys.modules[name] = type(sys)(name)
        exec(sys.argv[3 + SOURCES.index(source)], vars(module))
    return sys.modules[name]


def import_lit(on_miss: Any) -> None:
    """Configs count on lit's modules being loaded already."""
    try:
        for name in ("formats", "util", "Test", "TestingConfig"):
            __import__(f"lit.{name}")
    except ImportError:
        sys.modules.pop("lit", None)
        embedded("stand_in", "lit").report_misses(on_miss)


def has_real_lit() -> bool:
    return "__file__" in vars(sys.modules["lit"])


def format_name(test_format: Any, runner: Runner) -> str:
    """One of lull's own, unless this would find or run tests differently."""
    methods = ("execute", "getTestsInDirectory", "getTestsForPath", "get_num_tests", "prepareCmd")
    if test_format is None:
        return "shtest"
    for name, own in (("ShTest", "shtest"), ("GoogleTest", "googletest"),
                      ("ExecutableTest", "executable")):
        plain = getattr(sys.modules["lit.formats"], name)
        if isinstance(test_format, plain) and all(
                getattr(type(test_format), method, None) is getattr(plain, method, None)
                and method not in vars(test_format) for method in methods):
            return "python" if own == "shtest" and runner.update_tests else own
    return "python"


def describe_googletest(test_format: Any) -> dict[str, Any]:
    run_under = getattr(test_format, "run_under", [])
    if isinstance(run_under, str):
        import shlex
        run_under = shlex.split(run_under)
    return {"subfolders": list(test_format.test_sub_dirs),
            "suffixes": sorted(test_format.test_suffixes),
            "prefixes": sorted(getattr(test_format, "test_prefixes", None) or ()),
            "run_under": [str(word) for word in run_under or ()], "python": sys.executable}


def whole_number(owner: object, name: str, unset: int) -> int:
    value = getattr(owner, name, None)
    if value is not None and not (isinstance(value, int) and value >= 0):
        raise ValueError(f"{name} must be a whole number, not {value!r}")
    return unset if value is None else int(value)


def group_name(group: object) -> str:
    return "" if group is None else str(group)


def describe(config: Config, kind: str) -> dict[str, Any]:
    test_format, group = config.test_format, config.parallelism_group
    substitutions = [*getattr(test_format, "extra_substitutions", ()), *config.substitutions]
    return {
        "name": str(config.name),
        "source_root": str(config.test_source_root or ""),
        "exec_root": str(config.test_exec_root or ""),
        "format": kind,
        **({"googletest": describe_googletest(test_format)} if kind == "googletest" else {}),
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

    def __init__(self) -> None:
        self.environment, self.folder = dict(os.environ), os.getcwd()
        self.requests: list[dict[str, Any]] = []  # those that another Python would have to repeat
        self.has_searched = False
        self.configs: list[Config] = []
        self.roots: list[Config] = []  # of each config's suite
        self.finder: Any = None
        self.executor: Any = None

    def start(self, request: dict[str, Any]) -> dict[str, Any]:
        import_lit(self.move_to_real_lit)
        self.options = request
        self.runner = Runner(request)
        if self.runner.update_tests and has_real_lit():
            self.runner.test_updaters = embedded("foreign").updaters()
        return {}

    def move_to_real_lit(self) -> None:
        """If lit's package can be found, becomes its Python and answers the request from there."""
        if self.has_searched or has_real_lit() or not self.configs:
            return
        self.has_searched = True
        found = embedded("locate").find_lit(self.configs[-1], LOADED_FILES, sys.executable)
        if not found:
            return
        import tempfile
        interpreter = sys.executable if self.environment.get("LULL_PYTHON") else found[0]
        self.runner.dbg(f"starting again with {interpreter} and the lit in {found[1]}")
        past = tempfile.TemporaryFile("w+")
        json.dump([found[1], [*self.requests, self.request]], past)
        past.seek(0)
        for descriptor in (past.fileno(), int(sys.argv[2])):
            os.set_inheritable(descriptor, True)
        sys.stdout.flush()
        os.chdir(self.folder)
        arguments = [*sys.argv[1:-1], str(past.fileno()), sys.argv[-1]]
        os.execve(interpreter, [interpreter, "-c", sys.argv[1], *arguments], self.environment)

    def resume(self, descriptor: int) -> dict[str, Any]:
        """The other side of move_to_real_lit. Returns the reply that is owed."""
        with open(descriptor) as past:
            folder, requests = json.load(past)
        if folder not in sys.path:
            sys.path.insert(0, folder)
        self.has_searched = True
        for request in requests:
            reply = self.answer(request)
            if "error" in reply:
                break
        return reply

    def answer(self, request: dict[str, Any]) -> dict[str, Any]:
        self.request = request
        try:
            return dict(getattr(self, request["do"])(request))
        except Refusal as refusal:
            return {"error": str(refusal)}
        except (Exception, SystemExit) as error:
            return {"error": explain(error, request.get("file", "a Python config"))}
        finally:
            if request["do"] in ("start", "load"):
                self.requests.append(request)

    def site_config_for(self, file: str) -> str:
        """As llvm-lit does, leads from a config among the sources to that of the build."""
        if ".site.cfg" in os.path.basename(file):
            return file
        sites: list[str] = embedded("locate").site_configs(file, self.folder)
        if len(sites) > 1:
            raise Refusal(f"{file} has several builds; start lull in one of them, or name the "
                          f"test in its build folder: {', '.join(sites)}")
        return sites[0] if sites else file

    def load(self, request: dict[str, Any]) -> dict[str, Any]:
        """A suite's config, or a local one on a copy of `parent`."""
        file, parent = request["file"], request["parent"]
        if parent is None:
            environment = dict(entry.split("=", 1) for entry in self.options["environment"])
            config, file = Config(environment, self.options["features"]), self.site_config_for(file)
        else:
            import copy
            config = copy.deepcopy(self.configs[parent])
        self.configs.append(config)
        self.roots.append(config if parent is None else self.roots[parent])
        self.runner.load_config(config, file)
        kind = format_name(config.test_format, self.runner)
        if kind == "python":
            self.move_to_real_lit()
        return {"id": len(self.configs) - 1, **describe(config, kind)}

    def find(self, request: dict[str, Any]) -> dict[str, Any]:
        config = self.configs[request["id"]]
        if not has_real_lit():
            user = "--update-tests" if self.runner.update_tests else "the test format"
            raise Refusal(f"{os.path.join(request['source_root'], request['path'])}: {user} "
                          f"({type(config.test_format).__name__}) {NEEDS_LIT}")
        self.finder = self.finder or embedded("foreign").Finder(self.runner)
        first = len(self.finder.tests)
        group = config.parallelism_group
        return {"tests": [
            {"number": number, "path": "/".join(test.path_in_suite),
             "file": str(test.getFilePath()),
             "group": group_name(group(test) if callable(group) else group)}
            for number, test in enumerate(
                self.finder.find(self.roots[request["id"]], config, request), first)]}

    def execute(self, request: dict[str, Any]) -> dict[str, Any]:
        """In a worker's Python."""
        self.executor = self.executor or embedded("foreign").Executor(request["store"])
        return dict(self.executor.execute(request))

    def group(self, request: dict[str, Any]) -> dict[str, Any]:
        config = self.configs[request["id"]]
        return {"group": group_name(config.parallelism_group(Test(config, request)))}

    def finish(self, request: dict[str, Any]) -> dict[str, Any]:
        """What configs set for the whole run."""
        if self.runner.numErrors:
            raise Refusal(f"the Python configs reported {self.runner.numErrors} error(s)")
        limits = self.runner.parallelism_groups.items()
        return {"timeout": whole_number(self.runner, "maxIndividualTestTime", 0),
                "per_test_coverage": bool(self.runner.per_test_coverage),
                "interpreter": sys.executable, "store": self.finder.save() if self.finder else "",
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
    if isinstance(error, (ImportError, AttributeError)) and "'lit" in text and not has_real_lit():
        lines.append(f"  this config {NEEDS_LIT}")
    elif isinstance(error, AttributeError) and "'Config'" in text and ".site.cfg" not in file:
        lines.append("  if a site config sets this, start lull in the build folder, or name the "
                     "test there")
    return "\n".join(lines)


def recode(value: Any, change: Any) -> Any:
    if isinstance(value, dict):
        return {key: recode(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [recode(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


def serve(socket: int) -> None:
    bridge = Bridge()
    if socket == 0:  # a worker's: the tests must not read it
        socket = os.dup(0)
        with open(os.devnull) as nothing:
            os.dup2(nothing.fileno(), 0)
    os.set_inheritable(socket, False)
    with open(socket, "rb") as requests, open(socket, "wb", closefd=False) as replies:
        def send(reply: dict[str, Any]) -> None:
            sys.stdout.flush()
            reply = recode(reply, lambda text: os.fsencode(text).decode("latin-1"))
            replies.write(json.dumps(reply).encode() + b"\n")
            replies.flush()

        if len(sys.argv) > 4 + len(SOURCES):
            send(bridge.resume(int(sys.argv[-2])))
        for line in requests:
            request = recode(json.loads(line), lambda text: os.fsdecode(text.encode("latin-1")))
            send(bridge.answer(request))


if __name__ == "__main__":
    try:
        serve(int(sys.argv[2]))
    except (KeyboardInterrupt, ConnectionError):
        pass

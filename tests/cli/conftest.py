"""The `project` fixture: a scratch folder to write suites into and run lull in."""
import json
import os
import signal
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
LULL = os.environ.get("LULL", str(ROOT / "build/lull"))

# A job in the background, or under nohup, ignores these, and so would every lull that it starts.
for number in signal.SIGINT, signal.SIGQUIT, signal.SIGHUP:
    if signal.getsignal(number) == signal.SIG_IGN:
        signal.signal(number, lambda *_: None)


class Run:
    """A finished lull process, and its JSON report if it wrote one."""

    def __init__(self, done, report):
        self.status = done.returncode
        self.out = done.stdout
        self.err = done.stderr
        self.report = report
        self.tests = {t["name"].split(" :: ", 1)[-1]: t for t in (report or {}).get("tests", [])}
        self.codes = {path: test["code"] for path, test in self.tests.items()}

    @property
    def test(self):
        """The run's only test."""
        assert len(self.tests) == 1, self
        return next(iter(self.tests.values()))

    def __repr__(self):
        return f"exit {self.status}\n{self.out}\n{self.err}"


class Project:
    def __init__(self, path):
        self.path = path
        dropped = ("LIT_", "LULL_", "OMP_", "MAKE", "MFLAGS", "NO_COLOR")
        self.env = {k: v for k, v in os.environ.items() if not k.startswith(dropped)}
        self.env["LULL_PYTHON"] = sys.executable  # python3 may be older
        # Reservations of its own, so that tests running side by side never wait for each other.
        self.env["LULL_LOCK_DIR"] = str(path)

    def write(self, name, content, executable=False):
        """Text is dedented; bytes are written as they are."""
        file = self.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            content = textwrap.dedent(content).lstrip("\n").encode()
        file.write_bytes(content)
        if executable:
            file.chmod(0o755)
        return file

    def suite(self, tests, ini=""):
        """Writes the suite `demo`, of the given {name: content}, into the folder `suite`."""
        header = "[suite]\nname = demo\nsuffixes = .test .c\n"
        self.write("suite/lull.ini", header + textwrap.dedent(ini))
        for name, content in tests.items():
            self.write(f"suite/{name}", content)

    def start(self, *args, env=None, prefix=(), **options):
        """Starts lull with exactly these arguments."""
        options = {"cwd": self.path, "stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE,
                   "stderr": subprocess.PIPE, "encoding": "utf-8", "errors": "replace", **options}
        return subprocess.Popen([*prefix, LULL, *map(str, args)],
                                env={**self.env, **(env or {})}, **options)

    def lull(self, *args, **options):
        """Runs lull with exactly these arguments, and reads result.json if it appears."""
        report = self.path / "result.json"
        report.unlink(missing_ok=True)
        with self.start(*args, **options) as process:
            try:
                out, err = process.communicate(timeout=180)
            except subprocess.TimeoutExpired:
                process.kill()
                raise
        done = subprocess.CompletedProcess(args, process.returncode, out, err)
        for finding in ("AddressSanitizer", "LeakSanitizer", "runtime error:"):
            assert finding not in (err or ""), err
        return Run(done, json.loads(report.read_text("utf-8")) if report.exists() else None)

    def run(self, *args, **options):
        """Runs the folder `suite` with a JSON report, and without waiting for quiet."""
        return self.lull("-o", "result.json", "--max-wait=0", *args, "suite", **options)

    def run_one(self, content, *args, ini="", name="one.test", **options):
        """Runs a suite of one test."""
        self.suite({name: content}, ini)
        return self.run(*args, **options)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)

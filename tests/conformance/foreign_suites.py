"""Other projects' test suites, each as a list of cases and the command that runs some of them."""
from __future__ import annotations

import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

ENVIRONMENT = {"PATH": os.defpath, "LANG": "C.UTF-8"}
# A network of the command's own, with only a loopback device. Nothing can leave it, and tests that
# use a fixed port can run side by side.
OWN_NETWORK = ["unshare", "--user", "--map-current-user", "--keep-caps", "--net", "sh", "-c",
               '(PATH=$PATH:/usr/sbin:/sbin; ip link set lo up) && '
               'exec setpriv --inh-caps=-all --ambient-caps=-all "$@"', "sh"]
CPYTHON_MODULES = ["test_time", "test_os", "test_signal", "test_threading", "test_queue",
                   "test_sched", "test_select", "test_poll", "test_epoll", "test_socket",
                   "test_subprocess", "test_asyncio"]
# These look a name up, or use sockets other than loopback and Unix ones.
CPYTHON_LEFT_OUT = re.compile(
    r"test_socket\.(\w*(CAN|ISOTP|J1939|RDS|QIPCRTR|VSOCK|Bluetooth|TIPC|SCTP|UDPLITE|CryptoAPI)|"
    r"General\w+\.test_?(?i:host|sockname|idna|\w*(getaddrinfo|getnameinfo|getfqdn)|interpretercrash))")
# These look a name up, or name an address beyond this host.
LIBUV_LEFT_OUT = re.compile(
    r"get(addr|name)info|multicast|link_local|addrnotavail|^(metrics_pool_events|tcp_connect_timeout|"
    r"tcp_close_while_connecting|threadpool_multiple_event_loops|udp_connect6?|udp_send_hang_loop)$")


@dataclass(frozen=True)
class Result:
    end: str  # passed, skipped, failed, or how it was cut short
    seconds: float


class Suite:
    """A folder of programs, each of which passes by exiting with 0."""

    wrapper: list[str] = []

    def __init__(self, path: Path) -> None:
        self.path, self.name = path.resolve(), path.resolve().name

    def cases(self, prefix: list[str]) -> list[str]:
        """`prefix` runs a command unprivileged."""
        return sorted(path.name for path in self.path.iterdir()
                      if path.is_file() and os.access(path, os.X_OK))

    def batches(self, cases: list[str]) -> list[list[str]]:
        """The cases that share a command."""
        return [[case] for case in cases]

    def prepare(self, cases: list[str], folder: Path) -> list[str]:
        """Returns the command that runs a batch in `folder`."""
        return [str(self.path / cases[0])]

    def finished(self, folder: Path) -> dict[str, Result]:
        """What a command that runs several cases has reported so far."""
        return {}

    def end(self, status: int) -> str:
        """Of the case that was running when the command exited."""
        return "passed" if status == 0 else f"failed with status {status}"

    def output_of(self, case: str, output: str) -> str:
        return output


class Libuv(Suite):
    wrapper = OWN_NETWORK
    SKIP_STATUS = 7

    def __init__(self, runner: Path, source: Path) -> None:
        super().__init__(runner)
        self.name, self.source = "libuv", source

    def cases(self, prefix: list[str]) -> list[str]:
        listing = subprocess.check_output([*prefix, self.path, "--list"], text=True)
        return [name for name in re.findall(r"^\w+", listing, re.MULTILINE)
                if not LIBUV_LEFT_OUT.search(name)]

    def prepare(self, cases: list[str], folder: Path) -> list[str]:
        shutil.copytree(self.source / "test/fixtures", folder / "test/fixtures")
        return [str(self.path), cases[0]]

    def end(self, status: int) -> str:
        return "skipped" if status == self.SKIP_STATUS else super().end(status)


class CPython(Suite):
    wrapper = OWN_NETWORK
    BATCH = 100

    def __init__(self, python: Path, modules: list[str], scratch: Path) -> None:
        super().__init__(python)
        self.name, self.modules = "cpython", modules
        driver = shutil.copy(Path(__file__).with_name("cpython_cases.py"), scratch)
        self.driver = [str(python), "-B", str(driver)]

    def cases(self, prefix: list[str]) -> list[str]:
        listing = subprocess.check_output(
            [*prefix, *self.wrapper, *self.driver, "list", *self.modules], text=True, cwd="/tmp",
            env=ENVIRONMENT)
        # The loader makes up a case for each module that is for another system.
        return [name for name in listing.split()
                if not CPYTHON_LEFT_OUT.match(name) and ".ModuleSkipped." not in name]

    def batches(self, cases: list[str]) -> list[list[str]]:
        modules: dict[str, list[str]] = {}
        for case in cases:
            modules.setdefault(case.rsplit(".", 2)[0], []).append(case)
        return [group[first:first + self.BATCH] for group in modules.values()
                for first in range(0, len(group), self.BATCH)]

    def prepare(self, cases: list[str], folder: Path) -> list[str]:
        return [*self.driver, "run", str(folder / "results"), *cases]

    def finished(self, folder: Path) -> dict[str, Result]:
        path = folder / "results"
        whole_lines = path.read_text().split("\n")[:-1] if path.exists() else []
        return {name: Result(end, float(seconds))
                for name, end, seconds in map(str.split, whole_lines)}

    def end(self, status: int) -> str:
        return f"ended the interpreter with status {status}"

    def output_of(self, case: str, output: str) -> str:
        return output.split(f"\n=== {case}\n")[-1].split("\n=== test_")[0]

"""An installed lull, for the tests of what `make install` ships."""
import shutil
import subprocess
from pathlib import Path

import pytest

from conftest import LULL, ROOT


def needs(*programs):
    missing = [program for program in programs if not shutil.which(program)]
    return pytest.mark.skipif(bool(missing), reason=f"needs {', '.join(missing)}")


class Installed:
    """Stages the binary under test in the project's folder, and puts it on the project's PATH."""

    def __init__(self, project):
        self.project = project
        self.stage = project.path / "stage"
        self.prefix = self.stage / "opt/lull"
        self.make("install")
        project.env["PATH"] = f"{self.prefix}/bin:{project.env['PATH']}"
        project.env["PKG_CONFIG_PATH"] = str(self.prefix / "share/pkgconfig")

    def make(self, target):
        self.run("make", "-C", ROOT, "--old-file", LULL, f"BUILD={Path(LULL).parent}", target,
                 f"DESTDIR={self.stage}", "PREFIX=/opt/lull")

    def run(self, *command, status=0, folder="."):
        """Returns what the command printed, on either stream."""
        done = subprocess.run(list(map(str, command)), cwd=self.project.path / folder, text=True,
                              env=self.project.env, stdin=subprocess.DEVNULL, timeout=300,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        assert done.returncode == status, done.stdout
        return done.stdout

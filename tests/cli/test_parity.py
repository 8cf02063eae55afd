"""A slice of `make parity`."""
import os
import subprocess
import sys

from conftest import LULL, ROOT
from formats import require_googletest


def test_generated_projects_give_the_results_of_their_own_runners(tmp_path):
    require_googletest()
    done = subprocess.run([sys.executable, "-B", ROOT / "tests/parity/parity.py", LULL, "--count=24"],
                          env={**os.environ, "TMPDIR": str(tmp_path)}, capture_output=True, text=True, check=False)
    assert done.returncode == 0 and done.stdout.startswith("0 of 24 "), done.stdout + done.stderr

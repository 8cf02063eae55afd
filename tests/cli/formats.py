"""What the tests of formats share: a GoogleTest program, and lit's own package."""
import fcntl
import glob
import os
import shutil
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent
COMPILER = os.environ.get("CXX", "c++")
LIT = next(filter(None, map(shutil.which, ["/usr/lib/llvm-22/bin/lit", "lit"])), None)
LLVM_CMAKE = sorted(glob.glob("/usr/lib*/llvm*/lib*/cmake/llvm/AddLLVM.cmake"))
# Folders that hold a version of the package. LIT_PACKAGES names more, with colons between.
LIT_PACKAGES = sorted({*glob.glob("/usr/lib/llvm-*/build/utils/lit"), *glob.glob("/usr/lib/llvm-*/utils/lit"),
                       *filter(None, os.environ.get("LIT_PACKAGES", "").split(":"))})
needs_lit = pytest.mark.skipif(not LIT, reason="lit is not installed")


def require_googletest():
    if subprocess.run([COMPILER, "-E", "-x", "c++", "-include", "gtest/gtest_prod.h", os.devnull],
                      capture_output=True, check=False).returncode:
        pytest.skip("GoogleTest is not installed")


def place_cases(project, name):
    """Puts the program of cases.cc there. One run of pytest builds it once, in any worker."""
    shared = project.path.parents[1 if "PYTEST_XDIST_WORKER" in os.environ else 0]
    with open(shared / "cases.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (shared / "cases").exists():
            require_googletest()
            subprocess.run([COMPILER, HERE / "cases.cc", "-o", shared / "cases", "-lgtest", "-pthread"],
                           check=True)
    (project.path / name).parent.mkdir(parents=True, exist_ok=True)
    os.link(shared / "cases", project.path / name)

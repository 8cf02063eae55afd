"""make setup, deb and wheel, and lull-slurm, on systems that stand-ins play."""
import importlib.util
import os
import shutil
import sys
from pathlib import Path

import pytest

from conftest import LULL, ROOT
from installed import Installed, needs

# Runs a job at once. As in Slurm, --export overrides SBATCH_EXPORT, and the last one counts.
SBATCH = """
    #!/bin/bash
    export=${SBATCH_EXPORT:-ALL}
    for word; do
        case $word in
        --export=*) export=${word#*=} ;;
        --output=*) log=${word#*=} ;;
        --*) ;;
        *) break ;;
        esac
        shift
    done
    [[ $export == ALL ]] || clean=(-i PATH=/usr/bin:/bin "LULL_LOCK_DIR=$LULL_LOCK_DIR")
    echo 1
    env "${clean[@]}" SLURM_ARRAY_TASK_ID=1 "$@" >"$log" 2>&1 || [[ $log != */merge.log ]]
    """


@pytest.fixture
def installed(project):
    return Installed(project)


@pytest.mark.parametrize("options, status", [([], 0), (["-s", "--export=NONE"], 1)])
def test_slurm_shards_get_the_environment_unless_told_not_to(project, installed, options, status):
    project.write("stage/opt/lull/bin/sbatch", SBATCH, executable=True)
    project.write("stage/opt/lull/bin/from-a-module", "#!/bin/sh\n", executable=True)
    project.suite({"a.test": "RUN: true", "b.test": "RUN: from-a-module"})
    project.env["SBATCH_EXPORT"] = "NONE"
    said = installed.run("lull-slurm", "-n", "1", *options, "--", "suite", status=status)
    assert f"Passed: {2 - status}" in said


@pytest.mark.parametrize("rhel, pytest_package", [("8", "python3.11-pytest"),
                                                  ("", "python3-pytest")])
def test_setup_with_dnf(project, installed, rhel, pytest_package):
    project.write("bin/rpm", f"""
        #!/bin/sh
        [ "$1" != --eval ] || exec echo {rhel}
        [ "$4" = gcc ] || grep -qsFx "$4" asked && [ "$4" != cmake ]
        """, executable=True)
    project.write("bin/dnf", """
        #!/bin/sh
        [ "$1" = install ] || exec printf '%s disabled\\n' baseos powertools powertools-source
        printf '%s\\n' "$@" >asked
        """, executable=True)
    project.write("bin/sudo", '#!/bin/sh\nexec "$@"\n', executable=True)
    for tool in "awk", "echo", "grep", "id", "printf", "sed":
        (project.path / "bin" / tool).symlink_to(shutil.which(tool))
    said = installed.run("env", f"PATH={project.path}/bin", ROOT / "config/install-packages.sh",
                         ROOT / "config/packages.txt")
    asked = (project.path / "asked").read_text().split()
    assert {"hwloc-devel", "gcc-c++", "make", pytest_package} <= set(asked) and "gcc" not in asked
    assert [word for word in asked if "repo" in word] == ["--enablerepo=powertools"]
    assert not [word for word in asked if word.endswith("-dev")]
    assert said.rstrip().endswith("): cmake")


def test_a_ci_job_does_not_turn_warnings_into_errors(project, installed):
    def commands(variable):
        return installed.run("env", "-u", "WERROR", variable, "make", "-n", "-C", ROOT,
                             f"BUILD={project.path}", f"{project.path}/runner/cli/main.o")

    assert "-Werror" not in commands("CI=true") and "-Werror" in commands("WERROR=1")


@needs("dpkg-deb", "dpkg-shlibdeps")
def test_a_user_without_a_name_can_make_the_deb(project, installed):
    project.write("bin/id", '#!/bin/sh\necho 4242\n[ "$1" = -u ]\n', executable=True)
    project.write("bin/git", "#!/bin/sh\nexit 1\n", executable=True)
    # The real one takes seconds.
    project.write("bin/dpkg-shlibdeps", "#!/bin/sh\necho shlibs:Depends=libc6\n", executable=True)
    shutil.copy(LULL, project.path / "lull")
    package = installed.run("env", "-C", ROOT, "-u", "DEBFULLNAME", "-u", "DEBEMAIL",
                            f"PATH={project.path}/bin:{project.env['PATH']}",
                            "config/package/deb.sh", project.path, "1.2.3").strip()
    assert installed.run("dpkg-deb", "--field", package, "Maintainer").startswith("4242 <4242@")


@pytest.mark.skipif(not all(map(importlib.util.find_spec, ["pip", "wheel"])),
                    reason="needs pip and wheel")
def test_pip_installs_the_wheel(project, installed):
    wheel = installed.run("env", "-C", ROOT, f"PYTHON={sys.executable}", "config/package/wheel.sh",
                          LULL, "1.2.3", project.path).strip()
    installed.run(sys.executable, "-m", "venv", "--without-pip", "--system-site-packages", "venv")
    installed.run("venv/bin/python", "-m", "pip", "install", "--no-index", wheel)
    venv = project.path / "venv"
    assert (venv / "bin/lull").read_bytes() == Path(LULL).read_bytes()
    assert (venv / "include/lull.h").exists()
    assert all(os.access(venv / name, os.X_OK)
               for name in ["bin/lull", "bin/lull-slurm", "share/lull/automake-driver"])
    assert next(venv.rglob("lull-1.2.3.dist-info/LICENSES.txt")).read_text() == \
        installed.run("lull", "--licenses")

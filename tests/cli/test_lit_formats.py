"""lit's other formats, and the ways in which LLVM's builds start lit."""
import base64
import json
import os
import shutil
import subprocess
import sys

import pytest
import rivalry
from conftest import LULL
from formats import HERE, LIT, LIT_PACKAGES, LLVM_CMAKE, needs_lit, place_cases
from rivalry import BUDGET, RIVALLED, build

rival = rivalry.rival

CUSTOM = """
    import os, subprocess, lit.formats, lit.Test
    NOEXE = lit.Test.ResultCode("NOEXE", "Executable Missing", True)

    class Custom(lit.formats.FileBasedTest):
        def getTestsForPath(self, suite, path, lit_config, config):
            for test in super().getTestsForPath(suite, path, lit_config, config):
                for word in open(test.getSourcePath()).read().split():
                    yield lit.Test.Test(suite, (*path, word), config, test.getSourcePath())

        def execute(self, test, lit_config):
            word = test.path_in_suite[-1]
            result = lit.Test.Result(NOEXE if word == "own" else lit.Test.PASS, "said " + word)
            result.addMetric("python", lit.Test.toMetricValue(os.getpid()))
            if word == "micro":
                result.addMicroResult("part", lit.Test.Result(lit.Test.PASS))
            elif word == "raises":
                raise ValueError("odd")
            elif word == "dies":
                os._exit(1)
            elif word == "hangs":
                subprocess.run(["sleep", "600"])
            elif word == "budget" and subprocess.call(["./budget", "0.06"], env=test.config.environment):
                return lit.Test.FAIL, "slow"
            elif word == "leaves":
                subprocess.Popen(["sleep", "600"])
            return result
"""


@pytest.fixture(autouse=True)
def lit_on_path(project):
    project.env.pop("PYTHONPATH", None)
    project.env["PATH"] += f":{os.path.dirname(LIT)}" if LIT else ""


def write_config(project, test_format, more=""):
    project.write("suite/lit.cfg", "import lit.formats\nconfig.name = 'demo'\n"
                  f"config.suffixes = ['.test']\n{more}\nconfig.test_format = {test_format}\n")


def write_custom(project, words):
    project.write("suite/custom.py", CUSTOM)
    project.write("suite/a.test", words)
    write_config(project, "custom.Custom()",
                 "sys.path.insert(0, os.path.dirname(__file__))\nimport custom")


def lit_codes(project, *args, lit=(LIT,)):
    subprocess.run([*lit, "-o", "lit.json", *args, "suite"], cwd=project.path, env=project.env,
                   capture_output=True, check=False)
    return {test["name"].split(" :: ")[1]: test["code"]
            for test in json.loads((project.path / "lit.json").read_text())["tests"]}


@needs_lit
def test_a_custom_format_keeps_its_codes_metrics_and_python(project):
    write_custom(project, "good micro own raises")
    expected = lit_codes(project)
    write_custom(project, "good leaves micro own raises")
    run = project.run("-j1", "--resultdb-output=db.json")
    assert run.status == 1 and run.codes == {**expected, "a.test/leaves": "PASS"}, run
    assert run.codes["a.test/own"] == "NOEXE" and "Executable Missing Tests (1)" in run.out
    assert "killed sleep" in run.out and "ValueError: odd" in run.tests["a.test/raises"]["output"]
    assert len({run.tests[f"a.test/{word}"]["metrics"]["python"] for word in ("good", "own")}) == 1
    entry = json.loads((project.path / "db.json").read_text())["tests"][0]
    said = base64.b64decode(entry["artifacts"]["artifact-content-in-request"]["contents"])
    assert (entry["status"], entry["expected"]) == ("PASS", True) and b"said good" in said
    shutil.move(project.path / "result.json", project.path / "first.json")
    assert project.lull("merge", "first.json", "-o", "result.json").codes == run.codes


@pytest.mark.parametrize("package", LIT_PACKAGES)
def test_each_version_of_lits_package_gives_its_own_results(project, package):
    project.env.update(PYTHONPATH=f"{package}:{project.path}", PYTHONDONTWRITEBYTECODE="1")
    project.write("own.py", """
        import lit.formats
        class Script(lit.formats.ShTest):
            def execute(self, test, lit_config):
                return super().execute(test, lit_config)
        class Cases(lit.formats.GoogleTest):
            def execute(self, test, lit_config):
                return super().execute(test, lit_config)""")
    write_config(project, "lit.formats.ShTest()", "\n".join([
        "import lit.llvm", "config.llvm_tools_dir = config.lit_tools_dir = '/bin'",
        "config.target_triple = config.host_triple = 'x86_64-pc-linux-gnu'",
        "lit.llvm.initialize(lit_config, config)",
        "config.substitutions.append(('%cat', lit.llvm.llvm_config.use_llvm_tool('cat', required=True)))"]))
    for folder, external in ("native", None), ("internal", False), ("external", True):
        if external is not None:
            project.write(f"suite/{folder}/lit.local.cfg", f"import own\nconfig.test_format = own.Script({external})")
        for name, text in {"good": "RUN: %cat %s", "bad": "RUN: false", "known": "RUN: false\nXFAIL: *",
                           "other": "RUN: true\nREQUIRES: system-windows",
                           "flaky": "ALLOW_RETRIES: 1\nRUN: rm %t.mark || { touch %t.mark; false; }"
                           if external else "RUN: true"}.items():
            project.write(f"suite/{folder}/{name}.test", text)
    place_cases(project, "suite/unit/MyTests")
    project.write("suite/unit/lit.local.cfg", "import own\nconfig.test_format = own.Cases('.', 'Tests')")
    expected = lit_codes(project, "-j1", "--filter-out=Skips", lit=[sys.executable, "-c", "import lit.main as m; m.main()"])
    assert set(expected.values()) >= {"PASS", "FAIL", "XFAIL", "UNSUPPORTED", "FLAKYPASS"}
    run = project.run("-j1", "--filter-out=Skips")
    assert run.status == 1 and run.codes == expected, run


@needs_lit
def test_a_format_that_dies_or_hangs_costs_one_test(project):
    write_custom(project, "dies good hangs")
    assert project.run("-j1", "--filter-out=hangs").codes == {
        "a.test/dies": "UNRESOLVED", "a.test/good": "PASS"}
    assert project.run("--filter=hangs", "--timeout=0.5").test["code"] == "TIMEOUT"


@needs_lit
@pytest.mark.parametrize("flags", [[], ["--no-gtest-sharding"]])
def test_googletest_has_lits_names_and_results(project, flags):
    place_cases(project, "suite/unit/MyTests")
    write_config(project, "lit.formats.GoogleTest('.', 'Tests')",
                 "config.environment['TROUBLE'] = 'wrong'")
    run = project.run(*flags)
    assert run.status == 1 and list(run.codes.values()).count("FAIL") == 1, run
    assert len(run.codes) == 10
    project.write("suite/lit.cfg", (project.path / "suite/lit.cfg").read_text().replace("wrong", ""))
    listed = subprocess.run([LIT, "--show-tests", *flags, "suite"], cwd=project.path, text=True,
                            capture_output=True, check=True).stdout
    assert project.lull("--show-tests", *flags, "suite").out == listed
    assert project.run(*flags).codes == lit_codes(project, *flags)


def test_native_formats_need_no_lit(project):
    env = {"PATH": "/nowhere", "LULL_PYTHON": sys.executable}
    write_config(project, "lit.formats.ExecutableTest()")
    project.write("suite/io-extra.test", "#!/bin/sh\nexit 1", executable=True)
    project.write("suite/io/a.test", "#!/bin/sh", executable=True)
    project.write("suite/Unit/lit.cfg", "import lit.formats\n"
                  "config.test_format = lit.formats.GoogleTest('.', 'Tests')")
    assert project.run(env=env).codes == {"io/a.test": "PASS", "io-extra.test": "FAIL"}
    assert project.lull("--show-tests", "suite").out.split()[-4::3] == ["io/a.test", "io-extra.test"]


def test_each_run_line_can_have_its_own_profile(project):
    write_config(project, "lit.formats.ShTest()")
    project.write("suite/a.test", "RUN: true\nRUN: printenv LLVM_PROFILE_FILE | grep -x a1.profraw")
    assert [project.run(*flags).status for flags in ([], ["--per-test-coverage"])] == [1, 0]


@needs_lit
def test_lits_updaters_rewrite_a_test(project):
    write_config(project, "lit.formats.ShTest()")
    project.write("suite/a.test", "RUN: echo new > %t\nRUN: diff %S/a.expected %t\n")
    expected = project.write("suite/a.expected", "old\n")
    assert project.run("--update-tests").status == 1 and expected.read_text() == "new\n"


@needs_lit
def test_the_lit_on_path_brings_its_interpreter(project):
    interpreter = project.path / "venv/own-python"
    project.write("venv/lit", f"#!{interpreter}\n" + open(LIT).read(), executable=True)
    interpreter.symlink_to(sys.executable)
    write_config(project, "lit.formats.ShTest()", "import lit.llvm\nprint(sys.executable)")
    project.write("suite/a.test", "RUN: true")
    run = project.run(env={"PATH": f"{interpreter.parent}:/usr/bin", "LULL_PYTHON": ""})
    assert run.status == 0 and f"{interpreter}\n" in run.out, run


@needs_lit
@pytest.mark.skipif(not LLVM_CMAKE, reason="LLVM's CMake modules are not installed")
def test_a_project_that_uses_addllvm(project):
    shutil.copytree(HERE / "llvm_project", project.path / "src")
    folder = project.path / "build"

    def cmake(*args):
        done = subprocess.run(["cmake", *args], cwd=project.path, env=project.env, text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
        assert done.returncode == 0, done.stdout
        return done.stdout

    cmake("-S", "src", "-B", folder, f"-DLLVM_DIR={os.path.dirname(LLVM_CMAKE[-1])}",
          f"-DLLVM_TOOLS_BINARY_DIR={os.path.dirname(LIT)}", f"-DLLVM_EXTERNAL_LIT={LULL}")
    project.env["PATH"] = "/usr/bin:/bin"
    assert "Passed: 1 " in cmake("--build", folder, "--target", "check-demo")
    place_cases(project, "build/unittests/MyTests")
    assert "Passed : 11 " in cmake("--build", folder, "--target", "check-demo")
    for place in folder, project.path:
        run = project.lull(project.path / "src/test/answer.test", cwd=place)
        assert run.status == 0 and "PASS: demo :: answer.test" in run.out, run
    run = project.lull(project.path / "src/test/Unit", cwd="/")
    assert run.status == 2 and "start lull in the build folder" in run.err, run


@needs_lit
def test_a_custom_format_gets_the_corrected_clock(project, rival):
    write_custom(project, build(project, "budget", BUDGET).name)
    assert project.run("--deflake", **RIVALLED).test["code"] == "FLAKYPASS"

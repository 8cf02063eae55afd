"""lit's Python configs, through the bridge and its stand-in for the lit package."""
import os
import sys
import textwrap

import pytest

START = """\
import lit.formats
config.name = "py"
config.suffixes = [".test"]
config.test_format = lit.formats.ShTest()
"""


@pytest.fixture
def project(project):
    # -S keeps an installed lit out of sight.
    python = project.write("python", f'#!/bin/sh\nexec "{sys.executable}" -S "$@"\n', True)
    project.env.pop("PYTHONPATH", None)
    project.env["LULL_PYTHON"] = str(python)
    return project


def write_suite(project, config, tests):
    project.write("suite/lit.cfg", START + textwrap.dedent(config))
    for name, content in tests.items():
        project.write(f"suite/{name}", content)


def test_a_site_config_runs_the_sources_in_the_build_tree(project):
    project.write("build/lit.site.cfg.py", """
        config.word = lit_config.params["word"]
        config.test_exec_root = os.path.dirname(__file__)
        lit_config.load_config(config, os.path.join(config.test_exec_root, "../suite/lit.cfg"))
    """)
    write_suite(project, r"""
        import lit.util
        from lit.TestingConfig import SubstituteCaptures
        print("a config may print", sys.version_info[0])
        lit_config.note("noted")
        config.test_source_root = os.path.dirname(__file__)
        config.available_features.add("mine")
        config.environment["TOOL"] = lit.util.which("sh")
        config.substitutions += [(r"(?<!-)\bWORD\b", config.word + r"\1"),
                                 (r"%twice\((\w+)\)", SubstituteCaptures(r"\1\1"))]
    """, {"sub/a.test": "REQUIRES: mine, !linux\nRUN: printenv TOOL\n"
                        "RUN: echo 'WORD -WORD' %twice(ab) > %t\n"})
    run = project.lull("-Dword=hé", "build/sub/a.test")
    assert run.status == 0 and "PASS: py :: sub/a.test" in run.out, run
    assert "a config may print 3" in run.out and "lit.cfg:9: note: noted" in run.err
    assert (project.path / "build/sub/Output/a.test.tmp").read_text() == "hé\\1 -WORD abab\n"
    assert (project.path / "build/.lit_test_times.txt").exists()


def test_local_configs_change_a_copy_of_their_parent(project):
    write_suite(project, "config.excludes = ['skip.test']\nconfig.mine = ['root']", {
        "lit.local.cfg": "config.available_features.add('top')",
        "a/lit.local.cfg": "config.suffixes.add('.x')\nconfig.root.mine.append('a')",
        "b/lit.local.cfg.py": "config.unsupported = config.mine == ['root']\nsys.exit()\n1 / 0",
        "c/lit.local.cfg": "config.test_format = __import__('lit').formats.ShTest(True, "
                           "[('%x', 'X=1')], ['%x'])",
        "d/lit.local.cfg": "config.standalone_tests = True",
        "e/lit.local.cfg": "config.pipefail = False",
        "f/lit.cfg": START.replace('"py"', '"nested"'),
        "a/deep/one.x": "REQUIRES: top\nRUN: true", "a/skip.test": "", "two.x": "",
        "b/off.test": "RUN: false", "c/bash.test": "RUN: test $X = 1",
        "d/alone.test": "RUN: true", "e/pipe.test": "RUN: false | true", "f/in.test": "RUN: true"})
    assert project.run().codes == {"a/deep/one.x": "PASS", "b/off.test": "UNSUPPORTED",
                                   "c/bash.test": "PASS", "e/pipe.test": "PASS", "in.test": "PASS"}
    assert project.lull("suite/d/alone.test").status == 0
    assert "standalone_tests, so name each" in project.lull("suite/d").err


def test_lull_ini_adds_to_a_python_config(project):
    write_suite(project, "config.substitutions.append(('%cc', 'echo python'))", {
        "lull.ini": "[suite]\nsuffixes = .t\n[substitutions]\n%go = %cc ini",
        "sub/lit.local.cfg": "config.available_features.add('local')",
        "sub/lull.ini": "[suite]\nfeatures = refined",
        "a.t": "RUN: %go | grep 'python ini'",
        "sub/b.test": "REQUIRES: local, refined, linux\nRUN: %go"})
    run = project.run()
    assert run.codes == {"a.t": "PASS", "sub/b.test": "PASS"} and "py :: a.t" in run.out


def test_settings_for_the_whole_run_and_for_retries(project):
    alone = "RUN: mkdir %S/busy && sleep 0.05 && rmdir %S/busy"
    write_suite(project, """
        lit_config.parallelism_groups.update(one=1, unlimited=None)
        config.parallelism_group = lambda test: "one" if "alone" in test.getFullName() else "unlimited"
        config.test_retry_attempts = 1
        config.recursiveExpansionLimit = 3
        config.substitutions += [("%inner", "true"), ("%outer", "%inner")]
    """, {"alone1.test": alone, "alone2.test": alone, "deep.test": "RUN: %outer",
          "retry.test": "RUN: test -f %t || not touch %t"})
    assert project.run("-j4").codes == {"alone1.test": "PASS", "alone2.test": "PASS",
                                        "deep.test": "PASS", "retry.test": "FLAKYPASS"}


def test_a_config_sets_the_timeout(project):
    write_suite(project, "lit_config.maxIndividualTestTime = 1", {"a.test": "RUN: sleep 100"})
    assert project.run().test["code"] == "TIMEOUT"


def test_what_a_config_cleans_up_at_exit_lasts_for_the_run(project):
    write_suite(project, """
        import atexit
        os.mkdir("made")
        atexit.register(os.rmdir, "made")
    """, {"a.test": "RUN: test -d ../made"})
    assert project.run().status == 0
    assert not (project.path / "made").exists()


def test_a_build_folder_among_the_sources_and_bytes_in_paths(project):
    folder = os.fsdecode(b"s\xff \xc3\xa9")
    project.write(f"{folder}/a.test", "RUN: cp %s %t")
    project.write(f"{folder}/build/my.site.cfg",
                  START + "config.test_source_root = os.path.dirname(os.path.dirname(__file__))")
    run = project.lull("--config-prefix=my", f"{folder}/build")
    assert run.status == 0 and "-- Testing: 1 tests" in run.out, run


def test_the_lit_package_is_used_where_it_can_be_imported(project):
    for name in ("__init__", "util", "Test"):
        project.write(f"site/lit/{name}.py", "")
    project.write("site/lit/formats.py", "class ShTest: pass")
    project.write("site/lit/TestingConfig.py", "class SubstituteCaptures: pass")
    project.write("site/lit/llvm.py", "feature = 'real'")
    project.write("json.py", "raise SystemExit('imported from the working directory')")
    write_suite(project, "import lit.llvm\nconfig.available_features.add(lit.llvm.feature)",
                {"a.test": "REQUIRES: real\nRUN: true"})
    assert project.run(env={"PYTHONPATH": str(project.path / "site")}).test["code"] == "PASS"
    run = project.run(env={"PATH": "/nowhere", "LULL_PYTHON": sys.executable})
    assert run.status == 2 and "lit.cfg:5: ModuleNotFoundError" in run.err
    assert "PYTHONPATH" in run.err


@pytest.mark.parametrize("config, message", [
    ("def f():\n    return 1 / 0\nf()", "suite/lit.cfg:6: ZeroDivisionError"),
    ("if True\n", "suite/lit.cfg:5: SyntaxError"),
    ("lit_config.fatal('no compiler')", "suite/lit.cfg:5: no compiler"),
    ("lit_config.error('odd')", "suite/lit.cfg:5: error: odd"),
    ("lit_config.substitute('%(mode)s')", "suite/lit.cfg:5: give -D mode=VALUE"),
    ("config.recursiveExpansionLimit = 'x'", "recursiveExpansionLimit must be a whole number"),
    ("os._exit(0)", "Python ended"),
])
def test_a_config_that_cannot_be_used_is_refused(project, config, message):
    write_suite(project, config, {"a.test": "RUN: touch %S/ran"})
    run = project.run()
    assert run.status == 2 and message in run.err, run
    assert not (project.path / "suite/ran").exists()


def test_only_a_python_config_needs_python(project):
    env = {"LULL_PYTHON": "no-such-python"}
    assert project.run_one("RUN: true", env=env).status == 0
    write_suite(project, "", {})
    run = project.run(env=env)
    assert run.status == 2 and "lit.cfg needs Python, but no-such-python" in run.err

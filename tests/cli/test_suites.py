"""lull.ini suites: discovery, settings, probes and the folders that a run writes to."""
import os
import platform
import shutil
import signal
import subprocess

import pytest

from conftest import ROOT

PASSES = "RUN: true\n"


def listed(project, *args):
    run = project.lull("--show-tests", *args)
    assert run.status == 0, run
    return [line.strip() for line in run.out.splitlines()[1:]]


def test_discovery_follows_suffixes_excludes_and_nested_suites(project):
    names = ["a.test", "notes.txt", ".hidden.test", "Output/x.test", "Inputs/x.test", "sub/b.c",
             "asm/c.s", "asm/d.test", "other/e.test"]
    project.suite({name: PASSES for name in names}, "excludes = Inputs")
    project.write("suite/asm/lull.ini", "[suite]\nsuffixes = .s\n")
    project.write("suite/other/lull.ini", "[suite]\nname = another\n")
    os.mkfifo(project.path / "suite/pipe.test")
    everything = ["another :: e.test", "demo :: a.test", "demo :: asm/c.s", "demo :: sub/b.c"]

    assert listed(project, "suite") == everything
    assert listed(project, ".") == everything
    assert listed(project, "suite/", "suite/sub/../a.test", "./suite/other") == everything
    assert listed(project, "suite/asm/c.s", "suite/sub") == everything[2:]


def test_a_lull_ini_without_a_name_is_named_after_its_folder(project):
    project.write("top/lull.ini", "[substitutions]\n%who = top\n")
    project.write("top/in/lull.ini", "[environment]\nWHO = in\n")
    project.write("top/in/a.test", "RUN: echo %who | grep top && printenv WHO | grep in\n")
    assert "PASS: top :: in/a.test" in project.lull("top/in/a.test").out


def test_link_loops_end_and_other_links_are_followed(project):
    project.suite({"a/one.test": PASSES, "b/two.test": PASSES})
    project.write("outside/three.test", PASSES)
    for link, target in [("self", "."), ("up", ".."), ("a/b", "../b"), ("b/a", "../a"),
                         ("loop", "loop"), ("out", "../outside"), ("gone.test", "nowhere")]:
        (project.path / "suite" / link).symlink_to(target)
    run = project.run()
    assert run.codes == {"a/one.test": "PASS", "a/b/two.test": "PASS", "b/two.test": "PASS",
                         "b/a/one.test": "PASS", "out/three.test": "PASS",
                         "gone.test": "UNRESOLVED"}


def test_a_file_outside_any_suite_runs_and_leaves_nothing(project):
    project.write("loose/check.sh", "# RUN: echo hi > %t && cat check.sh\n")
    run = project.lull("loose/check.sh")
    assert run.status == 0 and "PASS: loose :: check.sh" in run.out, run
    assert os.listdir(project.path / "loose") == ["check.sh"]


@pytest.mark.parametrize("path, why", [
    ("suite/missing.test", "does not exist"),
    ("suite/notes.txt", "suffixes"),
    ("empty", "no lull.ini or lit.cfg"),
])
def test_no_tests_is_status_2_with_the_reason(project, path, why):
    project.suite({"notes.txt": PASSES})
    (project.path / "empty").mkdir()
    run = project.lull(path)
    assert run.status == 2 and f"no tests in {path}: " in run.err and why in run.err, run


def test_a_typo_stops_the_run_with_a_suggestion(project):
    run = project.run_one("RUN: touch %S/ran\n", ini="timeuot = 5")
    assert run.status == 2
    assert "suite/lull.ini:4: unknown key 'timeuot'; did you mean 'timeout'?" in run.err
    assert not (project.path / "suite/ran").exists()


def test_odd_names_run_and_keep_their_times(project):
    names = ["a b.test", "it's \"x\".test", "é ü/ñ.test", "-dash.test", "new\nline.test"]
    project.suite({name: "RUN: cp %s %t && false\n" for name in names})
    (project.path / os.fsdecode(b"suite/\xff.test")).write_text("RUN: false\n")
    assert list(project.run().codes.values()) == ["FAIL"] * 6
    assert (project.path / "suite/é ü/Output/ñ.test.tmp").exists()
    assert "5 of 6 tests" in project.run("--filter-failed").out


def test_the_environment_is_an_allow_list_with_additions(project):
    ini = """
        pass-environment = KMP_*
        [parameters]
        threads = 2
        [environment]
        OMP_NUM_THREADS = %{threads}
        PATH = %{config-dir}/bin:%{env:PATH}
    """
    env = {"OMP_PLACES": "cores", "KMP_A": "1", "ASAN_SYMBOLIZER_PATH": "/s"}
    run = project.run_one("RUN: printenv > %S/env\n", "-Dthreads=3", "--path=tools", ini=ini, env=env)
    assert run.status == 0, run
    seen = dict(line.split("=", 1) for line in (project.path / "suite/env").read_text().splitlines())
    assert (seen["OMP_NUM_THREADS"], seen["KMP_A"], seen["ASAN_SYMBOLIZER_PATH"]) == ("3", "1", "/s")
    assert "OMP_PLACES" not in seen
    assert seen["PATH"].startswith(f"{project.path}/suite/bin:{project.path}/tools:")


def test_what_tests_leave_in_tmpdir_goes_with_the_run(project):
    (project.path / "tmp").mkdir()
    env = {"TMPDIR": str(project.path / "tmp")}
    assert project.run_one("RUN: mktemp\n", env=env).status == 0
    assert not os.listdir(project.path / "tmp")
    project.run(env={**env, "LIT_PRESERVES_TMP": "1"})
    assert len(os.listdir(project.path / "tmp")) == 1


def test_timeout_comes_from_lull_ini_unless_the_command_line_has_one(project):
    assert project.run_one("RUN: sleep 100\n", ini="timeout = 50ms").test["code"] == "TIMEOUT"
    assert project.run_one("RUN: sleep 0.1\n", "--timeout=0", ini="timeout = 1ms").status == 0


def test_fixed_and_built_in_features(project):
    project.suite({"yes.test": f"REQUIRES: mine, linux, {platform.machine()}\n" + PASSES,
                   "no.test": "REQUIRES: cpu-imaginary\n" + PASSES}, "features = mine")
    assert project.run().codes == {"yes.test": "PASS", "no.test": "UNSUPPORTED"}
    flag = {"x86_64": " cpu-sse2 ", "aarch64": " cpu-fp "}.get(platform.machine(), " linux ")
    assert flag in project.lull("--show-suites", "suite").out


def test_a_probe_runs_once_and_only_when_needed(project):
    project.suite({"a.test": "REQUIRES: good\n" + PASSES, "sub/b.test": "REQUIRES: good\n" + PASSES,
                   "c.test": "REQUIRES: bad\n" + PASSES, "d.test": "REQUIRES: {{un.sed}}\n" + PASSES,
                   "sub/lull.ini": "[environment]\nA = 1\n"}, """
        [substitutions]
        %log = %S/log
        [features]
        good = echo good >> %log && touch %t
        bad = echo bad >> %log && no-such-program
        unused = echo unused >> %log
    """)
    run = project.run("--filter-out", r"d\.test")
    assert run.codes == {"a.test": "PASS", "sub/b.test": "PASS", "c.test": "UNSUPPORTED"}
    assert (project.path / "suite/log").read_text().split() == ["good", "bad"]
    assert project.run("--filter", r"d\.test").codes == {"d.test": "PASS"}


def test_a_signal_ends_a_probe(project):
    os.mkfifo(project.path / "started")
    project.suite({"a.test": PASSES}, """
        requires = slow
        [features]
        slow = sh -c 'echo > %S/../started; exec sleep 1000'
    """)
    with project.start("suite") as process:
        (project.path / "started").read_text()
        process.terminate()
        process.communicate(timeout=100)
    assert process.returncode == 128 + signal.SIGTERM


def test_other_suites_run_the_same_tests_with_other_tools(project):
    project.suite({"t/a.test": "RUN: echo %cc > %t\n"}, "[substitutions]\n%cc = gcc\n")
    for name, probe in [("clang", "true"), ("icx", "false")]:
        project.write(f"suite/{name}/lull.ini", f"""
            [suite]
            name = demo-{name}
            source = ..
            requires = installed
            [features]
            installed = {probe}
            [substitutions]
            %cc = {name}
        """)
    run = project.run()
    assert {test["name"]: test["code"] for test in run.report["tests"]} == {
        "demo :: t/a.test": "PASS", "demo-clang :: t/a.test": "PASS",
        "demo-icx :: t/a.test": "UNSUPPORTED"}
    assert (project.path / "suite/t/Output/a.test.tmp").read_text() == "gcc\n"
    assert (project.path / "suite/clang/t/Output/a.test.tmp").read_text() == "clang\n"
    for path in ("suite/clang", "suite/clang/t/a.test"):
        assert listed(project, path) == ["demo-clang :: t/a.test"]


def test_defaults_reach_a_step(project):
    run = project.run_one("""
        MEASURE: sh -c 'echo >> %t; echo lull-sample: x 1'
        EXPECT: x < 2
    """, ini="[defaults]\nrepeat = 3\nwarmup = 0\n")
    assert run.status == 0, run
    assert (project.path / "suite/Output/one.test.tmp").read_text() == "\n" * 3


@pytest.mark.parametrize("ini, flags, root", [
    ("output = ../out put", [], "out put"),
    ("output = ignored", ["--output-dir", "elsewhere"], "elsewhere/demo"),
])
def test_output_can_leave_the_sources_alone(project, ini, flags, root):
    run = project.run_one("RUN: cp %{lull-include}/lull.h %t && touch here\n", *flags, ini=ini)
    assert run.status == 0, run
    assert sorted(os.listdir(project.path / "suite")) == ["lull.ini", "one.test"]
    assert sorted(os.listdir(project.path / root)) == [".lit_test_times.txt", "Output", "here"]
    header = (ROOT / "runner/include/lull.h").read_bytes()
    assert (project.path / root / "Output/one.test.tmp").read_bytes() == header


def test_a_read_only_suite_runs(project):
    prefix = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    if prefix and (not shutil.which("setpriv") or subprocess.call([*prefix, "true"]) != 0):
        pytest.skip("root can write anywhere, and setpriv cannot stop that here")
    project.suite({"sub/a.test": "RUN: cp a.test %t && test -f %{lull-include}/lull.h\n"})
    for folder in ("suite", "suite/sub"):
        (project.path / folder).chmod(0o555)
    run = project.run(prefix=prefix)
    assert run.codes == {"sub/a.test": "PASS"} and "--output-dir" in run.err, run
    refused = project.run("--output-dir=suite/out", prefix=prefix)
    assert refused.status == 2 and "Permission denied" in refused.err


def test_two_runs_in_one_folder_keep_their_files_apart(project):
    for fifo in ("started", "resume"):
        os.mkfifo(project.path / fifo)
    project.suite({"b.test": PASSES, "a.test": """
        RUN: echo %{who} > %t
        RUN: %{pause}
        RUN: grep %{who} %t
    """})
    pause = "-Dpause=sh -c 'echo > ../started; cat ../resume'"
    with project.start("-Dwho=first", pause, "suite/a.test") as first:
        (project.path / "started").read_text()
        second = project.run("-Dwho=second", "-Dpause=true")
        (project.path / "resume").write_text("")
        out, _ = first.communicate(timeout=100)
    assert (first.returncode, second.status) == (0, 0), (out, second)
    times = (project.path / "suite/.lit_test_times.txt").read_text().split()
    assert sorted(times[1::2]) == ["a.test", "b.test"]

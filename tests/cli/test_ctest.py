"""lull --ctest, with ctest itself as the oracle."""
import re
import subprocess
from pathlib import Path

import rivalry
from formats import place_cases
from rivalry import BUDGET, RIVALLED, build

rival = rivalry.rival

CTEST_CODES = {"Passed": "PASS", "Failed": "FAIL", "Exception": "FAIL", "Timeout": "TIMEOUT",
               "Skipped": "UNSUPPORTED", "Not Run (Disabled)": "UNSUPPORTED",
               "Not Run": "UNRESOLVED"}


def write_build(project, tests):
    """{name: (shell command, properties)}"""
    lines = []
    for name, (command, properties) in tests.items():
        lines.append(f"add_test([=[{name}]=] /bin/sh -c [=[{command}]=])")
        if properties:
            lines.append(f"set_tests_properties([=[{name}]=] PROPERTIES {properties})")
    project.write("build/CTestTestfile.cmake", "\n".join(lines).encode())


def run(project, *args, **options):
    return project.lull("--ctest", "build", "-o", "result.json", "--max-wait=0", *args, **options)


def ctest_codes(project, env):
    out = subprocess.run(["ctest"], cwd=project.path / "build", env={**project.env, **env},
                         capture_output=True, text=True, check=False).stdout
    words = "|".join(map(re.escape, CTEST_CODES))
    return {name: CTEST_CODES[word]
            for name, word in re.findall(rf"Test +#\d+: (.*?) \.+.*?[ *]({words})", out)}


def test_the_results_are_those_of_ctest(project):
    project.write("build/sub/marker", "")
    tests = {
        "plain <é> name": ("true", ""),
        "fails": ("exit 4", ""),
        "crashes": ("kill -SEGV $$", ""),
        "folder": ("test -f marker", f"WORKING_DIRECTORY {project.path}/build/sub"),
        "inherits": ('test "$OUTER" = 1', ""),
        "environment": ('test "$A$OUTER" = "x y2"', 'ENVIRONMENT "A=x y;OUTER=2"'),
        "will-fail": ("false", "WILL_FAIL TRUE"),
        "will-not": ("true", "WILL_FAIL TRUE"),
        "will-crash": ("kill -SEGV $$", "WILL_FAIL TRUE"),
        "disabled": ("false", "DISABLED TRUE"),
        "pass-match": ("echo 'a{2}' >&2; false", 'PASS_REGULAR_EXPRESSION "none;a{2}"'),
        "pass-miss": ("echo 5", r"PASS_REGULAR_EXPRESSION [[\d]]"),
        "fail-match": ("echo error", "FAIL_REGULAR_EXPRESSION err"),
        "fail-inverted": ("echo error", "FAIL_REGULAR_EXPRESSION err WILL_FAIL TRUE"),
        "skip-match": ("echo skip; false", "SKIP_REGULAR_EXPRESSION ^skip"),
        "skip-code": ("exit 77", "SKIP_RETURN_CODE 77"),
        "needs-file": ("true", "REQUIRED_FILES absent"),
        "late": ("exec sleep 60", "TIMEOUT 0.1"),
        "late-error": ("(sleep 0.1; echo error) &", "FAIL_REGULAR_EXPRESSION error"),
        "late-success": ("(sleep 0.1; echo fine) &", "PASS_REGULAR_EXPRESSION fine"),
        "holds-output": ("while echo; do sleep 0.02; done &", "TIMEOUT 0.1"),
        "lazy-match": ("echo abc", 'PASS_REGULAR_EXPRESSION "a.*?c"'),
        "after-match": ("echo ready; exec sleep 60", 'TIMEOUT_AFTER_MATCH "0.05;ready"'),
        "wide": ("true", "PROCESSORS 999"),
        "setup": ("false", "FIXTURES_SETUP db"),
        "user": ("true", "FIXTURES_REQUIRED db"),
        "cleanup": ("true", "FIXTURES_CLEANUP db"),
        "after-failure": ("true", "DEPENDS fails"),
    }
    write_build(project, tests)
    expected = ctest_codes(project, {"OUTER": "1"})
    done = run(project, "--timeout=100", env={"OUTER": "1"})
    assert len(expected) == len(tests) and done.codes == expected and done.status == 1, done


def test_fixtures_and_depends_give_the_order_and_follow_the_selection(project):
    write_build(project, {
        "cleanup": ("echo cleanup >> log", "FIXTURES_CLEANUP db"),
        "second": ("echo second >> log", "FIXTURES_REQUIRED db DEPENDS first LABELS quick"),
        "first": ("echo first >> log", "FIXTURES_REQUIRED db"),
        "other": ("true", "FIXTURES_REQUIRED db"),
        "setup": ("echo setup >> log", "FIXTURES_SETUP db")})

    def order(*args):
        log = project.write("build/log", "")
        assert run(project, "-j3", *args).status == 0
        return log.read_text().split()

    assert order() == ["setup", "first", "second", "cleanup"]
    assert order("-L", "quick") == ["setup", "second", "cleanup"]
    assert order("--label-out=quick") == ["setup", "first", "cleanup"]
    shards = [order("--num-shards=2", "--run-shard", n, "-o", f"{n}.json") for n in "12"]
    assert sorted(shards) == [["setup", "cleanup"], ["setup", "first", "second", "cleanup"]]
    assert len(project.lull("merge", "1.json", "2.json", "-o", "result.json").report["tests"]) == 5


def test_locked_and_serial_tests_never_overlap(project):
    alone = "mkdir busy && sleep 0.02 && rmdir busy"
    write_build(project, {"serial": (alone, "RUN_SERIAL TRUE"),
                          **{f"locked{n}": (alone, "RESOURCE_LOCK port") for n in range(4)}})
    assert set(run(project, "-j4").codes.values()) == {"PASS"}


def test_discovered_cases_run_in_batches(project):
    place_cases(project, "build/my_test")
    names = ["Good.First", "Good.Second", "Good.Skips", "Bad.Wrong", "Bad.Crashes", "Bad.Upset"]
    project.write("build/CTestTestfile.cmake", "".join(
        f"add_test({name} {project.path}/build/my_test --gtest_filter={name})\n"
        f"set_tests_properties({name} PROPERTIES SKIP_REGULAR_EXPRESSION [=[\\[  SKIPPED \\]]=])\n"
        for name in names))
    starts = project.write("starts", "")
    assert run(project, "-j1", env={"STARTS": str(starts)}).status == 0
    assert starts.read_text() == "start\n"
    env = {"TROUBLE": "wrong crash"}
    assert run(project, env=env).codes == ctest_codes(project, env)


def test_what_lull_cannot_honour_is_named(project):
    assert "has no CTestTestfile.cmake" in run(project).err
    write_build(project, {"a": ("true", "RESOURCE_GROUPS gpus:1 FAIL_REGULAR_EXPRESSION a**")})
    done = run(project)
    assert done.status == 0 and "'a**' never matches" in done.err and "RESOURCE_GROUPS" in done.err
    project.write("build/gpus.json", '{"version": {"major": 1, "minor": 0}, "local": [{"gpus": [{"id": "0"}]}]}')
    with open(project.path / "build/CTestTestfile.cmake", "a") as file:
        file.write('\nset(CTEST_RESOURCE_SPEC_FILE "gpus.json")')
    done = run(project, "-v")
    assert done.codes == {"a": "UNRESOLVED"} and "cannot honour RESOURCE_GROUPS" in done.out
    write_build(project, {"a": ("true", "DEPENDS a")})
    assert run(project).status == 2
    write_build(project, {"a": ("true", "DEPENDS b"), "b": ("true", "DEPENDS a")})
    assert run(project).status == 2


def test_custom_commands_run_round_the_tests_and_not_for_a_list(project):
    write_build(project, {"a": ("echo test >> log", ""), "ignored": ("false", "")})
    log = project.write("build/log", "")
    project.write("build/note", 'echo "$1" >> log', executable=True)
    project.write("build/CTestCustom.cmake", """
        set(CTEST_CUSTOM_PRE_TEST "./note 'pre 1'" "./note pre2")
        set(CTEST_CUSTOM_POST_TEST "./note post" false "./note never")
        set(CTEST_CUSTOM_TESTS_IGNORE ignored)""")
    assert run(project, "--show-tests").status == 0 and log.read_text() == ""
    assert run(project, "--filter=:: (a|ignored)$").codes == {
        "CTEST_CUSTOM_PRE_TEST": "PASS", "a": "PASS", "CTEST_CUSTOM_POST_TEST": "FAIL"}
    assert log.read_text() == "pre 1\npre2\ntest\npost\n"


def test_a_setup_may_build_the_program_of_a_later_test(project):
    project.write("build/source", "exit 0", executable=True)
    project.write("build/CTestTestfile.cmake", """
        add_test(builds cp source built)
        add_test(uses ./built)
        set_tests_properties(builds PROPERTIES FIXTURES_SETUP program)
        set_tests_properties(uses PROPERTIES FIXTURES_REQUIRED program)""")
    assert run(project).codes == {"builds": "PASS", "uses": "PASS"}


def test_deflake_cures_a_disturbed_test_and_fails_a_slow_one(project, rival):
    budget = build(project, "budget", BUDGET)
    write_build(project, {"good": (f"exec {budget} 0.06", ""), "slow": (f"exec {budget} 0.01", "")})
    assert run(project, **RIVALLED).codes == {"good": "FAIL", "slow": "FAIL"}
    assert run(project, "--deflake", **RIVALLED).codes == {"good": "FLAKYPASS", "slow": "FAIL"}


def test_a_fixtures_servers_live_until_they_are_stopped_or_the_run_ends(project):
    write_build(project, {
        "start": ("for name in a b; do sleep 60 >/dev/null 2>&1 & echo $! > $name; done", "FIXTURES_SETUP server"),
        "late": ("exec sleep 60", "FIXTURES_REQUIRED server TIMEOUT 0.05"),
        "stop": ("kill $(cat a) && while kill -0 $(cat a); do sleep 0.01; done; kill -0 $(cat b)",
                 "FIXTURES_CLEANUP server")})
    assert run(project, "-j1").codes == {"start": "PASS", "late": "TIMEOUT", "stop": "PASS"}
    assert not Path("/proc", (project.path / "build/b").read_text().strip()).exists()

"""Events as metrics and as VALIDATE lines. tests/pmu/fake_pmu.c stands in for hardware."""
import errno
import re
import subprocess

import pytest
from conftest import ROOT

# Touches as many pages as its argument says, in a grandchild.
TOUCH = """
#include "pages.h"
#include <sys/wait.h>
int main(int argc, char **argv)
{
    if (fork() == 0 && fork() == 0)
        pages_touch(pages_map(atol(argv[1])), 0, atol(argv[1]));
    wait(NULL);
    return 0;
}
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pmu")
    subprocess.run(["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", ROOT / "tests/pmu/fake_pmu.c",
                    "-ldl", "-o", folder / "fake_pmu.so"], check=True)
    subprocess.run(["cc", "-I", ROOT / "suites/counters", "-xc", "-", "-o", folder / "touch"],
                   input=TOUCH.encode(), check=True)
    return folder


def with_fake_pmu(project, built, test, *args, fault="", **options):
    env = {"LD_PRELOAD": str(built / "fake_pmu.so"), "FAKE_PMU": fault,
           "ASAN_OPTIONS": "verify_asan_link_order=0"}
    run = project.run_one(test, "-a", *args, env=env, ini="pass-environment = FAKE_PMU\n",
                          **options)
    if not fault.startswith("errno") and "cannot count" in run.out and "stays at 0" not in run.out:
        pytest.skip("perf_event_open is blocked here")
    return run


def test_a_group_counts_descendants(project, built):
    run = with_fake_pmu(project, built, f"""
        MEASURE: {built}/touch 3000
        EXPECT: median(cache-misses) == 3150 +- 150
        EXPECT: cycles > 1000 cycles
        EXPECT: task-clock > 100us
        VALIDATE: l1d-cache-load-misses > 3000
        """)
    assert run.test["code"] == "PASS", run
    metrics = run.test["metrics"]
    assert metrics["task-clock"] == pytest.approx(metrics["cycles"] * 1e-9, rel=0.5)


@pytest.mark.parametrize("fault, code, cause", [
    ("multiplexed", "INCONCLUSIVE", "multiplexed"),
    ("short", "INCONCLUSIVE", "only a part"),
    ("zero", "UNSUPPORTED", "stays at 0"),
    (f"errno={errno.EPERM}", "UNSUPPORTED", "seccomp"),
    (f"errno={errno.EACCES}", "UNSUPPORTED", "perf_event_paranoid"),
    (f"errno={errno.ENOENT}", "UNSUPPORTED", "cannot count 'instructions'"),
])
def test_a_partial_or_missing_count_never_passes(project, built, fault, code, cause):
    run = with_fake_pmu(project, built, "MEASURE: true\nEXPECT: instructions < 1e9\n", fault=fault)
    assert (run.test["code"], run.status) == (code, code == "INCONCLUSIVE"), run
    assert cause in run.out
    assert "instructions" not in run.test.get("metrics", {})


def test_faults_and_switches_need_no_perf(project, built):
    run = with_fake_pmu(project, built, f"""
        MEASURE: {built}/touch 3000
        EXPECT: page-faults == 3150 +- 150
        EXPECT: context-switches >= 1
        """, fault=f"errno={errno.EPERM}")
    assert run.test["code"] == "PASS", run


@pytest.mark.parametrize("fault, code", [("", "PASS"), ("multiplexed", "INCONCLUSIVE")])
def test_a_region_has_its_own_counts(project, built, fault, code):
    run = with_fake_pmu(project, built, f"""
        // RUN: cc -I%{{lull-include}} -I{ROOT}/suites/counters %s -o %t
        // MEASURE: %t
        // EXPECT: median(inner.cache-misses) == 505 +- 5
        #include "pages.h"
        #include <lull.h>
        int main(void)
        {{
            struct lull_region region;
            pages_touch(pages_map(900), 0, 900);
            lull_begin(&region, "inner");
            pages_touch(pages_map(502), 0, 502);
            lull_end(&region);
            return 0;
        }}
        """, fault=fault, name="region.c")
    assert run.test["code"] == code, run


def test_a_snippet_uses_a_cycle_counter(project, built):
    run = with_fake_pmu(project, built, "SNIPPET: nop\nREPEAT: 1\nWARMUP: 0\nEXPECT: latency > 0\n")
    assert run.test["code"] == "PASS", run
    assert "from the CPU's cycle counter" in run.out


def test_a_snippet_says_when_it_calibrates(project, built):
    run = with_fake_pmu(project, built, "SNIPPET: nop\nREPEAT: 1\nWARMUP: 0\nEXPECT: latency > 0\n",
                        fault=f"errno={errno.ENOENT}")
    assert run.test["code"] == "PASS", run
    assert "calibrated" in run.out


@pytest.mark.parametrize("line", ["EXPECT: instrutcions < 5", "VALIDATE: instrutcions < 5"])
def test_a_misspelt_event_gets_a_suggestion(project, line):
    run = project.run_one(f"MEASURE: true\nEXPECT: wall < 100s\n{line}\n", "-v")
    assert (run.test["code"], run.status) == ("UNRESOLVED", 1), run
    assert "one.test:3" in run.out and "'instructions'" in run.out


def test_an_invalid_sample_is_dropped_replaced_and_shown(project, built):
    project.write("suite/every-third.sh", f"""
        echo >> runs
        if [ $(($(wc -l < runs) % 3)) = 0 ]; then
            {built}/touch 5000; echo 'lull-sample: cost 900'
        else
            echo 'lull-sample: cost 7'
        fi
        """)
    run = project.run_one("""
        MEASURE: sh %S/every-third.sh
        REPEAT: 8
        WARMUP: 0
        EXPECT: max(cost) == 7
        VALIDATE: page-faults < 5000
        """, "--show-samples")
    assert run.test["code"] == "PASS", run
    rows = [line.replace(",", "").split() for line in run.out.splitlines()]
    assert sum("kept" in row and row[2] == "7" for row in rows) == 8, run
    invalid = [row for row in rows if "invalid" in row and row[2] == "900"]
    assert len(invalid) == 3, run
    assert all(int(row[3]) > 5000 for row in invalid), run


def test_a_validation_is_shown_in_its_unit(project):
    run = project.run_one("""
        MEASURE: printf 'lull-sample: cost 7\\nlull-sample: pause 2.5ms\\n'
        REPEAT: 1
        EXPECT: cost == 7
        VALIDATE: pause < 1s
        """, "--show-samples")
    assert re.search(r" 7 +2\.5 ms ", run.out), run


def test_mostly_invalid_samples_are_inconclusive(project):
    run = project.run_one("MEASURE: true\nEXPECT: wall < 100s\nVALIDATE: page-faults == 0\n", "-a")
    assert (run.test["code"], run.status) == ("INCONCLUSIVE", 1), run
    assert "invalid" in run.out


@pytest.mark.parametrize("folder, code", [("suites", "PASS"), ("tests/twins", "FAIL")])
def test_the_suite_passes_and_its_twins_fail(project, folder, code):
    run = project.lull("-o", "result.json", "--max-wait=0", "--output-dir", "out",
                       ROOT / folder / "counters")
    assert run.codes["page_faults.c"] == code, run
    # task-clock is a time, so a hypervisor can take its verdict away, but not its least sample.
    samples = run.tests["task_clock.c"]["lull"]["measurements"][0]["findings"][0]["samples"]
    assert (min(sample["value"] for sample in samples) < 0.010) == (code == "PASS"), run
    del run.codes["task_clock.c"]
    for name, found in run.codes.items():
        lacking = re.search("PMU|perf_event_paranoid|feature|CPUs", run.tests[name]["lull"]["reason"] or "")
        assert found == ("UNSUPPORTED" if lacking else code), run

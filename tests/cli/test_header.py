"""lull.h, with and without lull."""
import re
import subprocess

import pytest
from conftest import ROOT

PROGRAM = """
#include <lull.h>
int main(void)
{
    struct lull_region outer, inner;
    int threads = 0;

    lull_begin(&outer, "outer");
    lull_begin(&inner, "inner");
#ifdef _OPENMP
#pragma omp parallel num_threads(3) reduction(+ : threads)
#endif
    threads++;
    double seconds = lull_end(&inner);

    return !(lull_end(&outer) > seconds && seconds > 0 && threads);
}
"""


def build(project, *compiler):
    subprocess.run([*compiler, "-Wall", "-Wextra", "-pedantic", "-Werror", "-I",
                    ROOT / "runner/include", project.write("program.c", PROGRAM), "-o", "program"],
                   cwd=project.path, check=True)
    return project.path / "program"


@pytest.mark.parametrize("compiler, threads", [
    (["cc", "-std=c11"], 1),
    (["c++", "-std=c++11", "-xc++"], 1),
    (["cc", "-O2", "-fopenmp"], 3),
    (["cc", "-include", "perfmon/pfmlib_perf_event.h"], 1),
    (["c++", "-xc++", "-include", "perfmon/pfmlib_perf_event.h"], 1),
])
def test_a_program_runs_without_lull(project, compiler, threads):
    out = subprocess.run([build(project, *compiler)], check=True, capture_output=True, text=True,
                         env={}).stdout
    line = rf"lull-region/1 (\w+) wall=\d+ cpu=\d+ delay=\d+ threads={threads} vol=\d+ invol=\d+ end\n"
    assert re.findall(line, out) == ["inner", "outer"], out


def test_each_region_is_a_metric(project):
    run = project.run_one(f"""
        MEASURE: {build(project, "cc")}
        REPEAT: 2
        EXPECT: inner < 60s
        EXPECT: outer < 60s
        EXPECT: outer.cpu < 60s
        """)
    assert run.test["code"] == "PASS", run
    metrics = run.test["metrics"]
    assert 0 < metrics["inner"] < metrics["outer"] and metrics["outer.cpu"] > 0

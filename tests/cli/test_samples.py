"""SAMPLES sources, broken records, and whole processes that read double."""
import shutil
import subprocess

import pytest


def reading(project, output, settings):
    project.write("suite/output.txt", output)
    return project.run_one(f"MEASURE: cat %S/output.txt\nREPEAT: 5\n{settings}\n", "-a")


def test_a_pattern_reads_llvm_exegesis(project):
    run = reading(project, """
        ---
        mode:            latency
        min_instructions: 10000
        measurements:
          - { key: latency, value: 1.5032, per_snippet_value: 3.0064, validation_counters: {} }
        error:           ''
        ...
        """, "SAMPLES: /per_snippet_value: (?<latency>[^ ,]+)/ cycles\n"
             "EXPECT: latency == 3 cycles +- 1%")
    assert run.test["code"] == "PASS", run
    assert run.test["metrics"]["latency"] == pytest.approx(3.0064)


def test_a_broken_record_is_counted_and_none_of_it_is_used(project):
    run = reading(project, "get 5 put 6\n" * 9 + "get 999 put 1Warning: lost\n",
                  "SAMPLES: /get (?<get>\\d+) put (?<put>\\d+)/ us\nEXPECT: max(get) < 6us")
    assert run.test["code"] == "PASS", run
    assert "line 10 of the output" in run.out


def test_mostly_broken_records_are_unresolved(project):
    run = reading(project, "lull-sample: t 1ms\n" + "lull-sample: t 1,5ms\n" * 2, "EXPECT: t < 1s")
    assert run.test["code"] == "UNRESOLVED", run
    assert "comma" in run.out


def test_a_warning_spliced_into_a_branch_stack(project):
    good = "  4008 0x4020/0x4000/P/-/-/7  0x4020/0x4000/P/-/-/7 \n"
    spliced = ("  4008 0x4020/0x4000/P/-/-/9Warning:\nProcessed 9 events and lost 1 chunks!\n\n"
               "Check IO/CPU overload!\n\n99  0x4020/0x4000/P/-/-/999 \n")
    run = reading(project, good * 4 + spliced + good,
                  "SAMPLES: perf-brstack 0x4020-0x4000\nEXPECT: max(branch-cycles) == 7 cycles")
    assert run.test["code"] == "PASS", run
    assert "spliced" in run.out


def test_the_real_google_benchmark(project):
    source = project.write("bench.cc", """
        #include <benchmark/benchmark.h>
        static void Fixed(benchmark::State &state)
        {
            for (auto _ : state)
                state.SetIterationTime(0.002);
            state.counters["misses"] = 0;
        }
        BENCHMARK(Fixed)->Arg(8)->UseManualTime()->Iterations(3);
        BENCHMARK_MAIN();
        """)
    if not shutil.which("c++") or subprocess.run(
            ["c++", source, "-lbenchmark", "-o", project.path / "bench"]).returncode:
        pytest.skip("needs libbenchmark-dev")
    run = project.run_one("""
        MEASURE: %S/../bench --benchmark_format=json --benchmark_repetitions=3
        SAMPLES: google-benchmark
        EXPECT: Fixed/8/iterations:3/manual_time == 2ms +- 1%
        EXPECT: Fixed/8/iterations:3/manual_time.misses == 0
        """, "-v")
    assert run.test["code"] == "PASS", run


def doubling(project, period):
    project.write("suite/double.sh", f"""
        echo >> runs
        cycles=$(($(wc -l < runs) % {period} ? 3 : 6))
        for i in $(seq 10 39); do echo "lull-sample: latency $cycles.0$i cycles"; done
        """)
    return project.run_one("MEASURE: sh %S/double.sh\nREPEAT: 20..40\n"
                           "EXPECT: latency == 3 cycles +- 3%\n", "-a")


@pytest.mark.parametrize("period", [7, 20])
def test_a_few_doubled_processes_are_named_as_a_second_cluster(project, period):
    run = doubling(project, period)
    assert run.test["code"] == "PASS", run
    assert "cluster" in run.out


def test_half_of_the_processes_doubled_never_passes(project):
    assert doubling(project, 2).test["code"] in ("FAIL", "INCONCLUSIVE")

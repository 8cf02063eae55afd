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


def test_one_unreadable_value_is_unresolved_and_quoted(project):
    run = reading(project, "lull-sample: t 1ms\n" * 9 + "lull-sample: t 1,500ms\n", "EXPECT: t < 1s")
    assert (run.test["code"], run.status) == ("UNRESOLVED", 1), run
    assert "line 10 of the output, 'lull-sample: t 1,500ms': the comma" in run.out


def test_a_flaw_in_an_unused_metric_takes_no_verdict_away(project):
    run = reading(project, "lull-sample: sort<int>/1024 1,5 ms\n" + "lull-sample: ratio nan\n" * 9,
                  "EXPECT: sort<int>/1024 == 1.5ms +- 1%")
    assert run.test["code"] == "PASS", run
    assert "ratio nan" in run.out


@pytest.mark.parametrize("settings", ["EXPECT: avg < 500us", "EXPECT: a* < 500us",
                                      "EXPECT: wall < 60s\nVALIDATE: avg < 500us"])
@pytest.mark.parametrize("is_slow, count", [("-lt 3", "2 of 3"), ("-eq 4", "1 of 4")])
def test_a_launch_without_the_metric_is_unresolved(project, settings, is_slow, count):
    project.write("suite/bench.sh", f"""
        echo >> runs
        if [ $(wc -l < runs) {is_slow} ]; then echo "avg 9.1 ms"; else echo "avg 200 us"; fi
        """)
    # Under load, correcting would take a launch that the script counts and the step does not.
    run = project.run_one("MEASURE: sh %S/bench.sh\nWARMUP: 0\n"
                          f"SAMPLES: /avg (?<avg>\\S+) us/ us\n{settings}\n", "--no-noise-correction")
    assert run.test["code"] == "UNRESOLVED", run
    assert f"missing from {count} launches, of which the first printed 'avg 9.1 ms'" in run.out
    assert "# | avg 9.1 ms" in run.test["output"]


def test_the_output_is_shown_when_a_metric_never_appears(project):
    run = reading(project, "usage: bench SIZE\n", "EXPECT: t < 1s")
    assert run.test["code"] == "UNRESOLVED", run
    assert "# | usage: bench SIZE" in run.test["output"]


def test_a_round_takes_a_limited_number_of_samples(project):
    project.write("suite/output.txt", "lull-sample: n 1\n" * 200_000)
    run = project.run_one("MEASURE: cat %S/output.txt\nREPEAT: 1000\nEXPECT: n < 2\n")
    assert run.test["code"] == "UNRESOLVED", run
    assert "more than 5000000 samples" in run.out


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
        template <class T> void Pass(benchmark::State &state)
        {
            for (auto _ : state)
                state.SetIterationTime(sizeof(T) * 1e-3);
            state.SetBytesProcessed(state.iterations() * 1000);
        }
        BENCHMARK_TEMPLATE(Pass, char[1])->UseManualTime()->Iterations(1);
        BENCHMARK_TEMPLATE(Pass, char[5])->UseManualTime()->Iterations(1);
        static void Wrong(benchmark::State &state) { state.SkipWithError("wrong checksum"); }
        BENCHMARK(Wrong);
        BENCHMARK_MAIN();
        """)
    if not shutil.which("c++") or subprocess.run(
            ["c++", source, "-lbenchmark", "-o", project.path / "bench"]).returncode:
        pytest.skip("needs libbenchmark-dev")
    tests = {
        "fixed.test": ["Fixed/8/iterations:3/manual_time == 2ms +- 1%",
                       "Fixed/8/iterations:3/manual_time.misses == 0"],
        "names.test": ['"Pass<char[5]>/iterations:1/manual_time" == 5ms +- 1%',
                       "Pass_char_1__/iterations:1/manual_time == 1ms +- 1%"],
        "rate.test": ["Pass_char_1__/iterations:1/manual_time.bytes_per_second > 900000",
                      "Pass_char_1__/iterations:1/manual_time.bytes_per_second < 1.1 MB/s"],
        "wrong.test": ["Wrong < 1s"]}
    step = ("MEASURE: %S/../bench --benchmark_format=json --benchmark_repetitions=3\n"
            "SAMPLES: google-benchmark\n")
    project.suite({name: step + "".join(f"EXPECT: {line}\n" for line in lines)
                   for name, lines in tests.items()})
    run = project.run()
    assert run.codes == {name: "FAIL" if name == "wrong.test" else "PASS" for name in tests}, run
    assert "'Wrong' reported an error: wrong checksum" in run.out


# Obeys the library's filter. Of twenty benchmarks one is noisy, and one costs what its argument says.
BENCHMARKS = """
    #!/bin/sh
    rows=
    for name in $(seq -f 'BM<int>/%g' 20 | grep -E "${BENCHMARK_FILTER:-.}"); do
        echo "$name" >> ran.$1
        case $name in
        */1) time=$(($1 ? 90 + $(grep -cx "$name" ran.$1) % 3 * 10 : 100));;
        */2) time=$((100 + $1));;
        *) time=100;;
        esac
        rows="$rows{\\"name\\": \\"$name\\", \\"real_time\\": $time, \\"cpu_time\\": 1, \\"time_unit\\": \\"s\\"},"
    done
    echo "{\\"benchmarks\\": [${rows%,}]}"
    """


@pytest.mark.parametrize("extra, code", [(1, "PASS"), (15, "FAIL")])
def test_later_launches_run_only_the_benchmarks_in_doubt(project, extra, code):
    project.write("suite/bench", BENCHMARKS, executable=True)
    run = project.run_one(f"MEASURE: ./bench {extra}\nBASELINE: ./bench 0\nSAMPLES: google-benchmark\n"
                          "EXPECT: BM* <= 1.05 x baseline\n")
    ran = (project.path / "suite/ran.0").read_text().split()
    assert run.test["code"] == code, run
    assert ran.count("BM<int>/10") == 11 < ran.count(f"BM<int>/{1 if code == 'PASS' else 2}")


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
    assert doubling(project, 2).status == 1

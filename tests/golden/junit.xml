<?xml version="1.0" encoding="UTF-8"?>
<testsuites time="0.895">
  <testsuite name="demo" tests="8" failures="3" errors="1" skipped="1" time="1.393">
    <properties>
      <property name="jobs" value="2"/>
      <property name="machine" value="00000000c0ffee00"/>
      <property name="cut-short" value="--max-failures was reached"/>
    </properties>
    <testcase classname="demo.demo" name="broken &lt;b&gt;&amp;.test" time="0.020">
      <failure type="FAIL" message="line 1: exit status 1">line 1: exit status 1
attempt 1 failed: line 1: exit status 1

# | \x1b[31merror\x1b[0m ]]&gt; &lt;/script&gt; ``` café
</failure>
      <rerunFailure type="FAIL" message="attempt 1: line 1: exit status 1">
        <stackTrace>first try
</stackTrace>
      </rerunFailure>
    </testcase>
    <testcase classname="demo.demo" name="late.test" time="0.000">
      <skipped message="SKIPPED: the run ended before this test did">SKIPPED: the run ended before this test did</skipped>
    </testcase>
    <testcase classname="demo.demo" name="plain.test" time="0.012"/>
    <testcase classname="demo.demo" name="retried.test" time="0.050">
      <flakyFailure type="FAIL" message="attempt 1: it waited 12 ms for a CPU">
        <stackTrace>too slow
</stackTrace>
      </flakyFailure>
      <system-out>attempt 1 failed: it waited 12 ms for a CPU
</system-out>
    </testcase>
    <testcase classname="demo.timing" name="busy.test" time="0.400">
      <failure type="INCONCLUSIVE" message="other programs were using the CPUs">It counts as failed, since its best estimate is outside the bound.
/src/demo/timing/busy.test:2: INCONCLUSIVE: wall &lt; 30ms
  expected  under 30 ms
  measured  50 ms (too few samples for an interval)
  margin    66.7% over the bound
  samples   1 kept, 0 trimmed, 0 dropped; 1 disturbed (1 process, 1 round)
  cause     other programs were using the CPUs
  remedy    run it on an idle machine
  histogram of the measured values (# kept, . left out)
         50 ms                     1 |#
</failure>
      <system-out>It counts as failed, since its best estimate is outside the bound.
/src/demo/timing/busy.test:2: INCONCLUSIVE: wall &lt; 30ms
  expected  under 30 ms
  measured  50 ms (too few samples for an interval)
  margin    66.7% over the bound
  samples   1 kept, 0 trimmed, 0 dropped; 1 disturbed (1 process, 1 round)
  cause     other programs were using the CPUs
  remedy    run it on an idle machine
  histogram of the measured values (# kept, . left out)
         50 ms                     1 |#
</system-out>
    </testcase>
    <testcase classname="demo.timing" name="good.test" time="0.300">
      <system-out>/src/demo/timing/good.test:3: PASS: wall &lt; 25ms
  expected  under 25 ms
  corrected 18 ms without interference (interval 17 ms to 19 ms)
  margin    28.0% headroom
  raw       83 ms with interference (interval 79 ms to 87 ms)
  samples   1 kept, 0 trimmed, 0 dropped; 1 disturbed (2 processes, 1 round)
  note      this verdict rests on the corrected figure
/src/demo/timing/good.test:4: PASS: wall &lt;= 1.05 x baseline
  expected  at most 1.05 x baseline
  measured  1.012 x baseline (interval 0.992 to 1.032)
  margin    3.6% headroom
  baseline  82 ms, against 83 ms
  samples   1 kept, 0 trimmed, 0 dropped; 1 of the baseline (2 processes, 1 round)
/src/demo/timing/good.test:5: PASS: rate &gt; 1000
  expected  over 1000
  measured  2000 (interval 1950 to 2050)
  margin    100.0% headroom
  samples   1 kept, 0 trimmed, 0 dropped (2 processes, 1 round)
  note      one process was judged, so there is no interval across processes
warning: a child outlived the test and was killed: sleep
</system-out>
    </testcase>
    <testcase classname="demo.timing" name="slow.c" time="0.610">
      <failure type="FAIL" message="sleep == 10ms +- 5%: 12.53 ms">/src/demo/timing/slow.c:3: FAIL: sleep == 10ms +- 5%
  expected  9.5 ms to 10.5 ms
  measured  12.53 ms (interval 12.41 ms to 12.65 ms)
  margin    19.3% over the bound
  samples   6 kept, 1 trimmed, 1 dropped; 1 disturbed; 1 in other rounds; 1 broken record (9 processes, 2 rounds)
  cause     the whole interval is above the bound in two rounds
  histogram of the measured values (# kept, . left out)
       12.4 ms to 12.5 ms          1 |#
       12.5 ms to 12.6 ms          3 |###
       12.6 ms to 12.7 ms          2 |##
       30.2 ms                     1 |.

# RUN: at line 1
cc slow.c
</failure>
      <system-out>/src/demo/timing/slow.c:3: FAIL: sleep == 10ms +- 5%
  expected  9.5 ms to 10.5 ms
  measured  12.53 ms (interval 12.41 ms to 12.65 ms)
  margin    19.3% over the bound
  samples   6 kept, 1 trimmed, 1 dropped; 1 disturbed; 1 in other rounds; 1 broken record (9 processes, 2 rounds)
  cause     the whole interval is above the bound in two rounds
  histogram of the measured values (# kept, . left out)
       12.4 ms to 12.5 ms          1 |#
       12.5 ms to 12.6 ms          3 |###
       12.6 ms to 12.7 ms          2 |##
       30.2 ms                     1 |.
</system-out>
    </testcase>
    <testcase classname="demo.demo" name="typo.test" time="0.001">
      <error type="UNRESOLVED" message="/src/demo/typo.test:2: unknown keyword 'EXPCT'">/src/demo/typo.test:2: unknown keyword 'EXPCT'
</error>
    </testcase>
  </testsuite>
  <testsuite name="other-suite" tests="2" failures="1" errors="0" skipped="1" time="0.202">
    <properties>
      <property name="jobs" value="2"/>
      <property name="machine" value="00000000c0ffee00"/>
      <property name="cut-short" value="--max-failures was reached"/>
    </properties>
    <testcase classname="other-suite.other-suite" name="cycles.test" time="0.002">
      <skipped message="UNSUPPORTED: this machine has no hardware counters">this machine has no hardware counters
</skipped>
    </testcase>
    <testcase classname="other-suite.other-suite" name="shaky.test" time="0.200">
      <failure type="TIMEOUT" message="timed out after 0.05 s">timed out after 0.05 s
stress: 3 of 20 runs failed (15.0%), 1 inconclusive

sleep 9
</failure>
    </testcase>
  </testsuite>
</testsuites>

/* The long flags of the first release, each between spaces. Their abbreviations keep working,
 * whatever flags are added, so this list never changes. */
#ifndef CLI_FIRST_FLAGS_H
#define CLI_FIRST_FLAGS_H

static const char first_flags[] =
	" allow-empty-runs baseline benchmark-json config-prefix cpus debug diagnostic-level "
	"echo-all-commands exclude-xfail expect filter filter-failed filter-out flaky "
	"gtest-sharding help history html ignore-fail inconclusive incremental junit "
	"junit-file junit-properties lock markdown max-failures max-retries-per-test max-tests "
	"max-time max-wait name no-execute no-gtest-sharding no-noise-correction "
	"no-progress-bar no-terse-summary num-shards order output output-dir param path "
	"per-test-coverage print-result-after progress-bar quiet relative-paths repeat "
	"report-failures-only resultdb-output run-shard samples shard-times show-all "
	"show-excluded show-flakypass show-pass show-samples show-skipped show-suites "
	"show-tests show-unsupported show-used-features show-xfail show-xpass shuffle "
	"skip-code skip-test-time-recording snippet stress succinct suggest-bounds "
	"terse-summary test-output threads time-tests time-trace-output timeout "
	"timing-sensitive trim update-tests use-unique-output-file-name validate verbose "
	"version vg vg-arg vg-leak warmup workers xfail xfail-not xunit-xml-output ";

#endif

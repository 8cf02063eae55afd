#include "record/fields.h"

#include <math.h>
#include <stdlib.h>

const char *stored_code(unsigned code)
{
	return code < CODE_COUNT ? code_name(code) : NULL;
}

const char *stored_dimension(unsigned dimension)
{
	return dimension <= DIMENSION_RATE ? dimension_name(dimension) : NULL;
}

const char *stored_fate(unsigned fate)
{
	static const char *const names[] = {"kept", "trimmed", "invalid", "set-aside",
					    "superseded"};

	_Static_assert(COUNT_OF(names) == FATE_COUNT, "every fate has a name");
	return fate < FATE_COUNT ? names[fate] : NULL;
}

static const char *stored_presence(unsigned presence)
{
	static const char *const names[] = {"usual", "new", "gone"};

	return presence < COUNT_OF(names) ? names[presence] : NULL;
}

#define RECORD struct launch
static const struct field launch_fields[] = {
	FIELD(round, UNSIGNED),
	FIELD(cpus, UNSIGNED),
	FIELD(baseline, BOOL),
	FIELD(several_tasks, BOOL),
	{.key = "watched", .kind = FIELD_BOOL, .offset = offsetof(RECORD, polled)},
	FIELD(paced, BOOL),
	FIELD(crowded, BOOL),
	FIELD(start_s, REAL, .absent = NAN),
	FIELD(wall_s, REAL, .absent = NAN),
	FIELD(cpu_s, REAL, .absent = NAN),
	FIELD(main_cpu_s, REAL, .absent = NAN),
	FIELD(delay_s, REAL, .absent = NAN),
	FIELD(observer_delay_s, REAL, .absent = NAN),
	FIELD(throttled_s, REAL, .absent = NAN),
	FIELD(steal_s, REAL, .absent = NAN),
	FIELD(foreign_s, REAL, .absent = NAN),
	FIELD(voluntary_switches, REAL, .absent = NAN),
	FIELD(involuntary_switches, REAL, .absent = NAN),
	FIELD(core_share, REAL, .absent = NAN),
	FIELD(own_cores, REAL, .absent = NAN),
	FIELD(cache_share, REAL, .absent = NAN),
	FIELD(asleep_s, REAL, .absent = NAN),
	FIELD(together_s, REAL, .absent = NAN),
	FIELD(active_s, REAL, .absent = NAN),
	FIELD(private_s, REAL, .absent = NAN),
	FIELD(outside_s, REAL, .absent = NAN),
	FIELD(tracing_s, REAL, .absent = NAN),
};
static const struct shape launch_shape = SHAPE(launch_fields);
#undef RECORD

#define RECORD struct sample
static const struct field sample_fields[] = {
	FIELD(launch, UNSIGNED),
	FIELD(fate, ENUM, .name_of = stored_fate),
	FIELD(disturbed, BOOL),
	FIELD(value, REAL, .absent = NAN),
	FIELD(low, REAL, .absent = -INFINITY),
	FIELD(high, REAL, .absent = INFINITY),
	FIELD(corrected, REAL, .absent = NAN),
	FIELD(checks, CHECKS),
};
static const struct shape sample_shape = SHAPE(sample_fields);
#undef RECORD

#define RECORD struct estimate
static const struct field estimate_fields[] = {
	FIELD(value, REAL, .absent = NAN),
	FIELD(low, REAL, .absent = -INFINITY),
	FIELD(high, REAL, .absent = INFINITY),
};
static const struct shape estimate_shape = SHAPE(estimate_fields);
#undef RECORD

#define RECORD struct finding
static const struct field finding_fields[] = {
	FIELD(line, UNSIGNED),
	FIELD(text, TEXT, .required = true),
	FIELD(left, TEXT, .required = true),
	FIELD(metric, TEXT, .required = true),
	FIELD(bound_low, REAL, .absent = -INFINITY),
	FIELD(bound_high, REAL, .absent = INFINITY),
	FIELD(relative, BOOL),
	FIELD(against, TEXT),
	FIELD(implied, BOOL),
	FIELD(presence, ENUM, .name_of = stored_presence),
	FIELD(dimension, ENUM, .name_of = stored_dimension),
	FIELD(code, ENUM, .name_of = stored_code, .required = true),
	FIELD(cause, TEXT),
	FIELD(remedy, TEXT),
	FIELD(notes, TEXTS),
	FIELD(measured, BOOL),
	FIELD(raw, OBJECT, .shape = &estimate_shape),
	FIELD(corrected, OBJECT, .shape = &estimate_shape),
	FIELD(rests_on_correction, BOOL),
	FIELD(baseline, REAL, .absent = NAN),
	FIELD(ratio, OBJECT, .shape = &estimate_shape),
	ARRAY_FIELD(samples, sample_count, sample_shape),
};
static const struct shape finding_shape = SHAPE(finding_fields);
#undef RECORD

#define RECORD struct measurement
static const struct field measurement_fields[] = {
	FIELD(line, UNSIGNED),
	FIELD(command, TEXT),
	FIELD(baseline, TEXT),
	FIELD(compared, BOOL),
	FIELD(label, TEXT),
	FIELD(variable, TEXT),
	FIELD(point, TEXT),
	FIELD(validations, TEXTS, .counts_checks = true),
	FIELD(notes, TEXTS),
	FIELD(rounds, UNSIGNED),
	FIELD(broken_records, SIZE),
	ARRAY_FIELD(launches, launch_count, launch_shape),
	ARRAY_FIELD(findings, finding_count, finding_shape),
};
static const struct shape measurement_shape = SHAPE(measurement_fields);
#undef RECORD

#define RECORD struct attempt
static const struct field attempt_fields[] = {
	FIELD(reason, TEXT),
	FIELD(output, TEXT),
};
static const struct shape attempt_shape = SHAPE(attempt_fields);
#undef RECORD

#define RECORD struct trial
static const struct field trial_fields[] = {
	FIELD(arm, TEXT, .required = true),
	FIELD(reason, TEXT),
	FIELD(elapsed_s, REAL),
	FIELD(delay_s, REAL, .absent = NAN),
};
static const struct shape trial_shape = SHAPE(trial_fields);
#undef RECORD

#define RECORD struct time_use
static const struct field time_fields[] = {
	FIELD(attempts, UNSIGNED),
	FIELD(running_s, REAL, .absent = NAN),
	FIELD(delayed_s, REAL, .absent = NAN),
	FIELD(sleeping_s, REAL, .absent = NAN),
	FIELD(skipped_s, REAL),
	FIELD(repeating_s, REAL),
};
static const struct shape time_shape = SHAPE(time_fields);
#undef RECORD

#define RECORD struct span
static const struct field span_fields[] = {
	FIELD(start_s, REAL),
	FIELD(end_s, REAL),
	FIELD(cpus, TEXT, .required = true),
};
static const struct shape span_shape = SHAPE(span_fields);
#undef RECORD

#define RECORD struct wait
static const struct field wait_fields[] = {
	FIELD(start_s, REAL),
	FIELD(end_s, REAL),
	FIELD(awaited, TEXT, .required = true),
};
static const struct shape wait_shape = SHAPE(wait_fields);
#undef RECORD

#define RECORD struct cpu_use
static const struct field use_fields[] = {
	FIELD(cpus, UNSIGNED),
	FIELD(span_s, REAL, .absent = NAN),
	FIELD(foreign_cpus, REAL, .absent = NAN),
	FIELD(own_cpus, REAL, .absent = NAN),
	FIELD(stolen_cpus, REAL, .absent = NAN),
	FIELD(throttled_cpus, REAL, .absent = NAN),
	FIELD(busiest, TEXTS),
};
static const struct shape use_shape = SHAPE(use_fields);
#undef RECORD

#define RECORD struct load_period
static const struct field period_fields[] = {
	FIELD(start_s, REAL),
	FIELD(end_s, REAL),
	FIELD(foreign_cpus, REAL, .absent = NAN),
	FIELD(own_cpus, REAL, .absent = NAN),
};
static const struct shape period_shape = SHAPE(period_fields);
#undef RECORD

#define RECORD struct tally
static const struct field tally_fields[] = {
	FIELD(runs, UNSIGNED),
	FIELD(failed, UNSIGNED),
	FIELD(inconclusive, UNSIGNED),
	FIELD(flaky, UNSIGNED),
};
static const struct shape tally_shape = SHAPE(tally_fields);
#undef RECORD

#define RECORD struct own_metric
static const struct field own_metric_fields[] = {
	FIELD(name, TEXT, .required = true),
	FIELD(json, TEXT, .required = true),
};
static const struct shape own_metric_shape = SHAPE(own_metric_fields);
#undef RECORD

#define RECORD struct part
static const struct field part_fields[] = {
	FIELD(name, TEXT, .required = true),
	FIELD(code, ENUM, .name_of = stored_code, .required = true),
	FIELD(output, TEXT),
	FIELD(elapsed_s, REAL),
	FIELD(is_case, BOOL),
	ARRAY_FIELD(own_metrics, own_metric_count, own_metric_shape),
};
static const struct shape part_shape = SHAPE(part_fields);
#undef RECORD

#define RECORD struct result
static const struct field result_fields[] = {
	FIELD(code, ENUM, .name_of = stored_code, .required = true),
	{.key = "elapsed", .kind = FIELD_REAL, .offset = offsetof(RECORD, elapsed_s)},
	FIELD(output, TEXT),
	ARRAY_FIELD(stored_metrics, stored_metric_count, own_metric_shape),
	/* LIT_FIELD_COUNT ends here. */
	FIELD(suite, TEXT, .required = true),
	FIELD(path, TEXT, .required = true),
	FIELD(file, TEXT),
	FIELD(reason, TEXT),
	FIELD(warnings, TEXTS),
	FIELD(timing, BOOL),
	FIELD(start_s, REAL),
	FIELD(worker, UNSIGNED),
	FIELD(host, UNSIGNED),
	{.key = "stress",
	 .kind = FIELD_OBJECT,
	 .offset = offsetof(RECORD, tally),
	 .shape = &tally_shape},
	ARRAY_FIELD(attempts, attempt_count, attempt_shape),
	ARRAY_FIELD(trials, trial_count, trial_shape),
	FIELD(time, OBJECT, .shape = &time_shape, .optional = true),
	ARRAY_FIELD(spans, span_count, span_shape),
	ARRAY_FIELD(waits, wait_count, wait_shape),
	FIELD(load, OBJECT, .shape = &use_shape, .optional = true),
	ARRAY_FIELD(measurements, measurement_count, measurement_shape),
	FIELD(own_code, TEXT),
	FIELD(own_label, TEXT),
	ARRAY_FIELD(own_metrics, own_metric_count, own_metric_shape),
	ARRAY_FIELD(parts, part_count, part_shape),
};
const struct shape result_shape = SHAPE(result_fields);
#undef RECORD

#define RECORD struct host
static const struct field host_fields[] = {
	FIELD(fingerprint, TEXT, .required = true),
	FIELD(name, TEXT, .required = true),
	FIELD(architecture, TEXT),
	FIELD(cpu_model, TEXT),
	FIELD(kernel, TEXT),
	FIELD(cpus, UNSIGNED),
	FIELD(memory_gib, UNSIGNED),
	FIELD(load, OBJECT, .shape = &use_shape, .optional = true),
	ARRAY_FIELD(periods, period_count, period_shape),
	FIELD(warnings, TEXTS),
};
const struct shape host_shape = SHAPE(host_fields);
#undef RECORD

#define RECORD struct comparison
static const struct field comparison_fields[] = {
	FIELD(old_name, TEXT),
	FIELD(new_name, TEXT),
	FIELD(stored, BOOL),
	FIELD(gone_tests, TEXTS),
};
static const struct shape comparison_shape = SHAPE(comparison_fields);
#undef RECORD

#define RECORD struct run_record
static const struct field run_fields[] = {
	FIELD(started_unix_s, REAL),
	FIELD(jobs, UNSIGNED),
	FIELD(shard, UNSIGNED),
	FIELD(shard_count, UNSIGNED),
	FIELD(selection_id, TEXT),
	FIELD(cut_short, TEXT),
	FIELD(revision, TEXT),
	ARRAY_FIELD(hosts, host_count, host_shape),
	FIELD(comparison, OBJECT, .shape = &comparison_shape),
};
const struct shape run_shape = SHAPE(run_fields);
#undef RECORD

void result_clear(struct result *result)
{
	shape_clear(&result_shape, result);
}

void run_record_clear(struct run_record *run)
{
	for (size_t i = 0; i < run->count; i++)
		result_clear(&run->results[i]);
	free(run->results);
	shape_clear(&run_shape, run);
}

#include "judge/finding.h"

#include <math.h>
#include <stdlib.h>

struct launch launch_unknown(void)
{
	struct launch launch = {0};

	launch.delay_s = launch.observer_delay_s = launch.throttled_s = launch.steal_s = NAN;
	launch.foreign_s = launch.core_share = launch.own_cores = launch.cache_share = NAN;
	launch.main_cpu_s = launch.asleep_s = launch.together_s = launch.active_s = NAN;
	launch.private_s = launch.tracing_s = launch.outside_s = NAN;
	return launch;
}

void finding_start(struct finding *finding, const struct expectation *expectation, enum code code)
{
	*finding = (struct finding){.line = expectation->line,
				    .text = xstrdup(expectation->text),
				    .left = xstrdup(expectation->left),
				    .metric = xstrdup(expectation->metric),
				    .bound_low = expectation->low,
				    .bound_high = expectation->high,
				    .relative = expectation->relative,
				    .implied = expectation->implied,
				    .presence = expectation->presence,
				    .dimension = expectation->dimension,
				    .code = code};
	finding->against = expectation->against ? xstrdup(expectation->against) : NULL;
}

void finding_clear(struct finding *finding)
{
	free(finding->text);
	free(finding->left);
	free(finding->metric);
	free(finding->against);
	free(finding->cause);
	free(finding->remedy);
	strlist_clear(&finding->notes);
	for (size_t i = 0; i < finding->sample_count; i++)
		free(finding->samples[i].checks);
	free(finding->samples);
	*finding = (struct finding){0};
}

void measurement_clear(struct measurement *measurement)
{
	free(measurement->command);
	free(measurement->baseline);
	free(measurement->label);
	free(measurement->variable);
	free(measurement->point);
	strlist_clear(&measurement->validations);
	strlist_clear(&measurement->notes);
	free(measurement->launches);
	for (size_t i = 0; i < measurement->finding_count; i++)
		finding_clear(&measurement->findings[i]);
	free(measurement->findings);
	*measurement = (struct measurement){0};
}

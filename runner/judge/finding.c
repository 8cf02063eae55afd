#include "judge/finding.h"

#include <stdlib.h>

void finding_clear(struct finding *finding)
{
	free(finding->text);
	free(finding->left);
	free(finding->metric);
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
	strlist_clear(&measurement->validations);
	strlist_clear(&measurement->notes);
	free(measurement->launches);
	for (size_t i = 0; i < measurement->finding_count; i++)
		finding_clear(&measurement->findings[i]);
	free(measurement->findings);
	*measurement = (struct measurement){0};
}

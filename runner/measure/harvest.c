#include "measure/harvest.h"

static int read_output(const struct harvest *harvest, struct readings *readings, struct error *err)
{
	struct measurement *measurement = harvest->measurement;
	struct buf output = {0};
	int rc = supervisor_output(harvest->supervisor, &output, err);

	if (rc == 0)
		rc = readings_parse(readings, &harvest->metrics->step->source, buf_text(&output),
				    output.length, err);
	buf_clear(&output);
	if (rc == 0 && readings->broken > readings->count)
		rc = error_set(err, "most records are broken: %s", readings->first_broken);
	if (rc < 0)
		return harvest->metrics->wants_output ? -1 : 0;
	if (readings->broken && !measurement->broken_records)
		strlist_add(&measurement->notes, readings->first_broken);
	measurement->broken_records += readings->broken;
	return 0;
}

int harvest_launch(struct harvest *harvest, const struct launch_report *report,
		   struct outcome *failure)
{
	struct readings readings = {0};
	int valid = read_output(harvest, &readings, &failure->note);

	if (valid == 0)
		valid = metric_set_add(harvest->metrics, harvest->measurement->launch_count - 1,
				       report, &readings, &failure->note);
	readings_clear(&readings);
	if (valid < 0)
		failure->ending = ENDING_ERROR;
	return valid;
}

void harvest_clear(struct harvest *harvest)
{
	*harvest = (struct harvest){0};
}

/* The figures for github-action-benchmark's tool customSmallerIsBetter. */
#include "console/machine.h"
#include "record/metrics.h"
#include "report/formats.h"

#include <math.h>
#include <stdlib.h>

/* One file has one direction, so a rate or a score goes in as its reciprocal. */
static void put_metric(struct json_out *out, const struct host *host, const struct result *result,
		       const struct metric *metric)
{
	bool inverted = finding_higher_is_better(metric->finding);
	struct estimate figure = metric->figure;
	const char *unit =
		metric->is_ratio ? "x baseline" : dimension_name(metric_dimension(metric));
	struct buf text = {0};

	if (inverted)
		figure = (struct estimate){1 / figure.value, 1 / figure.high, 1 / figure.low};
	if (!isfinite(figure.value))
		return;
	json_out_open(out, NULL, '{');
	buf_printf(&text, "%s :: %s: %s", result->suite, result->path, metric->key);
	json_out_text(out, "name", text.data);
	buf_truncate(&text, 0);
	buf_printf(&text, inverted ? "1/(%s)" : "%s", unit);
	json_out_text(out, "unit", text.data);
	json_out_number(out, "value", figure.value);
	if (isfinite(metric->figure.high - metric->figure.low)) {
		buf_truncate(&text, 0);
		buf_printf(&text, "\u00b1 %.3g",
			   fmax(figure.high - figure.value, figure.value - figure.low));
		json_out_text(out, "range", text.data);
	}
	buf_truncate(&text, 0);
	buf_printf(&text, "%s: %s", code_name(metric->finding->code), metric->finding->text);
	if (host->load.cpus) {
		buf_add_text(&text, "\nload: ");
		machine_add_load(&text, &host->load);
	}
	json_out_text(out, "extra", text.data);
	json_out_close(out, '}');
	buf_clear(&text);
}

/* Leaves out what would raise false alerts: a figure without a verdict, and the absolute time
 * beside a ratio if over a quarter of the samples were disturbed. */
static bool is_sound(const struct metric *metric)
{
	const struct finding *finding = metric->finding;
	size_t disturbed = 0;

	for (size_t i = 0; finding->relative && !metric->is_ratio && i < finding->sample_count; i++)
		disturbed += finding->samples[i].disturbed && finding->samples[i].fate == FATE_KEPT;
	return (finding->code == CODE_PASS || finding->code == CODE_FAIL) &&
	       4 * disturbed <= finding->sample_count;
}

void benchmark_write(FILE *file, const struct report *report)
{
	struct json_out out = {.file = file};

	json_out_open(&out, NULL, '[');
	for (size_t i = 0; i < report->count; i++) {
		struct metrics metrics = metrics_of(report->results[i]);

		for (size_t j = 0; j < metrics.count; j++)
			if (is_sound(&metrics.items[j]))
				put_metric(&out, &report->run->hosts[report->results[i]->host],
					   report->results[i], &metrics.items[j]);
		metrics_clear(&metrics);
	}
	json_out_close(&out, ']');
	json_out_end(&out);
}

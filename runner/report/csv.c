/* One row for each figure, in base units, as RFC 4180 has it. */
#include "record/legible.h"
#include "report/formats.h"

#include <stdlib.h>
#include <string.h>

/* A spreadsheet would take text that starts like a formula for one. */
static void put_text(FILE *file, const char *text)
{
	char *clean = legible_copy(text ? text : "");
	bool quoted = strpbrk(clean, ",\";"), formula = *clean && strchr("=+-@", *clean);

	fprintf(file, "%s%s", quoted ? "\"" : "", formula ? "'" : "");
	for (const char *at = clean; *at; at++)
		fprintf(file, *at == '"' ? "\"%c" : "%c", *at);
	fputs(quoted ? "\"," : ",", file);
	free(clean);
}

static void put_number(FILE *file, double value, bool known)
{
	if (known && isfinite(value))
		fprintf(file, "%.12g", value);
	fputc(',', file);
}

static void put_estimate(FILE *file, struct estimate estimate, bool known)
{
	put_number(file, estimate.value, known);
	put_number(file, estimate.low, known);
	put_number(file, estimate.high, known);
}

static void put_row(FILE *file, const char *test, const struct measurement *measurement,
		    const struct finding *finding)
{
	bool relative = finding->measured && finding->relative;

	put_text(file, test);
	put_text(file, measurement->command);
	put_text(file, measurement->label);
	put_text(file, finding->left);
	put_text(file, finding->measured ? dimension_name(finding->dimension) : "");
	put_estimate(file, relative ? finding->raw : finding_figure(finding), finding->measured);
	put_number(file, finding->baseline, relative);
	put_estimate(file, finding_figure(finding), relative);
	put_text(file, finding_has_bounds(finding) ? finding->text : "");
	fprintf(file, "%s\r\n",
		finding->presence == PRESENCE_NEW    ? "new"
		: finding->presence == PRESENCE_GONE ? "gone"
		: finding_has_bounds(finding) || finding->code != CODE_PASS
			? code_name(finding->code)
			: "");
}

void csv_write(FILE *file, const struct report *report)
{
	const struct strlist *gone = &report->run->comparison.gone_tests;

	fputs("test,command,label,metric,unit,value,low,high,baseline,ratio,ratio_low,ratio_high,"
	      "expectation,verdict\r\n",
	      file);
	for (size_t i = 0; i < report->count; i++) {
		const struct result *result = report->results[i];
		char *name = result_name(result);

		for (size_t j = 0; j < result->measurement_count; j++)
			for (size_t k = 0; k < result->measurements[j].finding_count; k++)
				put_row(file, name, &result->measurements[j],
					&result->measurements[j].findings[k]);
		free(name);
	}
	for (size_t i = 0; i < gone->count; i++) {
		put_text(file, gone->items[i]);
		fputs(",,,,,,,,,,,,gone\r\n", file);
	}
}

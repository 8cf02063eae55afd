#include "record/line_form.h"

struct line_form line_form_read(const char *text)
{
	struct expectation line;
	struct error unused;

	if (expectation_parse(&line, text, &unused) < 0)
		return (struct line_form){0};
	struct line_form form = {.strict = line.relation == RELATION_LESS ||
					   line.relation == RELATION_GREATER,
				 .dimension = line.dimension,
				 .statistic = line.statistic};

	expectation_clear(&line);
	return form;
}

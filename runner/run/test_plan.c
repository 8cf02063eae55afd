#include "run/test_plan.h"

#include "base/file.h"
#include "script/parse.h"

#include <stdlib.h>

int test_read_plan(const struct test *test, bool comparing, struct plan *plan, struct error *err)
{
	const struct config *config = test->config;

	if (config->unsupported) {
		plan->unsupported = xstrdup("Test is unsupported");
		return 0;
	}
	char *source = test_source(test), *tmp_base = test_tmp_base(test);
	struct plan_context context = {.source = source,
				       .tmp_base = tmp_base,
				       .features = &config->features,
				       .required_features = &config->required_features,
				       .preamble = &config->preamble,
				       .defaults = &config->defaults,
				       .substitutions = config->substitutions,
				       .substitution_count = config->substitution_count,
				       .recursion_limit = config->recursion_limit,
				       .python_config = config->python,
				       .comparing = comparing};
	struct buf text = {0};
	int rc = file_read(source, SCRIPT_SIZE_LIMIT, &text, err);

	if (rc == 0)
		rc = plan_parse(plan, buf_text(&text), text.length, &context, err);
	buf_clear(&text);
	free(source);
	free(tmp_base);
	return rc;
}

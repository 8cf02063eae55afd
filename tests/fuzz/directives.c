/* A whole test file. The first byte chooses between a lull.ini suite and a Python one. */
#include "script/parse.h"
#include "script/plan.h"
#include "script/requirements.h"

#include <assert.h>
#include <stdint.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static char *names[] = {"linux", NULL};
	struct strlist features = {names, 1}, used = {0};
	struct plan_context context = {
		.source = "/a b/c.test",
		.tmp_base = "/out/Output/c.test",
		.features = &features,
		.recursion_limit = -1,
		.python_config = size && data[0] % 2,
	};
	struct error err;
	struct plan plan;

	if (plan_parse(&plan, (const char *)data, size, &context, &err) < 0) {
		assert(strstr(err.text, context.source) == err.text);
	} else {
		assert(!plan.unsupported != !plan.action_count);
		for (size_t i = 0; i < plan.action_count; i++) {
			const struct step *step = plan.actions[i].step;

			assert(!step != !plan.actions[i].command);
			assert(!step || step_check(step, &err) == 0);
		}
	}
	plan_clear(&plan);
	plan_used_features((const char *)data, size, &used);
	strlist_clear(&used);
	return 0;
}

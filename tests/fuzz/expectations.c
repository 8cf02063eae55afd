/* The value of each setting of a step. */
#include "script/step.h"

#include <assert.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const keywords[] = {"expect", "validate", "repeat",
					       "warmup", "trim",     "samples"};
	char *value = xstrndup((const char *)data, size);
	struct error err;
	struct step step;

	step_init(&step);
	for (size_t i = 0; i < COUNT_OF(keywords); i++)
		step_set(&step, keywords[i], value, 1, &err);
	assert(step.repeat_min >= 1 && step.repeat_min <= step.repeat_max);
	assert(step.trim.percent >= 0 && step.trim.percent < 100);
	if (step.expectation_count) {
		const struct expectation *parsed = step.expectations;

		assert(*parsed->metric && parsed->low <= parsed->high);
		assert(isfinite(parsed->low) || isfinite(parsed->high));
	}
	step_clear(&step);
	free(value);
	return 0;
}

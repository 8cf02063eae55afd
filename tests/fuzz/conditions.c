/* A condition of REQUIRES or %if. One that is well formed must give the opposite when negated. */
#include "script/condition.h"

#include <assert.h>
#include <stdint.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static char *names[] = {"a", "target=x86_64", NULL};
	struct strlist features = {names, 2};
	char *text = xstrndup((const char *)data, size);
	char *negated = xasprintf("!(%s)", text);
	struct error err;
	int value = condition_evaluate(text, &features, &err);

	assert(value < 0 || condition_evaluate(negated, &features, &err) != value);
	free(negated);
	free(text);
	return 0;
}

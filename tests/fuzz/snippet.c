/* Translates the input as the text of a snippet. */
#include "snippet/snippet_source.h"

#include <assert.h>
#include <stdint.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = xstrndup((const char *)data, size);
	struct snippet_source source = {0};
	struct error err;
	unsigned line = 1;

	if (snippet_translate(&source, text, &line, &err) == 0)
		assert(source.body.length > 0);
	assert(line >= 1 && line <= size + 1);
	snippet_source_clear(&source);
	free(text);
	return 0;
}

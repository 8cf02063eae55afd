/* An input is FileCheck's flags, a check file and the text to check, with a form feed between. */
#include "../unit/filecheck_case.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct buf copy = {0}, messages = {0};

	buf_add(&copy, data, size);

	char *input = copy.data;
	const char *flags = strsep(&input, "\f"), *checks = strsep(&input, "\f");

	if (input &&
	    filecheck_case(flags, checks, input, copy.data + size - input, &messages) !=
		    FILECHECK_MATCHED &&
	    !messages.length)
		abort(); /* a failure must say why */
	buf_clear(&copy);
	buf_clear(&messages);
	return 0;
}

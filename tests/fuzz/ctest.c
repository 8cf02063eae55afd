/* A CTest test's properties, and what they make of its output. */
#include "format/ctest_listing.h"
#include "suite/python.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct ctest_properties properties;
	struct strlist env = {0};
	struct buf wide = {0};
	struct error err;

	python_widen(&wide, (const char *)data, size);
	json_t *list = json_loadb(buf_text(&wide), wide.length, 0, NULL);

	if (ctest_read_properties(&properties, list, 325, &err) == 0 &&
	    ctest_change_environment(&properties, &env, &err) == 0)
		ctest_judge(&properties, (int)size % 2, buf_text(&wide), wide.length, &err);
	ctest_properties_clear(&properties);
	strlist_clear(&env);
	json_decref(list);
	buf_clear(&wide);
	return 0;
}

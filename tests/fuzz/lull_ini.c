/* lull.ini, read as a suite's own file and then again as a subfolder's. */
#include "suite/settings.h"

#include "base/buf.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct suite_options options = {0};
	struct settings *root = NULL, *inner = NULL;
	struct buf text = {0};
	struct ini ini = {0};
	const struct ini *chain = &ini;
	struct error err;

	buf_add(&text, data, size);
	if (ini_read_text(&ini, "/suite/lull.ini", buf_text(&text), size, &err) == 0)
		root = settings_new(NULL, NULL, NULL, &chain, 1, &options, &err);
	if (root)
		inner = settings_new(NULL, root, NULL, &chain, 1, &options, &err);
	if (inner) {
		settings_accept_file(inner, "api/sleep.c");
		settings_mark_sensitive(inner, "api/sleep.c");
		settings_free(inner);
	}
	if (root)
		settings_free(root);
	ini_clear(&ini);
	buf_clear(&text);
	return 0;
}

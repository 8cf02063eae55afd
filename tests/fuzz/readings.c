/* Reads the input as a process's output, with each source. */
#include "samples/readings.h"

#include "base/mem.h"
#include "samples/parse.h"

#include <assert.h>
#include <math.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct sample_source sources[] = {
		{.kind = SOURCE_LINES},
		{SOURCE_PATTERN,
		 "t=(?<t>\\S*)(?: n=(?<n>\\d+))?|(?<t>\\d+) ms",
		 {1e-3, DIMENSION_TIME}},
		{SOURCE_PATTERN, "(?<=(?<a>..))=|x(?=(?<b>.*))", {1, DIMENSION_COUNT}},
		{.kind = SOURCE_GOOGLE_BENCHMARK},
		{.kind = SOURCE_BRANCH_STACKS, .argument = "0x20-0x10"},
	};

	/* Each source twice: with no metric used, and with all of them. */
	for (size_t i = 0; i < 2 * COUNT_OF(sources); i++) {
		struct step step = {.source = sources[i / 2], .gate.on = i % 2};
		struct readings readings;
		struct error err;

		if (readings_parse(&readings, &step, (const char *)data, size, &err) != CODE_PASS)
			continue;
		assert((readings.broken > 0) == (readings.first_broken != NULL));
		for (size_t j = 0; j < readings.count; j++) {
			assert(readings.items[j].name < readings.names.count);
			assert(!isinf(readings.items[j].quantity.value));
			assert(j == 0 || readings.items[j].record >= readings.items[j - 1].record);
		}
		readings_clear(&readings);
	}
	return 0;
}

#include "format/formats.h"

const struct format *const all_formats[] = {&shtest_format, &gtest_format, &executable_format,
					    &python_format, NULL};

/* The formats. Each has the interface of suite/format.h. */
#ifndef FORMAT_FORMATS_H
#define FORMAT_FORMATS_H

#include "suite/format.h"

extern const struct format shtest_format;     /* a file of RUN lines and steps */
extern const struct format executable_format; /* a program that passes by its exit status */
extern const struct format gtest_format;      /* a case of a GoogleTest program */
extern const struct format python_format;     /* whatever a config's own Python class makes it */

/* Those that a config can choose, the default first, and then NULL. */
extern const struct format *const all_formats[];

#endif

/* Figures as tools print them: 1,234,567 ns/op, 1,5 ms, 0m1.25s. No I/O. */
#ifndef SAMPLES_FIGURE_H
#define SAMPLES_FIGURE_H

#include "base/units.h"

#include <stddef.h>

/* Reads text that is one figure, which counts `unit` unless it names its own. What could mean two
 * things, such as 1,234, is refused. */
int figure_parse(const char *text, size_t length, struct quantity unit, struct quantity *out,
		 struct error *why);

/* Whether a message, such as "Warning: ...", was written into the figure that starts the text. */
bool figure_is_spliced(const char *text);

/* The length of the unit that starts the text, with the blanks before it; or 0. */
size_t figure_unit_length(const char *text, struct quantity *unit);

/* The length of the terminal's control sequence that starts the text, as for a colour; or 0. */
size_t figure_escape_length(const char *text);

#endif

/* Lines that were meant as directives and would silently be ignored: `EXPECT :`, `Expect:`,
 * `EXPCT:`. Prose and code must get past, so the less a word looks like a keyword, the more the
 * rest of its line has to look like that keyword's value. */
#ifndef SCRIPT_NEAR_MISS_H
#define SCRIPT_NEAR_MISS_H

#include "base/strlist.h"
#include "script/directive.h"

/* Refuses the first near miss and sets *line to it. FileCheck's `prefixes` never count as one. */
int near_miss_check(const struct script *script, const struct strlist *prefixes, unsigned *line,
		    struct error *err);

#endif

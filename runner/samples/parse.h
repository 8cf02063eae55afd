/* Reads a process's output with the reader that its step names. */
#ifndef SAMPLES_PARSE_H
#define SAMPLES_PARSE_H

#include "samples/readings.h"

/* Reads one process's whole output into `out`, which it overwrites. Gives CODE_FAIL for an error
 * that the tool reports, and CODE_UNRESOLVED for any other fault; both leave `out` empty. */
enum code readings_parse(struct readings *out, const struct step *step, const char *text,
			 size_t length, struct error *err);

void readings_clear(struct readings *readings);

#endif

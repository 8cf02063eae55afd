/* A length of time as flags and settings give it. */
#ifndef BASE_SECONDS_H
#define BASE_SECONDS_H

#include "base/error.h"

/* Reads a number of seconds from 0 to a year, or such a time with a unit: "90", "500ms". */
int seconds_parse(const char *text, double *out, struct error *err);

#endif

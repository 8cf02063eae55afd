/* Reads back what `-o` wrote, from this release or any earlier one. */
#ifndef RECORD_JSON_READ_H
#define RECORD_JSON_READ_H

#include "record/result.h"

#include <stdio.h>

/* Fills a zeroed run, which the caller clears either way. An error starts with "NAME:LINE: ". */
int json_read(FILE *file, const char *name, struct run_record *run, struct error *err);

#endif

/* Checks the input against the directives: their order, their lines and what lies between them. */
#ifndef CHECK_VERIFY_H
#define CHECK_VERIFY_H

#include "check/diagnostics.h"

/* Whether the input of `d` passes. Each block between labels reports its own first failure. */
bool verify_input(struct checks *checks, struct diagnostics *d);

#endif

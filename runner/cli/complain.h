/* Messages on stderr. */
#ifndef CLI_COMPLAIN_H
#define CLI_COMPLAIN_H

#include "base/mem.h"

/* Prints "lull: error: MESSAGE" and returns STATUS_USAGE. */
PRINTF_LIKE(1) int complain(const char *format, ...);

#endif

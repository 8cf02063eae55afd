/* The shell's echo. */
#ifndef BUILTIN_ECHO_H
#define BUILTIN_ECHO_H

#include "builtin/call.h"

builtin_main builtin_echo;

#endif

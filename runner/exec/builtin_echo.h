/* The shell's echo. */
#ifndef EXEC_BUILTIN_ECHO_H
#define EXEC_BUILTIN_ECHO_H

#include "exec/builtin_call.h"

builtin_main builtin_echo;

#endif

/* The shell's mkdir and rm. */
#ifndef EXEC_BUILTIN_FILES_H
#define EXEC_BUILTIN_FILES_H

#include "exec/builtin_call.h"

builtin_main builtin_mkdir, builtin_rm;

#endif

/* The shell's mkdir and rm. */
#ifndef BUILTIN_FILES_H
#define BUILTIN_FILES_H

#include "builtin/call.h"

builtin_main builtin_mkdir, builtin_rm;

#endif

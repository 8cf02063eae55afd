/* Compilers, linkers, FileCheck and the like, whose speed no test judges. */
#ifndef CLOCK_BUILD_TOOLS_H
#define CLOCK_BUILD_TOOLS_H

#include <stdbool.h>

bool is_build_tool(const char *program);

#endif

#include "clock/build_tools.h"

#include "base/file.h"

#include <string.h>

bool is_build_tool(const char *program)
{
	static const char *const tools[] = {
		"FileCheck", "ar",     "as",      "c++",       "cc",      "ccache", "clang",
		"clang++",   "cmake",  "flang",   "flang-new", "g++",     "gcc",    "gfortran",
		"hipcc",     "icc",    "icpc",    "icpx",      "icx",     "ifort",  "ifx",
		"ld",        "ld.bfd", "ld.gold", "ld.lld",    "llc",     "make",   "mpic++",
		"mpicc",     "mpicxx", "mpifort", "ninja",     "nvc",     "nvc++",  "nvcc",
		"objcopy",   "opt",    "ranlib",  "rustc",     "sccache", "strip",
	};
	const char *name = path_name(program);
	size_t length = strlen(name);

	/* A name may have a target before it and a version after: aarch64-linux-gnu-gcc-12. */
	while (length && strchr("0123456789.-", name[length - 1]))
		length--;
	for (size_t i = 0; i < COUNT_OF(tools); i++) {
		size_t size = strlen(tools[i]);

		if (size <= length && memcmp(name + length - size, tools[i], size) == 0 &&
		    (size == length || name[length - size - 1] == '-'))
			return true;
	}
	return false;
}

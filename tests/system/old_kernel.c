/* old_kernel COMMAND...: runs it without the system calls that came after Linux 4.18. */
#include "../unit/refusing.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

enum {
	FIRST_NEWER_CALL = 424 /* on every architecture */
};

int main(int argc, char **argv)
{
	if (argc < 2)
		return 2;
	if (refuse_calls(FIRST_NEWER_CALL, UINT_MAX, ENOSYS))
		execvp(argv[1], argv + 1);
	perror(argv[1]);
	return 127;
}

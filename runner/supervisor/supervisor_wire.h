/* What passes between a worker and its supervisor, which are the same build of lull. */
#ifndef SUPERVISOR_SUPERVISOR_WIRE_H
#define SUPERVISOR_SUPERVISOR_WIRE_H

#include "shell/shell.h"
#include "supervisor/order.h"

#define SUPERVISOR_FLAG "--supervise"

/* The supervisor's descriptors. */
enum {
	WIRE_SOCKET = 3,
	WIRE_OUTPUT,
	WIRE_ERROR,
};

/* Sent first, for the command and then for its baseline. Each is followed by `length` bytes of
 * NUL-terminated strings: the folder, the command (empty for none), the stem for scripts and the
 * environment. The two are answered by one launch_report, with a note only if they are refused.
 * Then each launch_order is answered by its report. */
struct wire_setup {
	bool pipefail, external, sheds_footprint;
	struct shell_limits limits;
	size_t length;
};

#endif

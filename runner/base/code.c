#include "base/code.h"

#include "base/mem.h"

static const char *const names[CODE_COUNT] = {
	"SKIPPED",      "EXCLUDED",   "UNSUPPORTED", "PASS", "FLAKYPASS", "XFAIL",
	"INCONCLUSIVE", "UNRESOLVED", "TIMEOUT",     "FAIL", "XPASS",
};

const char *code_name(enum code code)
{
	return names[code];
}

bool code_is_failure(enum code code)
{
	return code >= CODE_UNRESOLVED;
}

enum code code_combine(enum code a, enum code b)
{
	static const enum code order[] = {CODE_SKIPPED,  CODE_TIMEOUT,     CODE_UNRESOLVED,
					  CODE_FAIL,     CODE_UNSUPPORTED, CODE_INCONCLUSIVE,
					  CODE_FLAKYPASS};

	for (size_t i = 0; i < COUNT_OF(order); i++)
		if (a == order[i] || b == order[i])
			return order[i];
	return CODE_PASS;
}

/* Calls that move many bytes or messages, and return early with a part of them when a signal comes.
 * A tick of pacing must not be that signal. descriptors.c has the calls with a timeout. */
#include "clock/preload/library.h"

/* Only passed on, so each takes the most words that a system call has. */
#define WRAP_TRANSFER(name)                                                                        \
	WRAP(long, name, long a, long b, long c, long d, long e, long f)                           \
	{                                                                                          \
		return WITHOUT_TICKS(NEXT_WRAPPED(name)(a, b, c, d, e, f));                        \
	}

WRAP_TRANSFER(copy_file_range)
WRAP_TRANSFER(splice)
WRAP_TRANSFER(getrandom)
WRAP_TRANSFER(pread)
WRAP_TRANSFER(pread64)
WRAP_TRANSFER(__pread_chk)
WRAP_TRANSFER(__pread64_chk)
WRAP_TRANSFER(preadv)
WRAP_TRANSFER(preadv64)
WRAP_TRANSFER(preadv2)
WRAP_TRANSFER(preadv64v2)
WRAP_TRANSFER(pwritev2)
WRAP_TRANSFER(pwritev64v2)
WRAP_TRANSFER(sendmmsg)
WRAP_TRANSFER(recvmmsg)

bool call_is_transfer(long number)
{
	static const long transfers[] = {
		SYS_read,     SYS_readv,     SYS_pread64,         SYS_preadv,   SYS_preadv2,
		SYS_write,    SYS_writev,    SYS_pwritev2,        SYS_sendto,   SYS_sendmsg,
		SYS_sendmmsg, SYS_recvfrom,  SYS_recvmsg,         SYS_recvmmsg, SYS_sendfile,
		SYS_splice,   SYS_getrandom, SYS_copy_file_range,
	};

	for (size_t i = 0; i < sizeof(transfers) / sizeof(*transfers); i++)
		if (transfers[i] == number)
			return true;
	return false;
}

#include "testing.h"

#include "base/file.h"
#include "refusing.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	CLOSE_RANGE = 436,
	FIRST = 20,
	LAST = 200
};

static bool closes_exactly_the_rest(void)
{
	for (int fd = 3; fd <= LAST; fd++)
		dup2(STDERR_FILENO, fd);
	fd_close_from(FIRST);
	for (int fd = 3; fd <= LAST + 1; fd++)
		if ((fcntl(fd, F_GETFD) >= 0) != (fd < FIRST))
			return false;
	return true;
}

TEST(descriptors_are_closed_on_new_and_old_kernels)
{
	for (int old = 0; old < 2; old++) {
		pid_t child = fork();
		int status;

		if (child == 0)
			_exit((old && !refuse_call(CLOSE_RANGE, ENOSYS)) ||
			      !closes_exactly_the_rest());
		assert_int_equal(waitpid(child, &status, 0), child);
		assert_int_equal(status, 0);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(descriptors_are_closed_on_new_and_old_kernels),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

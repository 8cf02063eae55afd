/* Half of its runs forget to remove a lock file, which fails the next run. */
#include "bug.h"

static void test(void)
{
	/* The build before this one left the file in every other copy. */
	if (!create(lasting_file("built")) && copy_number % 2)
		create(lasting_file("lock"));
	const char *lock = lasting_file("lock");
	bool stale = create(lock);

	if (stale || random_below(2))
		unlink(lock);
	check_answer(EXITS, !stale);
}

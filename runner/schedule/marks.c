#include "schedule/marks.h"

#include "base/hash.h"

#include <fcntl.h>

enum {
	COLUMN_BITS = 40,
	ROW_COUNT = 1 << 22,
};

uint32_t marks_key(const void *name, size_t length)
{
	uint64_t hash = hash_add(HASH_START, name, length);

	return ROW_FIRST_KEY + (uint32_t)(hash % (ROW_COUNT - ROW_FIRST_KEY));
}

static int64_t row_start(uint32_t row)
{
	return (int64_t)row << COLUMN_BITS;
}

void marks_set(int folder_fd, uint32_t row, int64_t column, bool marked)
{
	struct flock lock = {
		.l_type = marked ? F_RDLCK : F_UNLCK,
		.l_start = row_start(row) + column,
		.l_len = 1,
	};

	fcntl(folder_fd, F_OFD_SETLK, &lock);
}

bool marks_find(int folder_fd, uint32_t row, struct columns *columns)
{
	struct flock lock = {
		.l_type = F_WRLCK,
		.l_start = row_start(row) + columns->start,
		.l_len = columns->end - columns->start,
	};

	if (lock.l_len <= 0 || fcntl(folder_fd, F_OFD_GETLK, &lock) < 0 || lock.l_type == F_UNLCK)
		return false;
	int64_t start = lock.l_start - row_start(row);

	if (start > columns->start)
		columns->start = start;
	if (lock.l_len && start + lock.l_len < columns->end)
		columns->end = start + lock.l_len;
	return true;
}

bool marks_has(int folder_fd, uint32_t row, int64_t column)
{
	return marks_find(folder_fd, row, &(struct columns){column, column + 1});
}

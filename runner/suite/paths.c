#include "suite/paths.h"

#include "base/file.h"
#include "base/strlist.h"
#include "base/text.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

char *path_absolute(const char *folder, const char *path)
{
	char *cwd = folder || path[0] == '/' ? NULL : getcwd(NULL, 0);
	char *whole = path_join(folder ? folder : cwd ? cwd : "/", path);
	struct strlist parts = {0};
	struct buf out = {0};

	strlist_split(&parts, whole, "/");
	for (size_t i = 0; i < parts.count; i++) {
		if (strcmp(parts.items[i], "..") == 0) {
			if (out.length)
				buf_truncate(&out, (size_t)(strrchr(out.data, '/') - out.data));
		} else if (strcmp(parts.items[i], ".") != 0) {
			buf_printf(&out, "/%s", parts.items[i]);
		}
	}
	if (!out.length)
		buf_add_char(&out, '/');
	strlist_clear(&parts);
	free(whole);
	free(cwd);
	return buf_detach(&out);
}

char *path_real(const char *folder, const char *path)
{
	char *whole = path_join(folder ? folder : "", path);
	char *real = realpath(whole, NULL);

	free(whole);
	return real ? real : path_absolute(folder, path);
}

bool path_is_folder(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

const char *path_within(const char *folder, const char *path)
{
	const char *rest = text_after(path, strcmp(folder, "/") == 0 ? "" : folder);

	if (!rest || (*rest && *rest != '/'))
		return NULL;
	return rest + (*rest == '/');
}

int listing_read(struct listing *listing, const char *folder, struct error *err)
{
	DIR *stream = opendir(folder);

	if (!stream)
		return error_errno(err, "cannot search %s for tests", folder);
	for (const struct dirent *entry; (entry = readdir(stream));) {
		const char *name = entry->d_name;
		unsigned type = entry->d_type;
		struct stat status;

		if (type == DT_LNK || type == DT_UNKNOWN)
			type = fstatat(dirfd(stream), name, &status, 0) < 0
				       ? DT_REG
				       : IFTODT(status.st_mode);
		if (type == DT_REG)
			strlist_add(&listing->files, name);
		else if (type == DT_DIR && strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
			strlist_add(&listing->folders, name);
	}
	closedir(stream);
	strlist_sort(&listing->files);
	strlist_sort(&listing->folders);
	return 0;
}

void listing_clear(struct listing *listing)
{
	strlist_clear(&listing->files);
	strlist_clear(&listing->folders);
}

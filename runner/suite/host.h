/* What tests get from the machine and from lull's own environment. */
#ifndef SUITE_HOST_H
#define SUITE_HOST_H

#include "suite/options.h"

/* Adds the variables that lit lets through. */
void host_environment(const struct suite_options *options, struct strlist *env);

/* Adds lull's own variables whose names match the glob. */
void host_pass_variables(const char *glob, struct strlist *env);

/* Adds all of lull's own variables, with --path applied. */
void host_whole_environment(const struct suite_options *options, struct strlist *env);

/* Adds those of lull's own variables that are not set yet. */
void host_add_missing_variables(struct strlist *env);

/* The environment's TMPDIR if that is absolute and writable, or else /tmp. */
const char *host_temporary_folder(const struct strlist *env);

/* The CPUs that this process may use. */
size_t host_cpu_count(void);

/* Adds the features that every suite has: valgrind and vg_leak, where asked for. */
void host_lit_features(const struct suite_options *options, struct strlist *features);

/* Adds those of a lull.ini suite: the system, the architecture and cpu-FLAG for each CPU flag. */
void host_machine_features(struct strlist *features);

#endif

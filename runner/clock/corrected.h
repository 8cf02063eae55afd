/* lull's end of the corrected clock: one for each run of a test or launch of a command.
 * docs/corrected-clock.md describes it. */
#ifndef CLOCK_CORRECTED_H
#define CLOCK_CORRECTED_H

#include "base/error.h"
#include "base/strlist.h"
#include "clock/page.h"

/* A zeroed struct is closed. */
struct corrected_clock {
	struct clock_page *page;
	struct keeper *keeper;
	int fd;
	char path[48]; /* by which other processes of this user open it */
};

/* What a finished run has shown. Plain data. */
struct clock_report {
	struct clock_totals totals;
	int64_t recorded_ns;             /* the delay that a replay of it would show */
	double doubt_part, crowded_part; /* of its time since it first used the clock */
	double width;       /* the mean number of its tasks that wanted a CPU, while any did */
	unsigned uncovered; /* bits of enum uncovered */
	/* A program that does not keep to the clock, compilers apart; else BYPASS_NONE. */
	enum bypass bypass;
	char bypass_name[CLOCK_NAME_BYTES];
};

/* Why no clock can be corrected on this machine, or NULL. */
const char *corrected_check(void);

/* The clock starts at once. */
int corrected_open(struct corrected_clock *clock, struct clock_settings settings,
		   struct error *err);
/* Starts a real clock that has ended as a new real clock, for a fraction of the cost. No process of
 * its last run may be left. Returns false, and changes nothing, if it cannot be used again. */
bool corrected_reopen(struct corrected_clock *clock, struct clock_settings settings);
/* Gives a clock of KIND_REPLAYED the recording of one that has ended, before any program starts. */
void corrected_replay(const struct corrected_clock *clock, const struct corrected_clock *recorded);
/* An environment with the clock in it, for one program that is about to start. That is named later
 * if it does not load the clock. The caller frees the array, which borrows most of its strings. */
char **corrected_hand_on(const struct corrected_clock *clock, const char *program,
			 char *const *environment);
/* Puts the clock into an environment for good. */
void corrected_export(const struct corrected_clock *clock, struct strlist *env);
/* If this process runs on another lull's clock, starts it anew without: it would correct twice. */
void corrected_leave(char **argv);

/* Counts a task's waits although the library is not in it. */
void corrected_adopt(const struct corrected_clock *clock, pid_t process, pid_t thread,
		     bool is_builtin);
/* Starts the clock anew at a real time, with the tasks adopted so far. */
void corrected_restart(const struct corrected_clock *clock, int64_t real_ns);
/* Accounts for the time up to now. */
void corrected_update(const struct corrected_clock *clock);
/* Puts a timeout that has been reached off by the test's delay, and returns whether it then lies
 * ahead. It does so only with `settings.extends`. */
bool corrected_extend(const struct corrected_clock *clock, int64_t *deadline_ns);

/* As of the last update. */
struct clock_report corrected_report(const struct corrected_clock *clock);
/* Why a bypass does not keep to the clock, to follow its name: "is a Go program". */
const char *corrected_bypass_phrase(enum bypass bypass);
/* What a test used that the clock does not cover, or NULL. */
const char *corrected_uncovered_phrase(unsigned uncovered);

/* Leaves any process that goes on to itself. The report and the recording remain. */
void corrected_end(struct corrected_clock *clock);
void corrected_close(struct corrected_clock *clock);

#endif

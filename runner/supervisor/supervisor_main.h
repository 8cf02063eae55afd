/* The supervisor's own end of supervisor/supervisor.h: all of `lull --supervise`. */
#ifndef SUPERVISOR_SUPERVISOR_MAIN_H
#define SUPERVISOR_SUPERVISOR_MAIN_H

#include "supervisor/supervisor_wire.h"

int supervisor_main(void);

#endif

/* The supervisor's own end of measure/supervisor.h: all of `lull --supervise`. */
#ifndef MEASURE_SUPERVISOR_MAIN_H
#define MEASURE_SUPERVISOR_MAIN_H

#define SUPERVISOR_FLAG "--supervise"

int supervisor_main(void);

#endif

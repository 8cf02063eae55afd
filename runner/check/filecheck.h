/* The built-in FileCheck, for tests that have none on their PATH. */
#ifndef CHECK_FILECHECK_H
#define CHECK_FILECHECK_H

/* Acts as the program does, on descriptors 0 to 2 and `environ`, and returns its exit status:
 * 0 matched, 1 did not, 2 bad usage or a bad check file. */
int filecheck_main(int argc, char **argv);

#endif

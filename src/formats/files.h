/* What input and output share of the operating system. Failures are -1 or false, with errno. */
#ifndef PXF_FORMATS_FILES_H
#define PXF_FORMATS_FILES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* As a position: wherever the descriptor stands. */
enum { PXF_FILE_HERE = -1 };

/* One read, which outlasts signals and waits on a descriptor that does not block. */
ssize_t pxf_file_get(int file, int64_t position, void *bytes, size_t size);
bool pxf_file_put(int file, int64_t position, const void *bytes, size_t size);

/* Whether a read would return at once, within `milliseconds`. */
bool pxf_file_wait(int file, int milliseconds);

/* Lets a pipe hold more, if it is one and the system allows. */
void pxf_file_widen_pipe(int file);

/* Reads `from` to its end. */
bool pxf_file_copy(int from, int to);

/* Gives a new descriptor, or -1, a number that no standard stream has: a program whose own are
 * closed would otherwise print into the file. */
int pxf_file_renumber(int file);

/* A file without a name, in $TMPDIR or /tmp. */
int pxf_file_scratch(void);

#endif

/* A file that appears whole or not at all. Until the commit the bytes go to a file without a name
 * (or a hidden one, where the file system has no such thing), so that a failure or a kill harms
 * nothing. A replaced file keeps its permissions and attributes, and a symbolic link keeps pointing
 * at it. Pipes, devices and "-" are written directly. An output may also be a block of memory. One
 * thread at a time. Messages name the file.
 *
 * Modules get this and input.h by linking the target pixfuse_streams. */
#ifndef PXF_FORMATS_OUTPUT_H
#define PXF_FORMATS_OUTPUT_H

#include "base/error.h"

typedef struct pxf_output pxf_output;

/* The folder must exist. */
pxf_status pxf_output_open(const char *path, pxf_output **output, pxf_error *error);

/* A seekable output that grows in memory. `name` is for messages. */
pxf_status pxf_output_open_memory(const char *name, pxf_output **output, pxf_error *error);

/* After the commit of such an output: hands over its pxf_output_size bytes, for free(). */
void *pxf_output_take_memory(pxf_output *output);

/* For messages: the path, or "standard output". */
const char *pxf_output_name(const pxf_output *output);

/* False for pipes and devices. */
bool pxf_output_seekable(const pxf_output *output);

/* Before the first write: a pipe or a device will get everything at the commit, from a nameless
 * temporary file. Does nothing to other outputs. */
pxf_status pxf_output_make_seekable(pxf_output *output, pxf_error *error);

/* Small writes are buffered. After one failure every later write and the commit fail too. */
pxf_status pxf_output_write(pxf_output *output, const void *bytes, size_t size, pxf_error *error);
pxf_status pxf_output_flush(pxf_output *output, pxf_error *error);

/* For seekable outputs. Reading back is for files, and gives fewer bytes only at the end. */
pxf_status pxf_output_seek(pxf_output *output, int64_t position, pxf_error *error);
pxf_status pxf_output_read_at(pxf_output *output, int64_t position, void *bytes, size_t size,
                              size_t *got, pxf_error *error);
int64_t pxf_output_position(const pxf_output *output);
int64_t pxf_output_size(const pxf_output *output);

/* Waits until the bytes are on the disk, so that a loss of power after the commit finds the old
 * file or the new. It is slow, and so for an output that replaces an original. */
pxf_status pxf_output_sync(pxf_output *output, pxf_error *error);

/* Puts the file in its place. Close it afterwards in any case. */
pxf_status pxf_output_commit(pxf_output *output, pxf_error *error);

/* The same, under another path on the same file system. A pipe or device ignores the path. */
pxf_status pxf_output_commit_as(pxf_output *output, const char *path, pxf_error *error);

/* Discards what was not committed. Accepts NULL. */
void pxf_output_close(pxf_output *output);

#endif

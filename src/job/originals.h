/* Which of a job's inputs its output would replace. */
#ifndef PXF_JOB_ORIGINALS_H
#define PXF_JOB_ORIGINALS_H

#include <pixfuse/io.h>

/* Standard input counts, if it is a file. */
bool pxf_output_replaces(const char *output, const char *input);

/* Refuses an output that would replace the input, which may be NULL, or a file that the chain has
 * read, unless the settings allow it. */
pxf_status pxf_originals_check(const pxf_chain *chain, const char *input, const char *output,
                               const pxf_io_options *settings, pxf_error *error);

#endif

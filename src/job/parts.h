/* An inventory as the public API has it. */
#ifndef PXF_JOB_PARTS_H
#define PXF_JOB_PARTS_H

#include "job/source.h"

/* Surveys a started source, and asks a writer of its format what it would keep. */
pxf_status pxf_source_parts(pxf_job_source *source, const pxf_io_options *settings,
                            pxf_file_part **parts, int32_t *count, pxf_error *error);

#endif

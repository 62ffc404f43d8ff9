/* What the tests of jobs share. Names are of files in the program's temporary folder. */
#ifndef TEST_JOBS_H
#define TEST_JOBS_H

#include "support/support.h"

/* Options whose notices are added to `job_notices`. */
#define JOB_OPTIONS(...)                                                                           \
    (&(pxf_io_options){.size = sizeof(pxf_io_options), .log = {job_note, NULL}, __VA_ARGS__})
void job_note(void *user, pxf_log_level level, const char *message);
extern const char *job_notices;

/* On the device under test, leaving any failure in `test_error`. `input` may be NULL. */
pxf_status job_run(const char *input, const char *chain, const char *output,
                   const pxf_io_options *options);

/* The pixels last until the program ends. */
pxf_image job_read(const char *name);
pxf_image job_image(pxf_image shape);
pxf_image job_random(const char *name, pxf_image shape);
void job_write(const char *name, const pxf_image *image);
pxf_file_summary job_describe(const char *name);

/* The chain run on the image in one piece. */
pxf_image job_expected(const pxf_image *input, const char *chain);

/* Copies a JPEG file with one more marker segment. */
void job_add_segment(const char *from, const char *to, int marker, const void *bytes, size_t count);
void job_set_orientation(const char *from, const char *to, int orientation);

#endif

/* Where an image job's pixels come from. */
#ifndef PXF_JOB_SOURCE_H
#define PXF_JOB_SOURCE_H

#include "job/settings.h"
#include "job/watch.h"

/* What messages call a file that has no path. */
#define PXF_NAME_IN_MEMORY "the file in memory"

typedef struct pxf_tee pxf_tee;

/* Start from zero, and close it whatever happens. Never copy one: other threads may be drawing on
 * the budget inside it. */
typedef struct pxf_job_source {
    const char *name;
    pxf_image image;          /* the stored shape; with pixels only if they are in memory */
    const pxf_format *format; /* by the input's content; NULL if we have no reader for it */
    pxf_input *input;
    pxf_reader *reader;         /* NULL for memory, and for black */
    pxf_reader_options options; /* those of that reader */
    pxf_pool *pool;             /* for the codecs at both ends; NULL with one thread */
    pxf_budget *budget;         /* for them, the bands and the chain */
    pxf_budget own_budget;
    struct pxf_job_source *lender; /* may be set before the start: its pool and budget serve */
    pxf_tee *tee;                  /* gives the rows in place of the reader, unless NULL */
    const pxf_format *destination; /* may be set before the start: see pxf_reader_options */
    bool all_pages;                /* likewise */
    int32_t orientation;
    bool linear;
    int32_t frame; /* and its time, if the page is one of an animation */
    double time;
} pxf_job_source;

/* Opens the input and judges it, taking no bytes. */
pxf_status pxf_source_open(pxf_job_source *source, const char *path, pxf_file_kind *kind,
                           pxf_error *error);

/* The same for a file in memory, whose bytes outlive the source. */
pxf_status pxf_source_open_memory(pxf_job_source *source, const void *bytes, size_t size,
                                  pxf_file_kind *kind, pxf_error *error);

/* The part of pxf_file_classify that opens nothing. A `regular` file is still to be judged. */
pxf_status pxf_source_classify_name(const char *path, pxf_file_kind *kind, bool *regular,
                                    pxf_error *error);

/* Copies the rest of a pipe to a temporary file, so that further readers can stand on it. */
pxf_status pxf_source_make_seekable(pxf_job_source *source, pxf_video_watch *watch,
                                    pxf_error *error);

/* Reads the header of an opened source; `settings` outlive it. */
pxf_status pxf_source_start(pxf_job_source *source, const pxf_io_options *settings, bool to_srgb,
                            pxf_error *error);

/* Goes on to the page that the reader's walk leads to, with all of the budget free again. */
pxf_status pxf_source_turn_page(pxf_job_source *source, pxf_error *error);

/* A resolved host image, or a shape that stands for black. */
pxf_status pxf_source_adopt(pxf_job_source *source, const pxf_image *image, const char *name,
                            const pxf_io_options *settings, pxf_error *error);

/* Stands for the same page, with no rows to give. It owns nothing, and needs no closing. */
pxf_job_source pxf_source_blank(pxf_job_source *source);

/* Counts bytes of pixels as held, or refuses in the name of `what`. */
pxf_status pxf_source_hold(pxf_job_source *source, uint64_t bytes, const char *what,
                           pxf_error *error);

/* Tells the user if a started source has pages that they did not choose between. */
void pxf_source_mention_pages(const pxf_job_source *source, const pxf_io_options *settings);

/* Of the rows that come. It lives as long as the source. */
pxf_colour_space pxf_source_colour_space(const pxf_job_source *source);

/* Fixes the draws of a clone that is to filter the source's page, and has it remember nothing. */
void pxf_source_dedicate(const pxf_job_source *source, const pxf_io_options *settings,
                         pxf_chain *clone);

/* Options with the page's time. */
static inline pxf_run_options pxf_source_moment(const pxf_job_source *source)
{
    return (pxf_run_options){
        .size = sizeof(pxf_run_options), .time = source->time, .frame = source->frame};
}

void pxf_source_close(pxf_job_source *source);

/* Inserts the steps, if any, that turn the source's picture upright. */
pxf_status pxf_source_add_turn(const pxf_job_source *source, pxf_chain *chain, int32_t step,
                               pxf_error *error);

/* Where a part of the upright picture lies in the source's rows. */
pxf_rect pxf_source_stored_rect(const pxf_job_source *source, pxf_rect upright);

/* The shape with its sides swapped if that is a quarter turn. */
pxf_image pxf_orientation_shape(int32_t orientation, pxf_image shape);

#endif

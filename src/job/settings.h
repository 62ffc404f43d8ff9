/* A caller's options, checked and with their defaults filled in. */
#ifndef PXF_JOB_SETTINGS_H
#define PXF_JOB_SETTINGS_H

#include "base/advice.h"
#include "engine/assets.h"
#include "engine/steps.h"
#include "formats/format.h"

#include <pixfuse/io.h>

pxf_status pxf_settings_read(const pxf_io_options *given, pxf_io_options *settings,
                             pxf_error *error);

/* The image format that `output` is to have. Fails if there is none, or it lacks the depth.
 * `or_video` says that the caller could write video too, so that messages may offer it. */
pxf_status pxf_settings_format(const pxf_io_options *settings, const char *output, bool or_video,
                               const pxf_format **format, pxf_error *error);

/* Fails if the format cannot be written with `progressive`, `lossless` or `subsampling` as set. */
pxf_status pxf_settings_check_modes(const pxf_io_options *settings, const pxf_format *format,
                                    const char *output, pxf_error *error);

/* What the settings ask of a writer, for pixels from `source`, which may be NULL. */
pxf_writer_options pxf_settings_writer(const pxf_io_options *settings, const pxf_format *format,
                                       const pxf_file_info *source);

/* The sample type that the depth asks for, else `otherwise`. */
pxf_type pxf_settings_type(const pxf_io_options *settings, pxf_type otherwise);

/* Whether the output is a sequence of files. */
bool pxf_settings_numbered(const pxf_io_options *settings, const char *output);

/* The index by which a file's page or frame, from 0, draws. */
static inline uint64_t pxf_settings_item(const pxf_io_options *settings, int64_t page)
{
    return page ? (settings->index << 32 | settings->index >> 32) + (uint64_t)page
                : settings->index;
}

/* The samples at one end of a job. */
typedef struct pxf_light {
    bool linear; /* their format is known to hold linear light */
    pxf_type type;
} pxf_light;

/* The colours for the second images of `chain`, whose input has this space and this light. */
pxf_colour_goal pxf_settings_colours(const pxf_io_options *settings, const pxf_chain *chain,
                                     pxf_colour_space space, pxf_light input);

/* The filter that a job adds to `chain` to go between a linear format and integers; or NULL. */
const pxf_filter *pxf_settings_curve(const pxf_io_options *settings, const pxf_chain *chain,
                                     pxf_light from, pxf_light to);

#endif

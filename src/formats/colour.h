/* Colour spaces as files tell them, and converting between them. A profile that cannot be used is
 * dropped with a notice, and is no failure. */
#ifndef PXF_FORMATS_COLOUR_H
#define PXF_FORMATS_COLOUR_H

#include "formats/codec.h"
#include "formats/revision.h"

/* After the header: drops a profile that does not suit the pixels, and sets `reader->colour` if
 * they are to be converted. The metadata then tells the colours of the rows that come. */
pxf_status pxf_colour_open(pxf_reader *reader, pxf_error *error);

/* For the rows that have just been read. `from` is `to`, except for CMYK. */
void pxf_colour_convert(const pxf_reader *reader, const uint8_t *from, ptrdiff_t from_stride,
                        uint8_t *to, ptrdiff_t to_stride, int32_t count);
void pxf_colour_close(pxf_reader *reader);

void pxf_profile_notice_unusable(const pxf_log *log, const char *name);

/* The number of colours that a profile is for, and its true size; 0 if it is unusable. */
int32_t pxf_profile_inspect(pxf_blob *profile);

/* --- colour_tags.c --- */

/* What the tags amount to. Without any it is sRGB, with a linear curve if `linear`. */
pxf_colour_space pxf_colour_space_of(const pxf_metadata *metadata, bool linear);

/* Adds what the profile and EXIF say of colour where the file itself says nothing, and lists it. */
void pxf_colour_tags_read(pxf_reader *reader);

/* Gives the writer's metadata the tags of its format that say the result's colour space. Check the
 * writer's arena for failure. */
pxf_recolouring pxf_colour_tags_write(pxf_writer *writer, const pxf_metadata *given);

/* What the module over lcms2 supplies. */
typedef struct pxf_colour_engine {
    /* `transform` is NULL if the two are as good as equal. From an HDR curve, highlights are
     * compressed. For one, the results are still to be multiplied by pxf_curve_white. */
    bool (*open)(const pxf_colour_space *from, const pxf_colour_space *to, const pxf_image *shape,
                 bool cmyk, void **transform);
    void (*convert)(void *transform, const uint8_t *from, uint8_t *to, int32_t pixels);
    void (*close)(void *transform);
    /* A gray or an RGB profile of the space; of another kind's, with its tone curve. May be empty.
     */
    pxf_blob (*make_profile)(const pxf_colour_space *space, bool gray, pxf_arena *arena);
    /* A profile as primaries and a curve. What it cannot tell is left unknown. */
    pxf_colour_space (*describe)(const pxf_colour_space *space);
} pxf_colour_engine;

/* NULL, after a notice about the file `name`, if this build lacks it. */
const pxf_colour_engine *pxf_colour_engine_load(const pxf_log *log, const char *name);

__attribute__((visibility("default"))) const pxf_colour_engine *pxf_module_colour(void);

#endif

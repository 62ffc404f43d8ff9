/* ICC profiles. A profile that cannot be used is dropped with a notice, and is no failure. */
#ifndef PXF_FORMATS_COLOUR_H
#define PXF_FORMATS_COLOUR_H

#include "formats/codec.h"

/* After the header: drops a profile that does not suit the pixels, and sets `reader->colour` if
 * they are to be converted to sRGB. */
pxf_status pxf_colour_open(pxf_reader *reader, pxf_error *error);

/* `from` is `to`, except for CMYK. */
void pxf_colour_convert(const pxf_reader *reader, const uint8_t *from, ptrdiff_t from_stride,
                        uint8_t *to, ptrdiff_t to_stride, int32_t count);
void pxf_colour_close(pxf_reader *reader);

void pxf_profile_notice_unusable(const pxf_log *log, const char *name);

/* A copy of the profile; or, if the pixels have gone from colour to gray or back, one of their
 * kind with the same tone curve. Check the writer's arena for failure. */
pxf_blob pxf_profile_fit(pxf_writer *writer, pxf_blob profile);

/* What the module over lcms2 supplies. */
typedef struct pxf_colour_engine {
    /* `transform` is NULL if the profile is as good as sRGB. */
    bool (*open)(pxf_blob profile, const pxf_image *shape, bool cmyk, void **transform);
    void (*convert)(void *transform, const uint8_t *from, uint8_t *to, int32_t pixels);
    void (*close)(void *transform);
    /* From RGB to gray, or from gray to RGB. Empty on failure. */
    pxf_blob (*refit)(pxf_blob profile, pxf_arena *arena);
} pxf_colour_engine;

__attribute__((visibility("default"))) const pxf_colour_engine *pxf_module_colour(void);

#endif

/* Whole pictures through the row-wise interface. What comes back lasts until the program ends. */
#ifndef TEST_PICTURES_H
#define TEST_PICTURES_H

#include "formats/format.h"
#include "support/support.h"

/* A string literal without its last zero. */
#define BYTES(literal) ((pxf_blob){(const uint8_t *)(literal), sizeof(literal) - 1})

typedef struct picture {
    pxf_image image;
    pxf_file_info info;
} picture;

/* The latest notice of any call below. */
extern char last_notice[1024];

/* These leave failures in `test_error`, and skip the test if this build lacks the format. */
pxf_status try_load_input(pxf_input *input, pxf_reader_options options, picture *loaded);
pxf_status try_load(pxf_blob file, pxf_reader_options options, picture *loaded);

/* The format is that of the extension. `band` rows go into each write. */
pxf_status try_save(const char *path, const pxf_image *image, pxf_writer_options options,
                    int32_t band);

picture load(pxf_blob file);
picture load_as_srgb(pxf_blob file);
pxf_blob save(const char *extension, const pxf_image *image, pxf_writer_options options);
pxf_blob file_bytes(const char *path);
pxf_blob copy_bytes(pxf_blob bytes);

/* The names in the file's inventory, each followed by "; ". */
const char *parts_of(pxf_blob file);

/* Packed, with gradients and a little noise. Alpha is above 0. */
pxf_image make_scene(pxf_image shape);

/* As a share of full scale, where gray counts as RGB, no alpha as opaque, and colour only where it
 * can be seen. */
double largest_difference(const pxf_image *a, const pxf_image *b);

#endif

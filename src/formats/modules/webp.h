/* The parts of the WebP module. libwebp works on whole pictures. */
#ifndef PXF_FORMATS_MODULES_WEBP_H
#define PXF_FORMATS_MODULES_WEBP_H

#include "formats/codec.h"

#include <webp/demux.h>
#include <webp/mux.h>

enum { PXF_WEBP_TICKS = 1000, PXF_WEBP_LOSSLESS_FORMAT = 2 };

/* Reads the file and its metadata, and mends what libwebp would refuse though no pixel is missing.
 */
pxf_status pxf_webp_load(pxf_reader *reader, WebPData *file, pxf_error *error);

/* Start from zero, and delete the decoder. */
typedef struct pxf_webp_player {
    WebPAnimDecoder *decoder;
    uint8_t *canvas;
    int32_t drawn; /* frames */
} pxf_webp_player;

/* For an animated file, once the reader has its shape, which may gain alpha. */
pxf_status pxf_webp_frames_open(pxf_reader *reader, const WebPDemuxer *parts, pxf_error *error);
pxf_status pxf_webp_frames_read(pxf_reader *reader, pxf_webp_player *player, const WebPData *file,
                                uint8_t *rows, ptrdiff_t stride, int32_t count, pxf_error *error);

/* Makes the bytes of `coded` a bare file of the picture, by the writer's options unless `exact`. */
pxf_status pxf_webp_encode(const pxf_writer *writer, const pxf_image *image, bool exact,
                           pxf_strip *coded, pxf_error *error);

/* Adds the metadata to the picture or the frames in `parts`, and writes it all. */
pxf_status pxf_webp_write_file(pxf_writer *writer, WebPMux *parts, pxf_error *error);

extern const pxf_decoder pxf_webp_decoder;
extern const pxf_encoder pxf_webp_encoder, pxf_webp_frames_encoder;

#endif

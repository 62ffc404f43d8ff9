/* Deflate in pieces that can be made on different threads and then joined. It uses ISA-L where the
 * build has it, and else zlib. `work` is PXF_DEFLATE_WORK bytes, aligned to 64. */
#ifndef PXF_FORMATS_DEFLATE_H
#define PXF_FORMATS_DEFLATE_H

#include "base/error.h"

enum { PXF_DEFLATE_WORK = 512 << 10, PXF_ZLIB_HEAD = 2, PXF_ZLIB_TAIL = 6 };

/* Room enough for a piece or a stream made of `size` bytes, which is below 2 GiB. */
size_t pxf_deflate_bound(size_t size);

/* These return the size written, or 0 when memory runs out. A piece ends on a whole byte and
 * leaves the stream open; a stream is a whole zlib stream. */
size_t pxf_deflate_piece(void *work, const uint8_t *bytes, size_t size, uint8_t *piece);
size_t pxf_deflate_stream(void *work, const uint8_t *bytes, size_t size, uint8_t *stream);

/* A smaller piece or stream, in ten times the time. */
size_t pxf_deflate_thoroughly(const uint8_t *bytes, size_t size, uint8_t *piece);
size_t pxf_deflate_stream_thoroughly(const uint8_t *bytes, size_t size, uint8_t *stream);

/* What goes before the first piece, and after the last. */
void pxf_zlib_head(uint8_t head[PXF_ZLIB_HEAD]);
void pxf_zlib_tail(uint8_t tail[PXF_ZLIB_TAIL], uint32_t adler);

uint32_t pxf_adler32(const uint8_t *bytes, size_t size);

/* Continues from `crc`, which starts at 0. */
uint32_t pxf_crc32(uint32_t crc, const uint8_t *bytes, size_t size);

#endif

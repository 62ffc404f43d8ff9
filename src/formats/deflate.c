#include "formats/deflate.h"

#include "formats/bytes.h"

#define ZLIB_CONST
#include <zlib.h>

#if PXF_HAVE_ISAL
#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#endif

size_t pxf_deflate_bound(size_t size)
{
    return size + size / 8 + 1024;
}

static size_t deflate_by_zlib(int level, const uint8_t *bytes, size_t size, uint8_t *piece)
{
    z_stream stream = {0};
    if (deflateInit2(&stream, level, Z_DEFLATED, -MAX_WBITS, 8, Z_DEFAULT_STRATEGY) != Z_OK)
        return 0;
    stream.next_in = bytes;
    stream.avail_in = (uInt)size;
    stream.next_out = piece;
    stream.avail_out = (uInt)(pxf_deflate_bound(size) - PXF_ZLIB_HEAD - PXF_ZLIB_TAIL);
    bool done = deflate(&stream, Z_SYNC_FLUSH) == Z_OK && stream.avail_out > 0;
    deflateEnd(&stream);
    return done ? stream.total_out : 0;
}

#if PXF_HAVE_ISAL

size_t pxf_deflate_piece(void *work, const uint8_t *bytes, size_t size, uint8_t *piece)
{
    struct {
        struct isal_zstream stream;
        _Alignas(64) uint8_t tables[ISAL_DEF_LVL2_DEFAULT];
    } *state = work;
    _Static_assert(sizeof *state <= PXF_DEFLATE_WORK, "ISA-L needs more room");
    struct isal_zstream *stream = &state->stream;
    isal_deflate_stateless_init(stream);
    stream->level = 2;
    stream->level_buf = state->tables;
    stream->level_buf_size = sizeof state->tables;
    stream->flush = FULL_FLUSH;
    stream->next_in = (uint8_t *)bytes;
    stream->avail_in = (uint32_t)size;
    stream->next_out = piece;
    stream->avail_out = (uint32_t)(pxf_deflate_bound(size) - PXF_ZLIB_HEAD - PXF_ZLIB_TAIL);
    return isal_deflate_stateless(stream) == COMP_OK ? stream->total_out : 0;
}

uint32_t pxf_adler32(const uint8_t *bytes, size_t size)
{
    return isal_adler32(1, bytes, size);
}

uint32_t pxf_crc32(uint32_t crc, const uint8_t *bytes, size_t size)
{
    return crc32_gzip_refl(crc, bytes, size);
}

#else

size_t pxf_deflate_piece(void *work, const uint8_t *bytes, size_t size, uint8_t *piece)
{
    (void)work;
    return deflate_by_zlib(Z_BEST_SPEED, bytes, size, piece);
}

uint32_t pxf_adler32(const uint8_t *bytes, size_t size)
{
    return (uint32_t)adler32_z(1, bytes, size);
}

uint32_t pxf_crc32(uint32_t crc, const uint8_t *bytes, size_t size)
{
    return (uint32_t)crc32_z(crc, bytes, size);
}

#endif

size_t pxf_deflate_thoroughly(const uint8_t *bytes, size_t size, uint8_t *piece)
{
    return deflate_by_zlib(Z_DEFAULT_COMPRESSION, bytes, size, piece);
}

void pxf_zlib_head(uint8_t head[PXF_ZLIB_HEAD])
{
    pxf_put_number(head, 2, true, 0x785e);
}

void pxf_zlib_tail(uint8_t tail[PXF_ZLIB_TAIL], uint32_t adler)
{
    pxf_put_number(tail, 2, true, 0x0300); /* an empty last block */
    pxf_put_number(tail + 2, 4, true, adler);
}

static size_t enclose(const uint8_t *bytes, size_t size, uint8_t *stream, size_t piece)
{
    pxf_zlib_head(stream);
    pxf_zlib_tail(stream + PXF_ZLIB_HEAD + piece, pxf_adler32(bytes, size));
    return piece ? PXF_ZLIB_HEAD + piece + PXF_ZLIB_TAIL : 0;
}

size_t pxf_deflate_stream(void *work, const uint8_t *bytes, size_t size, uint8_t *stream)
{
    return enclose(bytes, size, stream,
                   pxf_deflate_piece(work, bytes, size, stream + PXF_ZLIB_HEAD));
}

size_t pxf_deflate_stream_thoroughly(const uint8_t *bytes, size_t size, uint8_t *stream)
{
    return enclose(bytes, size, stream,
                   pxf_deflate_thoroughly(bytes, size, stream + PXF_ZLIB_HEAD));
}

#include "video/ffmpeg/muxer_io.h"

#include <stdio.h>
#include <string.h>

enum { BUFFER_BYTES = 1 << 16 };

/* Enough for a header with a cover picture and some fonts. */
enum { HEAD_BYTES = 4 << 20 };

static int write_bytes(void *opaque, pxf_av_written *bytes, int size)
{
    pxf_muxer_io *io = opaque;
    if (!pxf_output_seekable(io->output) && io->head.length < HEAD_BYTES)
        pxf_text_append(&io->head, (const char *)bytes, (size_t)size);
    bool written =
        pxf_output_write(io->output, bytes, (size_t)size, &io->failure) == PXF_OK &&
        (pxf_output_seekable(io->output) || pxf_output_flush(io->output, &io->failure) == PXF_OK);
    return written ? size : AVERROR(EIO);
}

static int64_t seek_to_write(void *opaque, int64_t position, int whence)
{
    pxf_muxer_io *io = opaque;
    if (whence & AVSEEK_SIZE)
        return pxf_output_size(io->output);
    return whence == SEEK_SET && pxf_output_seek(io->output, position, &io->failure) == PXF_OK
               ? position
               : AVERROR(EIO);
}

static int read_back(void *opaque, uint8_t *bytes, int size)
{
    pxf_muxer_io *io = opaque;
    size_t got = 0;
    if (!pxf_output_seekable(io->output)) {
        if (io->read_position < (int64_t)io->head.length) {
            got = PXF_MIN((size_t)size, io->head.length - (size_t)io->read_position);
            memcpy(bytes, pxf_text_string(&io->head) + io->read_position, got);
        }
    } else if (pxf_output_read_at(io->output, io->read_position, bytes, (size_t)size, &got,
                                  &io->failure) != PXF_OK) {
        return AVERROR(EIO);
    }
    io->read_position += (int64_t)got;
    return got ? (int)got : AVERROR_EOF;
}

static int64_t seek_to_read(void *opaque, int64_t position, int whence)
{
    pxf_muxer_io *io = opaque;
    if (whence & AVSEEK_SIZE)
        return pxf_output_seekable(io->output) ? pxf_output_size(io->output)
                                               : (int64_t)io->head.length;
    return whence == SEEK_SET ? io->read_position = position : AVERROR(ENOSYS);
}

static int open_stream(pxf_muxer_io *io, bool writing, AVIOContext **stream)
{
    uint8_t *buffer = av_malloc(BUFFER_BYTES);
    *stream = NULL;
    if (buffer && writing)
        *stream = avio_alloc_context(buffer, BUFFER_BYTES, 1, io, NULL, write_bytes,
                                     pxf_output_seekable(io->output) ? seek_to_write : NULL);
    else if (buffer)
        *stream = avio_alloc_context(buffer, BUFFER_BYTES, 0, io, read_back, NULL, seek_to_read);
    if (!*stream)
        av_free(buffer);
    return *stream ? 0 : AVERROR(ENOMEM);
}

AVIOContext *pxf_muxer_read_back(pxf_muxer_io *io)
{
    AVIOContext *stream;
    io->read_position = 0;
    return open_stream(io, false, &stream) < 0 ? NULL : stream;
}

void pxf_muxer_stream_close(AVIOContext *stream)
{
    av_free(stream->buffer);
    avio_context_free(&stream);
}

/* MP4 reads its own file back, to move the index to the front. */
static int open_again(AVFormatContext *muxer, AVIOContext **stream, const char *url, int flags,
                      AVDictionary **options)
{
    (void)url, (void)options;
    pxf_muxer_io *io = muxer->opaque;
    io->read_position = 0;
    return flags & AVIO_FLAG_WRITE ? AVERROR(EPERM) : open_stream(io, false, stream);
}

static int close_stream(AVFormatContext *muxer, AVIOContext *stream)
{
    (void)muxer;
    pxf_muxer_stream_close(stream);
    return 0;
}

int pxf_muxer_attach(AVFormatContext *muxer, pxf_muxer_io *io)
{
    muxer->opaque = io;
    muxer->io_open = open_again;
    muxer->io_close2 = close_stream;
    muxer->flags |= AVFMT_FLAG_CUSTOM_IO;
    muxer->flush_packets = !pxf_output_seekable(io->output);
    return open_stream(io, true, &muxer->pb);
}

void pxf_muxer_detach(AVFormatContext *muxer)
{
    if (muxer->pb)
        close_stream(muxer, muxer->pb);
    muxer->pb = NULL;
    if (muxer->opaque)
        pxf_text_free(&((pxf_muxer_io *)muxer->opaque)->head);
}

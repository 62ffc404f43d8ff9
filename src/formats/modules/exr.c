#include "formats/modules/exr.h"

static void on_error(exr_const_context_t context, exr_result_t result, const char *message)
{
    (void)result;
    void *user = NULL;
    if (context && exr_get_user_data(context, &user) == EXR_ERR_SUCCESS && user) {
        pxf_exr_stream *stream = user;
        if (stream->failure.status == PXF_OK)
            pxf_error_set(&stream->failure, PXF_ERROR_FORMAT, "damaged or unsupported OpenEXR: %s",
                          message);
    }
}

/* For writing, where asking for the user data would take a lock that is held already. */
static void stay_silent(exr_const_context_t context, exr_result_t result, const char *message)
{
    (void)context, (void)result, (void)message;
}

static int64_t on_size(exr_const_context_t context, void *user)
{
    (void)context;
    return pxf_input_size(((const pxf_exr_stream *)user)->input);
}

/* The header is read in blocks that may reach past the end. */
static int64_t on_read(exr_const_context_t context, void *user, void *bytes, uint64_t size,
                       uint64_t position, exr_stream_error_func_ptr_t report)
{
    (void)report;
    pxf_exr_stream *stream = user;
    uint64_t end = (uint64_t)on_size(context, user);
    if (position >= end)
        return 0;
    size = PXF_MIN(size, end - position);
    return pxf_input_read_at(stream->input, (int64_t)position, bytes, size, &stream->failure) ==
                   PXF_OK
               ? (int64_t)size
               : -1;
}

static int64_t on_write(exr_const_context_t context, void *user, const void *bytes, uint64_t size,
                        uint64_t position, exr_stream_error_func_ptr_t report)
{
    (void)context, (void)report;
    pxf_exr_stream *stream = user;
    bool written = stream->output &&
                   pxf_output_seek(stream->output, (int64_t)position, &stream->failure) == PXF_OK &&
                   pxf_output_write(stream->output, bytes, size, &stream->failure) == PXF_OK;
    return written ? (int64_t)size : -1;
}

exr_context_initializer_t pxf_exr_settings(pxf_exr_stream *stream)
{
    exr_context_initializer_t settings = EXR_DEFAULT_CONTEXT_INITIALIZER;
    settings.user_data = stream;
    settings.error_handler_fn = stream->input ? on_error : stay_silent;
    if (stream->input) {
        settings.read_fn = on_read;
        settings.size_fn = on_size;
        settings.flags = EXR_CONTEXT_FLAG_DISABLE_CHUNK_RECONSTRUCTION;
    } else {
        settings.write_fn = on_write;
    }
    return settings;
}

pxf_status pxf_exr_check(pxf_exr_stream *stream, exr_result_t result, pxf_error *error)
{
    pxf_status reported = stream->failure.status;
    stream->failure.status = PXF_OK;
    if (result == EXR_ERR_SUCCESS)
        return PXF_OK;
    if (result == EXR_ERR_OUT_OF_MEMORY)
        return pxf_fail_memory(error, "the OpenEXR codec");
    if (reported != PXF_OK)
        return pxf_fail(error, reported, "%s", stream->failure.message);
    return pxf_fail_format(error, "OpenEXR: %s", exr_get_default_error_message(result));
}

pxf_codec pxf_module_codec(void)
{
    return (pxf_codec){&pxf_exr_decoder, &pxf_exr_encoder};
}

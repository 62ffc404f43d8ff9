#include "job/arrays.h"

#include "base/npy.h"
#include "formats/output.h"
#include "video/pattern.h"

#include <stdlib.h>
#include <string.h>

/* The header is written again at the end, so has room for any shape. */
enum { HEADER_BYTES = 192 };

typedef struct pxf_array_file {
    pxf_output *output; /* NULL for a numbered name */
    pxf_array first;    /* for its type and shape */
    int64_t frames;
} pxf_array_file;

static const pxf_job_target *target_of(const pxf_job *job, int32_t index)
{
    return &job->targets[job->target_count + index];
}

pxf_status pxf_arrays_open(pxf_job *job, pxf_error *error)
{
    job->array_files = calloc((size_t)job->array_count + 1, sizeof *job->array_files);
    if (!job->array_files)
        return pxf_fail_memory(error, "a job");
    for (int32_t i = 0; i < job->array_count; i++) {
        const pxf_job_target *target = target_of(job, i);
        if (target->replaces)
            return pxf_fail(error, PXF_ERROR_ARGUMENT, "%s would be replaced by the numbers of %s",
                            target->path, target->picture);
        if (pxf_settings_numbered(&target->settings, target->path))
            continue;
        PXF_TRY(pxf_output_open(target->path, &job->array_files[i].output, error));
        PXF_TRY(pxf_output_make_seekable(job->array_files[i].output, error));
    }
    return PXF_OK;
}

pxf_status pxf_arrays_read(const pxf_job *job, pxf_chain *chain, pxf_array **arrays,
                           pxf_error *error)
{
    for (int32_t i = 0; i < job->array_count; i++) {
        free(arrays[i]);
        PXF_TRY(pxf_chain_read_array(chain, target_of(job, i)->picture, &arrays[i], error));
    }
    return PXF_OK;
}

/* With 0 `frames` there is no axis for them. */
static pxf_status write_header(pxf_output *output, const pxf_array *array, int64_t frames,
                               pxf_error *error)
{
    pxf_npy_header header = {.axes = frames > 0, .lengths = {frames}};
    pxf_npy_set_type(&header, array->kind, array->number_bytes);
    for (int32_t axis = 0; axis < array->rank; axis++)
        header.lengths[header.axes++] = array->shape[axis];
    pxf_text text = {0};
    pxf_npy_write(&header, HEADER_BYTES, &text);
    const pxf_status status = text.failed ? pxf_fail_memory(error, "a header")
                                          : pxf_output_write(output, text.data, text.length, error);
    pxf_text_free(&text);
    return status;
}

static pxf_status write_numbered(const char *pattern, const pxf_array *array, int64_t number,
                                 pxf_error *error)
{
    char path[PXF_PATH_BYTES];
    pxf_output *output;
    PXF_TRY(pxf_pattern_name(pattern, number, path, error));
    PXF_TRY(pxf_output_open(path, &output, error));
    pxf_status status = write_header(output, array, 0, error);
    if (status == PXF_OK)
        status = pxf_output_write(output, array->data, array->bytes, error);
    if (status == PXF_OK)
        status = pxf_output_commit(output, error);
    pxf_output_close(output);
    return status;
}

static pxf_status append(const pxf_job_target *target, pxf_array_file *file, const pxf_array *array,
                         pxf_error *error)
{
    if (!file->frames) {
        file->first = *array;
        PXF_TRY(write_header(file->output, array, 0, error));
    }
    if (memcmp(file->first.shape, array->shape, sizeof array->shape) != 0)
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "%s: %s changes its shape after %lld frames; give each a file, as in "
                        "%s_%%04d.npy",
                        target->path, target->picture, (long long)file->frames, target->picture);
    file->frames++;
    return pxf_output_write(file->output, array->data, array->bytes, error);
}

pxf_status pxf_arrays_write(const pxf_job *job, pxf_array *const *arrays, int64_t number,
                            pxf_error *error)
{
    for (int32_t i = 0; i < job->array_count; i++)
        PXF_TRY(job->array_files[i].output
                    ? append(target_of(job, i), &job->array_files[i], arrays[i], error)
                    : write_numbered(target_of(job, i)->path, arrays[i], number, error));
    return PXF_OK;
}

pxf_status pxf_arrays_take(const pxf_job *job, pxf_chain *chain, int64_t number, pxf_error *error)
{
    pxf_array **arrays = calloc((size_t)job->array_count + 1, sizeof(pxf_array *));
    if (!arrays)
        return pxf_fail_memory(error, "a job");
    pxf_status status = pxf_arrays_read(job, chain, arrays, error);
    if (status == PXF_OK)
        status = pxf_arrays_write(job, arrays, number, error);
    for (int32_t i = 0; i < job->array_count; i++)
        free(arrays[i]);
    free((void *)arrays);
    return status;
}

pxf_status pxf_arrays_commit(const pxf_job *job, bool of_frames, pxf_error *error)
{
    for (int32_t i = 0; i < job->array_count; i++) {
        const pxf_array_file *file = &job->array_files[i];
        if (!file->output || !file->frames)
            continue;
        if (of_frames || file->frames > 1) {
            PXF_TRY(pxf_output_seek(file->output, 0, error));
            PXF_TRY(write_header(file->output, &file->first, file->frames, error));
        }
        PXF_TRY(pxf_output_commit(file->output, error));
    }
    return PXF_OK;
}

void pxf_arrays_close(pxf_job *job)
{
    for (int32_t i = 0; job->array_files && i < job->array_count; i++)
        pxf_output_close(job->array_files[i].output);
    free(job->array_files);
}

#include "kernels/volume.h"

#include <stdlib.h>

static size_t texel_count(const pxf_volume *volume)
{
    return (size_t)volume->side * (size_t)volume->side * (size_t)volume->side;
}

pxf_volume pxf_volume_of(float *const channel[3], int32_t side)
{
    pxf_volume volume = {.side = side, .identity = PXF_HASH_SEED};
    for (int32_t c = 0; c < 3; c++) {
        volume.channel[c] = channel[c];
        volume.identity =
            pxf_hash(volume.identity, channel[c], texel_count(&volume) * sizeof(float));
    }
    return volume;
}

/* Where kernels have no images, a buffer holds the texels after one that describes them. */
static pxf_status upload_to_buffer(pxf_queue *queue, pxf_variable *variable, const float *texels,
                                   size_t count, pxf_error *error)
{
    const size_t bytes = (count + 1) * 4 * sizeof *texels;
    PXF_TRY(pxf_memory_create_buffer(queue, bytes, &variable->memory, error));
    return pxf_queue_write(queue, variable->memory, 0, texels, bytes, error);
}

pxf_status pxf_volume_feed(const pxf_entry *entry, pxf_queue *queue, pxf_variable *variable,
                           const pxf_volume *volume, pxf_sampling sampling, pxf_error *error)
{
    const char *name = variable->info.name;
    if (!volume->side)
        return pxf_fail(error, PXF_ERROR_KERNEL,
                        "%s is a 3-D texture, and needs a table of colours: give %s=\"FILE.cube\"",
                        name, name);
    if (variable->memory && variable->volume_identity == volume->identity)
        return PXF_OK;
    const size_t count = texel_count(volume);
    float *texels = malloc((count + 1) * 4 * sizeof *texels);
    if (!texels)
        return pxf_fail_memory(error, name);
    texels[0] = (float)volume->side;
    texels[1] = (float)sampling.filter;
    texels[2] = (float)sampling.address;
    texels[3] = 0;
    for (size_t i = 0; i < count; i++)
        for (size_t c = 0; c < 4; c++)
            texels[4 * (i + 1) + c] = c < 3 ? volume->channel[c][i] : 1;
    pxf_memory_destroy(queue, variable->memory);
    variable->memory = NULL;
    pxf_status status = entry->dialect->textures_are_buffers
                            ? upload_to_buffer(queue, variable, texels, count, error)
                            : pxf_memory_create_volume(queue, volume->side, variable->format,
                                                       texels + 4, &variable->memory, error);
    free(texels);
    variable->volume_identity = status == PXF_OK ? volume->identity : 0;
    return status;
}

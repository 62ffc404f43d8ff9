/* Turns image files of any sizes into one tensor, N x 3 x 224 x 224 floats, flipping them across
 * and down in turn. It prints the mean of each item's planes. */
#include <pixfuse/pixfuse.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 224, PLANE = SIDE * SIDE, CHANNELS = 3 };

static pxf_status fill_tensor(char **paths, size_t count, float *tensor, pxf_error *error)
{
    pxf_item *items = calloc(count, sizeof *items);
    pxf_image *outputs = calloc(count, sizeof *outputs);
    double *axes = calloc(count, sizeof *axes);
    pxf_chain *chain = NULL;
    pxf_status status = pxf_chain_create(NULL, "resize(224, 224) | flip", NULL, &chain, error);
    if (!tensor || !items || !outputs || !axes)
        *error = (pxf_error){status = PXF_ERROR_MEMORY, "out of memory"};
    for (size_t i = 0; status == PXF_OK && i < count; i++) {
        items[i].path = paths[i];
        axes[i] = (double)(i % 2);
        outputs[i] = (pxf_image){.data = tensor + i * CHANNELS * PLANE,
                                 .width = SIDE,
                                 .height = SIDE,
                                 .type = PXF_F32,
                                 .layout = PXF_RGB,
                                 .pixel_stride = sizeof(float)};
    }
    const pxf_override axis = {.key = "flip.axis", .count = count, .numbers = axes};
    const pxf_batch batch = {
        .size = sizeof batch, .items = items, .count = count, .values = &axis, .value_count = 1};
    if (status == PXF_OK)
        status = pxf_chain_run_batch(chain, &batch, outputs, error);
    pxf_chain_destroy(chain);
    free(axes);
    free(outputs);
    free(items);
    return status;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fprintf(stderr, "usage: %s IMAGE...\n", argv[0]);
        return 2;
    }
    const size_t count = (size_t)argc - 1;
    float *tensor = calloc(count, sizeof(float[CHANNELS][PLANE]));
    pxf_error error;
    const pxf_status status = fill_tensor(argv + 1, count, tensor, &error);
    if (status != PXF_OK)
        fprintf(stderr, "%s\n", error.message);
    for (size_t plane = 0; status == PXF_OK && plane < count * CHANNELS; plane++) {
        double sum = 0;
        for (size_t i = 0; i < PLANE; i++)
            sum += tensor[plane * PLANE + i];
        printf("%.2f%c", sum / PLANE, plane % CHANNELS == CHANNELS - 1 ? '\n' : ' ');
    }
    free(tensor);
    return status != PXF_OK;
}

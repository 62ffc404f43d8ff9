/* Copies pixels between any two arrangements, which CUDA's own copies cannot. */
#include "gpu/cuda/cuda.h"

enum { GROUP_ITEMS = 256, MOST_GROUPS_DOWN = 65535 };

/* Each item takes a column of pixels. `unit` is the widest load that every address suits. */
static const char source[] =
    "struct Samples { char *address; long long stride, pixel_stride, channel_stride; };\n"
    "struct Extent { int width, rows, samples, sample_bytes, unit; };\n"
    "extern \"C\" __global__ void pass(Samples from, Samples to, Extent extent) {\n"
    "  int x = blockIdx.x * blockDim.x + threadIdx.x;\n"
    "  if (x >= extent.width) return;\n"
    "  for (int y = blockIdx.y; y < extent.rows; y += gridDim.y)\n"
    "    for (int c = 0; c < extent.samples; c++) {\n"
    "      char *in = from.address + y * from.stride + x * from.pixel_stride\n"
    "                 + c * from.channel_stride;\n"
    "      char *out = to.address + y * to.stride + x * to.pixel_stride + c * to.channel_stride;\n"
    "      if (extent.unit == 4) *(int *)out = *(int *)in;\n"
    "      else if (extent.unit == 2) *(short *)out = *(short *)in;\n"
    "      else for (int i = 0; i < extent.sample_bytes; i++) out[i] = in[i];\n"
    "    }\n"
    "}\n";

/* Fills in the strides of packed pixels, and returns the bits that any address may have. */
static uint64_t complete(pxf_cuda_samples *samples, pxf_pixel_format format)
{
    if (!samples->pixel_stride) {
        samples->pixel_stride = (int64_t)format.samples * format.sample_bytes;
        samples->channel_stride = format.sample_bytes;
    }
    return samples->address | (uint64_t)samples->stride | (uint64_t)samples->pixel_stride |
           (uint64_t)samples->channel_stride;
}

pxf_status pxf_cuda_gather(pxf_queue *queue, pxf_cuda_samples from, pxf_cuda_samples to,
                           pxf_extent extent, pxf_error *error)
{
    pxf_cuda *cuda = queue->gpu->native;
    pxf_gpu_program *program = cuda->gatherer;
    if (!program) {
        PXF_TRY(pxf_queue_compile(queue, source, "a strided copy", &program, error));
        cuda->gatherer = program;
    }
    const pxf_pixel_format format = extent.format;
    const uint64_t bits = complete(&from, format) | complete(&to, format);
    const int32_t width =
        (int32_t)(extent.row_bytes / ((size_t)format.samples * (size_t)format.sample_bytes));
    int32_t words[] = {width, extent.rows, format.samples, format.sample_bytes,
                       bits % (uint64_t)format.sample_bytes ? 1 : format.sample_bytes};
    void *parameters[] = {&from, &to, words};
    return pxf_cu_check(
        cuda->cu->LaunchKernel(program->entry, (unsigned)(width - 1) / GROUP_ITEMS + 1,
                               (unsigned)PXF_MIN(extent.rows, MOST_GROUPS_DOWN), 1, GROUP_ITEMS, 1,
                               1, 0, pxf_cuda_stream(queue), parameters, NULL),
        "copy pixels", error);
}

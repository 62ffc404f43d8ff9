__global__ void scale(const float4 *source, float4 *result, int width, int height)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height)
        return;
    float4 pixel = source[y * width + x];
    result[y * width + x] =
        make_float4(pixel.x * 0.75f, pixel.y * 0.75f, pixel.z * 0.75f, pixel.w * 0.75f);
}

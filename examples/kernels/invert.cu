// pixfuse run photo.jpg -f 'kernel("invert.cu", amount=0.8)' -o out.png
__global__ void invert(const float4 *source, float4 *target, int width, int height,
                       float amount) // @range(0, 1) @default(1)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height)
        return;
    float4 pixel = source[y * width + x];
    pixel.x += amount * (1 - 2 * pixel.x);
    pixel.y += amount * (1 - 2 * pixel.y);
    pixel.z += amount * (1 - 2 * pixel.z);
    target[y * width + x] = pixel;
}

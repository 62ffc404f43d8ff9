// pixfuse run photo.bmp -f 'kernel("blur.cl")' -o out.bmp
// The 3x3 Gaussian. The sampler clamps to the edge, and width and height are filled in by name.
void kernel gaussian(read_only image2d_t source, write_only image2d_t target, sampler_t sampler,
                     int width, int height)
{
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    if (at.x >= width || at.y >= height)
        return;
    float4 sum = 0.0f;
    for (int y = -1; y <= 1; y++)
        for (int x = -1; x <= 1; x++)
            sum += (float)((2 - x * x) * (2 - y * y)) * read_imagef(source, sampler, at + (int2)(x, y));
    write_imagef(target, at, sum / 16.0f);
}

kernel void first(global const uchar *pixels, global uchar *result, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x < width && y < height)
        result[y * width + x] = pixels[3 * (y * width + x)];
}

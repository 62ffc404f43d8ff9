// pixfuse run --size 1920x1080 -f 'testcard | kernel("gray.cl", layout=bgr8)' -o gray.png
// Like many kernels, it has its image's width written into it, so a narrower image is an error.
// For any other width, add define="WIDTH=1280".
#ifndef WIDTH
#define WIDTH 1920
#endif

__kernel void gray(__global uchar *pixels)
{
    __global uchar *pixel = pixels + 3 * (get_global_id(1) * WIDTH + get_global_id(0));
    uchar mean = (pixel[0] + pixel[1] + pixel[2] + 1) / 3;
    pixel[0] = pixel[1] = pixel[2] = mean;
}

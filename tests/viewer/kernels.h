/* OpenCL kernels for the viewer's tests. */
#ifndef TEST_VIEWER_KERNELS_H
#define TEST_VIEWER_KERNELS_H

/* Fills the picture with three floats, which may use the value `level`. They are on line 4. */
#define FILLING_KERNEL(colour)                                                                     \
    "kernel void paint(write_only image2d_t out, float level) // @range(0, 1) @default(1)\n"       \
    "{\n"                                                                                          \
    "    int2 at = (int2)(get_global_id(0), get_global_id(1));\n"                                  \
    "    write_imagef(out, at, (float4)(" colour ", 1.0f));\n"                                     \
    "}\n"

#define RED_KERNEL FILLING_KERNEL("level, 0.0f, 0.0f")
#define GREEN_KERNEL FILLING_KERNEL("0.0f, level, 0.0f")
#define BROKEN_KERNEL FILLING_KERNEL("missing, 0.0f, 0.0f")
#define CRASHING_KERNEL "kernel void wild(global uchar *p) { p[1L << 46] = 1; }\n"
#define ENDLESS_KERNEL "kernel void spin(volatile global uchar *p) { while (p[3]) p[1]++; }\n"

#endif

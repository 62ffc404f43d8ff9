#include "scale.inc"
kernel void copy(read_only image2d_t from, write_only image2d_t to) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(to, at, read_imagef(from, at));
}
kernel void shift(read_only image2d_t from, write_only image2d_t to, sampler_t mode, float gain) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(to, at, SCALE(read_imagef(from, mode, at + (int2)(1, 1))));
}

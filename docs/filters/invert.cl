__kernel void invert(read_only image2d_t source, write_only image2d_t target)
{
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float4 pixel = read_imagef(source, CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST, at);
    write_imagef(target, at, (float4)(1.0f - pixel.xyz, pixel.w));
}

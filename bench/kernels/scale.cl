__kernel void scale(__read_only image2d_t source, __write_only image2d_t result)
{
    int2 place = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(result, place, read_imagef(source, place) * 0.75f);
}

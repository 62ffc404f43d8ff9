#version 430
layout(local_size_x = 16, local_size_y = 16) in;
layout(rgba32f, binding = 0) readonly uniform image2D source;
layout(rgba32f, binding = 1) writeonly uniform image2D result;

void main()
{
    ivec2 place = ivec2(gl_GlobalInvocationID.xy);
    imageStore(result, place, imageLoad(source, place) * 0.75);
}

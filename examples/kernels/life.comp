// Conway's Game of Life on a torus. The first frame's bright pixels are the first cells.
//   kernel("life.comp", init=Seed, entry=[Step, Show])
#version 430
layout(local_size_x = 16, local_size_y = 16) in;
layout(rgba32f) uniform readonly image2D source;
layout(r32ui) uniform uimage2D cells;
layout(r32ui) uniform uimage2D next;
layout(rgba32f) uniform writeonly image2D result;
uniform float threshold = 0.5; // @range(0, 1)
uniform vec3 colour = vec3(1.0);

void Seed()
{
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    imageStore(cells, at, uvec4(imageLoad(source, at).g > threshold));
}

void Step()
{
    ivec2 at = ivec2(gl_GlobalInvocationID.xy), size = imageSize(cells);
    uint around = 0u;
    for (int y = -1; y <= 1; y++)
        for (int x = -1; x <= 1; x++)
            around += imageLoad(cells, (at + ivec2(x, y) + size) % size).r;
    imageStore(next, at, uvec4(around == 3u || (around == 4u && imageLoad(cells, at).r == 1u)));
}

void Show()
{
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    uvec4 alive = imageLoad(next, at);
    imageStore(cells, at, alive);
    imageStore(result, at, vec4(colour * float(alive.r), 1.0));
}

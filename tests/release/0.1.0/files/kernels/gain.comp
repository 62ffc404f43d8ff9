#version 430
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, rgba32f) readonly uniform image2D source;
layout(binding = 1, rgba32f) writeonly uniform image2D target;
uniform float gain; // @range(0, 2) @default(0.8)
void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    imageStore(target, at, imageLoad(source, at) * gain);
}

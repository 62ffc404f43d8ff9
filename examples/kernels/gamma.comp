#version 430
// pixfuse run photo.jpg -f 'kernel("gamma.comp", exponent=0.4545)' -o out.png
// One work item in a group is the slowest there is: add group=[16, 16] to see.
layout(local_size_x = 1, local_size_y = 1) in;

layout(binding = 0, rgba32f) readonly uniform image2D source;
layout(binding = 1) writeonly uniform image2D target;

uniform float exponent; // @range(0.1, 4) @default(0.4545)

void main()
{
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    vec4 pixel = imageLoad(source, at);
    imageStore(target, at, vec4(pow(max(pixel.rgb, 0.0), vec3(exponent)), pixel.a));
}

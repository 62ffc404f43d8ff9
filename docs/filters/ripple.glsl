// A Shadertoy: rings spread over the input from its centre.
void mainImage(out vec4 colour, in vec2 point)
{
    vec2 from_centre = (point - 0.5 * iResolution.xy) / iResolution.y;
    float wave = sin(40.0 * length(from_centre) - 4.0 * iTime);
    colour = texture(iChannel0, point / iResolution.xy + 0.04 * wave * from_centre);
}

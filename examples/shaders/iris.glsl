// A GL transition: the second picture opens as a circle.
uniform float softness; // = 0.05

vec4 transition(vec2 uv)
{
    float from_centre = length((uv - 0.5) * vec2(ratio, 1)) / length(0.5 * vec2(ratio, 1));
    float edge = progress * (1.0 + softness);
    return mix(getToColor(uv), getFromColor(uv), smoothstep(edge - softness, edge, from_centre));
}

/*{
    "DESCRIPTION": "Prints the picture in dots of one ink.",
    "INPUTS": [
        {"NAME": "inputImage", "TYPE": "image"},
        {"NAME": "pitch", "TYPE": "float", "DEFAULT": 6, "MIN": 2, "MAX": 32},
        {"NAME": "ink", "TYPE": "color", "DEFAULT": [0.1, 0.1, 0.3, 1]}
    ]
}*/
void main()
{
    vec2 centre = (floor(gl_FragCoord.xy / pitch) + 0.5) * pitch;
    float light = dot(IMG_PIXEL(inputImage, centre).rgb, vec3(0.299, 0.587, 0.114));
    float radius = 0.62 * pitch * sqrt(1.0 - light);
    float cover = clamp(radius - distance(gl_FragCoord.xy, centre) + 0.5, 0.0, 1.0);
    gl_FragColor = mix(vec4(1), ink, cover);
}

"""A fragment shader of each convention, with most of what its header or directives may hold."""

import json

ISF = """/*{"ISFVSN": "2", "IMPORTED": {"mask": {"PATH": "mask.png"}},
"INPUTS": [{"NAME": "inputImage", "TYPE": "image"}, {"NAME": "wave", "TYPE": "audio"},
 {"NAME": "gain", "TYPE": "float", "DEFAULT": 2, "MIN": 0, "MAX": 4, "LABEL": "Gain"},
 {"NAME": "mode", "TYPE": "long", "VALUES": [0, 2], "LABELS": ["a", "b"]},
 {"NAME": "tint", "TYPE": "color", "IDENTITY": [1, 1, 1, 1]}, {"NAME": "at", "TYPE": "point2D"}],
"PERSISTENT_BUFFERS": {"old": {"FLOAT": true}},
"PASSES": [{"TARGET": "small", "WIDTH": "max(floor($WIDTH / (2 * $gain)), -1)", "HEIGHT": 3},
 {"TARGET": "old", "PERSISTENT": "true"}, {}]}*/
varying vec2 left;
void main() { gl_FragColor = IMG_THIS_PIXEL(old) + IMG_PIXEL(small, _mask_imgRect.zw); }
"""

HOOKS = """//!PARAM taps
//!TYPE DEFINE
//!MINIMUM 0
//!MAXIMUM 5
2
//!PARAM mode
//!TYPE ENUM int
soft
hard
//!HOOK LUMA
//!HOOK SIGMOID
//!BIND HOOKED
//!BIND lut
//!SAVE edges
//!WIDTH HOOKED.w 2 * taps +
//!WHEN OUTPUT.h LUMA.h / 1.2 > mode soft = ! +
//!COMPONENTS 2
vec4 hook() { return linearize(HOOKED_tex(HOOKED_pos)); }
//!HOOK MAIN
//!BIND edges
//!OFFSET -0.5 0.5
//!COMPUTE 16 16 8 8
void hook() { imageStore(out_image, ivec2(gl_GlobalInvocationID), vec4(tex_offset, 0, 1)); }
//!TEXTURE lut
//!SIZE 2 1
//!FORMAT rg16f
//!FILTER LINEAR
//!BORDER MIRROR
003c0000 0000003c
"""

CODE = """#version 300 es
#extension GL_EXT_a : require
#define V vec3 /* a
b */
struct Ray { V from, to; highp float t; };
float table[4], sample; // \\
gone
float round(float x, out V v) { Ray r; for (float i, k = 1.; i++ < 3.;) { int a[2]; } return x; }
void mainImage(out vec4 o, vec2 p) { o += pow(texture(iChannel1, p), vec4(3)) * iChannelTime[0]; }
"""

TRANSITION = """uniform vec2 a /* = vec2(1) */, b; // = vec2(1, 2); // both
uniform mat2 m = mat2(2); // @range(0, 4) @default(1)
uniform float taps[3]; uniform sampler2D luma;
vec4 transition(vec2 uv) { return getToColor(uv); }
"""

PLAIN = """uniform vec2 u_resolution, u_tex0Resolution;
uniform sampler2D u_tex0, u_buffer0, backbuffer;
in vec2 uv; layout(location = 0) out highp vec3 colour;
void main() { colour = vec3(fwidth(uv), 0); }
"""


def channel(number: int, kind: str, source: str) -> dict[str, object]:
    sampler = {"filter": "mipmap", "wrap": "repeat", "vflip": "false"}
    return {"id": 257, "channel": number, "ctype": kind, "src": source, "sampler": sampler}


INPUTS = [channel(0, "buffer", ""), channel(1, "cubemap", "a.png"), channel(2, "music", "b.mp3")]
TABS = [
    {"type": kind, "name": kind, "code": "vec3 a = iChannelResolution[0];", "inputs": INPUTS}
    | {"outputs": [{"id": 257}]}
    for kind in ("image", "common", "buffer", "cubemap", "sound")
]

SHADERS = [ISF, HOOKS, CODE, TRANSITION, PLAIN, json.dumps({"Shader": {"renderpass": TABS}})]

"""Writes a first corpus for each fuzz target into folders under the one given."""

import struct
import sys
import zlib
from pathlib import Path

from container_seeds import containers
from jpeg_seeds import jpegs
from shader_seeds import SHADERS

CHAINS = """gamma(2.2) | blur3 | gray(average) // note
fill("#80ff0080") | testcard | invert | clamp | exposure(1) | brightness(-.1) | contrast(2e0)
saturation(0) | levels(black=0.1, white=0.9) | threshold(otsu) | linear | srgb | tonemap(aces)
matrix([[1,0,0,0],[0,1,0,0],[0,0,1,0.5]]) | lut('a.cube') | channels(rgb1) | flatten([1,0,0])
expr("k = x / width; r = mix(r, b, k * amount)", amount=0.5)
blur(2, edge=mirror) | box(3) | sharpen(sigma=1) | convolve([[1,2,1]], normalize=false) | sobel
median(2) | erode | dilate(edge=wrap) | bilateral(2, 0.1) | normalize | equalize
clahe(3, [2, 3]) | canny(0.1, 0.3, l2) | distance | undistort([9, 9, 4, 4], [0.1, 0, 0, 0])
remap($top, red, method=cubic, relative=true, scale=3)
fit(9, 7, contain, top, red, match=pillow) | random_crop(5) | standardize(imagenet)
resize(width=10, method=area) | resize(scale=2) | thumbnail(8) | crop(1, 1, 2, 2) | pad(1,2,3,4,red)
flip(vertical) | rotate(30) | warp([[1,0,0],[0,1,0],[0,0.01,1]], 9, 9) | blend($top, screen, x=-2)
kernel("a\\\\b.cl", light.colour=[1, 2])
k = 0.8; $glow = threshold(k) | blur(k * 3); blend($glow, add, opacity=k); // bloom
$b = $a | flip(chance=0.5); $a = "a.png" | gray; $b | blend($input, x=random(0, 9)) | blend($m)
$t = blend(previous($t, start=[1, 0, 0]), lighten); previous($t, start=previous($input, black))
a = b <= 1 ? pow(time, 2) : -frame; b = (1 + width) % 7; crop(0, 0, width/2, height - b)
$g = gray; $h = expr("v = v / max(f.v, k)", f=$g, k=random(.1, 1), chance=1); stack($g, $h)
fill([pi/4, 0, 0]) | gamma(1/0.45) | blur(random(0, 2))
$r = channels(r); merge($r, $r, $r) | blend($r, soft_light, mask=$r, gravity=top_left)"""

EXPRESSIONS = """k = x / 4.5e1; r = mix(r, b, k); g += -k % 2; b *= 2;
r = r > .5 && !(g <= b) || a != 1 ? pow(abs(r), 2) : clamp(sin(y), 0, 1) // note
a = smoothstep(0, 1, atan(y, x)) + min(floor(x), mod(y, 3)) - step(0.5, fract(sqrt(r)))
vec2 p = vec2(x, y); if (any(p > k)) rgba.ag += normalize(p).yx; rgb = cross(m, rgb)[1]
v = r; if (v < m.v) v *= 2, 5; c = m; rgb = refract(c, m.bgr, 0.5)"""

KERNELS = [
    """#pragma kernel Main
#include "common.hlsl"
#define SIZE 8
Texture2D<float4> Source; RWTexture2D<float4> Result; float amount = 0.5; /* note */
[numthreads(SIZE, 8, 1)] void Main(uint3 id : SV_DispatchThreadID) { Result[id.xy] = 1; }""",
    """#version 430
#extension GL_GOOGLE_include_directive : enable
layout(local_size_x = 16, local_size_y = 16) in;
layout(rgba32f, binding = 0) uniform image2D picture; uniform float amount = 1.0; // 0 to 2
void main() { imageStore(picture, ivec2(gl_GlobalInvocationID.xy), vec4(amount)); }""",
    """struct S { int a; float3 b[2]; }; Buffer<unorm float> B; sampler2D T = sampler_state { };
float Main(unsigned int a) { B.GetDimensions(a); return tex2Dlod(T, 0).x; }
[numthreads(1, 1, 1)] void Main() { [unroll] for (int i = 0, j; i < 2; i++) if (i) do {} while (0);
else {} Main(i); }""",
    """#version 430
struct I { mat3x2 m; }; struct __attribute__((aligned(8))) S { float[2] a; I b[2], c; };
buffer B { struct D { vec3 p; } all[]; }; void Clear() { all[gl_GlobalInvocationID.x].p.x = 0; }""",
    """__kernel void tint(read_only image2d_t in, write_only image2d_t out, float amount) {
    write_imagef(out, (int2)(get_global_id(0), get_global_id(1)), (float4)(amount)); }""",
]

XMP = b"""<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description tiff:Orientation="6" exif:GPSLatitude="1" exif:FocalPlaneXResolution="9/2"
 GPano:FullPanoWidthPixels="8" GPano:CroppedAreaImageWidthPixels="4" GImage:Data="AA">
<mwg-rs:Regions><mwg-rs:RegionList><rdf:Bag><rdf:li><mwg-rs:Area stArea:x=".5" stArea:y=".5"/>
</rdf:li></rdf:Bag></mwg-rs:RegionList></mwg-rs:Regions>
<Container:Directory><rdf:Seq><rdf:li Item:Semantic="GainMap"/></rdf:Seq></Container:Directory>
</rdf:Description></rdf:RDF>"""
IPTC = b"\x1c\2\x19\0\4caf\xe9\x1c\2\x37\0\x0820010203"


def bmp(bits: int, compression: int, extra: bytes, pixels: bytes, size: int = 40) -> bytes:
    info = struct.pack("<IiiHHI", size, 4, 2, 1, bits, compression).ljust(40, b"\0") + extra
    return b"BM" + struct.pack("<III", 0, 0, 14 + len(info)) + info + pixels


def png(depth: int, colour: int, row_bytes: int, interlace: int = 0, frames: int = 0) -> bytes:
    rows = b"".join(bytes([kind]) + bytes(range(row_bytes)) for kind in range(5))
    chunks = [
        b"IHDR" + struct.pack(">IIBBBBB", 4, 5, depth, colour, 0, 0, interlace),
        b"IDAT" + zlib.compress(rows, depth // 8 % 2 * 9),
        b"eXIf" + exif("<"),
        b"IEND",
    ]
    if frames:
        frame = [
            b"fcTL" + struct.pack(">6I2B", 0, 4, 5, 0, 0, 0, 0, 1),
            b"fdAT0000" + chunks[1][4:],
        ]
        chunks[1:3] = [b"acTL" + struct.pack(">II", frames, 0), chunks[1], *frame * frames]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )


def gif(extensions: bytes, disposal: int, flags: int) -> bytes:
    control = b"!\xf9\x04" + bytes([disposal << 2 | 1, 5, 0, 1, 0])
    palette = bytes(range(12))
    frame = b"," + struct.pack("<4HB", 1, 0, 3, 2, flags) + palette * (flags >> 7)
    pixels = b"\x07\x08\x80\0\1\2\3\1\0\x81\0"
    screen = b"GIF89a" + struct.pack("<2H3B", 4, 2, 0x81, 0, 0) + palette
    return screen + extensions + (control + frame + pixels) * 3 + b";"


def directory(order: str, tags: dict[int, tuple[int, int]], link: int = 0) -> bytes:
    entries = (struct.pack(order + "HHII", tag, kind, 1, v) for tag, (kind, v) in tags.items())
    return struct.pack(order + "H", len(tags)) + b"".join(entries) + struct.pack(order + "I", link)


def exr(channels: dict[bytes, int]) -> bytes:
    """Two rows of two half pixels, in channels with the given steps between samples."""
    names = b"".join(name + struct.pack("<x4i", 1, 0, n, n) for name, n in sorted(channels.items()))
    window = struct.pack("<4i", 0, 0, 1, 1)
    attributes = {
        b"channels\0chlist": names + b"\0",
        b"compression\0compression": b"\3",
        b"dataWindow\0box2i": window,
        b"displayWindow\0box2i": window,
        b"lineOrder\0lineOrder": b"\0",
        b"pixelAspectRatio\0float": struct.pack("<f", 2),
        b"screenWindowCenter\0v2f": bytes(8),
        b"screenWindowWidth\0float": struct.pack("<f", 1),
        b"owner\0string": b"me",
    }
    records = (key + struct.pack("<xi", len(value)) + value for key, value in attributes.items())
    header = b"v/1\1\2\0\0\0" + b"".join(records) + b"\0"
    size = sum(8 // n**2 for n in channels.values())
    return header + struct.pack("<Qii", len(header) + 8, 0, size) + bytes(size - 2) + b"\0<"


def exif(order: str) -> bytes:
    return (
        (b"II*\0\x08\0\0\0" if order == "<" else b"MM\0*\0\0\0\x08")
        + directory(order, {271: (2, 0), 274: (4, 6), 282: (5, 8), 283: (5, 8), 34665: (4, 74)}, 92)
        + directory(order, {40962: (3, 9)})
        + directory(order, {513: (4, 122), 514: (4, 4)})
        + b"\xff\xd8\xff\xd9"
    )


def tiff(bits: int, photometric: int, samples: int) -> bytes:
    tags = {256: 4, 257: 2, 258: bits, 262: photometric, 273: 8, 277: samples, 279: 128, 284: 1}
    table = directory("<", {tag: (4, value) for tag, value in tags.items()})
    return b"II*\0\x88\0\0\0" + bytes(range(128)) + table


def tagged_tiff(
    numbers: dict[int, int], extra: dict[int, bytes | list[float] | list[int]]
) -> bytes:
    """`numbers` are of one value each, and `extra` is text, doubles or shorts."""
    basic = {256: 4, 257: 2, 258: 8, 262: 1, 273: 8, 279: 128, **numbers}
    entries = {tag: (4, 1, value) for tag, value in basic.items()}
    body = bytes(range(128))
    for tag, values in extra.items():
        kind, letter = (3, "H") if isinstance(values[0], int) else (12, "d")
        kind, letter = (2, "B") if isinstance(values, bytes) else (kind, letter)
        entries[tag] = (kind, len(values), 8 + len(body))
        body += struct.pack(f"<{len(values)}{letter}", *values)
    table = b"".join(struct.pack("<HHII", tag, *entries[tag]) for tag in sorted(entries))
    start = b"II*\0" + struct.pack("<I", 8 + len(body))
    return start + body + struct.pack("<H", len(entries)) + table + bytes(4)


def paged_tiff(*pages: dict[int, int]) -> bytes:
    """Each page has the same pixels, and these tags besides."""
    file = b"II*\0\x88\0\0\0" + bytes(range(128))
    for number, page in enumerate(pages, 1):
        tags = {256: 4, 257: 2, 258: 8, 262: 1, 273: 8, 279: 128, **page}
        link = len(file) + 6 + 12 * len(tags) if number < len(pages) else 0
        file += directory("<", {tag: (4, tags[tag]) for tag in sorted(tags)}, link)
    return file


def npy(dtype: str, shape: tuple[int, ...], fortran: bool = False, version: int = 1) -> bytes:
    header = repr({"descr": dtype, "fortran_order": fortran, "shape": shape}).encode()
    length = struct.pack("<H" if version == 1 else "<I", len(header))
    return b"\x93NUMPY" + bytes([version, 0]) + length + header + bytes(range(128))


def coded_files() -> list[bytes]:
    ome = (
        b"<OME xmlns='http://www.openmicroscopy.org/'><Image><Pixels SizeX='4' SizeY='2' SizeC='2' "
        b"PhysicalSizeX='1' PhysicalSizeY='2'><Channel/><TiffData IFD='0'/></Pixels></Image></OME>"
    )
    gdal = b"<GDALMetadata><Item name='STATISTICS_MEAN'>4</Item></GDALMetadata>"
    keys = [1, 1, 0, 1, 1025, 0, 1, 2]
    return [
        tagged_tiff({258: 32, 339: 2}, {33550: [1.0] * 3, 33922: [2.0] * 6, 34735: keys}),
        tagged_tiff({258: 16, 339: 3}, {34264: [1.0] * 16, 50844: [3.0] * 92, 42112: gdal}),
        tagged_tiff({258: 2, 262: 3}, {320: list(range(12)), 270: ome}),
        tagged_tiff({258: 12, 277: 4}, {338: [1, 0, 0], 270: b"ImageJ=1\nimages=2\nunit=um"}),
        tagged_tiff(
            {258: 1, 262: 0, 330: 8}, {270: b'{"shape": [2, 4], "a": 1}', 65000: b"private"}
        ),
        tagged_tiff({258: 24, 277: 2}, {33723: b"\x1c\2\x74\0\3Ann", 33922: [1.0] * 12}),
        tagged_tiff({258: 16, 339: 2, 273: 0, 279: 0}, {42113: b"-9999\0"}),
        paged_tiff({}, {254: 1, 256: 2}, {254: 4, 258: 1}, {258: 16, 274: 6}),
        npy("|b1", (2, 3)),
        npy(">i4", (2, 2, 5), fortran=True),
        npy("<f8", (2, 2, 3), version=2),
    ]


def box(kind: bytes, *parts: bytes) -> bytes:
    body = b"".join(parts)
    return struct.pack(">I", 8 + len(body)) + kind + body


def heif(movie: bool) -> bytes:
    full = bytes(4)
    kinds = [b"grid", b"av01", b"av01", b"av01", b"Exif", b"mime"]
    links = [(b"dimg", 1, 2), (b"auxl", 3, 1), (b"cdsc", 5, 1)]
    names = [
        box(b"infe", struct.pack(">IHH", 2 << 24, item, 0), kind, b"\0application/rdf+xml\0")
        for item, kind in enumerate(kinds, 1)
    ]
    places = [struct.pack(">HHHII", item, 0, 1, 24, 12) for item in range(1, 7)]
    alpha = box(b"auxC", full, b"urn:mpeg:hevc:2015:auxid:1\0")
    meta = box(
        b"meta",
        full,
        box(b"pitm", full, b"\0\1"),
        box(b"iloc", full, b"\x44\0\0\6", *places),
        box(b"iinf", full, b"\0\6", *names),
        box(b"iref", full, *(box(kind, struct.pack(">HHH", a, 1, b)) for kind, a, b in links)),
        box(
            b"iprp",
            box(b"ipco", alpha, box(b"pasp", b"\0\0\0\2\0\0\0\1")),
            box(b"ipma", full, b"\0\0\0\2\0\1\1\2\0\3\1\1"),
        ),
    )
    table = box(b"stbl", box(b"stco", full, struct.pack(">II", 1, 24)), box(b"stts", bytes(16)))
    track = box(
        b"trak",
        box(b"tkhd", bytes(20), b"\0\0\0\6"),
        box(b"edts", box(b"elst", struct.pack(">III", 1, 1, 2))),
        box(b"mdia", box(b"hdlr", bytes(8), b"pict"), box(b"minf", table)),
    )
    head = box(b"ftyp", b"avif", full) + box(b"mdat", bytes(4), exif(">"))
    return head + meta + (box(b"moov", track, track) if movie else b"")


def jxl(*boxes: bytes) -> bytes:
    return box(b"JXL ", b"\r\n\x87\n") + box(b"ftyp", b"jxl ", bytes(4)) + b"".join(boxes)


def brotli(text: bytes) -> bytes:
    """One block that is not compressed, and an empty last one."""
    return ((len(text) - 1) << 4 | 1 << 20).to_bytes(3, "little") + text + b"\x03"


def corpora() -> dict[str, list[bytes]]:
    palette, noise = bytes(range(8)), bytes(range(64))
    masks = struct.pack("<4I", 0xF00, 0xF0, 0xF, 0xF000)
    radiance = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n"
    return {
        "bmp": [
            *(bmp(bits, 0, palette, bytes(8)) for bits in (1, 2, 4, 8)),
            *(bmp(bits, 0, b"", noise) for bits in (16, 24, 32, 64)),
            bmp(16, 6, masks, noise),
            bmp(32, 3, (masks + b"DEBM").ljust(84, b"\0"), noise, 124),
            bmp(8, 1, palette, b"\x01\x01\0\x03\x01\0\x01\0\0\0\0\x02\x01\0\x02\x01\0\x01"),
            bmp(4, 2, palette, b"\x04\x10\0\0\0\x04\x01\x10\0\x01"),
            bmp(24, 4, b"", b"\x04abc\0\0\0\x03abcdefghi\0\0\x01"),
        ],
        "pnm": [
            b"P1\n# note\n2 2\n0110",
            b"P2 2 1 300 7 299",
            b"P3 1 1 15 1 2 3\n",
            b"P4 9 1\n\xaa\x80",
            b"P5 2 2 65535\n" + noise[:8],
            b"P6 2 1 100\n" + noise[:6],
            b"P7\nWIDTH 2\nHEIGHT 1\nDEPTH 4\nMAXVAL 255\nTUPLTYPE CMYK\nENDHDR\n" + noise[:8],
            b"PF\n1 2\n-1.0\n" + noise[:24],
            b"Pf\n2 1\n1\n" + noise[:8],
        ],
        "radiance": [
            radiance + b"-Y 1 +X 8\n\x02\x02\0\x08" + b"\x85a\x03bcd" * 4,
            radiance + b"+X 1 -Y 4\nabcd\x01\x01\x01\x02efgh",
        ],
        "png": [png(8, 2, 12), png(16, 6, 32), png(8, 0, 4), png(2, 0, 1), png(8, 4, 8, 1)]
        + [png(8, 6, 16, frames=2) + bytes(padding) for padding in range(4)],
        "tiff": [tiff(8, 2, 4), tiff(12, 0, 1), tiff(16, 5, 4), tiff(32, 1, 2), tiff(8, 8, 3)],
        "gif": [
            gif(b"!\xff\x0bNETSCAPE2.0\x03\x01\x02\0\0!\xfe\x02hi\0", 1, 0),
            gif(b"!\xff\x0bXMP DataXMP<a/>\x01" + bytes(range(255, -1, -1)) + b"\0", 2, 0x81),
            gif(b"!\xff\x0bICCRGBG1012\x02ab\x01c\0!\x01\x01a\0", 3, 0x40),
        ],
        "exr": [
            exr({b"L.A": 1, b"L.B": 1, b"L.G": 1, b"L.R": 1, b"Z": 1}),
            exr({b"Y": 1, b"RY": 2, b"BY": 2}),
        ],
        "container": containers(),
        "jpeg": jpegs(),
        "heif": [heif(False), heif(True), bytes.fromhex("12000a061819226044803208400000")],
        "jxl": [
            jxl(box(b"Exif", bytes(4), exif(">")), box(b"xml ", b"<a/>"), box(b"jxlc", b"\xff\n")),
            jxl(box(b"brob", b"xml ", brotli(b"<a/>")), box(b"jbrd"), box(b"jxlp", bytes(6))),
        ],
        "exif": [exif("<"), exif(">"), XMP, IPTC, b"8BIM\4\4\0\0\0\0\0\x16" + IPTC],
        "coded": coded_files(),
        "chain": [*CHAINS.encode().splitlines(), b"$a = gray | flip; blend($a)\f$b = $input; $b"],
        "expr": EXPRESSIONS.encode().splitlines(),
        "cube": [
            b'TITLE "a"\n# note\nLUT_1D_SIZE 2\nDOMAIN_MIN 0 0 0\nDOMAIN_MAX 1 2 1\n0 0 0\n1 1 1\n',
            b"LUT_3D_SIZE 2\nLUT_3D_INPUT_RANGE 0 1\n" + b"0 0.5 1e0\r\n" * 8,
        ],
        "boxes": [
            b"\0\0\0\x0cftypisom\0\0\0\x1cmoov\0\0\0\x14udta\0\0\0\x0cFIRM1.00",
            b"\0\0\0\1mdat\0\0\0\0\0\0\0\x11a\0\0\0\0uuid\xbe\x7a\xcf\xcb",
        ],
        "y4m": [
            b"YUV4MPEG2 W4 H2 F30000:1001 Ip A1:1 C420mpeg2 XCOLORRANGE=FULL\n",
            b"YUV4MPEG2 W1 H1 F25:1 It Cmono16\n",
        ],
        "kernel": [text.encode() + bytes([language]) for language, text in enumerate(KERNELS)],
        "shader": [text.encode() for text in SHADERS],
    }


def main() -> None:
    for target, seeds in corpora().items():
        folder = Path(sys.argv[1], target)
        folder.mkdir(parents=True, exist_ok=True)
        for index, seed in enumerate(seeds):
            (folder / f"seed{index}").write_bytes(seed)


if __name__ == "__main__":
    main()

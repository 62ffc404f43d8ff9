"""Small files with much around their pixels, for the fuzz target `container`."""

import struct
import zlib

IPTC = b"\x1c\x02\x74\x00\x02me"
RESOURCES = b"8BIM\x04\x04\0\0\0\0\0\x07" + IPTC + b"\0"
EXIF = b"MM\0*\0\0\0\x08\0\0\0\0\0\0"
GUID = b"0123456789ABCDEF" * 2


def segment(marker: int, data: bytes) -> bytes:
    return struct.pack(">BBH", 0xFF, marker, len(data) + 2) + data


def jpeg(segments: bytes = b"", progressive: bool = False) -> bytes:
    """One gray block, all of whose coefficients are 0."""
    one_code = b"\x01" + bytes(16)
    tables = segment(0xDB, b"\0" + b"\x01" * 64) + segment(0xC4, b"\0" + one_code)
    tables += segment(0xC4, b"\x10" + one_code)
    frame = segment(0xC2 if progressive else 0xC0, b"\x08\0\x08\0\x08\x01\x01\x11\0")
    bands = [(0, 0, 0x7F), (1, 63, 0x7F)] if progressive else [(0, 63, 0x3F)]
    scans = b"".join(segment(0xDA, bytes([1, 1, 0, a, b, 0])) + bytes([c]) for a, b, c in bands)
    return b"\xff\xd8" + segments + tables + frame + scans + b"\xff\xd9"


def large_jpeg() -> bytes:
    """Enough blocks for our own decoder of codes, in runs of 20 between restart markers."""
    head, scan = jpeg().split(b"\xff\xda")
    head = head.replace(b"\x08\0\x08\0\x08", b"\x08\0\xa0\0\xa0") + segment(0xDD, b"\0\x14")
    runs = b"".join(bytes(5) + bytes([0xFF, 0xD0 + i % 8]) for i in range(20))
    return head + b"\xff\xda" + scan[:8] + runs[:-1] + b"\xd9"


def jpegs() -> list[bytes]:
    fields = struct.pack(">HHHIIHHII", 2, 0xB001, 4, 1, 3, 0xB002, 7, 48, 38) + bytes(4)
    entries = b"".join(struct.pack(">4I", kind << 16, 0, 0, 0) for kind in (3, 1, 5))
    index = segment(0xE2, b"MPF\0MM\0*\0\0\0\x08" + fields + entries)
    xmp = b"http://ns.adobe.com/xap/1.0/\0<a Item:Semantic='GainMap' b='" + GUID + b"'/>"
    described = [
        segment(0xE0, b"JFIF\0\x01\x01\0\0\x01\0\x02\0\0"),
        segment(0xE1, b"Exif\0\0" + EXIF),
        segment(0xE1, xmp),
        segment(0xE1, b"http://ns.adobe.com/xmp/extension/\0" + GUID + b"\0\0\0\x04\0\0\0\0<a/>"),
        segment(0xE2, b"ICC_PROFILE\0\x02\x02ab") + segment(0xE2, b"ICC_PROFILE\0\x01\x02cd"),
        segment(0xE5, b"odd") + segment(0xEB, b"JP\0\x01c2pa"),
        segment(0xED, b"Photoshop 3.0\0" + RESOURCES) + segment(0xFE, b"note"),
    ]
    clip = b"\0\0\0\x08ftyp\0\0\0\x08moov"
    return [
        jpeg(b"".join(described)),
        *(jpeg(index + segment(0xE1, xmp)) + jpeg() * 2 + clip + bytes(n) for n in range(8)),
        large_jpeg(),
        jpeg(progressive=True)[:-2] + b"SEFH\0\0\0\0SEFT",
        jpeg()[:-2] + segment(0xFE, b"late") + b"\xff\xd9",
    ]


def png(depth: int, colour: int, before: list[bytes], after: list[bytes]) -> bytes:
    header = b"IHDR" + struct.pack(">IIBBBBB", 1, 2, depth, colour, 0, 0, 0)
    pixels = b"IDAT" + zlib.compress(bytes(8 if colour == 2 else 4))
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in [header, *before, pixels, *after, b"IEND"]
    )


def pngs() -> list[bytes]:
    texts = [
        b"tEXtComment\0\xe9",
        b"zTXtTitle\0\0" + zlib.compress(b"title"),
        b"iTXtKey\0\0\0de\0Wort\0text",
        b"tEXtRaw profile type iptc\0\niptc\n7\n" + IPTC.hex().encode(),
        b"tEXtRaw profile type exif\0\nexif\n14\n" + EXIF.hex().encode(),
    ]
    colours = [b"cICP\x09\x10\0\0", b"gAMA\0\0\xb1\x8f", b"cHRM" + b"\0\0\x70\0" * 8, b"sRGB\0"]
    palette = [b"sBIT\x04\x04\x04", b"PLTEabcdef", b"tRNS\x80", b"bKGD\x01"]
    return [
        png(8, 2, texts, [b"prVtlate"]),
        png(8, 2, [*colours, b"pHYs\0\0\0\x01\0\0\0\x02\0", b"sCAL\x011\x001"], []),
        png(2, 3, palette, []),
        png(4, 0, [b"bKGD\0\x03", b"iCCPa\0\0" + zlib.compress(bytes(132))], texts[:1]),
    ]


def webp(*chunks: bytes) -> bytes:
    body = b"".join(
        chunk[:4] + struct.pack("<I", len(chunk) - 4) + chunk[4:] + bytes(len(chunk) % 2)
        for chunk in chunks
    )
    return b"RIFF" + struct.pack("<I", len(body) + 4) + b"WEBP" + body


def containers() -> list[bytes]:
    pixel = b"VP8L\x2f\0\0\0\x10\x07\x10\x11\x11\x88\x88\xfe\x07"
    lines = b"# note\nEXPOSURE=2\nPIXASPECT=2\nPRIMARIES=.7 .3 .2 .7 .1 0 .3 .3\nVIEW= -vtv\n"
    calibration = struct.pack("<12I", *[1 << 28] * 9, *[1 << 17] * 3)
    info = struct.pack("<IiiHH", 108, 1, 1, 1, 24).ljust(60, b"\0") + calibration
    return [
        *jpegs(),
        *pngs(),
        webp(pixel),
        webp(b"VP8X\x18" + bytes(9), pixel, b"EXIF" + EXIF, b"odd!abc"),
        b"#?RADIANCE\n" + lines + b"\n-Y 1 +X 1\nabcdmore",
        b"P5\n# one\n#two\r1 1 255\naP5 1 1 255\nb",
        b"P7\n# note\nWIDTH 1\nHEIGHT 1\nDEPTH 2\nMAXVAL 255\nTUPLTYPE ODD\nENDHDR\nab",
        b"Pf\n1 1\n-2.5\nabcdmore",
        b"BM" + struct.pack("<III", 0, 0, 122) + info + b"abc",
    ]

"""Baseline JPEGs with enough blocks for our own Huffman decoder to take their scans."""

import random
import struct

SIDE = 176
DC_SYMBOLS = bytes(range(12))
AC_SYMBOLS = bytes.fromhex("00011102f02103310452057107a1090a")


def segment(marker: int, body: bytes) -> bytes:
    return struct.pack(">BBH", 0xFF, marker, len(body) + 2) + body


def table(kind: int, symbols: bytes) -> bytes:
    """One code of each length, so the nth is n ones and a zero."""
    return segment(0xC4, bytes([kind << 4]) + (b"\1" * len(symbols)).ljust(16, b"\0") + symbols)


def block(draws: random.Random) -> str:
    def coded(symbols: bytes) -> str:
        index = draws.randrange(1, len(symbols)) if draws.random() < 0.2 else 1
        return "1" * index + "0" + "".join(draws.choices("01", k=symbols[index] & 15))

    return coded(DC_SYMBOLS) + "".join(coded(AC_SYMBOLS) for _ in range(draws.randrange(4))) + "0"


def run(draws: random.Random, blocks: int) -> bytes:
    bits = "".join(block(draws) for _ in range(blocks))
    bits += "1" * (-len(bits) % 8)
    return int(bits, 2).to_bytes(len(bits) // 8, "big").replace(b"\xff", b"\xff\0")


def jpeg(samplings: list[int], restarts: bool) -> bytes:
    draws = random.Random(1)
    columns, rows = (SIDE // (8 * factor) for factor in divmod(samplings[0], 16))
    row_blocks = columns * sum((sampling >> 4) * (sampling & 15) for sampling in samplings)
    components = b"".join(bytes([i, sampling, 0]) for i, sampling in enumerate(samplings, 1))
    selectors = b"".join(bytes([i + 1, 0]) for i in range(len(samplings)))
    head = [
        segment(0xDB, b"\0" + b"\2" * 64),
        segment(0xC0, struct.pack(">BHHB", 8, SIDE, SIDE, len(samplings)) + components),
        table(0, DC_SYMBOLS),
        table(1, AC_SYMBOLS),
        segment(0xDD, struct.pack(">H", columns * restarts)),
        segment(0xDA, bytes([len(samplings)]) + selectors + b"\0\x3f\0"),
    ]
    scan = run(draws, row_blocks * (1 if restarts else rows))
    for row in range(rows - 1 if restarts else 0):
        scan += bytes([0xFF, 0xD0 + row % 8]) + run(draws, row_blocks)
    return b"\xff\xd8" + b"".join(head) + scan + b"\xff\xd9"


def jpegs() -> list[bytes]:
    kinds = [([0x11], False), ([0x22, 0x11, 0x11], False), ([0x21, 0x11, 0x11], True)]
    return [jpeg(*kind) + bytes(padding) for kind in kinds for padding in range(4)]

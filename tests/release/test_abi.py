#!/usr/bin/env python3
"""Edits the first release's header, to show that abi.py refuses breaks and accepts growth."""

import tempfile
import unittest
from pathlib import Path

import abi

RELEASED = abi.HERE / "0.1.0/include"

# What each edit is: the text before it, the text after it, and a name that the report must hold.
BREAKS = {
    "moved member": ("int32_t x, y, width", "int32_t y, x, width", "pxf_rect"),
    "moved option, beside growth": (
        "bool no_wait;\n    bool time_passes;",
        "bool time_passes;\n    bool no_wait;\n    double more;",
        "no_wait",
    ),
    "renamed member": ("int64_t dropped;", "int64_t lost;", "dropped"),
    "retyped member": ("double fps;", "int64_t fps;", "fps"),
    "member in tail padding": ("bool time_passes;", "bool time_passes, more;", "more"),
    "member in inner padding": ("bool plain_output;", "bool plain_output, more;", "more"),
    "reserved members outgrown": ("void *reserved[4];", "void *more, *reserved[4];", "pxf_image"),
    "caller's struct grown": ("} pxf_ratio;", "int32_t more; } pxf_ratio;", "more"),
    "changed enumerator": ("PXF_NV12 = 11", "PXF_NV12 = 14", "PXF_NV12"),
    "removed enumerator": ("PXF_YUYV = 12,", "", "PXF_YUYV"),
    "changed parameter": ("double seconds", "float seconds", "pxf_video_seek"),
    "changed callback": ("(*cancelled)(void *user)", "(*cancelled)(void *, int)", "cancelled"),
    "changed result": ("int64_t pxf_video_dropped", "int32_t pxf_video_dropped", "video_dropped"),
    "removed function": ("PXF_API void pxf_free(void *memory);", "", "pxf_free"),
}

GROWTH = {
    "function": ("PXF_API void pxf_free", "PXF_API void pxf_more(void);\nPXF_API void pxf_free"),
    "enumerator": ("PXF_YUYV = 12,", "PXF_YUYV = 12, PXF_MORE = 13,"),
    "option": ("bool time_passes;", "bool time_passes; double more;"),
    "library's struct": ("const char *example;", "const char *example, *more;"),
    "reserved member used": ("void *reserved[4];", "void *more, *reserved[3];"),
    "parameter renamed": ("double seconds", "double time"),
}


class AbiCheck(unittest.TestCase):
    def report(self, before: str, after: str) -> str:
        header = (RELEASED / "pixfuse/pixfuse.h").read_text()
        self.assertEqual(header.count(before), 1)
        with tempfile.TemporaryDirectory() as folder:
            include = Path(folder)
            (include / "pixfuse").mkdir()
            (include / "pixfuse/pixfuse.h").write_text(header.replace(before, after))
            return abi.breaks(RELEASED, include, abi.declared_functions(include))

    def test_breaks_are_named(self) -> None:
        for edit, (before, after, name) in BREAKS.items():
            with self.subTest(edit):
                self.assertIn(name, self.report(before, after))

    def test_growth_passes(self) -> None:
        for edit, (before, after) in GROWTH.items():
            with self.subTest(edit):
                self.assertEqual(self.report(before, after), "")

    def test_function_must_be_exported(self) -> None:
        exported = abi.declared_functions(RELEASED) - {"pxf_free"}
        self.assertIn("pxf_free", abi.breaks(RELEASED, RELEASED, exported))


if __name__ == "__main__":
    unittest.main()

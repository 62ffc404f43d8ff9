#include "formats/foreign.h"

#include "formats/format.h"

#include <string.h>

typedef struct signature {
    size_t offset;
    const char *bytes;
    size_t size;
} signature;

#define AT(offset, bytes)                                                                          \
    {                                                                                              \
        offset, bytes, sizeof(bytes) - 1                                                           \
    }

/* A signature that ordinary text or data could begin with is left out, and so is an extension that
 * other kinds of file share. */
static const struct {
    const char *name, *extensions;
    signature signatures[3];
} FORMATS[] = {
    /* Raw files that are TIFFs inside are told from pictures in camera_raw.c. */
    {"DNG camera raw", "dng gpr", {{0}}},
    {"Canon camera raw", "cr2 cr3 crw", {AT(4, "ftypcrx "), AT(6, "HEAPCCDR"), AT(8, "CR\2\0")}},
    {"Nikon camera raw", "nef nrw", {{0}}},
    {"Sony camera raw", "arw sr2 srf arq", {{0}}},
    {"Olympus camera raw", "orf ori", {AT(0, "IIRO\x08"), AT(0, "IIRS\x08"), AT(0, "MMOR\0")}},
    {"Panasonic camera raw", "rw2 rwl", {AT(0, "IIU\0")}},
    {"Fujifilm camera raw", "raf", {AT(0, "FUJIFILMCCD-RAW")}},
    {"Pentax camera raw", "pef", {{0}}},
    {"Samsung camera raw", "srw", {{0}}},
    {"Hasselblad camera raw", "3fr fff", {{0}}},
    {"Phase One camera raw", "iiq eip", {AT(8, "IIIICwaR"), AT(8, "MMMMRaw"), AT(0, "IIII\1waR")}},
    {"Leaf or Mamiya camera raw", "mos mef", {{0}}},
    {"Sigma camera raw", "x3f", {AT(0, "FOVb")}},
    {"Epson camera raw", "erf", {{0}}},
    {"Kodak camera raw", "kdc dcr dcs k25 drf", {{0}}},
    {"Minolta camera raw", "mrw mdc", {AT(0, "\0MRM")}},
    {"Kyocera camera raw", "", {AT(25, "ARECOYK")}},
    {"Casio camera raw", "bay", {{0}}},
    {"Sinar camera raw", "cs1", {{0}}},
    {"ARRI camera raw", "ari", {AT(0, "ARRI\x12\x34\x56\x78")}},
    {"Lytro camera raw", "lfr", {AT(0, "\x89LFP\r\n\x1a\n")}},
    {"Rawzor camera raw", "rwz", {{0}}},
    {"JPEG 2000",
     "jp2 j2k j2c jpc jpf jpx jpm jph jhc",
     {AT(16, "ftypjp"), AT(0, "\xff\x4f\xff\x51")}},
    {"JPEG XR", "jxr wdp hdp", {AT(0, "II\xbc\1"), AT(0, "II\xbc\0")}},
    {"JPEG XS", "jxs", {AT(4, "JXS \r\n\x87\n"), AT(0, "\xff\x10\xff\x50")}},
    {"JPEG-LS", "jls", {AT(0, "\xff\xd8\xff\xf7")}},
    {"JBIG", "jbg jbig jb2 jbig2", {AT(0, "\x97JB2\r\n\x1a\n")}},
    {"Photoshop", "psd psb", {AT(0, "8BPS\0\1"), AT(0, "8BPS\0\2")}},
    {"GIMP XCF", "xcf", {AT(0, "gimp xcf ")}},
    {"Krita", "kra", {AT(30, "mimetypeapplication/x-krita")}},
    {"OpenRaster", "ora", {AT(30, "mimetypeimage/openraster")}},
    {"Paint Shop Pro", "pspimage", {AT(0, "Paint Shop Pro Image File\n")}},
    {"Paint.NET", "pdn", {{0}}},
    {"Affinity Photo", "afphoto", {{0}}},
    {"Aseprite", "aseprite", {{0}}},
    {"Windows icon", "ico cur", {{0}}},
    {"Apple icon", "icns", {AT(0, "icns\0")}},
    {"TGA", "tga targa icb vda", {{0}}},
    {"DDS", "dds", {AT(0, "DDS |\0\0\0")}},
    {"KTX", "ktx ktx2", {AT(0, "\xabKTX ")}},
    {"ASTC", "astc", {AT(0, "\x13\xab\xa1\x5c")}},
    {"PowerVR texture", "pvr", {AT(0, "PVR\3")}},
    {"QOI", "qoi", {AT(0, "qoif\0")}},
    {"PCX", "pcx dcx", {AT(0, "\x0a\5\1\1"), AT(0, "\x0a\5\1\x08"), AT(0, "\xb1\x68\xde\x3a")}},
    {"DICOM", "dcm dicom", {AT(128, "DICM")}},
    {"NIfTI", "nii", {AT(344, "n+1\0")}},
    {"FITS", "fits fts", {AT(0, "SIMPLE  =  ")}},
    {"XISF", "xisf", {AT(0, "XISF0100")}},
    {"NITF", "ntf nitf", {AT(0, "NITF02.")}},
    {"Zeiss CZI", "czi", {AT(0, "ZISRAWFILE")}},
    {"Nikon ND2", "nd2", {AT(0, "\xda\xce\xbe\x0a")}},
    {"DPX", "dpx", {AT(0, "SDPX\0"), AT(0, "XPDS\0")}},
    {"Cineon", "cin", {AT(0, "\x80\x2a\x5f\xd7"), AT(0, "\xd7\x5f\x2a\x80")}},
    {"SGI", "sgi", {AT(0, "\1\xda\0\1"), AT(0, "\1\xda\1\1"), AT(0, "\1\xda\1\2")}},
    {"Sun raster", "ras", {AT(0, "\x59\xa6\x6a\x95")}},
    {"Amiga IFF", "ilbm lbm", {AT(8, "ILBMBMHD")}},
    {"Macintosh PICT", "pict pct", {{0}}},
    {"XPM", "xpm", {AT(0, "/* XPM */")}},
    {"XBM", "xbm", {{0}}},
    {"X window dump", "xwd", {{0}}},
    {"WBMP", "wbmp", {{0}}},
    {"MNG", "mng jng", {AT(0, "\x8aMNG\r\n\x1a\n"), AT(0, "\x8bJNG\r\n\x1a\n")}},
    {"BPG", "bpg", {AT(0, "BPG\xfb")}},
    {"FLIF", "flif", {{0}}},
    {"Farbfeld", "", {AT(0, "farbfeld\0")}},
    {"ImageMagick MIFF", "miff", {AT(0, "id=ImageMagick")}},
    {"libvips", "vips", {AT(0, "\xb6\xa6\xf2\x08"), AT(0, "\x08\xf2\xa6\xb6")}},
    {"SVG", "svg svgz", {AT(0, "<svg ")}},
    {"EPS", "eps epsf", {AT(0, "\xc5\xd0\xd3\xc6"), AT(0, "%!PS-Adobe-3.0 EPSF")}},
    {"Windows metafile", "wmf emf", {AT(0, "\xd7\xcd\xc6\x9a"), AT(40, " EMF\0\0\1\0")}},
};

const char *pxf_foreign_by_signature(const uint8_t *head, size_t length)
{
    for (size_t i = 0; i < PXF_COUNT(FORMATS); i++)
        for (size_t k = 0; k < PXF_COUNT(FORMATS[i].signatures); k++) {
            const signature *mark = &FORMATS[i].signatures[k];
            if (mark->size > 0 && mark->offset + mark->size <= length &&
                memcmp(head + mark->offset, mark->bytes, mark->size) == 0)
                return FORMATS[i].name;
        }
    return NULL;
}

const char *pxf_foreign_by_extension(const char *path)
{
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && i < PXF_COUNT(FORMATS); i++)
        if (pxf_extension_listed(FORMATS[i].extensions, dot + 1))
            return FORMATS[i].name;
    return NULL;
}

pxf_status pxf_foreign_refuse(const char *name, pxf_error *error)
{
    return pxf_fail(error, PXF_ERROR_FORMAT,
                    "%s files cannot be read; convert it with another program first", name);
}

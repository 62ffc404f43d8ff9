/* The boxes around a JPEG XL codestream. */
#include "formats/boxes.h"
#include "formats/modules/jxl.h"
#include "formats/modules/whole.h"

#include <brotli/decode.h>
#include <stdlib.h>

static pxf_status keep(pxf_reader *reader, bool exif, pxf_blob data, pxf_error *error)
{
    return exif ? pxf_whole_keep_exif(reader, data, error)
                : pxf_reader_keep(reader, data.data, data.size, &reader->info.metadata.xmp, error);
}

static pxf_status keep_compressed(pxf_reader *reader, bool exif, pxf_box_fields body,
                                  pxf_error *error)
{
    /* Only the pages that are written take memory. */
    size_t size = PXF_MAX_METADATA;
    uint8_t *bytes = malloc(size);
    if (!bytes)
        return pxf_fail_memory(error, "metadata");
    pxf_status status = PXF_OK;
    if (BrotliDecoderDecompress(body.size, body.data, &size, bytes) ==
        BROTLI_DECODER_RESULT_SUCCESS)
        status = keep(reader, exif, (pxf_blob){bytes, size}, error);
    else
        PXF_READER_LIST(reader, (pxf_part){.kind = PXF_PART_TAG},
                        "%s that is damaged or over %d MiB", exif ? "EXIF" : "XMP",
                        PXF_MAX_METADATA >> 20);
    free(bytes);
    return status;
}

static pxf_status read_box(pxf_reader *reader, pxf_file_box box, pxf_error *error)
{
    const pxf_metadata *metadata = &reader->info.metadata;
    const pxf_part of_these_bytes = {.kind = PXF_PART_TAG, .false_by = PXF_CHANGE_ENCODING};
    bool compressed = pxf_fourcc_in(box.type, "brob");
    pxf_fourcc type = compressed ? pxf_fields_fourcc(&box.body) : box.type;
    bool exif = pxf_fourcc_in(type, "Exif"), xmp = pxf_fourcc_in(type, "xml ");
    if ((exif && !metadata->exif.size) || (xmp && !metadata->xmp.size))
        return compressed ? keep_compressed(reader, exif, box.body, error)
                          : keep(reader, exif, (pxf_blob){box.body.data, box.body.size}, error);
    if (exif || xmp) {
        PXF_READER_LIST(reader, (pxf_part){.kind = PXF_PART_TAG}, "further %s",
                        exif ? "EXIF" : "XMP");
    } else if (pxf_fourcc_in(type, "jbrd")) {
        PXF_READER_LIST(reader, of_these_bytes, "the data that restores its JPEG");
        reader->info.lossless = false;
    } else if (pxf_fourcc_in(type, "jumb")) {
        PXF_READER_LIST(reader, of_these_bytes, "JUMBF data, such as content credentials");
    } else if (pxf_fourcc_in(type, "jhgm")) {
        PXF_READER_LIST(reader, (pxf_part){.kind = PXF_PART_PICTURE}, "a gain map");
    } else if (!pxf_fourcc_in(type, "JXL  ftyp jxll jxli jxlc jxlp free skip")) {
        PXF_READER_LIST(reader, (pxf_part){0}, "the box '%s'", type.text);
    }
    return PXF_OK;
}

pxf_status pxf_jxl_read_boxes(pxf_reader *reader, pxf_blob *file, pxf_error *error)
{
    if (JxlSignatureCheck(file->data, file->size) != JXL_SIG_CONTAINER)
        return PXF_OK;
    pxf_box_fields rest = {file->data, file->size, false};
    pxf_file_box box;
    pxf_blob codestream = {0};
    while (pxf_box_next(&rest, &box)) {
        if (pxf_fourcc_in(box.type, "jxlc") && !codestream.data)
            codestream = (pxf_blob){box.body.data, box.body.size};
        PXF_TRY(read_box(reader, box, error));
    }
    /* libjxl 0.7 misreads a box with a long size, which a codestream in one piece does without. */
    *file = codestream.data ? codestream : (pxf_blob){file->data, file->size - rest.size};
    if (rest.size == 0)
        return PXF_OK;
    if (pxf_fourcc_in(box.type, "jxlc jxlp"))
        return pxf_fail_format(error, "the file is truncated");
    if (pxf_fourcc_in(box.type, "Exif xml  brob"))
        PXF_READER_LIST(reader, (pxf_part){.kind = PXF_PART_TAG}, "metadata that is cut short");
    else
        PXF_READER_LIST(reader, (pxf_part){0}, "data after the picture");
    return PXF_OK;
}

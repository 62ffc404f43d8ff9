/* The forms in which a reader gives the rows of a file that has a coding, and what each lacks. */
#include "formats/codec.h"

#include <assert.h>

#define HOME "coding"

/* What it takes to keep a part. */
enum { NEEDS_BANDS, NEEDS_WORDS, NEEDS_TYPE };

static pxf_part part_of(pxf_part_kind kind, uint32_t needs)
{
    return (pxf_part){.kind = kind, .home = HOME, .code = needs};
}

pxf_status pxf_reader_set_coding(pxf_reader *reader, int64_t width, int64_t height,
                                 const pxf_file_coding *coding, pxf_error *error)
{
    pxf_image shape = pxf_coding_shape(coding, PXF_ROWS_PICTURE, &(pxf_image){0});
    PXF_TRY(pxf_reader_set_shape(reader, width, height, shape.type, shape.layout, error));
    reader->info.coding = *coding;
    int32_t bands = pxf_coding_further_bands(coding);
    if (bands > 0)
        PXF_READER_LIST(reader, part_of(PXF_PART_BAND, NEEDS_BANDS), "%d further band%s", bands,
                        bands == 1 ? "" : "s");
    if (pxf_coding_exceeds_float(coding))
        PXF_READER_LIST(reader, part_of(PXF_PART_PRECISION, NEEDS_WORDS),
                        "the precision of %d-bit %s", coding->bits,
                        coding->kind == PXF_NUMBER_REAL ? "floats" : "integers");
    if (coding->kind == PXF_NUMBER_SIGNED)
        PXF_READER_LIST(reader, part_of(PXF_PART_TAG, NEEDS_TYPE), "the signed type");
    if (coding->palette)
        PXF_READER_LIST(reader, part_of(PXF_PART_TAG, NEEDS_WORDS), "the palette and its indices");
    return PXF_OK;
}

void pxf_reader_replace_palette(pxf_reader *reader, const uint8_t *colours)
{
    if (reader->decoder->replace_palette)
        reader->decoder->replace_palette(reader, colours);
}

void pxf_reader_set_form(pxf_reader *reader, pxf_row_form form, bool type_kept)
{
    pxf_file_info *info = &reader->info;
    assert(info->coding.bits && reader->row == 0);
    assert(form == PXF_ROWS_PICTURE || !info->coding.converted);
    info->coding.form = form;
    if (form != PXF_ROWS_PICTURE)
        info->shape = pxf_coding_shape(&info->coding, form, &info->shape);
    const bool met[] = {[NEEDS_BANDS] = form != PXF_ROWS_PICTURE,
                        [NEEDS_WORDS] = form == PXF_ROWS_WORDS,
                        [NEEDS_TYPE] = type_kept};
    for (pxf_part *part = NULL; (part = pxf_inventory_next(&info->metadata.inventory, HOME, part));)
        if (met[part->code])
            part->fate = PXF_PART_KEPT;
}

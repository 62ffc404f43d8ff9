#include "formats/jpeg/scan.h"

#include "formats/jpeg/coefficients.h"
#include "formats/jpeg/run.h"
#include "formats/jpeg/skip.h"

#include <stdlib.h>

#if JPEG_LIB_VERSION >= 70
#define SCALED_BLOCK_WIDTH DCT_h_scaled_size
#define LEAST_SCALED_BLOCK_WIDTH min_DCT_h_scaled_size
#else
#define SCALED_BLOCK_WIDTH DCT_scaled_size
#define LEAST_SCALED_BLOCK_WIDTH min_DCT_scaled_size
#endif

/* For fewer blocks, making the tables would take longer than it saves. */
enum { LEAST_BLOCKS = 400 };

/* So would starting each run, with fewer between restart markers. */
enum { LEAST_RUN_BLOCKS = 4 };

/* How libjpeg's entropy decoder begins, in every release. Not all install the header that says so.
 */
typedef struct entropy_methods {
    void (*start_pass)(j_decompress_ptr jpeg);
    boolean (*decode_unit)(j_decompress_ptr jpeg, JBLOCKROW *blocks);
} entropy_methods;

typedef struct ac_tables {
    pxf_pair_table pairs;
    pxf_skip_table skips;
} ac_tables;

/* One block of a minimum coded unit. */
typedef struct unit_block {
    const pxf_huffman *dc;
    const ac_tables *ac;
    uint32_t *last_dc;
    bool shrinks_to_pixel; /* so its DC coefficient is all that counts */
} unit_block;

struct pxf_jpeg_scan {
    j_decompress_ptr jpeg;
    pxf_reader *reader;
    unit_block blocks[D_MAX_BLOCKS_IN_MCU];
    uint32_t last_dc[MAX_COMPS_IN_SCAN];
    uint32_t units_left, units_to_restart, restarts;
    uint32_t column, first_column, end_column; /* in units */
    pxf_jpeg_run run;
    pxf_huffman dc[NUM_HUFF_TBLS];
    ac_tables ac[NUM_HUFF_TBLS];
};

static pxf_status restart(pxf_jpeg_scan *scan, pxf_error *error)
{
    pxf_jpeg_scan_end end;
    PXF_TRY(pxf_jpeg_run_close(&scan->run, &end, error));
    PXF_TRY(pxf_jpeg_read_restart(scan->reader, end, scan->restarts++, error));
    pxf_jpeg_run_open(&scan->run, scan->reader->input);
    memset(scan->last_dc, 0, sizeof scan->last_dc);
    scan->units_to_restart = scan->jpeg->restart_interval;
    return PXF_OK;
}

/* `blocks` is NULL if none is wanted. */
static pxf_status take_unit(pxf_jpeg_scan *scan, JBLOCKROW *blocks, pxf_error *error)
{
    if (scan->jpeg->restart_interval && scan->units_to_restart == 0)
        PXF_TRY(restart(scan, error));
    scan->units_to_restart--;
    scan->units_left--;
    pxf_bit_reader *bits = &scan->run.bits;
    for (int i = 0; i < scan->jpeg->blocks_in_MCU; i++) {
        const unit_block *block = &scan->blocks[i];
        int32_t difference;
        PXF_TRY(pxf_jpeg_run_provide(&scan->run, error));
        if (blocks && !block->shrinks_to_pixel
                ? !pxf_decode_block(bits, block->dc, &block->ac->pairs, *blocks[i], &difference)
                : pxf_skip_block(bits, block->dc, &block->ac->skips, &difference) ==
                      PXF_BLOCK_DAMAGED)
            return pxf_fail_format(error, "damaged JPEG: its scan has bits that are no code");
        *block->last_dc += (uint32_t)difference;
        if (blocks)
            (*blocks[i])[0] = (JCOEF)*block->last_dc;
    }
    return PXF_OK;
}

static boolean decode_unit(j_decompress_ptr jpeg, JBLOCKROW *blocks)
{
    pxf_jpeg_scan *scan = jpeg->client_data;
    pxf_jpeg_errors *errors = (pxf_jpeg_errors *)jpeg->err;
    const bool wanted = scan->column >= scan->first_column && scan->column < scan->end_column;
    scan->column = scan->column + 1 < jpeg->MCUs_per_row ? scan->column + 1 : 0;
    pxf_jpeg_check(errors, take_unit(scan, wanted ? blocks : NULL, errors->error));
    return TRUE;
}

static bool read_codes(pxf_huffman *codes, bool is_ac, const JHUFF_TBL *table)
{
    return pxf_huffman_read(codes, is_ac, table->bits + 1,
                            (pxf_blob){table->huffval, sizeof table->huffval}) >= 0;
}

static bool prepare_blocks(pxf_jpeg_scan *scan)
{
    const struct jpeg_decompress_struct *jpeg = scan->jpeg;
    bool has_dc[NUM_HUFF_TBLS] = {false}, has_ac[NUM_HUFF_TBLS] = {false};
    for (int i = 0; i < jpeg->blocks_in_MCU; i++) {
        const jpeg_component_info *component = jpeg->cur_comp_info[jpeg->MCU_membership[i]];
        const int dc = component->dc_tbl_no, ac = component->ac_tbl_no;
        ac_tables *tables = &scan->ac[ac];
        if (!has_dc[dc] && !read_codes(&scan->dc[dc], false, jpeg->dc_huff_tbl_ptrs[dc]))
            return false;
        if (!has_ac[ac]) {
            if (!read_codes(&tables->skips.codes, true, jpeg->ac_huff_tbl_ptrs[ac]))
                return false;
            pxf_skip_prepare(&tables->skips);
            pxf_pairs_prepare(&tables->pairs, &tables->skips.codes);
        }
        has_dc[dc] = has_ac[ac] = true;
        scan->blocks[i] =
            (unit_block){&scan->dc[dc], tables, &scan->last_dc[jpeg->MCU_membership[i]],
                         component->SCALED_BLOCK_WIDTH == 1};
    }
    return true;
}

pxf_jpeg_scan *pxf_jpeg_scan_take_over(j_decompress_ptr jpeg, pxf_reader *reader)
{
    const uint32_t units = jpeg->MCUs_per_row * jpeg->MCU_rows_in_scan;
    const uint32_t blocks = (uint32_t)jpeg->blocks_in_MCU;
    if (jpeg_has_multiple_scans(jpeg) || jpeg->arith_code || jpeg->Se != DCTSIZE2 - 1 ||
        jpeg->data_precision != 8 || units * blocks < LEAST_BLOCKS ||
        (jpeg->restart_interval && jpeg->restart_interval * blocks < LEAST_RUN_BLOCKS))
        return NULL;
    pxf_jpeg_scan *scan = malloc(sizeof *scan);
    if (!scan)
        return NULL;
    memset(scan, 0, offsetof(pxf_jpeg_scan, run));
    scan->jpeg = jpeg;
    scan->reader = reader;
    scan->units_left = units;
    scan->units_to_restart = jpeg->restart_interval;
    scan->end_column = jpeg->MCUs_per_row;
    if (!prepare_blocks(scan)) {
        free(scan);
        return NULL;
    }
    pxf_jpeg_run_open(&scan->run, reader->input);
    jpeg->client_data = scan;
    ((entropy_methods *)jpeg->entropy)->decode_unit = decode_unit;
    return scan;
}

void pxf_jpeg_scan_narrow(pxf_jpeg_scan *scan, JDIMENSION x, JDIMENSION width)
{
    const struct jpeg_decompress_struct *jpeg = scan->jpeg;
    const uint32_t unit = (uint32_t)(jpeg->LEAST_SCALED_BLOCK_WIDTH *
                                     (jpeg->comps_in_scan > 1 ? jpeg->max_h_samp_factor : 1));
    scan->first_column = x / unit;
    scan->end_column = (x + width + unit - 1) / unit;
}

pxf_status pxf_jpeg_scan_finish(pxf_jpeg_scan *scan, pxf_jpeg_scan_end *end, pxf_error *error)
{
    while (scan->units_left > 0)
        PXF_TRY(take_unit(scan, NULL, error));
    return pxf_jpeg_run_close(&scan->run, end, error);
}

/* Sums down the columns of 4:2:0 pixels. Interpolating chroma and converting to RGB are linear, so
 * each plane is summed at its own size, and both are done once for each result instead of for each
 * tap. That takes about a third of the instructions. */
#include "gpu/gen/primitives/resample.h"

#include <assert.h>

enum {
    MOST_INSTRUCTIONS = 64,
    MOST_COLUMNS = 8,
    MOST_CELLS = MOST_COLUMNS / 2 + 2,
    CHROMA_PLANES = 2,
    ROWS_OF_A_CELL = 4, /* that it has a share in, from the one above its own two */
};

static bool is_linear(const pxf_instruction *instruction, const bool *varies)
{
    const int32_t *operand = instruction->operand;
    if (instruction->op == PXF_OP_MUL || instruction->op == PXF_OP_MAD)
        return !(varies[operand[0]] && varies[operand[1]]);
    return instruction->op == PXF_OP_ADD || instruction->op == PXF_OP_SUB ||
           instruction->op == PXF_OP_CONST || instruction->op == PXF_OP_UNIFORM;
}

int32_t pxf_find_planes(const pxf_schedule *schedule, int32_t stage)
{
    const pxf_pass *pass = schedule->pass;
    const pxf_point_code *program = &pass->stages[stage].input;
    if (program->length > MOST_INSTRUCTIONS || !pxf_axis_of(schedule, stage, 0)->taps)
        return -1;
    bool varies[MOST_INSTRUCTIONS];
    int32_t read = -1;
    for (int32_t i = 0; i < program->length; i++) {
        const pxf_instruction *instruction = &program->code[i];
        varies[i] = instruction->op == PXF_OP_READ;
        if (varies[i] ? read >= 0 && read != instruction->index : !is_linear(instruction, varies))
            return -1;
        read = varies[i] ? instruction->index : read;
        for (int32_t k = 0; k < pxf_op_operands(instruction->op); k++)
            varies[i] |= varies[instruction->operand[k]];
    }
    const pxf_stage *load = read < 0 ? NULL : &pass->stages[read];
    return load && load->primitive.kind == PXF_STAGE_LOAD && load->used == 7 &&
                   pxf_layout_describe(pass->slots[load->slot].shape.layout)->shift_y
               ? read
               : -1;
}

/* The weight of a row of chroma in each result: its shares of the taps from `tap` + `offset` on. */
static void fold_weights(pxf_generator *gen, const pxf_plane_sums *block, pxf_name tap,
                         int32_t offset, pxf_name *folded)
{
    const pxf_slot *slot = &gen->schedule.pass->slots[pxf_stage_at(gen, block->load)->slot];
    pxf_name taps = pxf_emit_bundle_taps(gen, block->stage, 1);
    pxf_fill_names(folded, (size_t)block->size[1], "0.0f");
    for (int32_t i = 0; i < ROWS_OF_A_CELL; i++) {
        const float share = (float)pxf_chroma_weight(slot, 1, i - 1);
        if (share == 0)
            continue;
        pxf_name here = LET_INT("%s + %d", tap, offset + i);
        pxf_name part = CHOOSE(LET_BOOL("UINT(%s) < UINT(%s)", here, taps), NUMBER(share), "0.0f");
        pxf_name place = pxf_emit_weights_at(gen, block->stage, 1, block->weights,
                                             LET_INT("min(max(%s, 0), %s - 1)", here, taps), 0);
        for (int32_t y = 0; y < block->size[1]; y++)
            folded[y] = LET_REAL("fma(%s, %s, %s)", pxf_emit_weight(gen, place, y, block->size[1]),
                                 part, folded[y]);
    }
}

/* The place of a cell in a list, to which it is added if need be. Equal cells have one name. */
static int32_t find_cell(pxf_name *cells, int32_t *count, pxf_name cell)
{
    int32_t at = 0;
    while (at < *count && cells[at] != cell)
        at++;
    assert(at < MOST_CELLS);
    cells[at] = cell;
    *count = PXF_MAX(*count, at + 1);
    return at;
}

void pxf_emit_chroma_sums(pxf_generator *gen, const pxf_plane_sums *block, pxf_pixel *pixels)
{
    const int32_t width = block->size[0], height = block->size[1];
    assert(width <= MOST_COLUMNS && height <= PXF_QUAD);
    pxf_between between[MOST_COLUMNS] = {0};
    pxf_name cells[MOST_CELLS], sums[MOST_CELLS * CHROMA_PLANES * PXF_QUAD], folded[PXF_QUAD];
    int32_t places[MOST_COLUMNS][2] = {{0}}, count = 0;
    for (int32_t x = 0; x < width; x++) {
        between[x] = pxf_emit_chroma_between(gen, block->load, pxf_at_plus(block->first, x, 0), 0);
        for (int32_t i = 0; i < 2; i++)
            places[x][i] = find_cell(cells, &count, between[x].cell[i && between[x].weight]);
    }
    const int32_t total = count * CHROMA_PLANES * height;
    pxf_fill_names(sums, (size_t)total, "0.0f");
    const pxf_carry carry = pxf_code_carry(&gen->code, sums, total);
    pxf_name top = block->first.base[1];
    pxf_name end = LET_INT("((%s + %s) >> 1) + 1", top, pxf_emit_bundle_taps(gen, block->stage, 1));
    /* Rows too many have weights of zero. */
    const int32_t turn = (pxf_tap_loop_for(&gen->schedule, block->stage, 1).step + 1) / 2;
    pxf_name first = pxf_code_loop(&gen->code, LET_INT("(%s - 1) >> 1", top), end, turn);
    for (int32_t k = 0; k < turn * total; k++) {
        const int32_t i = k % total;
        pxf_name row = LET_INT("%s + %d", first, k / total);
        if (i == 0)
            fold_weights(gen, block, LET_INT("2 * %s - 1 - %s", first, top), 2 * (k / total),
                         folded);
        const int32_t cell = i / height / CHROMA_PLANES, channel = 1 + i / height % CHROMA_PLANES;
        sums[i] = LET_REAL("fma(%s, %s, %s)",
                           pxf_emit_chroma_cell(gen, block->load, cells[cell], row, channel),
                           folded[i % height], sums[i]);
    }
    pxf_code_close_carry(&gen->code, &carry);
    for (int32_t i = 0; i < width * height * CHROMA_PLANES; i++) {
        const int32_t x = i % width, y = i / width % height, plane = i / width / height;
        const pxf_name ends[2] = {sums[(places[x][0] * CHROMA_PLANES + plane) * height + y],
                                  sums[(places[x][1] * CHROMA_PLANES + plane) * height + y]};
        pixels[y * width + x].channel[1 + plane] = pxf_emit_blend(gen, ends, between[x].weight);
    }
}

/* Lowering point programs. Tables and sums of narrow elements stay in integers where the error
 * allows; the rest runs on floats. */
#include "cpu/lower/program.h"

#include "cpu/lower/sum.h"

#include <math.h>

pxf_signal pxf_build_read(const pxf_build *build, const pxf_instruction *read)
{
    return build->stages[read->index].channel[build->pass->flat ? 0 : read->channel];
}

static void make_lookup(const pxf_cpu_node *node, const pxf_flow *flow, const pxf_pixel_span *span)
{
    const size_t count = span->pixels * node->step;
    if (node->coding.element == PXF_ELEMENT_F32)
        flow->rows->lookup32(span->out[0], span->in[0], node->params, count);
    else
        (node->coding.element == PXF_ELEMENT_U8 ? flow->rows->lookup8 : flow->rows->lookup16)(
            span->out[0], span->in[0], node->params, count);
}

static const pxf_node_ops lookup_type = {.make_span = make_lookup, .works_in_place = true};

/* The entries of a TABLE, or NULL. */
static const float *entries_of(const pxf_build *build, const pxf_instruction *instruction)
{
    return instruction->op == PXF_OP_TABLE ? build->pass->tables[instruction->index].entries : NULL;
}

static pxf_signal add_lookup(pxf_build *build, const float *entries, pxf_signal bytes,
                             pxf_coding coding, double *error)
{
    bytes = pxf_build_convert(build, bytes, pxf_coding_for(UINT8_MAX));
    pxf_cpu_node *node = pxf_build_node(build, &lookup_type, &bytes, 1, entries);
    node->coding = coding;
    node->cost = coding.element == PXF_ELEMENT_F32 ? 8 : 2;
    if (coding.element == PXF_ELEMENT_F32)
        return (pxf_signal){node, 0, -INFINITY, INFINITY};
    const pxf_packing packing = pxf_build_packing(build, coding);
    const bool is_fixed = coding.element == PXF_ELEMENT_I16;
    /* A packing truncates where a table rounds, so only the nudge in its bias is kept. */
    const pxf_lookup_values values = {.entries = entries,
                                      .least = is_fixed ? INT16_MIN / packing.scale : 0,
                                      .most = is_fixed ? INT16_MAX / packing.scale : 1,
                                      .scale = packing.scale,
                                      .offset = is_fixed ? 0 : packing.bias - 0.5};
    pxf_lookup *table = pxf_build_alloc(build, 1, sizeof *table);
    const double allowed = is_fixed && build->rows->has_fast_curves ? *error / coding.unit : 0;
    *error = build->rows->tabulate(table, &values, allowed) * coding.unit;
    node->params = table;
    if (!is_fixed)
        return (pxf_signal){node, 0, 0, 1};
    int16_t low = INT16_MAX, high = INT16_MIN;
    for (int32_t i = 0; i < 256; i++) {
        const int16_t code = (int16_t)table->words[i];
        low = code < low ? code : low;
        high = code > high ? code : high;
    }
    return (pxf_signal){node, 0, low * coding.unit, high * coding.unit};
}

pxf_signal pxf_build_table(pxf_build *build, const pxf_point_code *program, int32_t index,
                           pxf_coding coding, double *error)
{
    const pxf_instruction *instruction = &program->code[index];
    return add_lookup(build, entries_of(build, instruction),
                      pxf_build_read(build, &program->code[instruction->operand[0]]), coding,
                      error);
}

static bool is_narrow(pxf_coding coding)
{
    return coding.element == PXF_ELEMENT_U8 || coding.element == PXF_ELEMENT_I16;
}

static bool is_narrow_atom(const pxf_build *build, const pxf_instruction *atom)
{
    if (atom->op == PXF_OP_READ)
        return is_narrow(pxf_build_read(build, atom).node->coding);
    return entries_of(build, atom) && isfinite(atom->facts.low) && isfinite(atom->facts.high);
}

static bool is_narrow_sum(const pxf_build *build, const pxf_point_code *program, int32_t index,
                          pxf_linear *linear)
{
    bool narrow = pxf_linear_of(program, index, NULL, linear) && linear->count > 0;
    for (int32_t k = 0; narrow && k < linear->count; k++)
        narrow = is_narrow_atom(build, &program->code[linear->atom[k]]);
    return narrow;
}

typedef struct lowering {
    pxf_build *build;
    const pxf_stage *stage;
    const pxf_point_code *program;
    pxf_coding coding;
    double error_budget, spent;
    /* There is one colour to make, so splitting pixels into planes would serve nothing else. */
    bool is_alone;
    pxf_signal *words;   /* the atoms that sums have had in fixed point */
    double *errors;      /* of those */
    pxf_signal *indices; /* the instructions that fetches have had as bytes */
} lowering;

/* An atom in fixed point. Adds the error of that to `error`. */
static pxf_signal fixed_atom(lowering *job, int32_t index, double weight, double *error)
{
    const pxf_instruction *atom = &job->program->code[index];
    pxf_signal *words = &job->words[index];
    if (atom->op == PXF_OP_TABLE) {
        if (!words->node) {
            job->errors[index] = job->error_budget / 2 / fmax(fabs(weight), 1);
            *words = pxf_build_table(job->build, job->program, index,
                                     pxf_coding_fixed(atom->facts.low, atom->facts.high),
                                     &job->errors[index]);
        }
        *error += fabs(weight) * job->errors[index];
    } else if (!words->node) {
        *words = pxf_build_read(job->build, atom);
        if (words->node->coding.element == PXF_ELEMENT_U8)
            *words = pxf_build_convert(job->build, *words, pxf_coding_fixed(0, 1));
    }
    return *words;
}

/* False if the instruction is no sum of narrow atoms, nor the distance between two; or if it is not
 * exact enough in integers. */
static bool add_narrow_sum(lowering *job, int32_t index, pxf_signal *result)
{
    pxf_linear linear;
    const bool distance = job->program->code[index].op == PXF_OP_ABS;
    index = distance ? job->program->code[index].operand[0] : index;
    if (!is_narrow(job->coding) || !is_narrow_sum(job->build, job->program, index, &linear) ||
        (distance && linear.count != 2))
        return false;
    double left = job->error_budget;
    if (job->is_alone && !distance &&
        pxf_build_pixel_sum(job->build, job->program, index, &linear, job->coding, &left, result)) {
        job->spent = fmax(job->spent, job->error_budget - left);
        return true;
    }
    bool all_bytes = !distance;
    int32_t first = 0; /* a sum of words can read its first term as bytes */
    for (int32_t k = 0; k < linear.count; k++) {
        const pxf_instruction *atom = &job->program->code[linear.atom[k]];
        const bool is_bytes =
            atom->op == PXF_OP_READ &&
            pxf_build_read(job->build, atom).node->coding.element == PXF_ELEMENT_U8;
        first = is_bytes && !all_bytes ? k : first;
        all_bytes &= is_bytes;
    }
    pxf_term terms[PXF_MAX_TERMS];
    double error = 0;
    for (int32_t k = 0; k < linear.count; k++) {
        int32_t atom = linear.atom[k];
        terms[(k + linear.count - first) % linear.count] =
            (pxf_term){.weight = linear.weight[k],
                       .signal = all_bytes ? pxf_build_read(job->build, &job->program->code[atom])
                                           : fixed_atom(job, atom, linear.weight[k], &error)};
    }
    if (error > job->error_budget)
        return false;
    pxf_formula formula = {terms, linear.count, linear.bias};
    const pxf_sum *sum = pxf_sum_into(job->build, &formula, job->coding, job->error_budget - error);
    if (distance && !sum->is_fixed)
        return false;
    job->spent = fmax(job->spent, error + sum->error);
    *result = pxf_build_mix(job->build, &formula, distance ? pxf_sum_size(job->build, sum) : sum);
    return true;
}

static pxf_signal add_result_lookup(lowering *job, int32_t index)
{
    double error = job->error_budget;
    pxf_signal result = pxf_build_table(job->build, job->program, index, job->coding, &error);
    /* The rounding to the coding is already paid for. */
    if (job->coding.element == PXF_ELEMENT_I16)
        job->spent = fmax(job->spent, error - job->coding.unit / 2);
    return result;
}

/* Bytes are looked up several times faster than floats are gathered, and the index may serve other
 * results. */
static bool add_short_fetch(lowering *job, const pxf_instruction *fetch, pxf_signal *result)
{
    const pxf_table *table =
        fetch->op == PXF_OP_FETCH ? &job->build->pass->tables[fetch->index] : NULL;
    if (!table || table->count != UINT8_MAX + 1 || job->coding.element != PXF_ELEMENT_U8)
        return false;
    const int32_t index = fetch->operand[0];
    if (!job->indices[index].node) {
        const pxf_packing truncating = {PXF_ELEMENT_U8, 1, 0, UINT8_MAX};
        job->indices[index] = (pxf_signal){
            pxf_build_packed_floats(job->build, job->stage, &index, 1, job->coding, truncating), 0,
            0, 1};
    }
    *result =
        add_lookup(job->build, table->entries, job->indices[index], job->coding, &(double){0});
    return true;
}

/* One loop serves a sum of rows of floats better than the machine's steps do. */
static bool add_float_sum(lowering *job, int32_t index, pxf_signal *result)
{
    pxf_cpu_node *mixed = job->coding.element != PXF_ELEMENT_I16 && job->is_alone
                              ? pxf_build_pixel_mix(job->build, job->program, index, job->coding)
                              : NULL;
    if (mixed) {
        *result = pxf_signal_of(mixed, 0, &job->program->code[index].facts);
        return true;
    }
    pxf_linear linear;
    if (job->coding.element != PXF_ELEMENT_F32 ||
        !pxf_linear_as_written(job->build, job->program, index, &linear) || !linear.count)
        return false;
    pxf_term terms[PXF_MAX_TERMS];
    for (int32_t k = 0; k < linear.count; k++) {
        const pxf_instruction *atom = &job->program->code[linear.atom[k]];
        if (atom->op != PXF_OP_READ)
            return false;
        terms[k] =
            (pxf_term){.weight = linear.weight[k], .signal = pxf_build_read(job->build, atom)};
        if (linear.count > 1 && terms[k].signal.node->coding.element != PXF_ELEMENT_F32)
            return false;
    }
    const pxf_formula formula = {terms, linear.count, linear.bias};
    *result =
        pxf_build_mix(job->build, &formula, pxf_sum_into(job->build, &formula, job->coding, 0));
    return true;
}

/* False if the result needs the machine on floats. */
static bool add_shortcut(lowering *job, int32_t index, pxf_signal *result)
{
    const pxf_instruction *instruction = &job->program->code[index];
    if (instruction->op == PXF_OP_READ)
        *result =
            pxf_build_convert(job->build, pxf_build_read(job->build, instruction), job->coding);
    else if (instruction->facts.grid && instruction->op == PXF_OP_TABLE &&
             pxf_build_on_codes(job->build, job->program, index, job->coding, result))
        return true;
    else if (entries_of(job->build, instruction))
        *result = add_result_lookup(job, index);
    else if (pxf_instruction_is_number(instruction) && !job->build->pass->flat)
        *result = pxf_build_constant(job->build, instruction->number, job->coding,
                                     job->stage->input_width, job->stage->input_height);
    else
        return add_short_fetch(job, instruction, result) ||
               pxf_build_on_codes(job->build, job->program, index, job->coding, result) ||
               pxf_build_comparison(job->build, job->program, index, job->coding, result) ||
               add_narrow_sum(job, index, result) || add_float_sum(job, index, result);
    return true;
}

/* What holds of all of a program's results. */
typedef struct survey {
    bool all_reads, all_narrow, one_coding;
    pxf_coding coding;
    int32_t grid;
    double low, high;
} survey;

static survey survey_results(const pxf_build *build, const pxf_stage *stage, int32_t count)
{
    const pxf_point_code *program = &stage->input;
    survey all = {true, true, true, {0}, program->code[program->result[0]].facts.grid, 0, 0};
    for (int32_t c = 0; c < count; c++) {
        const pxf_instruction *result = &program->code[program->result[c]];
        pxf_linear linear;
        all.all_reads &= result->op == PXF_OP_READ;
        all.all_narrow &= pxf_instruction_is_number(result) || is_narrow_atom(build, result) ||
                          is_narrow_sum(build, program, program->result[c], &linear);
        if (all.all_reads) {
            pxf_coding coding = pxf_build_read(build, result).node->coding;
            all.one_coding &= !c || pxf_coding_equal(coding, all.coding);
            all.coding = coding;
        }
        all.grid = result->facts.grid && all.grid ? PXF_MAX(all.grid, result->facts.grid) : 0;
        all.low = fmin(all.low, result->facts.low);
        all.high = fmax(all.high, result->facts.high);
    }
    return all;
}

/* Takes the error of the coding from the error budget. */
static pxf_coding choose_coding(const pxf_build *build, const pxf_stage *stage, int32_t count,
                                pxf_precision *precision, pxf_input_format format)
{
    survey all = survey_results(build, stage, count);
    bool compact = format == PXF_INPUT_NARROW;
    if (precision->codes || format == PXF_INPUT_FLOATS)
        return pxf_coding_for(precision->codes);
    if (format == PXF_INPUT_WITH_FILL) {
        /* The fill must fit as well. */
        for (int32_t c = 0; c < count; c++)
            all.grid =
                stage->facts[c].grid && all.grid ? PXF_MAX(all.grid, stage->facts[c].grid) : 0;
        return pxf_coding_for(all.grid);
    }
    if (all.all_reads && all.one_coding)
        return all.coding;
    if (all.grid && (compact || all.all_narrow))
        return pxf_coding_for(all.grid);
    pxf_coding fixed = pxf_coding_fixed(all.low, all.high);
    if (!(compact || all.all_narrow) || !(fixed.unit / 2 <= precision->error_budget))
        return pxf_coding_for(0);
    precision->error_budget -= fixed.unit / 2;
    return fixed;
}

pxf_signals pxf_lower_program(pxf_build *build, const pxf_stage *stage, pxf_precision *precision,
                              pxf_input_format format)
{
    const pxf_point_code *program = &stage->input;
    pxf_signals signals = {.count = build->pass->flat ? 1 : stage->channels};
    pxf_refine_program(build, stage, signals.count);
    lowering job = {build,
                    stage,
                    program,
                    choose_coding(build, stage, signals.count, precision, format),
                    .words = pxf_build_alloc(build, program->length, sizeof(pxf_signal)),
                    .indices = pxf_build_alloc(build, program->length, sizeof(pxf_signal)),
                    .errors = pxf_build_alloc(build, program->length, sizeof(double))};
    if (pxf_build_weighing(build, program, job.coding, format == PXF_INPUT_NARROW, &signals))
        return signals;
    job.error_budget = precision->error_budget;
    job.is_alone = signals.count <= 2 || program->result[0] == program->result[1];
    if (!job.is_alone && stage->primitive.kind == PXF_STAGE_STORE &&
        pxf_build_colour_matrix(build, stage, job.coding, &precision->error_budget, &signals))
        return signals;
    int32_t rest[PXF_MAX_CHANNELS], rest_count = 0, first[PXF_MAX_CHANNELS];
    for (int32_t c = 0; c < signals.count; c++) {
        for (first[c] = 0; program->result[first[c]] != program->result[c];)
            first[c]++;
        pxf_signal made;
        if (first[c] == c && add_shortcut(&job, program->result[c], &made))
            signals.channel[c] = made;
        else if (first[c] == c)
            rest[rest_count++] = program->result[c];
    }
    pxf_cpu_node *node =
        rest_count ? pxf_build_on_floats(build, stage, rest, rest_count, job.coding) : NULL;
    for (int32_t c = 0, plane = 0; c < signals.count; c++) {
        if (first[c] < c)
            signals.channel[c] = signals.channel[first[c]];
        else if (node && !signals.channel[c].node)
            signals.channel[c] =
                pxf_signal_of(node, plane++, &program->code[program->result[c]].facts);
    }
    precision->error_budget -= job.spent;
    return signals;
}

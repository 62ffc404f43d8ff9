#include "filters/expr_vector.h"

#include "filters/expr_parser.h"

pxf_status pxf_expr_spend(pxf_expr_work *work, pxf_expr_token at, int32_t operations)
{
    work->operations += operations;
    return work->operations <= PXF_MAX_EXPR_OPERATIONS
               ? PXF_OK
               : pxf_expr_fail(work, at,
                               "the text may take at most %d operations, counting each component "
                               "of a vector and each colour of v",
                               PXF_MAX_EXPR_OPERATIONS);
}

const char *pxf_vector_noun(int32_t size)
{
    static const char *const nouns[] = {"a number", "a vec2", "a vec3", "a vec4"};
    return nouns[size - 1];
}

void pxf_vector_as_colour(pxf_vector *vector)
{
    if (vector->bare)
        *vector =
            (pxf_vector){.part = {{vector->part[0][0], vector->part[1][0], vector->part[2][0]}},
                         .size = 3,
                         .lanes = 1};
}

pxf_status pxf_vector_fit(pxf_expr_work *work, pxf_expr_token at, pxf_vector *vector, int32_t size)
{
    if (vector->bare && size % 2 == 0)
        return pxf_expr_fail(work, at,
                             "beside %s, say which of a picture's channels are meant, as in "
                             "old.%s or old.r",
                             pxf_vector_noun(size), size == 2 ? "rg" : "rgba");
    if (size > 1)
        pxf_vector_as_colour(vector);
    if (vector->size == 1 || vector->size == size)
        return PXF_OK;
    return pxf_expr_fail(work, at, "'%.*s' needs %s here, not %s", (int)at.length, at.bytes,
                         pxf_vector_noun(size), pxf_vector_noun(vector->size));
}

/* As in GLSL, one number fills the vector, and the last operand may have components to spare. */
static pxf_status construct(pxf_expr_work *work, pxf_expr_token at, int32_t size,
                            pxf_vector *operands, int32_t count)
{
    pxf_vector result = {.size = (uint8_t)size, .lanes = 1};
    int32_t filled = 0;
    for (int32_t i = 0; i < count; i++) {
        if (filled >= size)
            return pxf_expr_fail(work, at, "vec%d has too many values", size);
        pxf_vector_as_colour(&operands[i]);
        const int32_t given = count == 1 && operands->size == 1 ? size : operands[i].size;
        for (int32_t k = 0; k < given && filled < size; k++, filled++)
            for (int32_t lane = 0; lane < PXF_LANES; lane++)
                result.part[lane][filled] = pxf_vector_at(&operands[i], lane, k);
        result.lanes = PXF_MAX(result.lanes, operands[i].lanes);
    }
    if (filled < size)
        return pxf_expr_fail(work, at, "vec%d takes 1 or %d numbers, not %d", size, size, filled);
    result.literal = count == 1 && operands->literal;
    result.number = operands->number;
    *operands = result;
    return PXF_OK;
}

/* The size and lanes that the operands have together. */
static pxf_status unite(pxf_expr_work *work, pxf_expr_token at, const pxf_function *function,
                        pxf_vector *operands, int32_t count, pxf_vector *shape)
{
    const int32_t vectors = count - function->ends_with_number;
    *shape = (pxf_vector){.size = (uint8_t)PXF_MAX(function->size, 1), .lanes = 1, .bare = true};
    for (int32_t i = 0; i < vectors; i++) {
        if (function->whole && !function->compares)
            pxf_vector_as_colour(&operands[i]);
        if (shape->size == 1)
            shape->size = operands[i].size;
    }
    for (int32_t i = 0; i < count; i++) {
        PXF_TRY(pxf_vector_fit(work, at, &operands[i], i < vectors ? shape->size : 1));
        shape->lanes = PXF_MAX(shape->lanes, operands[i].lanes);
        shape->bare &= operands[i].bare || operands[i].lanes == 1;
    }
    shape->bare &= shape->lanes > 1;
    return PXF_OK;
}

static void apply_to_each(pxf_graph *g, const pxf_function *function, const pxf_vector *operands,
                          int32_t lane, pxf_vector *result)
{
    for (int32_t k = 0; k < result->size; k++) {
        pxf_expr_operand numbers[PXF_MAX_OPERANDS] = {0};
        for (int32_t i = 0; i < function->operands; i++)
            numbers[i] = (pxf_expr_operand){pxf_vector_at(&operands[i], lane, k),
                                            operands[i].literal, operands[i].number};
        result->part[lane][k] = pxf_function_apply(function, g, numbers);
    }
}

static int32_t apply_to_whole(pxf_graph *g, const pxf_function *function,
                              const pxf_vector *operands, int32_t lane, pxf_vector *result)
{
    pxf_vector_operands whole = {.size = result->size};
    for (int32_t i = 0; i < function->operands; i++)
        for (int32_t k = 0; k < whole.size; k++)
            whole.part[i][k] = pxf_vector_at(&operands[i], lane, k);
    return function->whole(g, &whole, result->part[lane]);
}

pxf_status pxf_vector_apply(pxf_expr_work *work, pxf_expr_token at, const pxf_function *function,
                            pxf_vector *operands, int32_t count)
{
    if (pxf_function_constructs(function)) {
        work->uses_news = true;
        return construct(work, at, function->size, operands, count);
    }
    pxf_vector result;
    PXF_TRY(unite(work, at, function, operands, count, &result));
    PXF_TRY(pxf_expr_spend(work, at, result.size * result.lanes));
    const bool whole = function->whole && (result.size > 1 || !pxf_function_is_scalar(function));
    int32_t size = result.size;
    for (int32_t lane = 0; lane < result.lanes; lane++) {
        if (whole)
            size = apply_to_whole(work->g, function, operands, lane, &result);
        else
            apply_to_each(work->g, function, operands, lane, &result);
    }
    result.size = (uint8_t)size;
    *operands = result;
    return PXF_OK;
}

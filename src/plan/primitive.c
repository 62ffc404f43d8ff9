#include "plan/primitive.h"

#include "plan/hash.h"

#include <math.h>
#include <string.h>

const pxf_op_info pxf_op_table[PXF_OP_COUNT] = {
    [PXF_OP_CONST] = {"const", 0},
    [PXF_OP_UNIFORM] = {"uniform", 0},
    [PXF_OP_X] = {"x", 0},
    [PXF_OP_Y] = {"y", 0},
    [PXF_OP_TIME] = {"time", 0},
    [PXF_OP_FRAME] = {"frame", 0},
    [PXF_OP_READ] = {"read", 0},
    [PXF_OP_ADD] = {"add", 2},
    [PXF_OP_SUB] = {"sub", 2},
    [PXF_OP_MUL] = {"mul", 2},
    [PXF_OP_DIV] = {"div", 2},
    [PXF_OP_MAD] = {"mad", 3},
    [PXF_OP_MIN] = {"min", 2},
    [PXF_OP_MAX] = {"max", 2},
    [PXF_OP_ABS] = {"abs", 1},
    [PXF_OP_FLOOR] = {"floor", 1},
    [PXF_OP_SQRT] = {"sqrt", 1},
    [PXF_OP_POW] = {"pow", 2},
    [PXF_OP_EXP2] = {"exp2", 1},
    [PXF_OP_LOG2] = {"log2", 1},
    [PXF_OP_SIN] = {"sin", 1},
    [PXF_OP_COS] = {"cos", 1},
    [PXF_OP_ATAN2] = {"atan2", 2},
    [PXF_OP_LESS] = {"less", 2},
    [PXF_OP_LESS_EQUAL] = {"less_equal", 2},
    [PXF_OP_EQUAL] = {"equal", 2},
    [PXF_OP_SELECT] = {"select", 3},
    [PXF_OP_BIT_AND] = {"bit_and", 2},
    [PXF_OP_BIT_OR] = {"bit_or", 2},
    [PXF_OP_BIT_XOR] = {"bit_xor", 2},
    [PXF_OP_HASH] = {"hash", 3},
    [PXF_OP_FETCH] = {"fetch", 1},
    [PXF_OP_TABLE] = {"table", 1},
};

static int32_t to_integer(double value)
{
    return isnan(value) ? 0 : (int32_t)fmin(fmax(value, INT32_MIN), INT32_MAX);
}

static double hash(int32_t x, int32_t y, float key)
{
    uint32_t bits, word;
    memcpy(&bits, &key, sizeof bits);
    PXF_HASH_PLACE(word, (uint32_t)x, (uint32_t)y, bits);
    return (int32_t)word * 0x1p-31;
}

double pxf_op_evaluate(pxf_op op, double a, double b, double c)
{
    switch (op) {
    case PXF_OP_ADD:
        return a + b;
    case PXF_OP_SUB:
        return a - b;
    case PXF_OP_MUL:
        return a * b;
    case PXF_OP_DIV:
        return a / b;
    case PXF_OP_MAD:
        return a * b + c;
    case PXF_OP_MIN:
        return a < b ? a : b;
    case PXF_OP_MAX:
        return a > b ? a : b;
    case PXF_OP_ABS:
        return fabs(a);
    case PXF_OP_FLOOR:
        return floor(a);
    case PXF_OP_SQRT:
        return sqrt(a);
    case PXF_OP_POW:
        return pow(a, b);
    case PXF_OP_EXP2:
        return exp2(a);
    case PXF_OP_LOG2:
        return log2(a);
    case PXF_OP_SIN:
        return sin(a);
    case PXF_OP_COS:
        return cos(a);
    case PXF_OP_ATAN2:
        return atan2(a, b);
    case PXF_OP_LESS:
        return a < b;
    case PXF_OP_LESS_EQUAL:
        return a <= b;
    case PXF_OP_EQUAL:
        return a == b;
    case PXF_OP_SELECT:
        return a != 0 ? b : c;
    case PXF_OP_BIT_AND:
        return to_integer(a) & to_integer(b);
    case PXF_OP_BIT_OR:
        return to_integer(a) | to_integer(b);
    case PXF_OP_BIT_XOR:
        return to_integer(a) ^ to_integer(b);
    case PXF_OP_HASH:
        return hash(to_integer(a), to_integer(b), (float)c);
    default:
        return NAN;
    }
}

int32_t pxf_edge_index(pxf_edge edge, int32_t index, int32_t length)
{
    if (index >= 0 && index < length)
        return index;
    if (edge == PXF_EDGE_ZERO)
        return -1;
    if (edge == PXF_EDGE_CLAMP || length == 1)
        return index < 0 ? 0 : length - 1;
    int32_t period = edge == PXF_EDGE_WRAP ? length : 2 * length - 2;
    int32_t phase = (index % period + period) % period;
    return phase < length ? phase : period - phase;
}

#include "trial.h"

#include "base/system.h"

#include <math.h>
#include <string.h>
#include <sys/mman.h>

enum { GUARD_BYTES = 64, GUARD = 0xa5, LARGEST_PAGE = 64 << 10, ROOM = 64 * LARGEST_PAGE };

static uint8_t *end_of_room(int32_t side, int32_t index)
{
    static uint8_t *rooms[2][TRIAL_MAX_ROWS];
    uint8_t **room = &rooms[side][index];
    if (!*room) {
        *room = mmap(NULL, ROOM + LARGEST_PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        test_require(*room != MAP_FAILED && mprotect(*room, ROOM, PROT_READ | PROT_WRITE) == 0);
    }
    return *room + ROOM;
}

static uint8_t junk_of(const trial *self)
{
    return self->side ? 0xff : 0x3c;
}

static trial_row *add_row(trial *self, pxf_element element, size_t count, size_t padding)
{
    const size_t bytes = count * pxf_element_bytes(element);
    test_require(self->row_count < TRIAL_MAX_ROWS && bytes <= ROOM / 2);
    uint8_t *end = end_of_room(self->side, self->row_count);
    /* Timed rows are aligned and lie side by side, as those of a ring do. */
    if (self->calls > 1) {
        end = self->row_count ? self->row[self->row_count - 1].data - GUARD_BYTES : end;
        padding = pxf_row_pitch(bytes) - bytes + GUARD_BYTES;
    }
    uint8_t *data = end - padding - bytes;
    memset(data - GUARD_BYTES, GUARD, GUARD_BYTES);
    memset(data, junk_of(self), bytes + padding);
    trial_row *row = &self->row[self->row_count++];
    *row = (trial_row){.data = data, .bytes = bytes, .padding = padding, .element = element};
    return row;
}

static void *randomise(trial *self, const trial_row *row)
{
    for (size_t i = 0; row->element == PXF_ELEMENT_F32 && i < row->bytes / sizeof(float); i++)
        ((float *)row->data)[i] = (float)test_random_real(&self->random, 0, 1);
    for (size_t i = 0; row->element != PXF_ELEMENT_F32 && i < row->bytes; i += sizeof(uint64_t)) {
        uint64_t bits = test_random_bits(&self->random);
        memcpy(row->data + i, &bits, PXF_MIN(sizeof bits, row->bytes - i));
    }
    return row->data;
}

void *trial_input(trial *self, pxf_element element, size_t count)
{
    trial_row *row = add_row(self, element, count, PXF_ROW_PADDING);
    row->is_compared = true;
    return randomise(self, row);
}

void *trial_exact_input(trial *self, pxf_element element, size_t count)
{
    return randomise(self, add_row(self, element, count, 0));
}

void *trial_output(trial *self, pxf_element element, size_t count, double tolerance)
{
    trial_row *row = add_row(self, element, count, PXF_ROW_PADDING);
    row->is_compared = true;
    row->tolerance = tolerance;
    return row->data;
}

void *trial_exact_output(trial *self, size_t bytes)
{
    trial_row *row = add_row(self, PXF_ELEMENT_U8, bytes, 0);
    row->is_compared = true;
    return row->data;
}

void *trial_scratch(trial *self, size_t bytes)
{
    return add_row(self, PXF_ELEMENT_U8, pxf_round_up(bytes, 64), 0)->data;
}

float *trial_floats(trial *self, size_t count, double low, double high)
{
    float *row = trial_input(self, PXF_ELEMENT_F32, count);
    for (size_t i = 0; i < count; i++)
        row[i] = (float)(low + row[i] * (high - low));
    return row;
}

float trial_unit(pxf_element element)
{
    return element == PXF_ELEMENT_F32  ? 1
           : element == PXF_ELEMENT_U8 ? 1.0F / UINT8_MAX
                                       : 1.0F / UINT16_MAX;
}

pxf_packing trial_packing(trial *self, double *tolerance)
{
    pxf_element element = trial_int(self, 0, PXF_ELEMENT_COUNT - 1);
    element = self->calls > 1 ? PXF_ELEMENT_U8 : element;
    *tolerance = element == PXF_ELEMENT_F32 ? 1e-5 : 1;
    return pxf_coding_packing((pxf_coding){element, trial_unit(element)});
}

bool trial_again(trial *self)
{
    if (self->made == 0)
        self->seconds = -pxf_seconds();
    if (self->made == self->calls)
        self->seconds += pxf_seconds();
    return self->made++ < self->calls;
}

static double sample_of(const trial_row *row, size_t index)
{
    switch (row->element) {
    case PXF_ELEMENT_U8:
        return row->data[index];
    case PXF_ELEMENT_U16:
        return ((const uint16_t *)row->data)[index];
    case PXF_ELEMENT_I16:
        return ((const int16_t *)row->data)[index];
    default:
        return ((const float *)row->data)[index];
    }
}

static void compare_row(const trial_row *got, const trial_row *wanted, const char *what,
                        int32_t number)
{
    for (int32_t i = 1; i <= GUARD_BYTES; i++)
        if (got->data[-i] != GUARD)
            test_fail("%s: byte %d before row %d was written", what, i, number);
    if (!got->is_compared || memcmp(got->data, wanted->data, got->bytes) == 0)
        return;
    const size_t count = got->bytes / pxf_element_bytes(got->element);
    size_t different = 0;
    for (size_t i = 0; i < count; i++) {
        double a = sample_of(got, i), b = sample_of(wanted, i);
        double scale = got->element == PXF_ELEMENT_F32 ? fmax(fabs(b), 1) : 1;
        if (a != b && !(fabs(a - b) <= got->tolerance * scale))
            test_fail("%s: sample %zu of row %d is %.9g, not %.9g", what, i, number, a, b);
        different += a != b;
    }
    /* Only a value that lies near a tie may round the other way. */
    if (got->element != PXF_ELEMENT_F32 && different > 3 + count / 8)
        test_fail("%s: %zu samples of %zu differ in row %d", what, different, count, number);
}

void trial_compare(const trial *got, const trial *wanted, const char *what)
{
    test_require(got->made > 0 && got->row_count == wanted->row_count);
    for (int32_t i = 0; i < got->row_count; i++)
        compare_row(&got->row[i], &wanted->row[i], what, i);
}

#include "filters/cube.h"

#include "base/scan.h"

#include <math.h>
#include <string.h>

enum { MAX_CURVE_SIZE = 65536, MAX_LATTICE_SIZE = 256, SHORTEST_ROW = sizeof "0 0 0" - 1 };

static const double largest_number = 1e37;

typedef struct cube_reader {
    const char *bytes;
    size_t length, at;
    size_t line, rows;
    pxf_cube *cube;
    pxf_arena *arena;
    pxf_error *error;
} cube_reader;

typedef struct word {
    const char *bytes;
    size_t length;
} word;

static bool at_line_end(const cube_reader *r)
{
    return r->at == r->length || pxf_scan_line_end(r->bytes + r->at, r->length - r->at);
}

static size_t space_ahead(const cube_reader *r)
{
    return pxf_scan_space(r->bytes + r->at, r->length - r->at);
}

/* Empty at a comment or the line's end. */
static word next_word(cube_reader *r)
{
    while (!at_line_end(r) && space_ahead(r))
        r->at += space_ahead(r);
    size_t start = r->at;
    while (r->at < r->length && !space_ahead(r) && r->bytes[r->at] != '#')
        r->at++;
    return (word){r->bytes + start, r->at - start};
}

static pxf_status expected(const cube_reader *r, const char *what, word found)
{
    pxf_text message = {0};
    pxf_text_printf(&message, "expected %s, not ", what);
    if (found.length)
        pxf_text_cite(&message, found.bytes, found.length);
    else
        pxf_text_add(&message, "the end of the line");
    if (memchr(found.bytes, ',', found.length))
        pxf_text_add(&message, "; numbers take a decimal point, and spaces between them");
    return pxf_fail_text(r->error, PXF_ERROR_FORMAT, &message);
}

/* Reads the rest of the line. */
static pxf_status read_numbers(cube_reader *r, int32_t count, double *numbers)
{
    for (int32_t i = 0; i < count; i++) {
        word next = next_word(r);
        if (!next.length || pxf_scan_number(next.bytes, next.length, &numbers[i]) != next.length)
            return expected(r, "a number", next);
        if (fabs(numbers[i]) > largest_number)
            return expected(r, "a number within 1e37 of 0", next);
    }
    word surplus = next_word(r);
    return surplus.length ? expected(r, "the end of the line", surplus) : PXF_OK;
}

static pxf_status read_size(cube_reader *r, pxf_cube_table *table)
{
    bool lattice = table == &r->cube->lattice;
    int32_t most = lattice ? MAX_LATTICE_SIZE : MAX_CURVE_SIZE;
    double size;
    PXF_TRY(read_numbers(r, 1, &size));
    if (table->size)
        return pxf_fail(r->error, PXF_ERROR_FORMAT, "the size is given twice");
    if (size < 2 || size > most || size != floor(size))
        return pxf_fail(r->error, PXF_ERROR_FORMAT, "the size must be a whole number from 2 to %d",
                        most);
    table->size = (int32_t)size;
    table->count = lattice ? table->size * table->size * table->size : table->size;
    /* A file that is too short for its size fails at its end, having filled no more than this. */
    size_t room = PXF_MIN((size_t)table->count, r->length / SHORTEST_ROW + 1);
    for (int32_t c = 0; c < 3; c++)
        table->channel[c] = pxf_arena_alloc(r->arena, room, sizeof(float));
    return r->arena->failed ? pxf_fail_memory(r->error, "the table") : PXF_OK;
}

static pxf_status read_range(cube_reader *r, pxf_cube_table *table)
{
    double range[2];
    PXF_TRY(read_numbers(r, 2, range));
    for (int32_t c = 0; c < 3; c++) {
        table->low[c] = range[0];
        table->high[c] = range[1];
    }
    return PXF_OK;
}

/* DOMAIN_MIN and DOMAIN_MAX are for whichever table comes first, which is not yet known. */
typedef struct domain_keywords {
    double bound[2][3];
    bool given[2];
} domain_keywords;

static pxf_status read_keyword(cube_reader *r, word keyword, domain_keywords *domain)
{
    static const char *const sizes[] = {"LUT_1D_SIZE", "LUT_3D_SIZE"};
    static const char *const ranges[] = {"LUT_1D_INPUT_RANGE", "LUT_3D_INPUT_RANGE"};
    static const char *const bounds[] = {"DOMAIN_MIN", "DOMAIN_MAX"};
    for (int32_t i = 0; i < 2; i++) {
        pxf_cube_table *table = i ? &r->cube->lattice : &r->cube->curves;
        if (pxf_scan_equal(keyword.bytes, keyword.length, sizes[i]))
            return read_size(r, table);
        if (pxf_scan_equal(keyword.bytes, keyword.length, ranges[i]))
            return read_range(r, table);
        if (pxf_scan_equal(keyword.bytes, keyword.length, bounds[i])) {
            domain->given[i] = true;
            return read_numbers(r, 3, domain->bound[i]);
        }
    }
    /* The video range flags tell an editor how to prepare its input; the table is the same. */
    if (pxf_scan_prefix(keyword.bytes, keyword.length, "TITLE") ||
        pxf_scan_equal(keyword.bytes, keyword.length, "LUT_IN_VIDEO_RANGE") ||
        pxf_scan_equal(keyword.bytes, keyword.length, "LUT_OUT_VIDEO_RANGE"))
        return PXF_OK;
    return expected(r, "a .cube keyword such as LUT_3D_SIZE, or a row of numbers", keyword);
}

static pxf_status settle_header(cube_reader *r, const domain_keywords *domain)
{
    pxf_cube *cube = r->cube;
    pxf_cube_table *first = cube->curves.size ? &cube->curves : &cube->lattice;
    if (!first->size)
        return pxf_fail(r->error, PXF_ERROR_FORMAT,
                        "LUT_1D_SIZE or LUT_3D_SIZE must come before the table");
    for (int32_t i = 0; i < 2; i++)
        if (domain->given[i])
            memcpy(i ? first->high : first->low, domain->bound[i], sizeof first->low);
    for (int32_t c = 0; c < 3; c++)
        if (cube->curves.low[c] >= cube->curves.high[c] ||
            cube->lattice.low[c] >= cube->lattice.high[c])
            return pxf_fail(r->error, PXF_ERROR_FORMAT,
                            "the domain's minimum must be below its maximum");
    return PXF_OK;
}

static size_t rows_due(const pxf_cube *cube)
{
    return (size_t)cube->curves.count + (size_t)cube->lattice.count;
}

static pxf_status read_row(cube_reader *r)
{
    double rgb[3] = {0};
    PXF_TRY(read_numbers(r, 3, rgb));
    if (r->rows == rows_due(r->cube))
        return pxf_fail(r->error, PXF_ERROR_FORMAT,
                        "there are more than the %zu rows that the size calls for", r->rows);
    size_t curve_rows = (size_t)r->cube->curves.count, row = r->rows++;
    for (int32_t c = 0; c < 3; c++) {
        if (row < curve_rows)
            r->cube->curves.channel[c][row] = (float)rgb[c];
        else
            r->cube->lattice.channel[c][row - curve_rows] = (float)rgb[c];
    }
    return PXF_OK;
}

static pxf_status read_line(cube_reader *r, domain_keywords *domain)
{
    size_t start = r->at;
    word first = next_word(r);
    if (!first.length)
        return PXF_OK;
    if (!r->rows && pxf_is_name_start(first.bytes[0]))
        return read_keyword(r, first, domain);
    if (!r->rows)
        PXF_TRY(settle_header(r, domain));
    r->at = start;
    return read_row(r);
}

static pxf_status read_file(cube_reader *r)
{
    domain_keywords domain = {0};
    if (pxf_scan_utf16(r->bytes, r->length))
        return pxf_fail(r->error, PXF_ERROR_FORMAT, "the file is in UTF-16; save it as UTF-8");
    while (r->at < r->length) {
        PXF_TRY(read_line(r, &domain));
        while (!at_line_end(r))
            r->at++;
        r->at += pxf_scan_line_end(r->bytes + r->at, r->length - r->at);
        r->line += r->at < r->length;
    }
    if (!rows_due(r->cube))
        return pxf_fail(r->error, PXF_ERROR_FORMAT, "there is no LUT_1D_SIZE or LUT_3D_SIZE");
    if (r->rows < rows_due(r->cube))
        return pxf_fail(r->error, PXF_ERROR_FORMAT, "the file ends after %zu of its %zu rows",
                        r->rows, rows_due(r->cube));
    return PXF_OK;
}

pxf_status pxf_cube_parse(const char *bytes, size_t length, const char *name, pxf_arena *arena,
                          pxf_cube *cube, pxf_error *error)
{
    *cube = (pxf_cube){.curves.high = {1, 1, 1}, .lattice.high = {1, 1, 1}};
    cube_reader r = {
        .bytes = bytes, .length = length, .line = 1, .cube = cube, .arena = arena, .error = error};
    pxf_status status = read_file(&r);
    if (status != PXF_OK)
        pxf_error_prefix(error, "%s:%zu", name, r.line);
    return status;
}

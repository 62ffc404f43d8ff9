#include "formats/ifd.h"

#include "formats/bytes.h"

#include <math.h>

enum { MAX_ENTRIES = 4096, TYPE_IFD = 13, TYPE_SIGNED_RATIONAL = 10, TYPE_IFD8 = 18 };

/* The gap before a note must leave EXIF small enough for JPEG. */
enum { TAG_MAKER_NOTE = 37500, FURTHEST_NOTE = 8 << 10 };

typedef struct pxf_ifd_field {
    uint16_t tag, type;
    size_t count;
    const void *values;
    const pxf_ifd *child; /* in place of values */
    uint64_t origin;      /* of the values, in the file that they were copied from */
    bool placed;          /* they have been written there */
} pxf_ifd_field;

static int type_size(uint16_t type)
{
    static const int8_t sizes[] = {0, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4, 0, 0, 8, 8, 8};
    return type < PXF_COUNT(sizes) ? sizes[type] : 0;
}

static bool holds(const pxf_ifd_file *file, uint64_t position, uint64_t size)
{
    uint64_t end = file->input ? (uint64_t)pxf_input_size(file->input) : file->blob.size;
    return position <= end && size <= end - position;
}

static bool read_bytes(const pxf_ifd_file *file, uint64_t position, void *bytes, size_t size)
{
    if (!holds(file, position, size))
        return false;
    if (file->input)
        return pxf_input_read_at(file->input, (int64_t)position, bytes, size, NULL) == PXF_OK;
    memcpy(bytes, file->blob.data + position, size);
    return true;
}

uint64_t pxf_ifd_number(const pxf_ifd_file *file, uint64_t position, int size)
{
    uint8_t bytes[8];
    return read_bytes(file, position, bytes, (size_t)size)
               ? pxf_get_number(bytes, size, file->big_endian)
               : 0;
}

bool pxf_ifd_open(pxf_ifd_file *file)
{
    uint64_t order = pxf_ifd_number(file, 0, 2);
    file->big_endian = order == 0x4d4d;
    uint64_t version = pxf_ifd_number(file, 2, 2);
    file->big_tiff = version == 43;
    file->first = file->big_tiff ? pxf_ifd_number(file, 8, 8) : pxf_ifd_number(file, 4, 4);
    return (file->big_endian || order == 0x4949) && (file->big_tiff || version == 42);
}

/* The sizes of a position or count, and of the number that starts a directory. */
static int word_size(bool big_tiff)
{
    return big_tiff ? 8 : 4;
}

static int head_size(bool big_tiff)
{
    return big_tiff ? 8 : 2;
}

static uint64_t entry_offset(bool big_tiff, uint64_t index)
{
    return (uint64_t)head_size(big_tiff) + index * (uint64_t)(4 + 2 * word_size(big_tiff));
}

uint64_t pxf_ifd_count(const pxf_ifd_file *file, uint64_t directory)
{
    uint64_t count =
        directory < PXF_IFD_HEADER ? 0 : pxf_ifd_number(file, directory, head_size(file->big_tiff));
    return count <= MAX_ENTRIES ? count : 0;
}

uint64_t pxf_ifd_link(const pxf_ifd_file *file, uint64_t directory)
{
    return directory + entry_offset(file->big_tiff, pxf_ifd_count(file, directory));
}

uint64_t pxf_ifd_next(const pxf_ifd_file *file, uint64_t directory)
{
    return pxf_ifd_number(file, pxf_ifd_link(file, directory), word_size(file->big_tiff));
}

bool pxf_ifd_entry_at(const pxf_ifd_file *file, uint64_t directory, uint64_t index,
                      pxf_ifd_entry *entry)
{
    int word = word_size(file->big_tiff);
    uint64_t start = directory + entry_offset(file->big_tiff, index);
    uint8_t bytes[20];
    if (!read_bytes(file, start, bytes, 4 + 2 * (size_t)word))
        return false;
    uint64_t count = pxf_get_number(bytes + 4, word, file->big_endian);
    entry->tag = (uint16_t)pxf_get_number(bytes, 2, file->big_endian);
    entry->type = (uint16_t)pxf_get_number(bytes + 2, 2, file->big_endian);
    entry->count = count <= UINT32_MAX ? (uint32_t)count : 0;
    entry->size = (uint64_t)entry->count * (uint64_t)type_size(entry->type);
    entry->position = entry->size <= (uint64_t)word
                          ? start + 4 + (uint64_t)word
                          : pxf_get_number(bytes + 4 + word, word, file->big_endian);
    return entry->size > 0 && holds(file, entry->position, entry->size);
}

bool pxf_ifd_find(const pxf_ifd_file *file, uint64_t directory, pxf_tag tag, pxf_ifd_entry *entry)
{
    /* Each read of a file is a system call, so the tags are compared many at a time. */
    enum { AT_ONCE = 64, LARGEST_ENTRY = 20 };
    uint8_t table[AT_ONCE * LARGEST_ENTRY];
    size_t size = 4 + 2 * (size_t)word_size(file->big_tiff);
    uint64_t count = pxf_ifd_count(file, directory);
    for (uint64_t first = 0; first < count; first += AT_ONCE) {
        size_t some = (size_t)PXF_MIN(count - first, AT_ONCE);
        /* A table that is cut short may still have whole entries. */
        bool whole =
            read_bytes(file, directory + entry_offset(file->big_tiff, first), table, some * size);
        for (size_t i = 0; i < some; i++)
            if ((!whole || pxf_get_number(table + i * size, 2, file->big_endian) == tag) &&
                pxf_ifd_entry_at(file, directory, first + i, entry) && entry->tag == tag)
                return true;
    }
    return false;
}

uint64_t pxf_ifd_integer_at(const pxf_ifd_file *file, const pxf_ifd_entry *entry, uint32_t index)
{
    uint16_t type = entry->type;
    bool is_integer = type == PXF_IFD_SHORT || type == PXF_IFD_LONG || type == PXF_IFD_LONG8 ||
                      type == TYPE_IFD || type == TYPE_IFD8;
    if (!is_integer || index >= entry->count)
        return 0;
    return pxf_ifd_number(file, entry->position + index * (uint64_t)type_size(type),
                          type_size(type));
}

static uint64_t integer_of(const pxf_ifd_file *file, const pxf_ifd_entry *entry)
{
    return entry->count == 1 ? pxf_ifd_integer_at(file, entry, 0) : 0;
}

double pxf_ifd_fraction_at(const pxf_ifd_file *file, const pxf_ifd_entry *entry, uint32_t index)
{
    if (entry->type != PXF_IFD_RATIONAL || index >= entry->count)
        return 0;
    uint64_t position = entry->position + 8 * (uint64_t)index;
    double denominator = (double)pxf_ifd_number(file, position + 4, 4);
    return denominator > 0 ? (double)pxf_ifd_number(file, position, 4) / denominator : 0;
}

double pxf_ifd_value(const pxf_ifd_file *file, uint64_t directory, pxf_tag tag)
{
    pxf_ifd_entry entry;
    if (!pxf_ifd_find(file, directory, tag, &entry))
        return 0;
    if (entry.type != PXF_IFD_RATIONAL)
        return (double)(integer_of(file, &entry) & INT64_MAX);
    return pxf_ifd_fraction_at(file, &entry, 0);
}

static void add_field(pxf_ifd *ifd, pxf_ifd_field field)
{
    size_t place = ifd->count;
    while (place > 0 && ifd->fields[place - 1].tag > field.tag)
        place--;
    if (field.count == 0 || ifd->arena->failed ||
        (place > 0 && ifd->fields[place - 1].tag == field.tag))
        return;
    pxf_ifd_field *fields = pxf_arena_grow(ifd->arena, ifd->fields, ifd->count, sizeof field);
    if (!fields)
        return;
    memmove(fields + place + 1, fields + place, (ifd->count++ - place) * sizeof field);
    fields[place] = field;
    ifd->fields = fields;
}

void pxf_ifd_add(pxf_ifd *ifd, pxf_tag tag, pxf_ifd_type type, size_t count, const void *values)
{
    add_field(ifd, (pxf_ifd_field){(uint16_t)tag, (uint16_t)type, count, .values = values});
}

void pxf_ifd_add_shorts(pxf_ifd *ifd, pxf_tag tag, size_t count, uint16_t value)
{
    uint16_t *values = pxf_arena_alloc(ifd->arena, count, sizeof value);
    for (size_t i = 0; values && i < count; i++)
        values[i] = value;
    pxf_ifd_add(ifd, tag, PXF_IFD_SHORT, count, values);
}

void pxf_ifd_add_long(pxf_ifd *ifd, pxf_tag tag, uint32_t value)
{
    pxf_ifd_add(ifd, tag, PXF_IFD_LONG, 1, pxf_arena_copy(ifd->arena, &value, 1, sizeof value));
}

void pxf_ifd_add_fraction(pxf_ifd *ifd, pxf_tag tag, double value)
{
    /* The least power of ten that makes it whole, or the greatest that fits. */
    double scale = 1;
    while (value * scale != round(value * scale) && fmax(value, 1) * scale * 10 <= UINT32_MAX)
        scale *= 10;
    uint32_t fraction[] = {(uint32_t)fmax(fmin(round(value * scale), UINT32_MAX), 0),
                           (uint32_t)scale};
    pxf_ifd_add(ifd, tag, PXF_IFD_RATIONAL, 1,
                pxf_arena_copy(ifd->arena, fraction, 2, sizeof *fraction));
}

void pxf_ifd_remove(pxf_ifd *ifd, pxf_tag tag)
{
    size_t kept = 0;
    for (size_t i = 0; i < ifd->count; i++)
        if (ifd->fields[i].tag != tag)
            ifd->fields[kept++] = ifd->fields[i];
    ifd->count = kept;
}

void pxf_ifd_add_resolution(pxf_ifd *ifd, const pxf_metadata *metadata)
{
    if (!(metadata->dpi_x > 0 && metadata->dpi_y > 0))
        return;
    pxf_ifd_add_fraction(ifd, PXF_TAG_RESOLUTION_X, metadata->dpi_x);
    pxf_ifd_add_fraction(ifd, PXF_TAG_RESOLUTION_Y, metadata->dpi_y);
    pxf_ifd_add_shorts(ifd, PXF_TAG_RESOLUTION_UNIT, 1, 2);
}

bool pxf_ifd_describes_photograph(uint16_t tag)
{
    /* Name, description, make, model, software, date, artist, host, rating, copyright, and the
     * title, comment, author, keywords and subject that Windows writes. */
    static const uint16_t tags[] = {269,   270,   271,   272,   305,   306,   315,  316,
                                    18246, 33432, 40091, 40092, 40093, 40094, 40095};
    for (size_t i = 0; i < PXF_COUNT(tags); i++)
        if (tags[i] == tag)
            return true;
    return false;
}

void *pxf_ifd_values(const pxf_ifd_file *file, const pxf_ifd_entry *entry, pxf_arena *arena)
{
    bool fractions = entry->type == PXF_IFD_RATIONAL || entry->type == TYPE_SIGNED_RATIONAL;
    uint8_t *values =
        entry->size <= PXF_MAX_METADATA ? pxf_arena_alloc(arena, entry->size + 1, 1) : NULL;
    if (!values || !read_bytes(file, entry->position, values, entry->size))
        return NULL;
    pxf_copy_ordered(values, values, entry->size, fractions ? 4 : type_size(entry->type),
                     file->big_endian);
    return values;
}

void pxf_ifd_add_entry(pxf_ifd *ifd, const pxf_ifd_file *file, const pxf_ifd_entry *entry)
{
    const void *values = pxf_ifd_values(file, entry, ifd->arena);
    if (values)
        add_field(ifd, (pxf_ifd_field){entry->tag, entry->type, entry->count, values,
                                       .origin = entry->position});
}

void pxf_ifd_add_all(pxf_ifd *ifd, pxf_blob tiff)
{
    pxf_ifd_file file = {.blob = tiff};
    pxf_ifd_entry entry;
    uint64_t count = pxf_ifd_open(&file) ? pxf_ifd_count(&file, file.first) : 0;
    for (uint64_t i = 0; i < count; i++)
        if (pxf_ifd_entry_at(&file, file.first, i, &entry))
            pxf_ifd_add_entry(ifd, &file, &entry);
}

/* Entries may share their values and their children, so `budget` bounds the whole copy. */
static void copy_directory(pxf_ifd *ifd, const pxf_ifd_file *file, uint64_t directory, int depth,
                           int64_t *budget)
{
    for (uint64_t i = 0, count = pxf_ifd_count(file, directory); i<count && * budget> 0; i++) {
        pxf_ifd_entry entry;
        *budget -= PXF_MAX_METADATA / MAX_ENTRIES / 4;
        if (!pxf_ifd_entry_at(file, directory, i, &entry))
            continue;
        bool is_child = entry.tag == PXF_TAG_EXIF || entry.tag == PXF_TAG_GPS ||
                        entry.tag == PXF_TAG_INTEROPERABILITY;
        if (is_child && depth < 2) {
            pxf_ifd child = {.arena = ifd->arena};
            copy_directory(&child, file, integer_of(file, &entry), depth + 1, budget);
            if (child.count > 0)
                add_field(ifd, (pxf_ifd_field){
                                   entry.tag, PXF_IFD_LONG, 1,
                                   .child = pxf_arena_copy(ifd->arena, &child, 1, sizeof child)});
        } else if (!is_child && entry.type < TYPE_IFD && (int64_t)entry.size <= *budget &&
                   (depth > 0 || pxf_ifd_describes_photograph(entry.tag))) {
            *budget -= (int64_t)entry.size;
            pxf_ifd_add_entry(ifd, file, &entry);
        }
    }
}

void pxf_ifd_add_description(pxf_ifd *ifd, const pxf_ifd_file *file, uint64_t directory)
{
    int64_t budget = PXF_MAX_METADATA;
    copy_directory(ifd, file, directory, 0, &budget);
}

static void append_number(pxf_text *out, int size, uint64_t number)
{
    uint8_t bytes[8];
    pxf_put_number(bytes, size, PXF_HOST_BIG_ENDIAN, number);
    pxf_text_append(out, (const char *)bytes, (size_t)size);
}

void pxf_ifd_place_note(const pxf_ifd *ifd, pxf_text *out)
{
    for (size_t i = 0; i < ifd->count; i++) {
        pxf_ifd_field *field = &ifd->fields[i];
        if (field->tag == PXF_TAG_EXIF && field->child)
            pxf_ifd_place_note(field->child, out);
        if (field->tag != TAG_MAKER_NOTE || field->origin < out->length ||
            field->origin > FURTHEST_NOTE)
            continue;
        while (out->length < field->origin && !out->failed)
            pxf_text_append(out, "", 1);
        pxf_text_append(out, field->values, field->count * (size_t)type_size(field->type));
        pxf_text_append(out, "", out->length % 2);
        field->placed = true;
    }
}

void pxf_ifd_write_header(pxf_text *out, bool big_tiff, uint64_t directory)
{
    pxf_text_add(out, PXF_HOST_BIG_ENDIAN ? "MM" : "II");
    append_number(out, 2, big_tiff ? 43 : 42);
    if (big_tiff) {
        append_number(out, 2, 8);
        append_number(out, 2, 0);
    }
    append_number(out, word_size(big_tiff), directory);
}

void pxf_ifd_write(const pxf_ifd *ifd, pxf_text *out, bool big_tiff, uint64_t origin)
{
    int word = word_size(big_tiff);
    size_t start = out->length;
    append_number(out, head_size(big_tiff), ifd->count);
    for (size_t i = 0; i < ifd->count; i++) {
        const pxf_ifd_field *field = &ifd->fields[i];
        append_number(out, 2, field->tag);
        append_number(out, 2, field->child && big_tiff ? TYPE_IFD8 : field->type);
        append_number(out, word, field->count);
        append_number(out, word, 0);
    }
    append_number(out, word, 0);
    for (size_t i = 0; i < ifd->count && !out->failed; i++) {
        const pxf_ifd_field *field = &ifd->fields[i];
        size_t size = field->count * (size_t)type_size(field->type);
        uint8_t *slot = (uint8_t *)out->data + start + entry_offset(big_tiff, i + 1) - word;
        if (!field->child && size <= (size_t)word) {
            memcpy(slot, field->values, size);
            continue;
        }
        pxf_put_number(slot, word, PXF_HOST_BIG_ENDIAN,
                       field->placed ? field->origin : origin + out->length);
        if (field->child)
            pxf_ifd_write(field->child, out, big_tiff, origin);
        else if (!field->placed)
            pxf_text_append(out, field->values, size);
        pxf_text_append(out, "", out->length % 2);
    }
}

uint64_t pxf_ifd_link_offset(const pxf_ifd *ifd, bool big_tiff)
{
    return entry_offset(big_tiff, ifd->count);
}

pxf_blob pxf_ifd_blob(const pxf_ifd *ifd)
{
    if (ifd->count == 0 || ifd->arena->failed)
        return (pxf_blob){0};
    pxf_text text = {0};
    pxf_ifd_write_header(&text, false, PXF_IFD_HEADER);
    pxf_ifd_place_note(ifd, &text);
    if (!text.failed)
        pxf_put_number((uint8_t *)text.data + 4, 4, PXF_HOST_BIG_ENDIAN, text.length);
    pxf_ifd_write(ifd, &text, false, 0);
    return pxf_blob_of_text(&text, ifd->arena);
}

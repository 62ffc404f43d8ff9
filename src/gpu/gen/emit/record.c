/* Collects the layout of a record as a kernel is written, and fills records in. */
#include "gpu/gen/emit/emit.h"

#include <assert.h>
#include <string.h>

/* Returns where the section starts in the words of all sections, or -1 if there is no room. */
static int32_t add_section(pxf_record_layout *layout, const pxf_section *section, int32_t index)
{
    int32_t i = 0;
    while (i < layout->section_count &&
           (layout->sections[i].section != section || layout->sections[i].index != index))
        i++;
    if (i == PXF_MAX_RECORD_WORDS)
        return -1;
    if (i == layout->section_count) {
        layout->sections[i].section = section;
        layout->sections[i].index = index;
        layout->sections[i].start = layout->section_words;
        layout->section_words += (int32_t)(section->bytes / sizeof(uint32_t));
        layout->section_count++;
    }
    return layout->sections[i].start;
}

pxf_name pxf_emit_live(pxf_generator *gen, const pxf_section *section, int32_t index, size_t offset,
                       const char *type, const char *member)
{
    assert(offset < section->bytes && offset % sizeof(uint32_t) == 0);
    pxf_record_layout *layout = gen->layout;
    pxf_name name = TEXT("%s%d_%s", section->name, index, member);
    int32_t start = add_section(layout, section, index);
    int32_t source = start + (int32_t)(offset / sizeof(uint32_t)), word = 0;
    while (word < layout->word_count && layout->sources[word] != source)
        word++;
    layout->overflowed |= start < 0 || word == PXF_MAX_RECORD_WORDS;
    if (!layout->overflowed && word == layout->word_count) {
        layout->sources[layout->word_count++] = (uint16_t)source;
        pxf_text_printf(&layout->members, "  %s %s;\n", type, name);
    }
    return TEXT("p.%s", name);
}

void pxf_record_bind(const pxf_record_layout *layout, const pxf_gpu_binding *binding,
                     uint32_t *scratch, uint32_t *record)
{
    for (int32_t i = 0; i < layout->section_count; i++)
        layout->sections[i].section->bind(binding, layout->sections[i].index,
                                          scratch + layout->sections[i].start);
    /* The sections wrote floats too, which only a copy may read as words. */
    const uint16_t *sources = layout->sources;
    for (uint32_t *end = record + pxf_record_bytes(layout) / sizeof *record; record < end;) {
        memcpy(record++, &scratch[*sources++], sizeof *record);
        memcpy(record++, &scratch[*sources++], sizeof *record);
        memcpy(record++, &scratch[*sources++], sizeof *record);
        memcpy(record++, &scratch[*sources++], sizeof *record);
    }
}

/* Appends words, or zeros for NULL, and pads them to whole vectors. */
static void append_row(pxf_text *data, const char *words, size_t bytes)
{
    static const char zeros[1024];
    size_t missing = pxf_round_up(bytes, 16) - (words ? bytes : 0);
    if (words)
        pxf_text_append(data, words, bytes);
    for (size_t done = 0; done < missing; done += sizeof zeros)
        pxf_text_append(data, zeros, PXF_MIN(missing - done, sizeof zeros));
}

pxf_name pxf_emit_constants(pxf_generator *gen, const char *name, const void *words, int32_t count,
                            int32_t rows)
{
    for (int32_t i = 0; i < gen->constant_count; i++)
        if (strcmp(gen->constants[i].name, name) == 0)
            return gen->constants[i].start;
    assert(gen->constant_count < (int32_t)PXF_COUNT(gen->constants));
    pxf_text *data = &gen->layout->data;
    pxf_name start = TEXT("%zuu", data->length);
    size_t bytes = (size_t)count * sizeof(uint32_t);
    for (size_t row = 0; row < (size_t)rows; row++)
        append_row(data, (const char *)words + row * bytes, bytes);
    gen->constants[gen->constant_count].name = name;
    return gen->constants[gen->constant_count++].start = start;
}

typedef struct table_words {
    uint32_t start;
} table_words;

static void bind_table(const pxf_gpu_binding *binding, int32_t index, void *words)
{
    *(table_words *)words = (table_words){binding->tables[index]};
}

PXF_SECTION(table);

static pxf_name emit_start(pxf_generator *gen, pxf_data_table table, int32_t floats)
{
    pxf_record_layout *layout = gen->layout;
    int32_t i = 0;
    while (i < layout->table_count &&
           (layout->tables[i].index != table.index || layout->tables[i].write != table.write))
        i++;
    if (i == layout->table_count && i < PXF_MAX_RECORD_WORDS) {
        layout->tables[layout->table_count++] = table;
        append_row(&layout->data, NULL, (size_t)floats * sizeof(float));
    }
    return LIVE(table, i, start);
}

pxf_name pxf_emit_table(pxf_generator *gen, int32_t table)
{
    const pxf_pass *pass = gen->schedule.pass;
    return emit_start(gen, (pxf_data_table){table, (uint32_t)gen->layout->data.length, NULL},
                      table < 0 ? pass->uniform_count : pass->tables[table].count);
}

pxf_name pxf_emit_stage_data(pxf_generator *gen, int32_t stage, pxf_stage_writer *write)
{
    return emit_start(gen, (pxf_data_table){stage, UINT32_MAX, write}, 0);
}

pxf_name pxf_emit_bank(pxf_generator *gen, const pxf_section *key, int32_t index, pxf_bank_use use)
{
    pxf_record_layout *layout = gen->layout;
    assert(key->bytes == PXF_BANK_KEY_WORDS * sizeof(uint32_t));
    use.word = layout->word_count;
    pxf_name words[PXF_BANK_KEY_WORDS];
    for (size_t i = 0; i < PXF_BANK_KEY_WORDS; i++)
        words[i] = pxf_emit_live(gen, key, index, i * sizeof(uint32_t), "uint", TEXT("word%zu", i));
    if (layout->word_count > use.word) {
        assert(layout->bank_count < PXF_MAX_BANKS);
        layout->banks[layout->bank_count++] = use;
    }
    return words[0];
}

int32_t pxf_record_table_word(const pxf_record_layout *layout, int32_t table)
{
    int32_t i = 0, word = 0;
    while (layout->sections[i].section != &table_section || layout->sections[i].index != table)
        i++;
    while (layout->sources[word] != layout->sections[i].start)
        word++;
    return word;
}

int32_t pxf_emit_buffer(pxf_generator *gen, int32_t slot)
{
    pxf_record_layout *layout = gen->layout;
    for (int32_t i = PXF_FIRST_INPUT; i < layout->buffer_count; i++)
        if (layout->slots[i] == slot)
            return i;
    layout->overflowed |= layout->buffer_count == PXF_MAX_BUFFERS;
    if (layout->overflowed)
        return PXF_BUFFER_DATA;
    layout->slots[layout->buffer_count] = slot;
    return layout->buffer_count++;
}

pxf_name pxf_emit_pointer(pxf_generator *gen, int32_t buffer)
{
    if (gen->access && buffer >= PXF_FIRST_INPUT && gen->layout->slots[buffer] != PXF_BANK_SLOT)
        return TEXT("b%d + %s", buffer, pxf_emit_origin(gen, buffer));
    return TEXT("b%d", buffer);
}

pxf_name pxf_emit_word(pxf_generator *gen, int32_t buffer, pxf_name start, int32_t index,
                       int32_t width)
{
    gen->vectors[buffer] |= (uint32_t)width;
    pxf_name vector =
        pxf_code_let(&gen->code, width == 1 ? "uint" : TEXT("uint%d", width), "IN%d(%s, %s, %d)",
                     width, pxf_emit_pointer(gen, buffer), start, index / width);
    return width == 1 ? vector : TEXT("%s.%c", vector, "xyzw"[index % width]);
}

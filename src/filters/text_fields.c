#include "filters/text_fields.h"

#include "base/scan.h"

#include <string.h>

static void write_time(const pxf_lowering *l, pxf_text *text)
{
    const double held = isnan(l->clock.time) ? 0 : fmin(fabs(l->clock.time), 1e15);
    const long long thousandths = llround(held * 1000), seconds = thousandths / 1000;
    pxf_text_printf(text, "%s%02lld:%02lld:%02lld.%03lld",
                    l->clock.time < 0 && thousandths ? "-" : "", seconds / 3600, seconds / 60 % 60,
                    seconds % 60, thousandths % 1000);
}

static void write_frame(const pxf_lowering *l, pxf_text *text)
{
    pxf_text_printf(text, "%lld", (long long)l->clock.frame);
}

/* A file's name may be any bytes. Those that are no character become U+FFFD. */
static void write_name(const pxf_lowering *l, pxf_text *text)
{
    const char *slash = strrchr(l->path, '/'), *name = slash ? slash + 1 : l->path;
    const char *dot = strrchr(name, '.');
    const char *end = dot && dot != name ? dot : name + strlen(name);
    while (name < end) {
        const size_t length = pxf_scan_character(name, (size_t)(end - name));
        pxf_text_append(text, length ? name : "\xef\xbf\xbd", length ? length : 3);
        name += PXF_MAX(length, 1);
    }
}

static void write_newline(const pxf_lowering *l, pxf_text *text)
{
    (void)l;
    pxf_text_add(text, "\n");
}

typedef struct field {
    const char *spelling;
    uint32_t uses;
    void (*write)(const pxf_lowering *l, pxf_text *text);
} field;

static const field fields[] = {{"{time}", PXF_USES_CLOCK, write_time},
                               {"{frame}", PXF_USES_CLOCK, write_frame},
                               {"{name}", PXF_USES_PATH, write_name},
                               {"{newline}", 0, write_newline}};

static const field *field_at(const char *at)
{
    for (size_t i = 0; *at == '{' && i < PXF_COUNT(fields); i++)
        if (strncmp(at, fields[i].spelling, strlen(fields[i].spelling)) == 0)
            return &fields[i];
    return NULL;
}

/* A field, or else characters. */
typedef struct text_part {
    const field *field;
    const char *start, *next;
    size_t length;
} text_part;

static text_part part_at(const char *at)
{
    const field *found = field_at(at);
    if (found)
        return (text_part){.field = found, .next = at + strlen(found->spelling)};
    found = *at == '{' ? field_at(at + 1) : NULL;
    const size_t length = found ? strlen(found->spelling) : 0;
    if (found && at[length + 1] == '}')
        return (text_part){.start = at + 1, .next = at + length + 2, .length = length};
    const size_t plain = 1 + strcspn(at + 1, "{");
    return (text_part){.start = at, .next = at + plain, .length = plain};
}

uint32_t pxf_text_fields_uses(const char *string)
{
    uint32_t uses = 0;
    while (*string) {
        const text_part one = part_at(string);
        uses |= one.field ? one.field->uses : 0;
        string = one.next;
    }
    return uses;
}

void pxf_text_fields_fill(const char *string, const pxf_lowering *lowering, pxf_text *filled)
{
    while (*string) {
        const text_part one = part_at(string);
        if (one.field)
            one.field->write(lowering, filled);
        else
            pxf_text_append(filled, one.start, one.length);
        string = one.next;
    }
}

#include "formats/radiance_header.h"

#include "formats/aspect.h"
#include "formats/comments.h"
#include "formats/cursor.h"
#include "formats/place.h"

#include <math.h>
#include <string.h>

/* The reader that many programs have copied takes lines of 128 bytes. */
enum { LONGEST_COMMENT = 120 };

typedef struct header_lines {
    pxf_text line, comment;
    double aspect; /* a pixel's height over its width; each line that gives it multiplies it */
} header_lines;

/* What follows the name, or NULL if the line sets another variable. */
static const char *value_of(const char *line, const char *name)
{
    size_t length = strlen(name);
    return strncmp(line, name, length) == 0 && line[length] == '=' ? line + length + 1 : NULL;
}

static void read_primaries(const char *numbers, pxf_metadata *metadata)
{
    pxf_chromaticities all;
    double *const points[] = {all.red, all.green, all.blue, all.white};
    for (size_t i = 0; i < 2 * PXF_COUNT(points); i++)
        if (!isfinite(points[i / 2][i % 2] = pxf_number_parse(numbers, &numbers)))
            return;
    metadata->chromaticities = all;
}

/* A variable, or a command that made the picture. */
static pxf_status list_line(pxf_reader *reader, const pxf_text *line, pxf_error *error)
{
    const char *text = line->data;
    size_t name = strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_");
    bool scales = value_of(text, "EXPOSURE") || value_of(text, "COLORCORR");
    pxf_part part = {.kind = PXF_PART_TAG,
                     .false_by = scales                   ? PXF_CHANGE_VALUES
                                 : value_of(text, "VIEW") ? PXF_CHANGE_FRAMING
                                                          : 0,
                     .home = "hdr"};
    PXF_TRY(pxf_reader_keep(reader, text, line->length, &part.data, error));
    if (name > 0 && text[name] == '=') {
        part.key = pxf_arena_string(&reader->arena, text, name);
        PXF_READER_LIST(reader, part, "the variable %.*s", (int)name, text);
    } else {
        PXF_READER_LIST(reader, part, "the commands that made it");
    }
    return PXF_OK;
}

static pxf_status read_line(pxf_reader *reader, header_lines *all, pxf_error *error)
{
    const char *line = all->line.data, *value;
    if (value_of(line, "FORMAT") && !strstr(line, "32-bit_rle_rgbe"))
        return pxf_fail_format(error, "Radiance pictures are supported in RGBE only, not XYZE");
    if (value_of(line, "FORMAT") || strncmp(line, "#?", 2) == 0)
        return PXF_OK;
    if (line[0] == '#')
        pxf_comment_add_line(&all->comment, &all->line);
    else if ((value = value_of(line, "PRIMARIES")))
        read_primaries(value, &reader->info.metadata);
    else if ((value = value_of(line, "PIXASPECT")))
        all->aspect *= pxf_number_parse(value, &value);
    else if (!((value = value_of(line, "EXPOSURE")) || (value = value_of(line, "GAMMA"))) ||
             pxf_number_parse(value, &value) != 1)
        return list_line(reader, &all->line, error);
    return PXF_OK;
}

static pxf_status read_lines(pxf_reader *reader, header_lines *all, pxf_error *error)
{
    for (pxf_text *line = &all->line;; pxf_text_free(line)) {
        pxf_cursor cursor = {.input = reader->input, .error = error};
        pxf_cursor_until(&cursor, "\n", line);
        PXF_TRY(pxf_cursor_end(&cursor));
        while (line->length > 0 && line->data[line->length - 1] == '\r')
            line->data[--line->length] = '\0';
        if (line->length == 0)
            return pxf_comment_list_lines(reader, &all->comment, "hdr", error);
        PXF_TRY(read_line(reader, all, error));
    }
}

pxf_status pxf_radiance_read_header(pxf_reader *reader, pxf_error *error)
{
    header_lines all = {.aspect = 1};
    pxf_status status = read_lines(reader, &all, error);
    if (all.aspect > 0)
        pxf_aspect_list(reader, 1 / all.aspect);
    pxf_text_free(&all.line);
    pxf_text_free(&all.comment);
    return status;
}

static void print_lines(const pxf_writer *writer, pxf_text *head)
{
    const pxf_inventory *inventory = &writer->metadata.inventory;
    for (pxf_part *part = NULL; (part = pxf_inventory_next(inventory, "hdr", part));) {
        if (part->kind != PXF_PART_TAG)
            continue;
        bool tells_place =
            part->key && (pxf_key_tells_place(part->key) || strcmp(part->key, "LATLONG") == 0);
        part->fate = writer->options.strip_gps && tells_place ? PXF_PART_WAIVED : PXF_PART_KEPT;
        if (part->fate == PXF_PART_KEPT) {
            pxf_text_append(head, (const char *)part->data.data, part->data.size);
            pxf_text_add(head, "\n");
        }
    }
}

pxf_status pxf_radiance_write_header(pxf_writer *writer, pxf_error *error)
{
    const pxf_chromaticities *all = &writer->metadata.chromaticities;
    double aspect = pxf_aspect_take(writer);
    pxf_text head = {0};
    pxf_text_add(&head, "#?RADIANCE\n");
    pxf_comments_print(writer, "hdr", LONGEST_COMMENT, &head);
    print_lines(writer, &head);
    if (pxf_chromaticities_known(all))
        pxf_text_printf(&head, "PRIMARIES=%g %g %g %g %g %g %g %g\n", all->red[0], all->red[1],
                        all->green[0], all->green[1], all->blue[0], all->blue[1], all->white[0],
                        all->white[1]);
    if (aspect != 1)
        pxf_text_printf(&head, "PIXASPECT=%g\n", 1 / aspect);
    pxf_text_printf(&head, "FORMAT=32-bit_rle_rgbe\n\n-Y %d +X %d\n", writer->shape.height,
                    writer->shape.width);
    return pxf_header_write(writer, &head, error);
}

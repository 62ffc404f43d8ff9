#include "video/boxes.h"

#include "formats/bytes.h"

/* A fragmented file has two boxes for each fragment, and nothing of note among them. */
enum { MOST_BOXES = 4096, TYPE_BYTES = 4 };

typedef struct iso_box {
    int64_t body, end;
    char type[TYPE_BYTES + 1]; /* with @ for QuickTime's copyright sign */
} iso_box;

typedef struct box_walk {
    const pxf_input *input;
    pxf_inventory *inventory;
    pxf_arena *arena;
    int32_t boxes;
} box_walk;

/* The file, its movie, and the movie's user data: each is a box of the one before. */
static const struct box_level {
    const char *known; /* what the demuxer reads, or what holds nothing */
    const char *inner;
    pxf_part_kind kind;
} levels[] = {
    {"ftyp mdat free skip wide pnot moof mfra sidx ssix styp pdin prft", "moov", PXF_PART_UNKNOWN},
    {"mvhd trak mvex meta iods cmov free skip wide", "udta", PXF_PART_TAG},
    {"meta chpl loci XMP_ hnti hinf cprt gnre free skip wide WLOC SelO AllF @nam @ART @aut @alb "
     "@day @cmt @inf @gen @cpy @des @key @wrt @com @too @swr @enc @xyz @mak @mod @dir @prd @lyr",
     "", PXF_PART_TAG},
};

/* False if no box starts there. One that is cut short ends at `end`. */
static bool read_box(const pxf_input *input, int64_t at, int64_t end, iso_box *box)
{
    uint8_t head[16];
    if (end - at < 8 || pxf_input_read_at(input, at, head, 8, NULL) != PXF_OK)
        return false;
    uint64_t size = pxf_get_be(head, 4);
    box->body = at + (size == 1 ? 16 : 8);
    if (box->body > end || (size == 1 && pxf_input_read_at(input, at, head, 16, NULL) != PXF_OK))
        return false;
    size = size == 1 ? pxf_get_number(head + 8, 8, true) : size ? size : UINT64_MAX;
    box->end = at + (int64_t)PXF_MIN(size, (uint64_t)(end - at));
    for (int i = 0; i < TYPE_BYTES; i++) {
        uint8_t letter = head[4 + i] == 0xa9 ? '@' : head[4 + i];
        if (letter < ' ' || letter > '~')
            return false;
        box->type[i] = (char)letter;
    }
    box->type[TYPE_BYTES] = '\0';
    return box->end >= box->body;
}

static bool is_known(const struct box_level *level, const char *type)
{
    for (size_t at = 0; at < strlen(level->known); at += TYPE_BYTES + 1)
        if (memcmp(level->known + at, type, TYPE_BYTES) == 0)
            return true;
    return false;
}

/* The demuxer does read XMP. */
static bool is_xmp(const pxf_input *input, const iso_box *box)
{
    uint8_t id[4];
    return strcmp(box->type, "uuid") == 0 &&
           pxf_input_read_at(input, box->body, id, sizeof id, NULL) == PXF_OK &&
           memcmp(id, "\xbe\x7a\xcf\xcb", sizeof id) == 0;
}

/* Lists the boxes within `outer`, and makes that the inner box, or empty. Returns where they end.
 */
static int64_t list_level(box_walk *self, const struct box_level *level, iso_box *outer)
{
    int64_t at = outer->body, end = outer->end;
    *outer = (iso_box){0};
    for (iso_box box; read_box(self->input, at, end, &box); at = box.end) {
        if (++self->boxes > MOST_BOXES)
            return end;
        bool describes = strcmp(box.type, "meta") == 0 || strcmp(box.type, "uuid") == 0;
        if (strcmp(box.type, level->inner) == 0)
            *outer = box;
        else if (box.end > box.body && !is_known(level, box.type) && !is_xmp(self->input, &box))
            pxf_inventory_add(self->inventory, self->arena,
                              (pxf_part){.kind = describes ? PXF_PART_TAG : level->kind},
                              "the box '%s'", box.type);
    }
    return at;
}

void pxf_boxes_list(const pxf_input *input, pxf_inventory *inventory, pxf_arena *arena)
{
    enum { PADDING = 16 };
    box_walk self = {input, inventory, arena, 0};
    iso_box within = {.end = pxf_input_size(input)};
    if (pxf_input_size(input) - list_level(&self, &levels[0], &within) > PADDING)
        pxf_inventory_add(inventory, arena, (pxf_part){.kind = PXF_PART_UNKNOWN},
                          "data after the last box");
    for (size_t i = 1; i < PXF_COUNT(levels); i++) {
        self.boxes = 0;
        list_level(&self, &levels[i], &within);
    }
}

/* What a file holds beyond the rows that its reader hands out, and what becomes of it.
 *
 * A reader lists every part, also those that it does not understand. A writer inherits the list,
 * with the parts that the job's change has made false struck out, and marks those that it writes.
 * Whatever is then unmarked is lost: see job/losses.h. */
#ifndef PXF_FORMATS_INVENTORY_H
#define PXF_FORMATS_INVENTORY_H

#include "base/arena.h"
#include "base/change.h"
#include "base/text.h"

typedef struct pxf_blob {
    const uint8_t *data;
    size_t size;
} pxf_blob;

/* Moves the text's bytes into the arena, and frees it. Check the arena for failure. */
pxf_blob pxf_blob_of_text(pxf_text *text, pxf_arena *arena);

typedef enum pxf_part_kind {
    /* Content, which cannot be made again. An original is not replaced at its cost. */
    PXF_PART_UNKNOWN,   /* might be anything */
    PXF_PART_PAGES,     /* the file's other pages or frames; pxf_reader_open lists them */
    PXF_PART_BAND,      /* alpha, an ink, a depth or infrared channel */
    PXF_PART_PICTURE,   /* a gain map, a layer, a stereo view, a clip */
    PXF_PART_PRECISION, /* bits or range that the rows or the output lack */
    PXF_PART_TRACK,     /* sound, subtitles, an attachment */

    /* Metadata, which `strip` drops. pxf_reader_open lists these five from pxf_metadata. */
    PXF_PART_ICC,
    PXF_PART_CICP,
    PXF_PART_EXIF,
    PXF_PART_XMP,
    PXF_PART_RESOLUTION,

    PXF_PART_IPTC,    /* `data` is IIM records */
    PXF_PART_TEXT,    /* `key` and `data` are UTF-8; a plain comment has no key */
    PXF_PART_PREVIEW, /* a smaller copy of the picture */
    PXF_PART_TAG,     /* any other metadata */
} pxf_part_kind;

static inline bool pxf_part_is_content(pxf_part_kind kind)
{
    return kind <= PXF_PART_TRACK;
}

typedef enum pxf_part_fate {
    PXF_PART_HELD,   /* true, and not written so far */
    PXF_PART_FALSE,  /* the change has made it so, and no writer may take it */
    PXF_PART_KEPT,   /* written, or applied to the pixels */
    PXF_PART_WAIVED, /* the user asked to be rid of it */
} pxf_part_fate;

typedef struct pxf_part {
    pxf_part_kind kind;
    const char *name;  /* for a list in a notice: "a gain map", "IPTC", "the chunk 'prVt'" */
    uint32_t false_by; /* PXF_CHANGE_ bits */
    /* Optional, and called only if one of those applies: mends `data`, or returns false. */
    bool (*update)(struct pxf_part *part, const pxf_change *change, pxf_arena *arena);

    /* For a writer. `home` is the one format that understands `data`; NULL if its kind tells. */
    const char *home;
    const char *key;
    uint32_t code; /* the home's own: a marker, a chunk's type, a tag */
    pxf_blob data; /* not copied: it lives as long as the reader */

    pxf_part_fate fate;
} pxf_part;

/* Beyond this many, one part of the kind UNKNOWN stands for all further ones. */
enum { PXF_MAX_PARTS = 4096 };

/* Zeroed means empty. Its memory is in the arena of the calls that fill it. */
typedef struct pxf_inventory {
    pxf_part *parts;
    int32_t count;
    int32_t inherited; /* in a writer's: so many of the first parts are the reader's first */
} pxf_inventory;

/* Adds `part` under a name that is formatted and copied. Check the arena for failure. A writer may
 * add what it finds to be lost, such as a field inside XMP, as PXF_PART_HELD or PXF_PART_FALSE. */
void pxf_inventory_add(pxf_inventory *inventory, pxf_arena *arena, pxf_part part, const char *name,
                       ...) PXF_PRINTF(4, 5);

/* A writer's copy of `held`, whose parts are updated or struck out. `strip` waives the metadata,
 * and withholds unknown parts from the writer. Check the arena for failure. */
pxf_inventory pxf_inventory_inherit(const pxf_inventory *held, const pxf_change *change, bool strip,
                                    pxf_arena *arena);

/* The first part after `previous`, which may be NULL, that is still to be written and whose `home`
 * is the given one, or NULL in both. A writer that takes it sets its fate to PXF_PART_KEPT. */
pxf_part *pxf_inventory_next(const pxf_inventory *inventory, const char *home,
                             const pxf_part *previous);

/* The same among those that are marked, for a writer that marks them before it can write them. */
pxf_part *pxf_inventory_next_kept(const pxf_inventory *inventory, const char *home,
                                  const pxf_part *previous);

/* Gives a fate to every part of a kind that is still held. */
void pxf_inventory_settle(const pxf_inventory *inventory, pxf_part_kind kind, pxf_part_fate fate);

#endif

/* The properties of an XMP packet, however they are spelled: as attributes or as elements, and
 * under any prefix. A key is a name with its namespace's usual prefix, such as "tiff:Orientation".
 * Every function takes NULL for a node, and then finds or does nothing. */
#ifndef PXF_FORMATS_XMP_TREE_H
#define PXF_FORMATS_XMP_TREE_H

#include "formats/xml.h"

/* Check the arena for failure. */
typedef struct pxf_xmp {
    const pxf_xml_engine *engine;
    pxf_arena *arena;
    pxf_xml_node *root;
    bool edited;
} pxf_xmp;

/* False if the packet cannot be read. An empty one gives a tree without properties. JPEG's
 * `extension`, if any, is merged in. */
bool pxf_xmp_open(pxf_xmp *xmp, pxf_blob packet, pxf_blob extension, pxf_arena *arena);

/* `keys` are parted by spaces. A star in one stands for any text. */
bool pxf_xmp_matches(const pxf_xml_node *node, const char *keys);
const char *pxf_xmp_local_name(const pxf_xml_node *node);

/* The node after `node` in a walk through everything below `scope`, which starts at `scope`. */
pxf_xml_node *pxf_xmp_next(const pxf_xml_node *scope, const pxf_xml_node *node);

/* A property of the root, or a field of a structure. */
pxf_xml_node *pxf_xmp_field(const pxf_xml_node *scope, const char *keys);

/* The item of an array after `previous`, which may be NULL. */
pxf_xml_node *pxf_xmp_item(const pxf_xml_node *array, const pxf_xml_node *previous);

/* "" if it has none. */
const char *pxf_xmp_value(const pxf_xml_node *node);

/* Of a decimal number or a fraction; else NaN. */
double pxf_xmp_number(const pxf_xml_node *node);

void pxf_xmp_set(pxf_xmp *xmp, pxf_xml_node *node, const char *format, ...) PXF_PRINTF(3, 4);
void pxf_xmp_remove(pxf_xmp *xmp, pxf_xml_node *node);

/* Removes the matching nodes at any depth. False if there were none. */
bool pxf_xmp_remove_all(pxf_xmp *xmp, const char *keys);

typedef enum pxf_xmp_form { PXF_XMP_TEXT, PXF_XMP_ALT, PXF_XMP_BAG, PXF_XMP_SEQ } pxf_xmp_form;

/* Makes a property hold the value, adding it to a bag or sequence. False if the property has room
 * for one value only and holds another. */
bool pxf_xmp_add(pxf_xmp *xmp, const char *key, pxf_xmp_form form, const char *value);

pxf_blob pxf_xmp_write(const pxf_xmp *xmp);

/* Any XML that was opened as a tree, after `prologue` and with no packet around it. */
pxf_blob pxf_xmp_write_plain(const pxf_xmp *xmp, const char *prologue);

/* A packet of at most `limit` bytes, whose largest properties are in the extension with the digest
 * `guid`. Empty if no such packet exists. */
pxf_blob pxf_xmp_split(pxf_xmp *xmp, size_t limit, pxf_blob *extension, char guid[33]);

#endif

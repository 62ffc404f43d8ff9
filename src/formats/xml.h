/* An XML document as a tree, with no more of XML than XMP uses. */
#ifndef PXF_FORMATS_XML_H
#define PXF_FORMATS_XML_H

#include "formats/inventory.h"

/* An element, or an attribute, which is a child of its element. The strings are UTF-8. */
typedef struct pxf_xml_node {
    const char *name;  /* with its prefix, as written */
    const char *uri;   /* of its namespace; NULL if the prefix is not declared */
    const char *value; /* of an attribute, or the text of an element that holds no elements */
    struct pxf_xml_node *parent, *first, *last, *next;
    bool attribute;
    bool removed; /* walks pass over it */
} pxf_xml_node;

static inline void pxf_xml_adopt(pxf_xml_node *parent, pxf_xml_node *child)
{
    *(parent->last ? &parent->last->next : &parent->first) = child;
    parent->last = child;
    child->parent = parent;
    child->next = NULL;
}

/* What the module over expat and libmd supplies. */
typedef struct pxf_xml_engine {
    /* The root element; NULL if the text is ill-formed, has a DOCTYPE or is past the limits. */
    pxf_xml_node *(*parse)(pxf_blob text, pxf_arena *arena);
    /* MD5, in upper-case hexadecimal. */
    void (*digest)(pxf_blob bytes, char digits[33]);
} pxf_xml_engine;

__attribute__((visibility("default"))) const pxf_xml_engine *pxf_module_xml(void);

#endif

/* From a tree to XMP's text, in one packet or in JPEG's two. */
#include "base/text.h"
#include "formats/xmp_tree.h"

#include <string.h>

/* Properties with at least `least` and fewer than `beyond` bytes of names and values are written.
 */
typedef struct size_range {
    size_t least, beyond;
} size_range;

static const size_range EVERYTHING = {0, SIZE_MAX};

static void write_escaped(pxf_text *out, const char *text, bool attribute)
{
    for (const char *plain = text;; text++) {
        unsigned char c = (unsigned char)*text;
        bool space = c == '\t' || c == '\n';
        if (!strchr(attribute ? "&<>\"" : "&<>", c) && (c >= ' ' || (space && !attribute)))
            continue;
        pxf_text_append(out, plain, (size_t)(text - plain));
        plain = text + 1;
        if (c == '\0')
            return;
        if (c >= ' ')
            pxf_text_add(out, c == '&'   ? "&amp;"
                              : c == '<' ? "&lt;"
                              : c == '>' ? "&gt;"
                                         : "&quot;");
        else if (space || c == '\r')
            pxf_text_printf(out, "&#x%X;", c);
        else /* XML has no way to write the other control characters. */
            pxf_text_add(out, " ");
    }
}

/* Programs take a namespace's declaration for a sign of its properties, such as a gain map's. */
static bool is_idle_declaration(const pxf_xml_node *node)
{
    if (strncmp(node->name, "xmlns:", 6) != 0)
        return false;
    const char *prefix = pxf_xmp_local_name(node);
    size_t length = strlen(prefix);
    for (const pxf_xml_node *user = node->parent; user; user = pxf_xmp_next(node->parent, user))
        if (strncmp(user->name, prefix, length) == 0 && user->name[length] == ':')
            return false;
    return true;
}

static bool is_selected(const pxf_xml_node *node, size_range wanted)
{
    const pxf_xml_node *above = node->parent ? node->parent->parent : NULL;
    if (node->removed || is_idle_declaration(node))
        return false;
    if ((wanted.least == 0 && wanted.beyond == SIZE_MAX) || !pxf_xmp_matches(above, "rdf:RDF") ||
        strncmp(node->name, "xmlns", 5) == 0 || pxf_xmp_matches(node, "rdf:about"))
        return true;
    if (pxf_xmp_matches(node, "xmpNote:HasExtendedXMP"))
        return wanted.least == 0;
    size_t size = 0;
    for (const pxf_xml_node *inner = node; inner; inner = pxf_xmp_next(node, inner))
        size += strlen(inner->name) + (inner->value ? strlen(inner->value) : 0);
    return size >= wanted.least && size < wanted.beyond;
}

static void write_element(pxf_text *out, const pxf_xml_node *element, int depth, size_range wanted)
{
    bool nested = false;
    pxf_text_printf(out, "%*s<%s", depth, "", element->name);
    for (const pxf_xml_node *node = element->first; node; node = node->next)
        if (node->attribute && is_selected(node, wanted)) {
            pxf_text_printf(out, " %s=\"", node->name);
            write_escaped(out, node->value, true);
            pxf_text_add(out, "\"");
        }
    for (const pxf_xml_node *node = element->first; node; node = node->next)
        if (!node->attribute && is_selected(node, wanted)) {
            pxf_text_add(out, nested ? "" : ">\n");
            nested = true;
            write_element(out, node, depth + 1, wanted);
        }
    if (nested) {
        pxf_text_printf(out, "%*s</%s>\n", depth, "", element->name);
    } else if (element->value && element->value[0]) {
        pxf_text_add(out, ">");
        write_escaped(out, element->value, false);
        pxf_text_printf(out, "</%s>\n", element->name);
    } else {
        pxf_text_add(out, "/>\n");
    }
}

/* Empty if it would be longer than `limit`. The extension is no packet, and has no wrapper. */
static pxf_blob write_document(const pxf_xmp *xmp, size_range wanted, size_t limit)
{
    pxf_text out = {0};
    if (wanted.least == 0)
        pxf_text_add(&out, "<?xpacket begin=\"\xef\xbb\xbf\" id=\"W5M0MpCehiHzreSzNTczkc9d\"?>\n");
    write_element(&out, xmp->root, 0, wanted);
    if (wanted.least == 0)
        pxf_text_add(&out, "<?xpacket end=\"w\"?>");
    if (out.length > limit)
        out.length = 0;
    return pxf_blob_of_text(&out, xmp->arena);
}

pxf_blob pxf_xmp_write(const pxf_xmp *xmp)
{
    return write_document(xmp, EVERYTHING, SIZE_MAX);
}

pxf_blob pxf_xmp_write_plain(const pxf_xmp *xmp, const char *prologue)
{
    pxf_text out = {0};
    pxf_text_add(&out, prologue);
    write_element(&out, xmp->root, 0, EVERYTHING);
    return pxf_blob_of_text(&out, xmp->arena);
}

pxf_blob pxf_xmp_split(pxf_xmp *xmp, size_t limit, pxf_blob *extension, char guid[33])
{
    static const char key[] = "xmpNote:HasExtendedXMP";
    pxf_blob whole = write_document(xmp, EVERYTHING, limit);
    if (whole.size > 0 || !pxf_xmp_add(xmp, key, PXF_XMP_TEXT, "00000000000000000000000000000000"))
        return whole;
    for (size_t large = limit; large > 0; large /= 4) {
        if (write_document(xmp, (size_range){0, large}, limit).size == 0)
            continue;
        *extension = write_document(xmp, (size_range){large, SIZE_MAX}, SIZE_MAX);
        xmp->engine->digest(*extension, guid);
        pxf_xmp_set(xmp, pxf_xmp_field(xmp->root, key), "%s", guid);
        return write_document(xmp, (size_range){0, large}, limit);
    }
    return (pxf_blob){0};
}

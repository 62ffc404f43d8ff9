#include "formats/xmp_tree.h"

#include "base/system.h"

#include <assert.h>
#include <math.h>
#include <string.h>

#define RDF_URI "http://www.w3.org/1999/02/22-rdf-syntax-ns#"

/* The namespaces that some rule names. */
static const struct {
    const char *prefix, *uri;
} NAMESPACES[] = {
    {"rdf", RDF_URI},
    {"x", "adobe:ns:meta/"},
    {"dc", "http://purl.org/dc/elements/1.1/"},
    {"xmp", "http://ns.adobe.com/xap/1.0/"},
    {"xmpRights", "http://ns.adobe.com/xap/1.0/rights/"},
    {"xmpNote", "http://ns.adobe.com/xmp/note/"},
    {"stDim", "http://ns.adobe.com/xap/1.0/sType/Dimensions#"},
    {"stArea", "http://ns.adobe.com/xmp/sType/Area#"},
    {"tiff", "http://ns.adobe.com/tiff/1.0/"},
    {"exif", "http://ns.adobe.com/exif/1.0/"},
    {"exifEX", "http://cipa.jp/exif/1.0/"},
    {"photoshop", "http://ns.adobe.com/photoshop/1.0/"},
    {"crs", "http://ns.adobe.com/camera-raw-settings/1.0/"},
    {"hdrgm", "http://ns.adobe.com/hdr-gain-map/1.0/"},
    {"Iptc4xmpCore", "http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/"},
    {"Iptc4xmpExt", "http://iptc.org/std/Iptc4xmpExt/2008-02-29/"},
    {"mwg-rs", "http://www.metadataworkinggroup.com/schemas/regions/"},
    {"MP", "http://ns.microsoft.com/photo/1.2/"},
    {"MPRI", "http://ns.microsoft.com/photo/1.2/t/RegionInfo#"},
    {"MPReg", "http://ns.microsoft.com/photo/1.2/t/Region#"},
    {"acdsee-rs", "http://ns.acdsee.com/regions/"},
    {"HDRGainMap", "http://ns.apple.com/HDRGainMap/1.0/"},
    {"GPano", "http://ns.google.com/photos/1.0/panorama/"},
    {"GCamera", "http://ns.google.com/photos/1.0/camera/"},
    {"GDepth", "http://ns.google.com/photos/1.0/depthmap/"},
    {"GFocus", "http://ns.google.com/photos/1.0/focus/"},
    {"GImage", "http://ns.google.com/photos/1.0/image/"},
    {"GAudio", "http://ns.google.com/photos/1.0/audio/"},
    {"Container", "http://ns.google.com/photos/1.0/container/"},
    {"Item", "http://ns.google.com/photos/1.0/container/item/"},
    {"Device", "http://ns.google.com/photos/dd/1.0/device/"},
};

/* The nodes that only wrap properties. */
static const char WRAPPERS[] = "x:xmpmeta x:xapmeta rdf:RDF rdf:Description";

static const char *uri_of(const char *key)
{
    size_t length = strcspn(key, ":");
    for (size_t i = 0; i < PXF_COUNT(NAMESPACES); i++)
        if (strncmp(NAMESPACES[i].prefix, key, length) == 0 && !NAMESPACES[i].prefix[length])
            return NAMESPACES[i].uri;
    return NULL;
}

const char *pxf_xmp_local_name(const pxf_xml_node *node)
{
    const char *colon = strchr(node->name, ':');
    return colon ? colon + 1 : node->name;
}

static bool matches_name(const char *name, const char *pattern, size_t length)
{
    const char *star = memchr(pattern, '*', length);
    size_t size = strlen(name), head = star ? (size_t)(star - pattern) : length;
    size_t tail = star ? length - head - 1 : 0;
    return (star ? size >= head + tail : size == length) && memcmp(name, pattern, head) == 0 &&
           memcmp(name + size - tail, pattern + length - tail, tail) == 0;
}

bool pxf_xmp_matches(const pxf_xml_node *node, const char *keys)
{
    if (!node || node->removed)
        return false;
    const char *local = pxf_xmp_local_name(node);
    for (size_t length; *keys; keys += length + (keys[length] == ' ')) {
        length = strcspn(keys, " ");
        size_t prefix = strcspn(keys, ":") + 1;
        if (!matches_name(local, keys + prefix, length - prefix))
            continue;
        const char *uri = uri_of(keys);
        if (node->uri && uri ? strcmp(node->uri, uri) == 0 : strncmp(node->name, keys, prefix) == 0)
            return true;
    }
    return false;
}

pxf_xml_node *pxf_xmp_next(const pxf_xml_node *scope, const pxf_xml_node *node)
{
    pxf_xml_node *next = NULL;
    for (; node && (!next || next->removed); node = next) {
        next = node->removed ? NULL : node->first;
        for (; !next && node != scope; node = node->parent)
            next = node->next;
    }
    return next;
}

pxf_xml_node *pxf_xmp_field(const pxf_xml_node *scope, const char *keys)
{
    for (pxf_xml_node *node = scope ? scope->first : NULL; node; node = node->next) {
        if (pxf_xmp_matches(node, keys))
            return node;
        pxf_xml_node *inner = pxf_xmp_matches(node, WRAPPERS) ? pxf_xmp_field(node, keys) : NULL;
        if (inner)
            return inner;
    }
    return NULL;
}

static pxf_xml_node *list_of(const pxf_xml_node *array)
{
    return pxf_xmp_field(array, "rdf:Bag rdf:Seq rdf:Alt");
}

pxf_xml_node *pxf_xmp_item(const pxf_xml_node *array, const pxf_xml_node *previous)
{
    const pxf_xml_node *list = previous ? NULL : list_of(array);
    pxf_xml_node *item = previous ? previous->next : list ? list->first : NULL;
    while (item && !pxf_xmp_matches(item, "rdf:li"))
        item = item->next;
    return item;
}

const char *pxf_xmp_value(const pxf_xml_node *node)
{
    /* A property with qualifiers holds its value one level down. */
    const pxf_xml_node *inner = pxf_xmp_field(node, "rdf:value");
    node = inner ? inner : node;
    return node && node->value ? node->value : "";
}

double pxf_xmp_number(const pxf_xml_node *node)
{
    const char *text = pxf_xmp_value(node), *end;
    double number = pxf_number_parse(text, &end);
    if (*end == '/')
        number /= pxf_number_parse(end + 1, &end);
    return end != text && isfinite(number) ? number : NAN;
}

void pxf_xmp_set(pxf_xmp *xmp, pxf_xml_node *node, const char *format, ...)
{
    pxf_xml_node *inner = pxf_xmp_field(node, "rdf:value");
    node = inner ? inner : node;
    if (!node || !node->value)
        return;
    pxf_text text = {0};
    va_list arguments;
    va_start(arguments, format);
    pxf_text_vprintf(&text, format, arguments);
    va_end(arguments);
    xmp->arena->failed |= text.failed;
    if (strcmp(node->value, pxf_text_string(&text)) != 0) {
        const char *value = pxf_arena_string(xmp->arena, pxf_text_string(&text), text.length);
        node->value = value ? value : "";
        xmp->edited = true;
    }
    pxf_text_free(&text);
}

void pxf_xmp_remove(pxf_xmp *xmp, pxf_xml_node *node)
{
    if (node)
        node->removed = xmp->edited = true;
}

bool pxf_xmp_remove_all(pxf_xmp *xmp, const char *keys)
{
    bool found = false;
    for (pxf_xml_node *node = xmp->root; (node = pxf_xmp_next(xmp->root, node));)
        if (pxf_xmp_matches(node, keys)) {
            pxf_xmp_remove(xmp, node);
            found = true;
        }
    return found;
}

static pxf_xml_node *add_node(pxf_xmp *xmp, pxf_xml_node *parent, pxf_xml_node wanted)
{
    pxf_xml_node *node = parent ? pxf_arena_copy(xmp->arena, &wanted, 1, sizeof wanted) : NULL;
    if (node)
        pxf_xml_adopt(parent, node);
    xmp->edited = true;
    return node;
}

static pxf_xml_node *add_element(pxf_xmp *xmp, pxf_xml_node *parent, const char *key)
{
    return add_node(xmp, parent, (pxf_xml_node){.name = key, .uri = uri_of(key), .value = ""});
}

static void add_attribute(pxf_xmp *xmp, pxf_xml_node *parent, const char *name, const char *value)
{
    if (name)
        add_node(xmp, parent, (pxf_xml_node){.name = name, .value = value, .attribute = true});
}

static void declare(pxf_xmp *xmp, pxf_xml_node *element, const char *key)
{
    char name[32] = "xmlns:";
    size_t length = strcspn(key, ":"), start = strlen(name);
    assert(uri_of(key) && start + length < sizeof name);
    memcpy(name + start, key, length);
    add_attribute(xmp, element, pxf_arena_string(xmp->arena, name, start + length), uri_of(key));
}

static pxf_xml_node *find_rdf(const pxf_xmp *xmp)
{
    return pxf_xmp_matches(xmp->root, "rdf:RDF") ? xmp->root : pxf_xmp_field(xmp->root, "rdf:RDF");
}

/* The packet may use our prefixes for other namespaces, so a new property declares its own. */
static pxf_xml_node *add_property(pxf_xmp *xmp, const char *key)
{
    pxf_xml_node *rdf = find_rdf(xmp), *last = rdf ? rdf->last : NULL;
    bool ours = last && last->first && last->first->value == uri_of("rdf") && last->first->next &&
                last->first->next->value == uri_of(key);
    if (ours)
        return add_element(xmp, last, key);
    pxf_xml_node *description = add_element(xmp, rdf, "rdf:Description");
    declare(xmp, description, "rdf");
    declare(xmp, description, key);
    add_attribute(xmp, description, "rdf:about", pxf_xmp_value(pxf_xmp_field(rdf, "rdf:about")));
    return add_element(xmp, description, key);
}

bool pxf_xmp_add(pxf_xmp *xmp, const char *key, pxf_xmp_form form, const char *value)
{
    static const char *const lists[] = {
        [PXF_XMP_ALT] = "rdf:Alt", [PXF_XMP_BAG] = "rdf:Bag", [PXF_XMP_SEQ] = "rdf:Seq"};
    pxf_xml_node *property = pxf_xmp_field(xmp->root, key), *node;
    if (property) {
        for (node = property; node; node = pxf_xmp_next(property, node))
            if (node->value && strcmp(node->value, value) == 0)
                return true;
        pxf_xml_node *list = list_of(property);
        node = form == PXF_XMP_BAG || form == PXF_XMP_SEQ ? add_element(xmp, list, "rdf:li") : NULL;
        if (node && strncmp(list->name, "rdf:", 4) != 0)
            declare(xmp, node, "rdf");
    } else {
        node = add_property(xmp, key);
        if (form != PXF_XMP_TEXT)
            node = add_element(xmp, add_element(xmp, node, lists[form]), "rdf:li");
        if (form == PXF_XMP_ALT)
            add_attribute(xmp, node, "xml:lang", "x-default");
    }
    pxf_xmp_set(xmp, node, "%s", value);
    return node != NULL;
}

static bool has_attribute(const pxf_xml_node *element, const char *name)
{
    for (const pxf_xml_node *node = element->first; node; node = node->next)
        if (node->attribute && strcmp(node->name, name) == 0)
            return true;
    return false;
}

/* The extension's whole rdf:RDF would be a second one, so its descriptions move, each with the
 * declarations that it had from above. */
static bool merge(pxf_xmp *xmp, pxf_blob extension)
{
    enum { MAX_COPIED = 1 << 12 };
    const pxf_xmp other = {.root = xmp->engine->parse(extension, xmp->arena)};
    pxf_xml_node *from = find_rdf(&other), *to = find_rdf(xmp);
    if (!from || !to)
        return false;
    const pxf_xml_node *const above[] = {from, from->parent};
    int32_t copied = 0;
    for (pxf_xml_node *node = from->first, *next; node; node = next) {
        next = node->next;
        if (node->attribute)
            continue;
        for (size_t i = 0; i < PXF_COUNT(above) && above[i]; i++)
            for (const pxf_xml_node *a = above[i]->first; a && a->attribute; a = a->next) {
                if (++copied > MAX_COPIED)
                    return false;
                if (strncmp(a->name, "xmlns", 5) == 0 && !has_attribute(node, a->name))
                    add_attribute(xmp, node, a->name, a->value);
            }
        pxf_xml_adopt(to, node);
        xmp->edited = true;
    }
    return true;
}

bool pxf_xmp_open(pxf_xmp *xmp, pxf_blob packet, pxf_blob extension, pxf_arena *arena)
{
    static const char empty[] =
        "<x:xmpmeta xmlns:x='adobe:ns:meta/'><rdf:RDF xmlns:rdf='" RDF_URI "'/></x:xmpmeta>";
    const pxf_xml_engine *(*entry)(void);
    *xmp = (pxf_xmp){.arena = arena};
    if (pxf_module_open("xml", "pxf_module_xml", "", &entry, NULL) != PXF_OK)
        return false;
    xmp->engine = entry();
    if (packet.size == 0)
        packet = (pxf_blob){(const uint8_t *)empty, sizeof empty - 1};
    xmp->root = xmp->engine->parse(packet, arena);
    if (!xmp->root || (extension.size > 0 && !merge(xmp, extension)))
        return false;
    pxf_xmp_remove_all(xmp, "xmpNote:HasExtendedXMP");
    return true;
}

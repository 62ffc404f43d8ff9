/* XML by expat. Prefixes are resolved here, as expat would refuse one that is not declared. */
#include "formats/xml.h"

#include "base/text.h"

#include <expat.h>
#include <limits.h>
#include <md5.h>
#include <stdio.h>
#include <string.h>

enum { MAX_DEPTH = 64, MAX_DECLARATIONS = 512, MAX_NODES = 1 << 20 };

typedef struct builder {
    XML_Parser parser;
    pxf_arena *arena;
    pxf_xml_node document, *current;
    pxf_text text;
    bool is_leaf, finished;
    int32_t depth, nodes;
    const pxf_xml_node *declarations[MAX_DECLARATIONS]; /* in scope, the innermost last */
    int32_t declared;
} builder;

static bool is_declaration(const char *name)
{
    return strncmp(name, "xmlns", 5) == 0 && (name[5] == ':' || name[5] == '\0');
}

static void resolve(const builder *b, pxf_xml_node *node)
{
    const char *colon = strchr(node->name, ':');
    size_t length = colon ? (size_t)(colon - node->name) : 0;
    if (!colon && node->attribute)
        return;
    for (int32_t i = b->declared; i-- > 0 && !node->uri;) {
        const char *prefix = b->declarations[i]->name + strlen("xmlns");
        prefix += *prefix == ':';
        if (strncmp(prefix, node->name, length) == 0 && prefix[length] == '\0')
            node->uri = b->declarations[i]->value;
    }
}

static pxf_xml_node *add_node(builder *b, pxf_xml_node *parent, const char *name, const char *value)
{
    pxf_xml_node *node = pxf_arena_alloc(b->arena, 1, sizeof *node);
    if (!node || ++b->nodes > MAX_NODES)
        return NULL;
    node->name = pxf_arena_string(b->arena, name, strlen(name));
    node->value = value ? pxf_arena_string(b->arena, value, strlen(value)) : NULL;
    node->attribute = value != NULL;
    pxf_xml_adopt(parent, node);
    return b->arena->failed ? NULL : node;
}

static bool open_element(builder *b, const char *name, const char **attributes)
{
    pxf_xml_node *element = add_node(b, b->current, name, NULL);
    if (!element || ++b->depth > MAX_DEPTH)
        return false;
    for (; *attributes; attributes += 2) {
        const pxf_xml_node *attribute = add_node(b, element, attributes[0], attributes[1]);
        if (!attribute || b->declared == MAX_DECLARATIONS)
            return false;
        if (is_declaration(attribute->name))
            b->declarations[b->declared++] = attribute;
    }
    resolve(b, element);
    for (pxf_xml_node *attribute = element->first; attribute; attribute = attribute->next)
        resolve(b, attribute);
    b->current = element;
    b->is_leaf = true;
    b->text.length = 0;
    return true;
}

/* Expat may call a handler once more after it was told to stop. */
static void stop(builder *b)
{
    XML_SetElementHandler(b->parser, NULL, NULL);
    XML_StopParser(b->parser, XML_FALSE);
}

static void on_start(void *user, const char *name, const char **attributes)
{
    if (!open_element(user, name, attributes))
        stop(user);
}

static void on_end(void *user, const char *name)
{
    (void)name;
    builder *b = user;
    if (b->is_leaf)
        b->current->value = pxf_arena_string(b->arena, pxf_text_string(&b->text), b->text.length);
    while (b->declared > 0 && b->declarations[b->declared - 1]->parent == b->current)
        b->declared--;
    b->is_leaf = false;
    b->current = b->current->parent;
    /* Files pad the packet with anything, so what follows the root is not read. */
    b->finished = --b->depth == 0;
    if (b->finished)
        stop(b);
}

static void on_text(void *user, const char *text, int length)
{
    builder *b = user;
    if (b->is_leaf)
        pxf_text_append(&b->text, text, (size_t)length);
}

static void on_doctype(void *user, const char *name, const char *system, const char *public,
                       int internal)
{
    (void)name, (void)system, (void)public, (void)internal;
    stop(user);
}

static pxf_xml_node *parse(pxf_blob text, pxf_arena *arena)
{
    builder b = {.parser = text.size <= INT_MAX ? XML_ParserCreate(NULL) : NULL, .arena = arena};
    if (!b.parser)
        return NULL;
    b.current = &b.document;
    XML_SetUserData(b.parser, &b);
    XML_SetElementHandler(b.parser, on_start, on_end);
    XML_SetCharacterDataHandler(b.parser, on_text);
    XML_SetStartDoctypeDeclHandler(b.parser, on_doctype);
    XML_Parse(b.parser, (const char *)text.data, (int)text.size, XML_TRUE);
    XML_ParserFree(b.parser);
    arena->failed |= b.text.failed;
    pxf_text_free(&b.text);
    if (!b.finished || arena->failed)
        return NULL;
    b.document.first->parent = NULL;
    return b.document.first;
}

static void digest(pxf_blob bytes, char digits[33])
{
    MD5_CTX context;
    uint8_t sum[MD5_DIGEST_LENGTH];
    MD5Init(&context);
    MD5Update(&context, bytes.data, bytes.size);
    MD5Final(sum, &context);
    for (size_t i = 0; i < sizeof sum; i++)
        snprintf(digits + 2 * i, 3, "%02X", sum[i]);
}

const pxf_xml_engine *pxf_module_xml(void)
{
    static const pxf_xml_engine engine = {parse, digest};
    return &engine;
}

#include "model/kinds.h"

#include "model/paths.h"
#include "shared/comments.h"
#include "shared/text.h"

#include <glib/gstdio.h>
#include <pixfuse/pixfuse.h>
#include <string.h>

enum { LONGEST_CHAIN = 1 << 20 };

static pxf_file_kind classify(const char *path)
{
    pxf_file_kind kind = PXF_FILE_UNKNOWN;
    pxf_file_classify(path, &kind, NULL);
    return kind;
}

/* OpenCL's "kernel void" does not count. */
static bool starts_with_filter(const char *text)
{
    g_autofree char *opening = NULL, *closing = NULL;
    g_autoptr(GArray) pieces = view_comments_split_file(text, &opening, &closing);
    for (guint i = 0; i < pieces->len; i++) {
        const view_piece *piece = &g_array_index(pieces, view_piece, i);
        g_autofree char *name = view_script_name(piece);
        const char next = *view_text_skip_blank(piece->text + strlen(name));
        if (piece->kind == VIEW_STEP)
            return pxf_filter_find(name) && (!next || next == '(');
    }
    return false;
}

bool view_file_is_chain(const char *path)
{
    GStatBuf status;
    g_autofree char *text = NULL;
    size_t bytes;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || g_stat(path, &status) != 0 ||
        status.st_size > LONGEST_CHAIN || !g_file_get_contents(path, &text, &bytes, NULL) ||
        strlen(text) != bytes)
        return false;
    /* One with a mistake still opens, to show it. */
    return starts_with_filter(text) ||
           (view_path_has_extension(path, "txt") && classify(path) == PXF_FILE_UNKNOWN);
}

char *view_file_step(const char *path)
{
    const pxf_file_kind kind = classify(path);
    const char *filter = kind == PXF_FILE_KERNEL                 ? "kernel"
                         : kind == PXF_FILE_SHADER               ? "shader"
                         : view_path_has_extension(path, "cube") ? "lut"
                                                                 : NULL;
    g_autofree char *quoted = view_text_quote(path);
    return filter ? g_strdup_printf("%s(%s)", filter, quoted) : NULL;
}

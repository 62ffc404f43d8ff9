#include "model/export.h"

#include <string.h>

char *view_export_quote(const char *word)
{
    static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+./:,";
    if (word[0] && !word[strspn(word, plain)])
        return g_strdup(word);
    GString *text = g_string_new("'");
    for (const char *at = word; *at;) {
        gunichar character = g_utf8_get_char_validated(at, -1);
        bool valid = character <= 0x10ffff;
        const char *next = valid ? g_utf8_next_char(at) : at + 1;
        if (character == '\'')
            g_string_append(text, "'\\''");
        else if (valid && (character >= ' ' || character == '\n') && character != 0x7f)
            g_string_append_len(text, at, next - at);
        else /* neither a clipboard nor a terminal would pass it on */
            g_string_append_printf(text, "'\"$(printf '\\%03o')\"'", (guchar)*at);
        at = next;
    }
    return g_string_free(g_string_append_c(text, '\''), FALSE);
}

static void add_option(GStrvBuilder *words, const char *name, const char *value)
{
    if (value && value[0])
        g_strv_builder_add_many(words, name, value, NULL);
}

static void add_bindings(GStrvBuilder *words, const char *const *binding, const char *chain)
{
    for (; *binding; binding++) {
        g_autofree char *use = g_strdup_printf("$%.*s", (int)strcspn(*binding, "="), *binding);
        if (strstr(chain, use))
            add_option(words, "--input", *binding);
    }
}

/* `encoding` is that of a save, or NULL. */
static GStrv run_words(const view_session *session, const char *program, const char *output,
                       const view_encoding *encoding)
{
    const view_subject *subject = &session->subject;
    g_autofree char *chain = view_steps_text(&session->steps);
    g_autofree char *seed = g_strdup_printf("%" G_GUINT64_FORMAT, subject->seed);
    g_autofree char *size = g_strdup_printf("%dx%d", subject->width, subject->height);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, program, "run", subject->input, NULL);
    add_option(words, "--size", subject->width ? size : NULL);
    add_option(words, "-f", chain);
    add_bindings(words, subject->bindings, chain);
    add_option(words, "--seed", session->uses & PXF_USES_DRAWS ? seed : NULL);
    add_option(words, "--device", subject->device);
    add_option(words, "-o", output);
    if (encoding) {
        g_autofree char *quality = g_strdup_printf("%d", encoding->quality);
        add_option(words, "--quality", encoding->quality ? quality : NULL);
        add_option(words, "--codec", encoding->codec);
        g_strv_builder_add_many(words, "--progress", encoding->lossless ? "--lossless" : NULL,
                                NULL);
    }
    return g_strv_builder_end(words);
}

static char *name_result(const view_session *session, bool video)
{
    const char *input = session->subject.input;
    bool named = input && g_file_test(input, G_FILE_TEST_IS_REGULAR);
    g_autofree char *stem = named ? g_filename_display_basename(input) : g_strdup("pixfuse");
    char *dot = strrchr(stem, '.');
    if (dot && dot != stem)
        *dot = 0;
    /* These would make the name a pattern, or an option. */
    g_strdelimit(stem, "{}%", '_');
    return g_strdup_printf("%s-filtered.%s", stem + strspn(stem, "-"), video ? "mp4" : "png");
}

char *view_export_name(const view_session *session)
{
    return name_result(session, session->result.moment.motion == VIEW_SEEKABLE);
}

char *view_export_command(const view_session *session)
{
    const view_moment *moment = &session->result.moment;
    bool piped_video = moment->motion == VIEW_STREAM && (moment->frame > 0 || !moment->ended);
    g_autofree char *output = piped_video ? name_result(session, true) : view_export_name(session);
    g_auto(GStrv) words = run_words(session, "pixfuse", output, NULL);
    for (char **word = words; *word; word++) {
        g_autofree char *plain = *word;
        *word = view_export_quote(plain);
    }
    return g_strjoinv(" ", words);
}

GStrv view_export_words(const view_session *session, const char *path,
                        const view_encoding *encoding)
{
    g_autofree char *folder = g_path_get_dirname(session->link.program);
    g_autofree char *program = g_build_filename(folder, "pixfuse", NULL);
    g_autoptr(GString) output = g_string_new(path);
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        g_string_replace(output, "{", "{{", 0);
        g_string_replace(output, "%", "%%", 0);
    }
    return run_words(session, program, output->str, encoding);
}

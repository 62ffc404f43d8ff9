#include "windows.h"

#include <signal.h>
#include <string.h>

static pid_t viewer;

void open_viewer_with(const char *environment, const char *arguments)
{
    viewer = desktop_launch(
        test_format("env %s '%s' view %s", environment, test_beside_program("pixfuse"), arguments));
    desktop_focus("pixfuse$");
}

void open_viewer(const char *arguments)
{
    open_viewer_with("PIXFUSE_DEVICE=cpu", arguments);
}

void quit_viewer(void)
{
    xdotool("key ctrl+q");
    AWAIT(desktop_status(viewer) >= 0 || desktop_has_window("^Unsaved"));
    if (desktop_status(viewer) < 0)
        answer("^Unsaved", "alt+d");
    await_clean_exit();
}

void answer(const char *title, const char *keys)
{
    desktop_focus(title);
    xdotool("key %s", keys);
    AWAIT(!desktop_has_window(title));
}

void await_clean_exit(void)
{
    AWAIT(desktop_status(viewer) >= 0);
    const char *log = test_read_file("log", NULL);
    if (desktop_status(viewer) != 0 || strstr(log, "CRITICAL") || strstr(log, "Theme parser") ||
        strstr(log, "runtime error"))
        test_fail("exit status %d:\n%s", desktop_status(viewer), log);
}

const char *kill_viewer(int how)
{
    kill(viewer, how);
    AWAIT(desktop_status(viewer) >= 0);
    assert_int_equal(desktop_status(viewer), 128 + how);
    return test_read_file("log", NULL);
}

bool shows(uint32_t colour)
{
    return desktop_pixel(PROBE_X, PROBE_Y) == colour && desktop_find(colour).count > PICTURE_PIXELS;
}

int shown_gray(void)
{
    uint32_t colour = desktop_pixel(PROBE_X, PROBE_Y), blue = colour & 0xff;
    return blue > 0x30 && blue < 0xff && shows(blue * 0x010101) ? (int)blue : -1;
}

void make_image(const char *chain, const char *path)
{
    assert_exits(test_pixfuse("run --size 64x48 -f '%s' -o %s", chain, path), 0);
}

void enter(const char *keys, const char *text)
{
    xdotool("key %s type --delay 2 --args 1 '%s' key Return", keys, text);
}

bool copies(const char *keys, const char *words)
{
    xdotool("key %s", keys);
    return strstr(test_shell("timeout 20 xclip -o -selection clipboard").out, words);
}

/* A dialog ignores keys until it has read its folder. */
void accept_dialog(const char *title)
{
    AWAIT(test_shell("xdotool search --onlyvisible --name '%s' windowfocus key --window 0 Return",
                     title)
              .status != 0);
    desktop_focus("pixfuse$");
}

void choose_file(const char *title, const char *keys, const char *name)
{
    desktop_focus(title);
    desktop_launch(test_format(
        "sh -c 'printf %%s \"$PWD/%s\" >path; exec xclip -quiet -selection clipboard path'", name));
    AWAIT(strstr(test_shell("timeout 20 xclip -o -selection clipboard").out, name));
    xdotool("key %s ctrl+v", keys);
    accept_dialog(title);
}

/* The viewer's window on the tests' desktop. */
#ifndef TEST_WINDOWS_H
#define TEST_WINDOWS_H

#include "desktop.h"

/* Colours of style.css. */
enum { SLIDER = 0x4c9aff, SWITCH = 0x3d84e0, PROBLEM = 0x3a1717, CAUTION = 0xf5b642 };

/* A point of the picture, right of its middle; and fewer pixels than any picture here covers. */
enum { PROBE_X = 600, PROBE_Y = 300, PICTURE_PIXELS = 100000 };

void open_viewer_with(const char *environment, const char *arguments);
void open_viewer(const char *arguments);

/* Discards what is unsaved. Each fails if the viewer has complained or does not end well. */
void quit_viewer(void);
void await_clean_exit(void);

/* Returns what the viewer has printed, once that signal has ended it. */
const char *kill_viewer(int how);

bool shows(uint32_t colour);

/* -1 until a gray picture is shown. */
int shown_gray(void);

/* Of 64x48. */
void make_image(const char *chain, const char *path);

/* Presses the keys, types the text and presses Enter. */
void enter(const char *keys, const char *text);

/* Whether the clipboard has the words after these keys. */
bool copies(const char *keys, const char *words);

/* Presses keys in a dialog, and waits for it to close. */
void answer(const char *title, const char *keys);

/* The same with Enter for a file dialog, after which the window has the keyboard again. */
void accept_dialog(const char *title);

/* Pastes a file of the current folder into such a dialog after the keys, and accepts it. */
void choose_file(const char *title, const char *keys, const char *name);

#endif

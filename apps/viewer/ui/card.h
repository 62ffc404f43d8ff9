/* One piece of the chain in the list. A variable's card is just its control, and a statement's head
 * is a heading that shows its picture. */
#ifndef VIEW_CARD_H
#define VIEW_CARD_H

#include "ui/ui.h"

/* It lasts as long as its frame does. */
typedef struct view_card {
    view_ui *ui;
    int32_t id;
    GtkWidget *frame, *head, *toggle, *title, *about, *up, *down, *eye, *warnings, *body, *remarks;
    GPtrArray *controls; /* NULL until the step has loaded */
    char *signature;     /* of the parameters that they were made for */
} view_card;

view_card *view_card_create(view_ui *ui, const view_step *step);
view_card *view_card_of(GtkWidget *frame);
void view_card_discard(view_card *card);

/* `index` is the step's among the session's. */
void view_card_refresh(view_card *card, guint index);

/* Marks it if it is selected, or if its picture is the one that is shown. */
void view_card_mark(const view_card *card);

#endif

/* Whether a picture should first be a draft, and how fine a one there is time for. */
#ifndef VIEW_HASTE_H
#define VIEW_HASTE_H

#include "shared/protocol.h"

/* What the times of one chain's pictures have shown. Starts as zeros. */
typedef struct view_haste {
    double exact_milliseconds; /* the latest; 0 if there has been none */
    int32_t slow_frames;       /* exact ones in a row */
    int32_t slow_drafts;
    double coarseness; /* screen pixels along a draft's, less 1 */
} view_haste;

/* Draft pixels to one of the exact picture's, up to 1; or 0 if no draft is worth making. */
double view_haste_scale(const view_haste *haste, const view_request *request,
                        const view_viewport *port, const pxf_image *input);

/* Milliseconds after which an exact picture gives way to a newer request. One that is known to be
 * slow is only made because no draft was, and so must end. */
double view_haste_patience(const view_haste *haste, const view_request *request);

void view_haste_note_exact(view_haste *haste, double milliseconds);
void view_haste_note_draft(view_haste *haste, double milliseconds);

/* The part of a whole draft of this size that is on the screen. */
pxf_rect view_haste_part(const view_viewport *port, int32_t width, int32_t height);

#endif

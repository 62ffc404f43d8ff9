/* Runs of a kernel on memory of their own, which nothing else sees. */
#ifndef PXF_KERNELS_TRIAL_H
#define PXF_KERNELS_TRIAL_H

#include "kernels/binding.h"

typedef struct pxf_trial {
    pxf_entry *entry; /* the caller's, or `silent` */
    pxf_source silent_source;
    pxf_entry silent; /* without printf, where the kernel has that */
    pxf_launch launch;
    pxf_argument *arguments;
    pxf_roles roles;
    pxf_view result; /* for an output that is an image */
    /* Where it can, a trial has a smaller size than the real launch, with odd sides. These hold
     * either size. */
    pxf_image input_room, output_room;
} pxf_trial;

/* Close it whatever the result. */
pxf_status pxf_trial_open(pxf_trial *trial, pxf_entry *entry, const pxf_launch *launch,
                          pxf_roles roles, pxf_error *error);
void pxf_trial_close(pxf_trial *trial);

/* Each has the bytes of its room. `input` fills the input, and `start` an output that is another
 * buffer; either may be NULL for zeros. */
pxf_status pxf_trial_run(pxf_trial *trial, const uint8_t *input, const uint8_t *start,
                         uint8_t *output, pxf_error *error);

#endif

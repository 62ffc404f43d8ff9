/* For a program in which a chain is tuned: what each step gets and says, quick drafts of the
 * result, a shader's mouse, and the colours that a screen should show. */
#ifndef PIXFUSE_PREVIEW_H
#define PIXFUSE_PREVIEW_H

#include <pixfuse/augment.h>
#include <pixfuse/io.h>

/* --- Previews --- */

/* Places are in the exact picture, and at pixel edges. */
typedef struct pxf_pointer {
    pxf_point at;         /* where it is */
    pxf_point pressed_at; /* where its button last went down, */
    pxf_point held_at;    /* and where it last was while that was down */
    bool was_pressed;     /* ever; else those two mean nothing */
    bool is_held;
    bool is_new; /* the button has gone down since the frame before */
} pxf_pointer;

typedef struct pxf_preview {
    size_t size;
    /* Above 0, runs make drafts. Give them the input scaled by this, with its sides rounded up, or
     * as it is from 1 on. Lengths in pixels are scaled too, so a draft resembles the exact picture
     * at `scale` over its `magnification`, or at 1 if that is less. */
    double scale;
    /* The input, much smaller. Histograms and means then come from it, so that a tile of a draft
     * need not make the whole. Its pixels must outlive the preview. */
    const pxf_image *overview;
    const pxf_pointer *pointer; /* for shaders whose mouse is not set */
    /* Both count steps from 1, and are 0 for none. */
    int32_t before_step;   /* the picture is this step's input */
    int32_t geometry_from; /* from this step on, pixels are only moved: for a picture "before" */
} pxf_preview;

/* The chain owns it. Members may be added at its end. */
typedef struct pxf_preview_info {
    int32_t width, height; /* of the exact picture */
    double magnification;  /* how much the steps on its way have scaled it */
    bool is_turned;        /* by an odd number of quarters, which turns a pixel's aspect too */
    bool can_draft;        /* not if it remembers frames, or a step needs the true pixels */
    bool uses_overview;
} pxf_preview_info;

/* Has runs follow `preview`, until the chain is next changed or this is next called. `input` is the
 * shape of the true input, and the runs must have the picture, the clock and the draws of
 * `options`. A NULL `preview`, or a failure, goes back to ordinary runs. `info` may be NULL. */
PXF_API pxf_status pxf_chain_preview(pxf_chain *chain, const pxf_image *input,
                                     const pxf_run_options *options, const pxf_preview *preview,
                                     const pxf_preview_info **info, pxf_error *error);

/* The chain owns it. Members may be added at its end. */
typedef struct pxf_step_sizes {
    int32_t input_width, input_height, width, height;
} pxf_step_sizes;

/* As the latest preview found them, even one that failed. They are exact, and 0 where it did not
 * get so far or had no need of the step. NULL past the end. */
PXF_API const pxf_step_sizes *pxf_chain_step_sizes(const pxf_chain *chain, int32_t step);

/* --- Notices --- */

typedef enum pxf_notice_kind {
    PXF_NOTICE_RESULT = 0, /* it explains why the picture is as it is */
    PXF_NOTICE_UNSET = 1,  /* the same, of a parameter that is 0 for want of a value */
    PXF_NOTICE_REMARK = 2, /* of speed, or of text that has no effect */
} pxf_notice_kind;

/* The chain owns it until it is next changed. Members may be added at its end. */
typedef struct pxf_notice_info {
    const char *message; /* as the log has it, where one line may serve several parameters */
    const char *param;   /* or NULL */
    pxf_notice_kind kind;
} pxf_notice_info;

/* Those of a step's notices that still hold; NULL past the end. Most arise only once the chain has
 * been asked about an input. */
PXF_API const pxf_notice_info *pxf_chain_notice(const pxf_chain *chain, int32_t step,
                                                int32_t index);

/* --- Colours --- */

/* What samples mean as colours: a profile, or primaries and a curve. Free it with pxf_free. */
typedef struct pxf_colours pxf_colours;

/* Of the pixels that pxf_image_read gives with these options, and of a video's frames. */
PXF_API pxf_status pxf_file_colours(const char *path, const pxf_io_options *options,
                                    pxf_colours **colours, pxf_error *error);
PXF_API pxf_status pxf_video_colours(const pxf_video *video, pxf_colours **colours,
                                     pxf_error *error);

/* Says which colours the input has, so that the files which steps name are converted to them, as in
 * a job. They must outlive the runs; NULL converts nothing. Call it again after changing steps. */
PXF_API void pxf_chain_set_input_colours(pxf_chain *chain, const pxf_colours *colours);

/* Of the picture of the preview, for an input of these colours or for NULL of sRGB. Linear light
 * that a step has made counts as having sRGB's curve, so that it is shown as it is. */
PXF_API pxf_status pxf_chain_preview_colours(const pxf_chain *chain, const pxf_colours *input,
                                             pxf_colours **colours, pxf_error *error);

PXF_API bool pxf_colours_equal(const pxf_colours *one, const pxf_colours *other);
PXF_API bool pxf_colours_are_linear(const pxf_colours *colours);

/* Replaces `count` times red, green and blue by linear light with sRGB's primaries, unclamped. HDR
 * is tone-mapped as a job does it. Clears `differs`, and changes nothing, if the colours are as
 * good as sRGB's, with its curve or else linear. */
PXF_API pxf_status pxf_colours_to_screen(const pxf_colours *colours, float *rgb, int32_t count,
                                         bool *differs, pxf_error *error);

#endif

/* The public headers of release 0.1.0, joined by record.py. */
#ifndef PIXFUSE_H
#define PIXFUSE_H
#ifndef PIXFUSE_CHAIN_H
#define PIXFUSE_CHAIN_H
#ifndef PIXFUSE_DESCRIBE_H
#define PIXFUSE_DESCRIBE_H
#ifndef PIXFUSE_STATUS_H
#define PIXFUSE_STATUS_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#ifdef __cplusplus
#define PXF_LINKAGE extern "C"
#else
#define PXF_LINKAGE extern
#endif
#ifdef __GNUC__
#define PXF_API PXF_LINKAGE __attribute__((visibility("default")))
#else
#define PXF_API PXF_LINKAGE
#endif
typedef enum pxf_status {
    PXF_OK = 0,
    PXF_ERROR_ARGUMENT = 1,
    PXF_ERROR_CHAIN = 2,
    PXF_ERROR_IO = 3,
    PXF_ERROR_FORMAT = 4,
    PXF_ERROR_DEVICE = 5,
    PXF_ERROR_KERNEL = 6,
    PXF_ERROR_MEMORY = 7,
    PXF_ERROR_LIMIT = 8,
    PXF_ERROR_UNSUPPORTED = 9,
    PXF_ERROR_CANCELLED = 10,
} pxf_status;
typedef struct pxf_error {
    pxf_status status;
    char message[4092];
} pxf_error;
typedef enum pxf_log_level {
    PXF_LOG_NOTICE = 0,
    PXF_LOG_DETAIL = 1,
} pxf_log_level;
typedef struct pxf_log {
    void (*write)(void *user, pxf_log_level level, const char *message);
    void *user;
} pxf_log;
PXF_API const char *pxf_version(void);
PXF_API void pxf_free(void *memory);
#endif
typedef enum pxf_param_kind {
    PXF_PARAM_NUMBER = 0,
    PXF_PARAM_INTEGER = 1,
    PXF_PARAM_BOOL = 2,
    PXF_PARAM_CHOICE = 3,
    PXF_PARAM_COLOR = 4,
    PXF_PARAM_LIST = 5,
    PXF_PARAM_TEXT = 6,
    PXF_PARAM_FILE = 7,
    PXF_PARAM_IMAGE = 8,
} pxf_param_kind;
typedef struct pxf_param_info {
    const char *name;
    const char *help;
    pxf_param_kind kind;
    bool live;
    bool required;
    const char *default_text;
    double min, max;
    bool above_min;
    double slider_min, slider_max;
    const char *const *choices;
    int32_t length;
    const char *automatic;
} pxf_param_info;
typedef struct pxf_filter_info {
    const char *name;
    const char *group;
    const char *summary;
    const char *help;
    const char *example;
} pxf_filter_info;
PXF_API const pxf_filter_info *pxf_filter_at(int32_t index);
PXF_API const pxf_filter_info *pxf_filter_find(const char *name);
PXF_API const pxf_param_info *pxf_filter_param(const pxf_filter_info *filter, int32_t index);
#endif
#ifndef PIXFUSE_DEVICE_H
#define PIXFUSE_DEVICE_H
#ifndef PIXFUSE_IMAGE_H
#define PIXFUSE_IMAGE_H
#define PXF_MAX_SIDE (1 << 24)
typedef enum pxf_type {
    PXF_U8 = 0,
    PXF_U16 = 1,
    PXF_F32 = 2,
    PXF_U10 = 3,
} pxf_type;
typedef enum pxf_layout {
    PXF_RGB = 0,
    PXF_BGR = 1,
    PXF_RGBA = 2,
    PXF_BGRA = 3,
    PXF_RGBX = 4,
    PXF_BGRX = 5,
    PXF_GRAY = 6,
    PXF_GRAY_ALPHA = 7,
    PXF_YUV420P = 8,
    PXF_YUV422P = 9,
    PXF_YUV444P = 10,
    PXF_NV12 = 11,
    PXF_YUYV = 12,
} pxf_layout;
typedef enum pxf_yuv_matrix {
    PXF_MATRIX_AUTO = 0,
    PXF_MATRIX_BT601 = 1,
    PXF_MATRIX_BT709 = 2,
    PXF_MATRIX_BT2020 = 3,
    PXF_MATRIX_SMPTE240 = 4,
    PXF_MATRIX_FCC = 5,
} pxf_yuv_matrix;
typedef enum pxf_yuv_range { PXF_RANGE_LIMITED = 0, PXF_RANGE_FULL = 1 } pxf_yuv_range;
typedef enum pxf_chroma_site {
    PXF_SITE_LEFT = 0,
    PXF_SITE_CENTER = 1,
    PXF_SITE_TOP_LEFT = 2,
    PXF_SITE_TOP = 3,
    PXF_SITE_BOTTOM_LEFT = 4,
    PXF_SITE_BOTTOM = 5,
} pxf_chroma_site;
typedef struct pxf_storage pxf_storage;
typedef struct pxf_image {
    void *data;
    int32_t width, height;
    ptrdiff_t stride;
    pxf_type type;
    pxf_layout layout;
    void *chroma[2];
    ptrdiff_t chroma_stride[2];
    pxf_yuv_matrix matrix;
    pxf_yuv_range range;
    pxf_chroma_site site;
    pxf_storage *storage;
    void *reserved[4];
} pxf_image;
typedef struct pxf_rect {
    int32_t x, y, width, height;
} pxf_rect;
PXF_API const char *pxf_type_name(pxf_type type);
PXF_API const char *pxf_layout_name(pxf_layout layout);
PXF_API size_t pxf_image_row_bytes(const pxf_image *image);
PXF_API size_t pxf_image_bytes(const pxf_image *image);
#endif
typedef struct pxf_device pxf_device;
typedef enum pxf_api {
    PXF_API_AUTO = 0,
    PXF_API_CPU = 1,
    PXF_API_OPENCL = 2,
    PXF_API_OPENGL = 3,
} pxf_api;
typedef struct pxf_device_info {
    char id[32];
    char name[160];
    char driver[160];
    pxf_api api;
    bool software;
    int32_t units;
    uint64_t memory_bytes;
    uint64_t reserved[4];
} pxf_device_info;
typedef struct pxf_device_options {
    size_t size;
    int32_t threads;
    uint64_t max_memory;
    pxf_log log;
} pxf_device_options;
PXF_API pxf_status pxf_device_list(pxf_device_info **devices, int32_t *count, pxf_error *error);
PXF_API pxf_status pxf_device_open(const char *name, const pxf_device_options *options,
                                   pxf_device **device, pxf_error *error);
PXF_API void pxf_device_close(pxf_device *device);
PXF_API const pxf_device_info *pxf_device_describe(const pxf_device *device);
PXF_API uint64_t pxf_device_compilations(const pxf_device *device);
typedef enum pxf_place {
    PXF_ON_HOST = 0,
    PXF_ON_DEVICE = 1,
} pxf_place;
PXF_API pxf_status pxf_image_create(pxf_device *device, pxf_place place, pxf_image *image,
                                    pxf_error *error);
PXF_API void pxf_image_destroy(pxf_image *image);
PXF_API pxf_status pxf_image_copy(const pxf_image *from, const pxf_image *to, pxf_error *error);
#endif
typedef struct pxf_chain pxf_chain;
typedef struct pxf_chain_options {
    size_t size;
    const char *directory;
    const char *root;
} pxf_chain_options;
PXF_API pxf_status pxf_chain_create(pxf_device *device, const char *text,
                                    const pxf_chain_options *options, pxf_chain **chain,
                                    pxf_error *error);
PXF_API pxf_status pxf_chain_clone(const pxf_chain *chain, pxf_device *device, pxf_chain **clone,
                                   pxf_error *error);
PXF_API void pxf_chain_destroy(pxf_chain *chain);
PXF_API pxf_device *pxf_chain_device(const pxf_chain *chain);
PXF_API pxf_status pxf_chain_output(pxf_chain *chain, const pxf_image *input, pxf_image *output,
                                    pxf_error *error);
PXF_API pxf_status pxf_chain_run(pxf_chain *chain, const pxf_image *input, const pxf_image *output,
                                 pxf_error *error);
typedef struct pxf_run_options {
    size_t size;
    double time;
    int64_t frame;
    int32_t full_width, full_height;
    int32_t input_x, input_y, output_x, output_y;
    uint64_t pixels_to_come;
    bool no_wait;
    bool time_passes;
} pxf_run_options;
PXF_API pxf_status pxf_chain_run_with(pxf_chain *chain, const pxf_image *input,
                                      const pxf_image *output, const pxf_run_options *options,
                                      pxf_error *error);
PXF_API pxf_status pxf_chain_wait(pxf_chain *chain, pxf_error *error);
PXF_API pxf_status pxf_chain_needs(pxf_chain *chain, const pxf_image *input, pxf_rect wanted,
                                   pxf_rect *needed, const char **whole_step, pxf_error *error);
typedef struct pxf_pass_info {
    const pxf_device_info *device;
    const char *steps;
    const char *stages;
    const char *reason;
    const char *source;
    int32_t width, height;
    uint64_t bytes_read, bytes_written;
    double milliseconds;
} pxf_pass_info;
PXF_API pxf_status pxf_chain_plan(pxf_chain *chain, const pxf_image *input, const pxf_image *output,
                                  pxf_error *error);
PXF_API const pxf_pass_info *pxf_chain_pass(pxf_chain *chain, int32_t index);
PXF_API int32_t pxf_chain_length(const pxf_chain *chain);
PXF_API const pxf_filter_info *pxf_chain_filter(const pxf_chain *chain, int32_t step);
PXF_API const pxf_param_info *pxf_chain_param(const pxf_chain *chain, int32_t step, int32_t index);
PXF_API pxf_status pxf_chain_set(pxf_chain *chain, int32_t step, const char *name, double value,
                                 pxf_error *error);
PXF_API pxf_status pxf_chain_set_text(pxf_chain *chain, int32_t step, const char *name,
                                      const char *value, pxf_error *error);
PXF_API char *pxf_chain_get_text(const pxf_chain *chain, int32_t step, const char *name);
PXF_API int32_t pxf_chain_get(const pxf_chain *chain, int32_t step, const char *name,
                              double *numbers, int32_t capacity);
PXF_API pxf_status pxf_chain_insert(pxf_chain *chain, int32_t step, const char *text,
                                    const char *directory, pxf_error *error);
PXF_API char *pxf_chain_text(const pxf_chain *chain, int32_t step);
PXF_API pxf_status pxf_chain_bind(pxf_chain *chain, const char *name, const pxf_image *image,
                                  pxf_error *error);
PXF_API const char *pxf_chain_file(const pxf_chain *chain, int32_t index);
#endif
#ifndef PIXFUSE_INTEROP_H
#define PIXFUSE_INTEROP_H
PXF_API pxf_status pxf_device_adopt_opengl(void *(*find_function)(const char *name),
                                           const pxf_device_options *options, pxf_device **device,
                                           pxf_error *error);
PXF_API pxf_status pxf_device_adopt_opencl(void *queue, const pxf_device_options *options,
                                           pxf_device **device, pxf_error *error);
PXF_API pxf_status pxf_image_adopt_opengl(pxf_device *device, uint32_t texture, pxf_image *image,
                                          pxf_error *error);
PXF_API pxf_status pxf_image_adopt_opencl(pxf_device *device, void *memory, pxf_image *image,
                                          pxf_error *error);
PXF_API pxf_status pxf_image_create_texture(pxf_device *device, pxf_image *image, pxf_error *error);
#endif
#ifndef PIXFUSE_IO_H
#define PIXFUSE_IO_H
#define PXF_DEFAULT_MAX_PIXELS (UINT64_C(1) << 34)
typedef enum pxf_depth {
    PXF_DEPTH_AUTO = 0,
    PXF_DEPTH_8 = 1,
    PXF_DEPTH_16 = 2,
    PXF_DEPTH_FLOAT = 3,
} pxf_depth;
typedef enum pxf_transfer {
    PXF_TRANSFER_AUTO = 0,
    PXF_TRANSFER_KEEP = 1,
} pxf_transfer;
typedef struct pxf_progress {
    int64_t done, total;
    bool frames;
    int64_t dropped;
} pxf_progress;
typedef struct pxf_io_options {
    size_t size;
    pxf_log log;
    bool (*progress)(void *user, const pxf_progress *progress);
    void *user;
    int32_t threads;
    uint64_t max_memory;
    uint64_t max_pixels;
    uint64_t pixels_to_come;
    int32_t page;
    int32_t width, height;
    const char *format;
    pxf_depth depth;
    int32_t quality;
    pxf_transfer transfer;
    bool strip;
    bool in_place;
    bool plain_output;
    int64_t frames;
    double fps;
    const char *codec;
    const char *const *encoder_options;
} pxf_io_options;
typedef enum pxf_file_kind {
    PXF_FILE_UNKNOWN = 0,
    PXF_FILE_IMAGE = 1,
    PXF_FILE_VIDEO = 2,
    PXF_FILE_CAMERA = 3,
    PXF_FILE_KERNEL = 4,
} pxf_file_kind;
typedef struct pxf_file_summary {
    pxf_file_kind kind;
    char format[32];
    pxf_image shape;
    int32_t orientation;
    int32_t pages;
    bool linear;
    uint64_t profile_bytes, exif_bytes, xmp_bytes;
    double dpi_x, dpi_y;
    uint64_t reserved[8];
} pxf_file_summary;
PXF_API pxf_status pxf_file_classify(const char *path, pxf_file_kind *kind, pxf_error *error);
PXF_API pxf_status pxf_file_describe(const char *path, const pxf_io_options *options,
                                     pxf_file_summary *summary, pxf_error *error);
PXF_API pxf_status pxf_image_read(const char *path, const pxf_io_options *options, pxf_image *image,
                                  pxf_file_summary *summary, pxf_error *error);
PXF_API pxf_status pxf_image_write(const char *path, const pxf_image *image,
                                   const pxf_io_options *options, pxf_error *error);
PXF_API pxf_status pxf_job_run(pxf_chain *chain, const char *input, const char *output,
                               const pxf_io_options *options, pxf_error *error);
PXF_API pxf_status pxf_job_check(const char *output, const pxf_io_options *options,
                                 pxf_file_kind *kind, pxf_error *error);
#endif
#ifndef PIXFUSE_KERNEL_H
#define PIXFUSE_KERNEL_H
typedef struct pxf_kernel_file pxf_kernel_file;
typedef struct pxf_kernel pxf_kernel;
typedef struct pxf_kernel_options {
    size_t size;
    const char *const *defines;
    const char *const *includes;
} pxf_kernel_options;
PXF_API pxf_status pxf_kernel_file_open(pxf_device *device, const char *path,
                                        const pxf_kernel_options *options, pxf_kernel_file **file,
                                        pxf_error *error);
PXF_API void pxf_kernel_file_close(pxf_kernel_file *file);
PXF_API const char *pxf_kernel_file_entry(const pxf_kernel_file *file, int32_t index);
PXF_API pxf_status pxf_kernel_find(pxf_kernel_file *file, const char *name, pxf_kernel **kernel,
                                   pxf_error *error);
typedef struct pxf_kernel_info {
    const char *name;
    const char *language;
    const pxf_device_info *device;
    int32_t group[3];
} pxf_kernel_info;
typedef enum pxf_variable_kind {
    PXF_VARIABLE_VALUE = 0,
    PXF_VARIABLE_IMAGE = 1,
    PXF_VARIABLE_BUFFER = 2,
    PXF_VARIABLE_SAMPLER = 3,
    PXF_VARIABLE_LOCAL = 4,
} pxf_variable_kind;
typedef struct pxf_variable_info {
    const char *name;
    const char *type;
    pxf_variable_kind kind;
    int32_t length;
    bool read, written;
    const char *binding;
    double slider_min, slider_max;
} pxf_variable_info;
PXF_API const pxf_kernel_info *pxf_kernel_describe(const pxf_kernel *kernel);
PXF_API const pxf_variable_info *pxf_kernel_variable(const pxf_kernel *kernel, int32_t index);
PXF_API pxf_status pxf_kernel_set(pxf_kernel *kernel, const char *name, const double *numbers,
                                  int32_t count, pxf_error *error);
PXF_API pxf_status pxf_kernel_set_image(pxf_kernel *kernel, const char *name,
                                        const pxf_image *image, pxf_error *error);
PXF_API pxf_status pxf_kernel_dispatch(pxf_kernel *kernel, int32_t width, int32_t height,
                                       pxf_error *error);
PXF_API pxf_status pxf_kernel_dispatch_groups(pxf_kernel *kernel, int32_t x, int32_t y, int32_t z,
                                              pxf_error *error);
#define PXF_LOG_KERNEL_LOADING "loading kernel "
#define PXF_LOG_KERNEL_RUNNING "running kernel "
#define PXF_LOG_KERNEL_RETURNED "back from kernel "
#endif
#ifndef PIXFUSE_VIDEO_H
#define PIXFUSE_VIDEO_H
typedef struct pxf_video pxf_video;
typedef struct pxf_video_sink pxf_video_sink;
typedef struct pxf_ratio {
    int32_t numerator, denominator;
} pxf_ratio;
typedef enum pxf_video_kind {
    PXF_VIDEO_NONE = 0,
    PXF_VIDEO_FILE = 1,
    PXF_VIDEO_PIPE = 2,
    PXF_VIDEO_URL = 3,
    PXF_VIDEO_SEQUENCE = 4,
    PXF_VIDEO_CAMERA = 5,
} pxf_video_kind;
PXF_API pxf_video_kind pxf_video_detect(const char *input);
typedef struct pxf_video_options {
    size_t size;
    int32_t width, height;
    pxf_ratio rate;
    int32_t threads;
    uint64_t max_pixels;
    bool (*cancelled)(void *user);
    void *user;
    pxf_log log;
} pxf_video_options;
typedef struct pxf_video_info {
    pxf_video_kind kind;
    pxf_image shape;
    char container[32], codec[32];
    pxf_ratio rate;
    pxf_ratio aspect;
    double duration;
    int64_t frames;
    int32_t rotation;
    bool mirrored;
    bool seekable;
    int32_t primaries, transfer;
    int32_t audio_tracks, subtitle_tracks;
    uint64_t reserved[8];
} pxf_video_info;
typedef struct pxf_frame {
    pxf_image image;
    double time;
    double duration;
    int64_t index;
    pxf_ratio aspect;
    uint64_t reserved[4];
} pxf_frame;
PXF_API pxf_status pxf_video_open(const char *input, const pxf_video_options *options,
                                  pxf_video **video, pxf_error *error);
PXF_API void pxf_video_close(pxf_video *video);
PXF_API const pxf_video_info *pxf_video_describe(const pxf_video *video);
PXF_API pxf_status pxf_video_read(pxf_video *video, const pxf_frame **frame, pxf_error *error);
PXF_API pxf_status pxf_video_seek(pxf_video *video, double seconds, pxf_error *error);
PXF_API int64_t pxf_video_dropped(const pxf_video *video);
typedef struct pxf_video_sink_options {
    size_t size;
    const char *format;
    const char *codec;
    int32_t quality;
    const char *const *encoder_options;
    pxf_ratio rate;
    pxf_video *source;
    bool strip;
    pxf_log log;
} pxf_video_sink_options;
PXF_API pxf_status pxf_video_sink_open(const char *output, const pxf_image *shape,
                                       const pxf_video_sink_options *options, pxf_video_sink **sink,
                                       pxf_error *error);
PXF_API const pxf_image *pxf_video_sink_shape(const pxf_video_sink *sink);
PXF_API pxf_status pxf_video_sink_write(pxf_video_sink *sink, const pxf_frame *frame,
                                        pxf_error *error);
PXF_API pxf_status pxf_video_sink_finish(pxf_video_sink *sink, pxf_error *error);
PXF_API void pxf_video_sink_close(pxf_video_sink *sink);
typedef struct pxf_camera_mode {
    int32_t width, height;
    pxf_ratio rate;
    char format[16];
    uint64_t reserved[2];
} pxf_camera_mode;
typedef struct pxf_camera_info {
    char id[64];
    char name[160];
    char problem[160];
    const pxf_camera_mode *modes;
    int32_t mode_count;
    uint64_t reserved[4];
} pxf_camera_info;
PXF_API pxf_status pxf_camera_list(pxf_camera_info **cameras, int32_t *count, pxf_error *error);
#endif
#endif

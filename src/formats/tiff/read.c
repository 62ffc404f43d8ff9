/* Opens a TIFF: refuses camera raw files, leaves the pixels to the module over libtiff, and lists
 * the file's other directories. */
#include "formats/tiff/camera_raw.h"
#include "formats/tiff/tiff.h"

/* The bits of a directory's subfile type. */
enum { REDUCED = 1, MASK = 4 };

/* Further directories are taken for pages without a look. */
enum { MOST_DIRECTORIES = 256 };

enum { OTHER_PAGES, OTHER_SIZES, OTHER_MASKS, OTHER_PICTURES, OTHERS };

static int classify(const pxf_tiff_page *page, uint64_t directory, int otherwise)
{
    const pxf_ifd_file *file = &page->file;
    uint64_t type = (uint64_t)pxf_ifd_value(file, directory, PXF_TAG_SUBFILE_TYPE);
    /* When the page is itself a preview, a smaller copy may be the best that there is. */
    bool smaller = pxf_ifd_value(file, directory, PXF_TAG_WIDTH) < page->reader->info.shape.width;
    if (type & REDUCED && smaller)
        return OTHER_SIZES;
    return type & MASK ? OTHER_MASKS : otherwise;
}

/* Looks at the directories from this page's point of view. Returns whether they can be read as
 * pages: in a tiled file, those of other sizes are the unmarked levels and labels of a slide. */
static bool find_others(const pxf_tiff_page *page, bool held[OTHERS])
{
    const pxf_ifd_file *file = &page->file;
    const pxf_file_info *info = &page->reader->info;
    bool tiled = pxf_ifd_value(file, page->directory, PXF_TAG_TILE_WIDTH) > 0, slide = false;
    held[OTHER_PAGES] = info->pages > MOST_DIRECTORIES;
    uint64_t directory = file->first;
    for (int32_t i = 0; i < PXF_MIN(info->pages, MOST_DIRECTORIES); i++) {
        if (directory != page->directory) {
            int kind = classify(page, directory, OTHER_PAGES);
            held[kind] = true;
            slide |= tiled && kind == OTHER_PAGES &&
                     pxf_ifd_value(file, directory, PXF_TAG_WIDTH) != info->shape.width;
        }
        directory = pxf_ifd_next(file, directory);
    }
    return held[OTHER_PAGES] && !slide;
}

/* Leads the walk to the next page, past any previews and masks. */
static void walk_on(const pxf_tiff_page *page, pxf_page_walk *walk, bool held[OTHERS])
{
    walk->position = page->directory;
    while (++walk->next < walk->pages) {
        walk->position = pxf_ifd_next(&page->file, walk->position);
        int kind = classify(page, walk->position, OTHER_PAGES);
        if (kind == OTHER_PAGES && walk->position)
            return;
        held[kind] = true;
    }
    walk->position = 0;
}

static void list_directories(const pxf_tiff_page *page)
{
    static const struct {
        pxf_part_kind kind;
        const char *name;
    } others[] = {[OTHER_PAGES] = {PXF_PART_PAGES, "the other pages or frames"},
                  [OTHER_SIZES] = {PXF_PART_PREVIEW, "the smaller copies of a pyramid or preview"},
                  [OTHER_MASKS] = {PXF_PART_BAND, "a transparency mask"},
                  [OTHER_PICTURES] = {PXF_PART_PICTURE, "the pictures in SubIFDs"}};
    const pxf_ifd_file *file = &page->file;
    pxf_reader *reader = page->reader;
    pxf_page_walk *walk = &reader->info.walk;
    bool held[OTHERS] = {0};
    *walk = reader->options.walk;
    if (!walk->position && find_others(page, held) && reader->options.all_pages) {
        *walk = (pxf_page_walk){.pages = reader->info.pages,
                                .complete = !held[OTHER_SIZES] && !held[OTHER_MASKS]};
        held[OTHER_PAGES] = false;
        PXF_READER_LIST(reader, (pxf_part){.kind = PXF_PART_PAGES, .fate = PXF_PART_KEPT}, "%s",
                        others[OTHER_PAGES].name);
    }
    if (walk->pages)
        walk_on(page, walk, held);
    pxf_ifd_entry below;
    if (pxf_ifd_find(file, page->directory, PXF_TAG_SUBDIRECTORIES, &below))
        for (uint32_t i = 0; i < PXF_MIN(below.count, MOST_DIRECTORIES); i++)
            held[classify(page, pxf_ifd_integer_at(file, &below, i), OTHER_PICTURES)] = true;
    for (int i = 0; i < OTHERS; i++)
        if (held[i])
            PXF_READER_LIST(reader, (pxf_part){.kind = others[i].kind}, "%s", others[i].name);
    reader->pages_listed = true;
}

static pxf_status open_tiff(pxf_reader *reader, pxf_error *error)
{
    uint64_t reached = reader->options.walk.position;
    if (!reached)
        PXF_TRY(pxf_camera_raw_refuse(reader->input, error));
    PXF_TRY(pxf_reader_delegate_to_module(reader, "tiff", error));
    pxf_tiff_page page = {.reader = reader, .file.input = reader->input};
    pxf_ifd_open(&page.file);
    page.directory = reached ? reached : page.file.first;
    for (int32_t i = 0; !reached && i < reader->options.page; i++)
        page.directory = pxf_ifd_next(&page.file, page.directory);
    list_directories(&page);
    pxf_tiff_list_tags(&page);
    return PXF_OK;
}

const pxf_decoder pxf_tiff_decoder = {.state_size = 1, .open = open_tiff};

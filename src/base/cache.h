/* Results that are slow to make, kept under $XDG_CACHE_HOME/pixfuse. Any number of processes may
 * share the folder. Nothing here fails: a damaged entry is a miss, and a store may do nothing. */
#ifndef PXF_BASE_CACHE_H
#define PXF_BASE_CACHE_H

#include "base/text.h"

/* Fills the empty `value` if there is a whole entry with exactly this key. */
bool pxf_cache_load(const pxf_text *key, pxf_text *value);
void pxf_cache_store(const pxf_text *key, const pxf_text *value);

/* Removes the entries that were used longest ago until the rest fit. Each store does this. */
void pxf_cache_trim(uint64_t max_bytes);

/* Whether the user's cache folder exists or could be made, and takes new files. */
bool pxf_cache_writable(void);

/* Appends the path of a temporary folder that only this user can write; false if there is none. */
bool pxf_cache_spare_folder(pxf_text *path);

#endif

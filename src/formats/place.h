/* Finding what tells where a picture was taken, for the option `strip_gps`. */
#ifndef PXF_FORMATS_PLACE_H
#define PXF_FORMATS_PLACE_H

#include "formats/inventory.h"

/* Whether a field of this name does, such as "GPSLatitude" or
 * "com.apple.quicktime.location.ISO6709". Makers invent their own, so the words in the name decide.
 */
bool pxf_key_tells_place(const char *key);

/* Takes the place out of a writer's IPTC, text and tags, and withholds from it the pictures and
 * unknown data that may hold a copy. Check the arena for failure. */
void pxf_inventory_strip_place(const pxf_inventory *inventory, pxf_arena *arena);

#endif

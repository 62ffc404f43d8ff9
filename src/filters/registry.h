/* Every filter, in the order of help and docs. Define PXF_FILTER(name) before including this. */

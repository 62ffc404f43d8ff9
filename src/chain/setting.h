/* Checks a written value against its parameter. */
#ifndef PXF_CHAIN_SETTING_H
#define PXF_CHAIN_SETTING_H

#include "chain/arithmetic.h"

/* `setting` gets a copy that lies in the arena, with file names put after `directory`. If the
 * value is refused, `setting->at` is the place of the part that is wrong. Without a scope it takes
 * no arithmetic. */
pxf_status pxf_setting_check(const pxf_param *param, const pxf_setting *written, pxf_scope *scope,
                             const char *directory, pxf_arena *arena, pxf_setting *setting,
                             pxf_error *error);

/* Works out its arithmetic, and checks the numbers. In a trial, those that depend on the image are
 * moved into their range. */
pxf_status pxf_setting_compute(const pxf_param *param, pxf_setting *setting, pxf_site *site,
                               pxf_error *error);

/* Reads the image files of an IMAGE's value, so that a bad one is among the chain's mistakes. */
pxf_status pxf_setting_read_files(const pxf_setting *setting, pxf_resolver *resolver,
                                  pxf_error *error);

/* True only if pxf_setting_check would take the number as it is; quick, and sometimes false. */
bool pxf_setting_takes_number(const pxf_param *param, double number);

/* The parameter's default, or no value; an error if a value is required. */
pxf_status pxf_setting_default(const pxf_param *param, pxf_arena *arena, pxf_setting *setting,
                               pxf_error *error);

#endif

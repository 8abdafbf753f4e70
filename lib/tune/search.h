#ifndef KILN_TUNE_SEARCH_H
#define KILN_TUNE_SEARCH_H

#include <clkiln/tune.h>

#define KILN_TIE 1.01 /* times that are within this factor count as equal */

/* For clkiln_search_winner to give. */
void kiln_search_keep_winner(clkiln_search *search, const clkiln_winner *winner);

#endif

/* The answers by a plain sort and exact integer arithmetic. It shares no code with the library. */
#ifndef DETCOST_TESTS_ORACLE_H
#define DETCOST_TESTS_ORACLE_H

#include "list.h"

/* Abort unless every field of `result` is right. Weights lie within 2^26 of their class's largest.
 */
void check_result(const struct list *list, const detcost_query *query,
                  const detcost_result *result);

/* Abort unless the figures that are compared with a tolerance above have the very same bits.
 * Cllr, a sum of rounded terms, is left out. */
void check_identical(const detcost_result *a, const detcost_result *b);

#endif

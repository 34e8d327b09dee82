/*
 * Recorders: series of elements, in chunks that never move.
 *
 * Threads share one lane, which keeps the order of all elements, until two of them record at the
 * same moment. From then until the next reset each has a lane of its own, and keeps only its order.
 */
#ifndef ERG_SDE_RECORDER_H
#define ERG_SDE_RECORDER_H

#include "registry.h"

#pragma GCC visibility push(hidden)

/* Makes the entry's recorder, or empties it for a new life. Needs the write lock. */
bool erg_sde_recorder_start(struct erg_sde_entry *entry, size_t element_size,
                            erg_sde_compare *compare);

/* Empties it and returns its memory to the system. */
void erg_sde_recorder_release(struct erg_sde_recorder *recorder);

/* When the code that compares is about to be unloaded. */
void erg_sde_recorder_drop_comparison(struct erg_sde_recorder *recorder);

size_t erg_sde_recorder_element_size(const struct erg_sde_recorder *recorder);
int erg_sde_recorder_type(const struct erg_sde_recorder *recorder);

/* Of the elements that it holds, and of all that it ever held. Neither takes a lock. */
uint64_t erg_sde_recorder_count(const struct erg_sde_recorder *recorder);
uint64_t erg_sde_recorder_total(const struct erg_sde_recorder *recorder);

/* All elements in one block from malloc, or NULL without memory. */
void *erg_sde_recorder_copy(struct erg_sde_recorder *recorder);

/* Copies the element at rank count * percent / 100, or returns why it cannot. */
const char *erg_sde_recorder_quantile(struct erg_sde_recorder *recorder, int percent,
                                      void *element);

#pragma GCC visibility pop

#endif

/* Picking a number out of the text of a system file. */
#ifndef ERG_SOURCES_FILES_TABLE_H
#define ERG_SOURCES_FILES_TABLE_H

#include <stdbool.h>
#include <stdint.h>

/*
 * What follows the label on the line that it begins, or NULL. Blanks may precede the label, and a
 * '_' in it also matches a blank. One that ends in ':' or '-' may touch what follows.
 */
const char *erg_table_row(const char *text, const char *label);

/* The start of the word after `skip` others, or NULL. A row's words end with its line. */
const char *erg_table_word(const char *text, unsigned skip, bool is_row);

/* A decimal number up to white space or '@'. A negative one comes as two's complement. */
bool erg_table_number(const char *word, bool is_signed, uint64_t *number);

/*
 * Visits each line of a file under ERGON_SYSROOT, of any length; a very long line is cut short.
 * The visitor may change the line. Returns false as soon as it does.
 */
typedef bool erg_line_visitor(char *line, void *context);
bool erg_table_lines(const char *path, erg_line_visitor *visit, void *context);

#endif

/* Numbers and names as they appear in the text reports. An absent number is "-". */
#ifndef ERG_REPORT_CELLS_H
#define ERG_REPORT_CELLS_H

#include <stdint.h>
#include <stdio.h>

/* Returned by value, so that a call's .text can go straight into printf. */
struct erg_cell {
    char text[64];
};

struct erg_cell erg_cell_count(int64_t count);
struct erg_cell erg_cell_number(double number);
struct erg_cell erg_cell_seconds(double seconds);
struct erg_cell erg_cell_bytes(int64_t bytes);
struct erg_cell erg_cell_percent(double share);

/* With an SI prefix: "1.25 kJ". */
struct erg_cell erg_cell_scaled(double number, const char *unit);

/* Text from a program or a result, made safe for a terminal. */
void erg_put_text(FILE *out, const char *text);

/* The same, indented and padded to a width. A name that is too long gets a line of its own. */
void erg_put_name(FILE *out, int indent, int width, const char *name);

/* The same, after a label and wrapped at spaces. Ends the line. */
void erg_put_paragraph(FILE *out, const char *label, const char *text);

#endif

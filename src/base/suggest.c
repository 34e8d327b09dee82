#include "base/suggest.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

enum {
    LONGEST = 255
};

static int fold(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c == '_' ? '-' : c;
}

/* Insertions, deletions, replacements and swaps of neighbours; case does not count. */
static unsigned edit_distance(const char *a, int a_length, const char *b, int b_length)
{
    unsigned rows[3][LONGEST + 1] = {0};

    for (int j = 0; j <= b_length; j++)
        rows[0][j] = j;
    for (int i = 1; i <= a_length; i++) {
        unsigned *row = rows[i % 3], *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];

        row[0] = i;
        for (int j = 1; j <= b_length; j++) {
            unsigned cost = above[j - 1] + (fold(a[i - 1]) != fold(b[j - 1]));

            cost = ERG_MIN(cost, ERG_MIN(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && fold(a[i - 1]) == fold(b[j - 2]) &&
                fold(a[i - 2]) == fold(b[j - 1]))
                cost = ERG_MIN(cost, two_above[j - 2] + 1);
            row[j] = cost;
        }
    }
    return rows[a_length % 3][b_length];
}

void erg_suggest_offer(struct erg_suggestion *suggestion, const char *known)
{
    int typed_length = (int)strnlen(suggestion->typed, LONGEST + 1);
    int known_length = (int)strnlen(known, LONGEST + 1);
    int allowed = ERG_MIN(1 + typed_length / 4, 4);

    if (typed_length > LONGEST || known_length > LONGEST ||
        abs(typed_length - known_length) > allowed)
        return;
    unsigned distance = edit_distance(suggestion->typed, typed_length, known, known_length);
    if (distance > (unsigned)allowed || (suggestion->best[0] && distance >= suggestion->distance))
        return;
    suggestion->distance = distance;
    erg_copy(suggestion->best, sizeof suggestion->best, known);
}

const char *erg_suggest_hint(struct erg_suggestion *suggestion)
{
    if (!suggestion->best[0])
        return "";
    erg_format(suggestion->hint, sizeof suggestion->hint, "; did you mean '%s'?", suggestion->best);
    return suggestion->hint;
}

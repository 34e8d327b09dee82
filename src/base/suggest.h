/* "Did you mean": the known name that is closest to a misspelt one. */
#ifndef ERG_BASE_SUGGEST_H
#define ERG_BASE_SUGGEST_H

/* Start with {.typed = ...}, offer every known name, then take the hint. */
struct erg_suggestion {
    const char *typed;
    unsigned distance;
    char best[256]; /* empty while nothing is close */
    char hint[288];
};

void erg_suggest_offer(struct erg_suggestion *suggestion, const char *known);

/* "; did you mean 'NAME'?", or "" if nothing is close. */
const char *erg_suggest_hint(struct erg_suggestion *suggestion);

#endif

/* Follows a script on stdin: "b NAME" and "e NAME" by name, "B NAME" and "E NAME" by handle. */
#include <ergon.h>
#include <stdio.h>

int main(void)
{
    char verb, name[64];

    while (scanf(" %c %63s", &verb, name) == 2) {
        if (verb == 'b')
            ergon_begin(name);
        else if (verb == 'e')
            ergon_end(name);
        else if (verb == 'B')
            ergon_enter(ergon_region(name));
        else
            ergon_leave(ergon_region(name));
    }
    return 0;
}

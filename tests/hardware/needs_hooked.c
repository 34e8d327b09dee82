/* A program that needs libhooked. Listing its events must not run it. */
#include <stdio.h>

extern long long hooked_steps;

int main(void)
{
    fprintf(stderr, "ran with %lld steps\n", hooked_steps);
    return 0;
}

/*
 * Finding the other parts of a relocatable install. Whatever holds this code lies one folder below
 * the prefix (bin/, lib/ or libexec/), and the build tree is laid out the same way.
 */
#ifndef ERG_BASE_INSTALL_H
#define ERG_BASE_INSTALL_H

/* PREFIX/RELATIVE into a buffer of PATH_MAX, or "" if the prefix cannot be found. */
const char *erg_install_path(char *path, const char *relative);

#endif

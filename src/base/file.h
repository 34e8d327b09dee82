/* Small files and folders, without stdio or malloc. Failure is -1 or false, with errno. */
#ifndef ERG_BASE_FILE_H
#define ERG_BASE_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

/* Reads at most size - 1 bytes and terminates them. Returns their number. */
ssize_t erg_read_file(const char *path, char *text, size_t size);

bool erg_write_all(int fd, const void *data, size_t size);

/* Closes the descriptors from `first` on that came through exec, but for `kept`. */
void erg_close_inherited(int first, int kept);

/* Closes fd and keeps errno. */
void erg_close(int fd);

/* Calls visit for each entry but "." and "..", in no set order, until it returns false. */
typedef bool erg_entry_visitor(const char *name, void *context);
bool erg_list_folder(const char *path, erg_entry_visitor *visit, void *context);

/* FOLDER/NAME into a buffer of PATH_MAX. A path that is too long becomes "", which nothing opens.
 */
const char *erg_path_join(char *path, const char *folder, const char *name);

#endif

/* Room for long voices. In the sandbox every scratch folder is memory, so these reach past it to
 * the machine's own. Their files have no name there, so nothing is ever left behind. */
#ifndef AUDIO_DISK_H
#define AUDIO_DISK_H

#include "audio/take.h"

/* Call it in the sandbox's mount namespace, before its covers go on. Without it, long takes are
 * stored as short ones are. */
void fx_disk_remember(void);

/* Too long to keep in memory. */
bool fx_take_is_long(const fx_take_shape *shape);

/* As fx_scratch_file, for a take that will have this shape. */
int fx_disk_scratch(const fx_take_shape *shape, fx_error *error);

/* Makes an empty file that others can open at `path`; -1 on failure. */
int fx_disk_create(const char *path, const fx_take_shape *shape, fx_error *error);
void fx_disk_remove(const char *path);

#endif

// Checks every invariant of a manager's pools. The tests call it after each step, and from hooks.
#ifndef POOLC_VALIDATE_H
#define POOLC_VALIDATE_H

#include <poolc/poolc.h>

/// NULL, or the first invariant that does not hold. It takes time in proportion to the slots.
const char *poolc_validate(const poolc_manager *manager);

#endif

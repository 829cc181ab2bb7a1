// Compiles the inline calls once more as ordinary functions, for other languages to bind.
#define POOLC_INLINE POOLC_API
#include <poolc/poolc.h>

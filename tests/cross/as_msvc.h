// Makes clang-cl take MSVC's side of each #if in a C file, and refuse the words that MSVC lacks.
// The system's headers need those words, so they come first.
#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <float.h>
#include <inttypes.h>
#include <io.h>
#include <limits.h>
#include <math.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <xmmintrin.h>

// clang's intrin.h clashes with MinGW's headers, so these stand in for it.
#define __INTRIN_H
unsigned char _BitScanForward64(unsigned long *index, unsigned long long mask);
long _InterlockedExchange(long volatile *target, long value);
long _InterlockedIncrement(long volatile *addend);

#undef __clang__
#undef __MINGW32__
#undef __forceinline // MinGW makes a macro of this keyword.
#undef strcasecmp
#undef strncasecmp

#pragma GCC poison __attribute__ __attribute __extension__ __asm__ __typeof__ __typeof __auto_type
#pragma GCC poison __alignof__ __inline__ __restrict__ __thread __int128 __PRETTY_FUNCTION__
#pragma GCC poison _Atomic max_align_t aligned_alloc ssize_t strcasecmp strncasecmp _UNISTD_H

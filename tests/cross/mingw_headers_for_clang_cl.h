// Included before each file that clang-cl compiles against MinGW's headers. Without __GNUC__, they
// would define __attribute__ away, which Microsoft's headers do not.
#define __GNUC__ 12
#define __GNUC_MINOR__ 0
#include <_mingw.h>
#undef __GNUC__
#undef __GNUC_MINOR__
#define __MINGW_IMPORT extern __declspec(dllimport)

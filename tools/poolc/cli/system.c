#define _XOPEN_SOURCE 700 // NOLINT(bugprone-reserved-identifier)
#define _DARWIN_C_SOURCE  // NOLINT(bugprone-reserved-identifier)

#include "cli/system.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#ifdef _WIN32

#include <fcntl.h>
#include <io.h>
#include <poolc/poolc.h>
#include <windows.h>

#define SEPARATORS "/\\:"

static wchar_t *to_wide(const char *text) {
    int size = MultiByteToWideChar(CP_UTF8, 0, text, -1, NULL, 0);
    wchar_t *wide = new_memory(((size_t)size + 1) * sizeof *wide);
    MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, size);
    return wide;
}

static char *to_utf8(const wchar_t *wide) {
    int size = WideCharToMultiByte(CP_UTF8, 0, wide, -1, NULL, 0, NULL, NULL);
    char *text = new_memory((size_t)size + 1);
    WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, size, NULL, NULL);
    return text;
}

// The console outlives the process.
static UINT console_code_page;

static void restore_console(void) {
    SetConsoleOutputCP(console_code_page);
}

// A Windows shell leaves it to the program to expand `*.yaml`. This asks MinGW's start-up code to
// do that, and the build links wsetargv.obj for MSVC's.
#ifdef __MINGW32__
int _dowildcard = -1; // NOLINT(bugprone-reserved-identifier)
#endif

char **system_start(int argc, system_char **argv) {
    char **arguments = new_memory(((size_t)argc + 1) * sizeof *arguments);
    for (int i = 0; i < argc; i++) {
        arguments[i] = to_utf8(argv[i]);
    }
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
    _setmode(_fileno(stderr), _O_BINARY);
    console_code_page = GetConsoleOutputCP();
    SetConsoleOutputCP(CP_UTF8);
    atexit(restore_console);
    return arguments;
}

bool system_convert(encoding from, encoding to, buffer text, buffer *out) {
    int size = (int)text.size, room = 2 * size;
    char *bytes = copy_of(text.data, text.size), *end = buffer_reserve(out, (size_t)room);
    _swab(bytes, bytes, from == UTF_16BE ? size : 0);
    int written = from == UTF_8
                      ? 2 * MultiByteToWideChar(CP_UTF8, 0, bytes, size, (void *)end, size)
                      : WideCharToMultiByte(CP_UTF8, WC_ERR_INVALID_CHARS, (void *)bytes, size / 2,
                                            end, room, NULL, NULL);
    _swab(end, end, to == UTF_16BE ? written : 0);
    out->size += (size_t)written;
    return written > 0 && (from == UTF_8 || size % 2 == 0);
}

// msvcrt's _wfopen does not know the mode "x".
FILE *system_open(const char *path, const char *mode) {
    int flags = *mode == 'r' ? _O_RDONLY : _O_WRONLY | _O_CREAT | (mode[2] ? _O_EXCL : _O_TRUNC);
    int descriptor = _wopen(to_wide(path), flags | _O_BINARY, _S_IREAD | _S_IWRITE);
    return descriptor < 0 ? NULL : _fdopen(descriptor, *mode == 'r' ? "rb" : "wb");
}

static HANDLE open_to_query(const char *path) {
    return CreateFileW(to_wide(path), 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                       NULL, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);
}

// Where an open file is, with links followed. It is empty if that is unknown.
static wchar_t *final_path(HANDLE file, DWORD flags) {
    DWORD size = GetFinalPathNameByHandleW(file, NULL, 0, flags) + 1;
    wchar_t *path = new_memory(size * sizeof *path);
    GetFinalPathNameByHandleW(file, path, size, flags);
    return path;
}

static path_info inspect_handle(HANDLE file) {
    BY_HANDLE_FILE_INFORMATION about;
    if (GetFileType(file) != FILE_TYPE_DISK || !GetFileInformationByHandle(file, &about)) {
        return (path_info){.kind = PATH_DEVICE};
    }
    // On a shared drive, file ids may be 0 or repeated, so the number is a hash of the file's path.
    // These flags need no drive letter, and no right to read the folders on the way.
    wchar_t *path = final_path(file, FILE_NAME_OPENED | VOLUME_NAME_NT);
    return (path_info){about.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? PATH_FOLDER : PATH_FILE,
                       (uint64_t)about.nFileSizeHigh << 32 | about.nFileSizeLow,
                       about.dwVolumeSerialNumber,
                       *path ? poolc_key_of(to_utf8(CharUpperW(path))) : 0,
                       (about.dwFileAttributes & FILE_ATTRIBUTE_READONLY) != 0,
                       (uint64_t)about.ftLastWriteTime.dwHighDateTime << 32 |
                           about.ftLastWriteTime.dwLowDateTime};
}

path_info system_inspect(const char *path) {
    HANDLE file = open_to_query(path);
    if (file == INVALID_HANDLE_VALUE) {
        return (path_info){0};
    }
    path_info info = inspect_handle(file);
    CloseHandle(file);
    return info;
}

path_info system_inspect_stream(FILE *stream) {
    return inspect_handle((HANDLE)_get_osfhandle(_fileno(stream)));
}

const char *system_resolve(const char *path) {
    HANDLE file = open_to_query(path);
    if (file == INVALID_HANDLE_VALUE) {
        return path;
    }
    const wchar_t *wide = final_path(file, 0);
    CloseHandle(file);
    return *wide ? to_utf8(wide) : path;
}

void system_copy_permissions(const char *from, const char *to) {
    DWORD size = 0;
    GetFileSecurityW(to_wide(from), DACL_SECURITY_INFORMATION, NULL, 0, &size);
    void *access = new_memory(size);
    if (GetFileSecurityW(to_wide(from), DACL_SECURITY_INFORMATION, access, size, &size)) {
        SetFileSecurityW(to_wide(to), DACL_SECURITY_INFORMATION, access);
    }
}

// A game, an editor or a virus scanner may have the file open for a moment.
bool system_replace(const char *from, const char *to) {
    enum { TRIES = 100, MILLISECONDS_APART = 10 };
    const wchar_t *wide_from = to_wide(from), *wide_to = to_wide(to);
    for (int tries = 0; tries < TRIES; tries++) {
        if (MoveFileExW(wide_from, wide_to, MOVEFILE_REPLACE_EXISTING)) {
            return true;
        }
        Sleep(MILLISECONDS_APART);
    }
    errno = EACCES; // The file is read-only, or the other program keeps it open.
    return false;
}

void system_remove(const char *path) {
    _wremove(to_wide(path));
}

void system_sleep(unsigned milliseconds) {
    Sleep(milliseconds);
}

void system_hold_interrupts(bool hold) {
    SetConsoleCtrlHandler(NULL, hold);
}

bool system_stderr_is_terminal(void) {
    HANDLE console = GetStdHandle(STD_ERROR_HANDLE);
    DWORD mode;
    return GetConsoleMode(console, &mode) &&
           SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

#else

#include <iconv.h>
#include <limits.h>
#include <poll.h>
#include <unistd.h>

#define SEPARATORS "/"

#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif

char **system_start(int argc, system_char **argv) {
    (void)argc;
    signal(SIGXFSZ, SIG_IGN);
    return argv;
}

// No text takes more than twice its size in the other encoding.
bool system_convert(encoding from, encoding to, buffer text, buffer *out) {
    const char *names[] = {[UTF_8] = "UTF-8", [UTF_16LE] = "UTF-16LE", [UTF_16BE] = "UTF-16BE"};
    iconv_t converter = iconv_open(names[to], names[from]);
    if ((intptr_t)converter == -1) {
        return false;
    }
    size_t room = 2 * text.size;
    char *end = buffer_reserve(out, room);
    bool converted = iconv(converter, &text.data, &text.size, &end, &room) != (size_t)-1;
    out->size = (size_t)(end - out->data);
    iconv_close(converter);
    return converted;
}

FILE *system_open(const char *path, const char *mode) {
    return fopen(path, mode);
}

static path_info info_of(const struct stat *about) {
    path_kind kind = S_ISREG(about->st_mode)   ? PATH_FILE
                     : S_ISDIR(about->st_mode) ? PATH_FOLDER
                                               : PATH_DEVICE;
    return (path_info){kind,
                       (uint64_t)about->st_size,
                       (uint64_t)about->st_dev,
                       about->st_ino,
                       (about->st_mode & 0222) == 0,
                       (uint64_t)about->st_mtim.tv_sec * 1000000000 +
                           (uint64_t)about->st_mtim.tv_nsec};
}

path_info system_inspect(const char *path) {
    struct stat about;
    return stat(path, &about) == 0 ? info_of(&about) : (path_info){0};
}

path_info system_inspect_stream(FILE *stream) {
    struct stat about;
    return fstat(fileno(stream), &about) == 0 ? info_of(&about) : (path_info){0};
}

const char *system_resolve(const char *path) {
    const char *resolved = realpath(path, new_memory(PATH_MAX));
    return resolved ? resolved : path;
}

void system_copy_permissions(const char *from, const char *to) {
    struct stat about;
    if (stat(from, &about) == 0) {
        // Only root may give a file away, and only a member may give it to a group.
        (void)(chown(to, about.st_uid, about.st_gid) == 0 ||
               chown(to, (uid_t)-1, about.st_gid) == 0);
        chmod(to, about.st_mode & 0777);
    }
}

bool system_replace(const char *from, const char *to) {
    return rename(from, to) == 0;
}

void system_remove(const char *path) {
    unlink(path);
}

void system_sleep(unsigned milliseconds) {
    poll(NULL, 0, (int)milliseconds);
}

void system_hold_interrupts(bool hold) {
    sigset_t interrupts;
    sigemptyset(&interrupts);
    sigaddset(&interrupts, SIGHUP);
    sigaddset(&interrupts, SIGINT);
    sigaddset(&interrupts, SIGQUIT);
    sigaddset(&interrupts, SIGTERM);
    sigprocmask(hold ? SIG_BLOCK : SIG_UNBLOCK, &interrupts, NULL);
}

bool system_stderr_is_terminal(void) {
    const char *terminal = getenv("TERM");
    return isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);
}

#endif

const char *system_file_name(const char *path) {
    const char *name = path + strlen(path);
    while (name > path && !strchr(SEPARATORS, name[-1])) {
        name--;
    }
    return name;
}

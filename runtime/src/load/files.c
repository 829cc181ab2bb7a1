// The only part of the runtime that touches files.
#include "base/allocation.h"
#include "base/error.h"
#include "format/checksums.h"
#include "load/catalog.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#ifdef _WIN32
#ifndef WIN32_LEAN_AND_MEAN
#define WIN32_LEAN_AND_MEAN
#endif
#include <share.h>
#include <windows.h>

static FILE *open_to_read(const char *path) {
    wchar_t wide[4096];
    if (!MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, wide, 4096)) {
        errno = EINVAL;
        return NULL;
    }
    return _wfsopen(wide, L"rb", _SH_DENYNO);
}

// MSVC's /sdl makes errors of _wfopen and strerror.
static void fail_to_read(poolc_error *error) {
    char reason[128] = "";
    (void)strerror_s(reason, sizeof reason, errno);
    poolc_fail(error, POOLC_IO_ERROR, "cannot read it: %s", reason);
}
#else
static FILE *open_to_read(const char *path) {
    return fopen(path, "rb");
}

static void fail_to_read(poolc_error *error) {
    poolc_fail(error, POOLC_IO_ERROR, "cannot read it: %s", strerror(errno));
}
#endif

typedef struct {
    unsigned char *bytes;
    size_t size, capacity;
} file_bytes;

// The header gives the size, so a file that is no blob is refused without being read.
static void read_open_blob(FILE *file, const poolc_options *options, file_bytes *into,
                           poolc_error *error) {
    unsigned char header[BLOB_HEADER_SIZE];
    size_t got = fread(header, 1, sizeof header, file);
    blob_view view;
    if (!poolc_blob_header(&view, header, got, error)) {
        return;
    }
    // One byte more shows whether anything follows the blob.
    into->bytes = poolc_allocate(options, view.size + 1, error);
    if (!into->bytes) {
        return;
    }
    into->capacity = (size_t)view.size + 1;
    memcpy(into->bytes, header, got);
    into->size = got + fread(into->bytes + got, 1, into->capacity - got, file);
}

static bool read_blob(const char *path, const poolc_options *options, file_bytes *into,
                      poolc_error *error) {
    if (!path) {
        return poolc_fail(error, POOLC_BAD_ARGUMENT, "the path is NULL");
    }
    FILE *file = open_to_read(path);
    if (file) {
        read_open_blob(file, options, into, error);
    }
    if (!file || ferror(file)) {
        fail_to_read(error);
    }
    if (file) {
        (void)fclose(file);
    }
    return error->code == POOLC_OK;
}

static poolc_result finish_file(const char *path, const poolc_options *options, file_bytes *blob,
                                const poolc_error *outcome, poolc_error *error) {
    poolc_error named = *outcome;
    if (path && outcome->code != POOLC_OK) {
        size_t length = strlen(path);
        poolc_fail(&named, outcome->code, "%s%s: %s", length > 200 ? "..." : "",
                   length > 200 ? path + length - 200 : path, outcome->message);
    }
    poolc_deallocate(options, blob->bytes, blob->capacity);
    return poolc_report(options, &named, error);
}

poolc_manager *poolc_load_file(const char *path, const poolc_options *options, poolc_error *error) {
    poolc_options given = options ? *options : (poolc_options){0};
    poolc_error outcome = {POOLC_OK, ""};
    file_bytes blob = {NULL, 0, 0};
    poolc_manager *manager = read_blob(path, &given, &blob, &outcome)
                                 ? poolc_load(blob.bytes, blob.size, &given, &outcome)
                                 : NULL;
    (void)finish_file(path, &given, &blob, &outcome, error);
    return manager;
}

poolc_result poolc_reload_file(poolc_manager *manager, const char *path, poolc_error *error) {
    if (!manager || is_in_hook(manager)) {
        return poolc_reload(manager, NULL, 0, error); // For its refusal.
    }
    poolc_error outcome = {POOLC_OK, ""};
    file_bytes blob = {NULL, 0, 0};
    if (read_blob(path, &manager->options, &blob, &outcome)) {
        (void)poolc_reload(manager, blob.bytes, blob.size, &outcome);
    }
    return finish_file(path, &manager->options, &blob, &outcome, error);
}

// 0 if the file is the blob that is loaded. Otherwise a hash of its path and its bytes, since a
// file that is half copied has its final header. It stops soon after where a blob would end.
static uint64_t hash_if_changed(const poolc_manager *manager, const char *path) {
    uint64_t hash = poolc_key_of(path);
    FILE *file = open_to_read(path);
    if (!file) {
        return ~hash | 1;
    }
    (void)setvbuf(file, NULL, _IONBF, 0);
    unsigned char piece[4096];
    size_t got = fread(piece, 1, BLOB_HEADER_SIZE, file);
    bool is_loaded =
        got == BLOB_HEADER_SIZE && memcmp(piece, manager->catalog->blob.bytes, got) == 0;
    blob_view view;
    uint64_t size =
        !is_loaded && poolc_blob_header(&view, piece, got, &(poolc_error){0}) ? view.size : 0;
    for (uint64_t left = size / sizeof piece + 16; !is_loaded && left > 0 && got > 0; left--) {
        hash = mix_bits(hash ^ poolc_xxh64(piece, got));
        got = fread(piece, 1, sizeof piece, file);
    }
    (void)fclose(file);
    return is_loaded ? 0 : hash | 1;
}

poolc_result poolc_reload_if_changed(poolc_manager *manager, const char *path, poolc_error *error) {
    if (!manager || !path || is_in_hook(manager)) {
        return poolc_reload_file(manager, path, error); // For its refusal.
    }
    uint64_t hash = hash_if_changed(manager, path);
    if (hash == 0 || hash == manager->failed_file) {
        manager->failed_file = hash;
        if (error) {
            *error = (poolc_error){POOLC_UNCHANGED, ""};
        }
        return POOLC_UNCHANGED;
    }
    poolc_result result = poolc_reload_file(manager, path, error);
    manager->failed_file = result == POOLC_OK ? 0 : hash;
    return result;
}

// `host GAME [POOLC]` plays the game's library, and closes and opens it again between rounds. It
// keeps the library POOLC open throughout.
#include "game.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>

typedef struct {
    char *start;
    size_t size;
} extent;

static int measure(struct dl_phdr_info *info, size_t size, void *user) {
    (void)size;
    extent *library = user;
    for (int i = 0; info->dlpi_addr == (uintptr_t)library->start && i < info->dlpi_phnum; i++) {
        size_t end = info->dlpi_phdr[i].p_vaddr + info->dlpi_phdr[i].p_memsz;
        library->size = end > library->size ? end : library->size;
    }
    return 0;
}

int main(int argc, char **argv) {
    REQUIRE(argc == 2 || (argc == 3 && dlopen(argv[2], RTLD_NOW)));
    static game_state state;
    for (; state.round < ROUNDS; state.round++) {
        void *library = dlopen(argv[1], RTLD_NOW);
        void *symbol = library ? dlsym(library, "play_round") : NULL;
        Dl_info info;
        REQUIRE(symbol && dladdr(symbol, &info));
        extent old = {info.dli_fbase, 0};
        dl_iterate_phdr(measure, &old);
        void (*play)(game_state *) = NULL;
        memcpy((void *)&play, (const void *)&symbol, sizeof play);
        play(&state);

        // Any use of the old addresses now crashes, and the library must open somewhere else.
        REQUIRE(dlclose(library) == 0);
        REQUIRE(mmap(old.start, old.size, PROT_NONE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) == old.start);
    }
    REQUIRE(state.begun > 0 && state.begun == state.ended && state.blocks == 0);
    return 0;
}

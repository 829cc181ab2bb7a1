// A stand-in for a game: `play BLOB TRACE FLAGS [GROUP...]` makes the calls on stdin, records them,
// and prints the peak, evictions and refusals of each pool and then of each group.
//
// A line is `verb subject number hook life`, split by tabs. The subject is a pool, a group or a
// blob, or else a life: the number of an acquire line, from 0. With a hook other than `-`, the call
// is made from that hook of that life. The hook `visit` is an update's visit, and its calls are
// made after the update if that life has ended, so that they do not depend on the pools' sizes. The
// verb `size` prints poolc_load_size for a blob.
//
// A prefab whose id is a number has that size. `/ALIGN` may follow, and gives it an `initial` too.
// The prefab `sure` has POOLC_NEVER_REFUSE.
#include <poolc/poolc.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_LIVES = 1 << 18 };

typedef struct call {
    char verb[16], subject[96], hook[16];
    double number;
    bool is_skipped;
    uint32_t acquires; // The life that it begins, if it is an acquire.
    struct call *next; // Among those of the game's own loop, or of one life's hooks.
} call;

typedef struct {
    call *first, **end;
} call_list;

static call calls[2 * MOST_LIVES];
static call_list game, hooks[MOST_LIVES];
static poolc_handle handles[MOST_LIVES];
static poolc_options options;
static poolc_manager *manager;
static poolc_pool *first_pool;
static unsigned char snapshots[16][1 << 16];
static size_t snapshot_sizes[16];

static void require(bool condition) {
    if (!condition) {
        exit(1);
    }
}

static void load(const char *blob) {
    poolc_unload(manager);
    manager = poolc_load_file(blob, &options, NULL);
    require(manager != NULL);
    first_pool = poolc_pool_at(manager, NULL, 0);
}

// As a game does, it keeps the first pool's pointer past a reload that removes it.
static poolc_pool *pool_named(const char *name) {
    return strcmp(poolc_pool_definition(first_pool).name, name) == 0
               ? first_pool
               : poolc_find(manager, name, NULL);
}

static bool is(const call *made, const char *verb) {
    return strcmp(made->verb, verb) == 0;
}

static void make_calls(const call_list *list, const char *hook);

static void visit(void *instance, poolc_handle handle, void *wanted) {
    uint32_t life = *(const uint32_t *)instance;
    if (handle == *(poolc_handle *)wanted) {
        *(poolc_handle *)wanted = 0;
        make_calls(&hooks[life], "visit");
    }
}

// Updates the pool of this life, and makes the calls of its visit.
static void update(uint32_t life) {
    poolc_handle wanted = handles[life];
    poolc_update(poolc_pool_of(manager, wanted), 0, visit, &wanted);
    if (wanted != 0 || handles[life] == 0) {
        make_calls(&hooks[life], "visit");
    }
}

static bool call_on_life(const call *made, poolc_handle handle) {
    if (is(made, "release")) {
        (void)(made->number != 0 ? poolc_discard(manager, handle) : poolc_release(manager, handle));
    } else if (is(made, "update")) {
        update((uint32_t)strtoul(made->subject, NULL, 10) % MOST_LIVES);
    } else if (is(made, "evict")) {
        poolc_evict(manager, handle);
    } else if (is(made, "label")) { // The subject is the life, a colon and the label.
        poolc_label(manager, handle, strchr(made->subject, ':') + 1);
    } else if (is(made, "touch")) {
        poolc_touch(manager, handle);
    } else if (is(made, "pin")) {
        poolc_pin(manager, handle, made->number != 0);
    } else if (is(made, "after")) {
        poolc_release_after(manager, handle, made->number);
    } else {
        return false;
    }
    return true;
}

static bool call_on_pool(call *made) {
    if (is(made, "acquire")) {
        poolc_acquire_with(pool_named(made->subject), (int)made->number, &made->acquires);
    } else if (is(made, "if room")) { // It skips the next call if the pool is full.
        made->next->is_skipped = poolc_is_full(pool_named(made->subject));
    } else if (is(made, "make room")) {
        poolc_pool *pool = pool_named(made->subject);
        poolc_evict(manager, poolc_is_full(pool) ? poolc_next_victim(pool) : 0);
    } else if (is(made, "limit")) {
        poolc_set_max_count(pool_named(made->subject), (uint32_t)made->number, NULL);
    } else if (is(made, "clear")) {
        poolc_release_all(pool_named(made->subject));
    } else if (is(made, "group")) {
        poolc_release_group(manager, made->subject);
    } else {
        return false;
    }
    return true;
}

static void print_load_size(const char *path) {
    static unsigned char blob[1 << 16];
    FILE *file = fopen(path, "rb");
    require(file != NULL);
    size_t size = fread(blob, 1, sizeof blob, file);
    fclose(file);
    poolc_options untraced = {.resolver = options.resolver};
    printf("%lu\n", (unsigned long)poolc_load_size(blob, size, &untraced, NULL));
}

static void call_on_manager(const call *made) {
    size_t nth = strtoul(made->subject, NULL, 10) % 16;
    if (is(made, "advance")) {
        poolc_advance(manager, made->number);
    } else if (is(made, "save")) {
        snapshot_sizes[nth] = poolc_save(manager, snapshots[nth], sizeof snapshots[nth], NULL);
        require(snapshot_sizes[nth] > 0);
    } else if (is(made, "restore")) {
        require(poolc_restore(manager, snapshots[nth], snapshot_sizes[nth], NULL) == POOLC_OK);
    } else if (is(made, "load")) {
        load(made->subject);
    } else if (is(made, "size")) {
        print_load_size(made->subject);
    } else if (is(made, "exit")) {
        exit(0);
    } else {
        require(is(made, "reload") && poolc_reload_file(manager, made->subject, NULL) == POOLC_OK);
    }
}

static void make_calls(const call_list *list, const char *hook) {
    for (call *made = list->first; made; made = made->next) {
        if (!made->is_skipped && strcmp(made->hook, hook) == 0 && !call_on_pool(made) &&
            !call_on_life(made, handles[strtoul(made->subject, NULL, 10) % MOST_LIVES])) {
            call_on_manager(made);
        }
    }
}

static void on_acquire(const poolc_event *event) {
    uint32_t life = *(uint32_t *)event->instance = *(const uint32_t *)event->arg;
    handles[life] = event->handle;
    make_calls(&hooks[life], "acquire");
}

static void on_release(const poolc_event *event) {
    const call_list *list = &hooks[*(const uint32_t *)event->instance];
    make_calls(list, "end");
    if (event->reason == POOLC_EXPIRED) {
        make_calls(list, "expiry");
    }
}

// The prefab `made` runs life 0's `create` calls for each instance.
static bool on_create(const poolc_event *event) {
    (void)event;
    make_calls(&hooks[0], "create");
    return true;
}

static bool bind_any(void *user, const char *id, poolc_prefab *out) {
    (void)user;
    static const unsigned char initial[1 << 16];
    char *rest = NULL;
    size_t size = strtoul(id, &rest, 10);
    bool is_made = strcmp(id, "made") == 0;
    *out = (poolc_prefab){.size = size > 0 ? size : sizeof(uint32_t),
                          .align = *rest == '/' ? strtoul(rest + 1, NULL, 10) : 0,
                          .initial = *rest == '/' ? initial : NULL,
                          .on_create = is_made ? on_create : NULL,
                          .on_acquire = on_acquire,
                          .on_release = on_release,
                          .flags = is_made ? 0 : POOLC_SAVE_BYTES};
    out->flags |= strcmp(id, "sure") == 0 ? POOLC_NEVER_REFUSE : 0;
    return true;
}

static void read_calls(void) {
    char number[32];
    char life[16];
    uint32_t acquires = 0;
    for (call *next = calls; scanf("%15[^\t]\t%95[^\t]\t%31s\t%15s\t%15s\n", next->verb,
                                   next->subject, number, next->hook, life) == 5;) {
        next->number = strtod(number, NULL);
        next->acquires = acquires;
        acquires += is(next, "acquire");
        call_list *list = *next->hook == '-' ? &game : &hooks[strtoul(life, NULL, 10) % MOST_LIVES];
        *(list->first ? list->end : &list->first) = next;
        list->end = &next->next;
        require(++next < calls + sizeof calls / sizeof *calls && acquires < MOST_LIVES);
    }
    require(feof(stdin));
}

static void print_stats(poolc_stats stats) {
    printf("%lu %lu %lu\n", (unsigned long)stats.peak, (unsigned long)stats.evicted,
           (unsigned long)stats.refused);
}

int main(int argc, char **argv) {
    FILE *trace = argc >= 4 ? fopen(argv[2], "wb") : NULL;
    require(trace != NULL);
    options = (poolc_options){.resolver.resolve = bind_any,
                              .trace = {poolc_write_to_file, trace},
                              .flags = (uint32_t)strtoul(argv[3], NULL, 10)};
    read_calls();
    load(argv[1]);
    make_calls(&game, "-");
    for (size_t i = 0; i < poolc_pools(manager, NULL, 0); i++) {
        print_stats(poolc_pool_stats(poolc_pool_at(manager, NULL, i)));
    }
    for (int i = 4; i < argc; i++) {
        print_stats(poolc_group_stats(manager, argv[i]));
    }
    poolc_unload(manager);
    return fclose(trace) != 0;
}

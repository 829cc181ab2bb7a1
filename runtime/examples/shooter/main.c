// A vertical shooter whose pools can be resized while it runs.
#include "common/console.h"
#include "history.h"
#include "panel.h"
#include "scene.h"
#include "window.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { SYNC_TEST_FRAMES = 4 }; // How far each frame of --sync-test rolls back.

typedef struct {
    bool headless, lift_limits, sync_test;
    int seed, frames;
    const char *pools, *screenshot, *trace;
} Settings;

typedef struct {
    Managers managers;
    Game game;
    History history;
    Watch watch;
    Panel panel;
    Canvas canvas;
    int frame;
} Shooter;

static Settings read_settings(char **argv) {
    Settings s = {.seed = -1};
    const Option options[] = {
        {"--headless", .help = "play by itself, without a window", .flag = &s.headless},
        {"--seed", "N", "which game to play", .number = &s.seed, 0, INT_MAX},
        {"--frames", "N", "stop after this many (headless: 3600)", .number = &s.frames, 1, 1000000},
        {"--screenshot", "FILE", "save the last frame as a BMP", .text = &s.screenshot},
        {"--pools", "FILE", "play this pool file, not config/shooter.yaml", .text = &s.pools},
        {"--trace", "FILE", "record the play for `poolc tune`", .text = &s.trace},
        {"--lift-limits", .help = "let every pool grow past its maxCount", .flag = &s.lift_limits},
        {"--sync-test", .help = "play headless, and check that every frame replays the same",
         .flag = &s.sync_test},
        {0},
    };
    parse_options("shooter", options, argv);
    s.headless |= s.sync_test;
    if (s.seed < 0) {
        s.seed = s.headless ? 1 : (int)(time(NULL) % INT_MAX);
    }
    if (s.frames == 0) {
        s.frames = s.headless ? 3600 : INT_MAX;
    }
    return s;
}

static void end_frame(Shooter *shooter, float dt) {
    panel_update(&shooter->panel, &shooter->managers, &shooter->watch, dt);
    shooter->frame++;
}

static void draw(Shooter *shooter, bool rewinding) {
    draw_scene(&shooter->canvas, &shooter->game);
    if (rewinding) {
        draw_rewind_sign(&shooter->canvas);
    }
    draw_panel(&shooter->canvas, &shooter->panel, &shooter->managers, &shooter->watch);
}

static bool play_headless(Shooter *shooter, const Settings *settings) {
    const float dt = 1.0f / 60;
    Game *game = &shooter->game;
    while (shooter->frame < settings->frames) {
        if (!settings->sync_test) {
            game_update(game, autopilot(game), dt);
        } else {
            history_play(&shooter->history, game, autopilot(game), dt);
            if (!history_replay(&shooter->history, game, SYNC_TEST_FRAMES)) {
                complain("shooter: out of sync at frame %d: a replay gave another state",
                         shooter->frame + 1);
                return false;
            }
        }
        end_frame(shooter, dt);
    }
    return true;
}

static bool play_in_window(Shooter *shooter, int frames) {
#ifdef SHOOTER_HAS_WINDOW
    Window *window = window_open();
    if (!window) {
        return false;
    }
    unsigned keys;
    float dt;
    while (shooter->frame < frames && window_next_frame(window, &keys, &dt)) {
        if (watch_poll(&shooter->watch, &shooter->managers) && shooter->watch.problem[0]) {
            complain("%s", shooter->watch.problem);
        }
        bool rewinding = keys & KEY_REWIND;
        if (rewinding) {
            history_rewind(&shooter->history, &shooter->game);
        } else {
            history_play(&shooter->history, &shooter->game, keys, dt);
        }
        end_frame(shooter, dt);
        draw(shooter, rewinding);
        window_show(window, &shooter->canvas);
    }
    window_close(window);
    return true;
#else
    (void)shooter;
    (void)frames;
    complain("shooter: built without SDL2 (Debian: libsdl2-dev), so only --headless works");
    return false;
#endif
}

static bool cannot_write(const char *path) {
    complain("shooter: cannot write '%s': %s", path, strerror(errno));
    return false;
}

static bool open_pools(Shooter *shooter, const Settings *settings, FILE *trace) {
    poolc_options options = {.trace = {trace ? poolc_write_to_file : NULL, trace},
                             .flags = settings->lift_limits ? POOLC_LIFT_LIMITS : 0};
    shooter->watch = (Watch){.compiler = POOLC_PATH,
                             .path = settings->pools ? settings->pools : SHOOTER_YAML_PATH};
    Watch *watch = &shooter->watch;
    poolc_error error;
    bool is_built_in = settings->headless && !settings->pools;
    bool opened = is_built_in ? managers_open(&shooter->managers, NULL, options, &error)
                              : watch_open(watch, &shooter->managers, options) &&
                                    (settings->headless || watch_start(watch));
    if (!opened) {
        complain("%s", is_built_in ? error.message : watch->problem);
    }
    return opened;
}

static bool play(Shooter *shooter, const Settings *settings) {
    game_start(&shooter->game, &shooter->managers, (uint64_t)settings->seed);
    bool played = settings->headless ? play_headless(shooter, settings)
                                     : play_in_window(shooter, settings->frames);
    history_free(&shooter->history);
    if (!played) {
        return false;
    }
    printf("Seed %d, %d frames, best score %d\n", settings->seed, shooter->frame,
           shooter->game.best_score);
    if (settings->sync_test) {
        puts("Every frame replayed the same."); // The statistics would count the replays too.
    } else {
        print_pools(shooter->managers.pools);
    }
    if (settings->screenshot) {
        draw(shooter, false);
        return canvas_save_bmp(&shooter->canvas, settings->screenshot) ||
               cannot_write(settings->screenshot);
    }
    return true;
}

int main(int argc, char **argv) {
    (void)argc;
    static Shooter shooter; // The canvas is too large for some stacks.
    Settings settings = read_settings(argv);
    FILE *trace = settings.trace ? fopen(settings.trace, "wb") : NULL;
    if (settings.trace && !trace) {
        cannot_write(settings.trace);
        return EXIT_FAILURE;
    }
    bool succeeded = open_pools(&shooter, &settings, trace) && play(&shooter, &settings);
    watch_close(&shooter.watch);
    managers_close(&shooter.managers); // This ends the trace, so the file is closed after it.
    if (trace) {
        bool failed = ferror(trace);
        if (fclose(trace) != 0 || failed) {
            succeeded = cannot_write(settings.trace);
        }
    }
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}

// The inspector, through Dear ImGui's own input and text log.
#include "inspect.h"
#include "inspected_more.h"
#include "inspected_pools.h"
#include "screen.hpp"

#include <csetjmp>
#include <cstdarg>
#include <regex.h>

extern "C" {
#include <cmocka.h>
}

namespace {

// Where things are, with the default font and style.
constexpr float filter_y = 36, headings_y = 58, row_height = 23, limit_x = 380, live_x = 290;

struct Game : Screen {
    poolc_manager *manager;
    poolc_pool *shots;

    Game() {
        poolc_prefab prefab = {};
        prefab.id = "p";
        poolc_options options = {};
        options.prefabs = &prefab;
        options.prefab_count = 1;
        options.log.write = [](void *, const char *) {};
        manager = poolc_load(inspected_pools_blob, inspected_pools_blob_size, &options, nullptr);
        shots = poolc_find(manager, "Shot", nullptr);
        wait(3);
    }
    ~Game() {
        poolc_unload(manager);
    }

    void wait(int frames) {
        while (frames-- > 0) {
            frame(manager);
        }
    }

    void spawn(const char *name, int count) const {
        while (count-- > 0) {
            poolc_acquire(poolc_find(manager, name, nullptr));
        }
    }

    void click(float x, float y) {
        ImGui::GetIO().MousePos = ImVec2(x, y);
        for (bool is_down : {false, true, false}) {
            ImGui::GetIO().MouseDown[0] = is_down;
            wait(10);
        }
    }

    void type(const std::string &keys) {
        for (char key : keys) {
            ImGuiIO &io = ImGui::GetIO();
            io.AddInputCharacter(static_cast<unsigned>(key));
            io.KeysDown[static_cast<unsigned char>(key)] = true;
            wait(1);
            io.KeysDown[static_cast<unsigned char>(key)] = false;
            wait(1);
        }
    }

    void type_limit(int row, const std::string &keys) {
        click(limit_x, headings_y + row_height * static_cast<float>(row + 1));
        type(keys);
    }

    // The log has its own marks around cells and fields, so this keeps only the words.
    bool shows(const char *pattern) {
        frame(manager, true);
        std::string words = " ";
        for (char next : shown) {
            next = std::strchr("\n|{}", next) ? ' ' : next;
            words.append(next != ' ' || words.back() != ' ', next);
        }
        regex_t compiled;
        assert_int_equal(regcomp(&compiled, pattern, REG_EXTENDED), 0);
        const bool matches = regexec(&compiled, words.c_str(), 0, nullptr, 0) == 0;
        regfree(&compiled);
        return matches;
    }

    uint32_t shot_limit() const {
        return poolc_pool_definition(shots).max_count;
    }
};

void it_shows_each_pool_and_capped_group_and_marks_those_that_lose(void **) {
    Game game;
    game.spawn("Shot", 5);
    game.spawn("Decal%d", 5);
    assert_true(game.shows("! Shot 3 3 3 2 0 [.0-9]+ KiB Decal%d 2 2 2 3 0 .* Crate 0 unlimited"
                           " .* ! effects \\(group\\) 3 50 3 2 0"));
    assert_false(game.shows("level"));
    game.wait(150);
    assert_false(game.shows("!"));
}

void a_limit_is_set_when_the_edit_is_finished(void **) {
    Game game;
    game.spawn("Shot", 3);
    game.type_limit(0, "12");
    assert_int_equal(game.shot_limit(), 3);
    game.type("\r");
    assert_true(game.shot_limit() == 12 && poolc_pool_stats(game.shots).live == 3);
    game.type_limit(0, "1\033");
    assert_int_equal(game.shot_limit(), 12);
    game.type_limit(0, "disabled");
    game.type_limit(3, "unlimited\r"); // The click finishes the first edit.
    assert_int_equal(game.shot_limit(), 0);
    assert_true(game.shows("effects \\(group\\) 0 unlimited"));
}

void a_refusal_gives_its_reason(void **) {
    for (const char *typed : {"lots\r", "1 2\r", "-1\r", "4294967295\r", "2.5\r"}) {
        Game game;
        game.type_limit(0, typed);
        assert_true(game.shows("is no limit.* Shot 0 3 "));
    }
    Game game;
    game.type_limit(3, "0\r");
    assert_true(game.shows("group 'effects' cannot have maxCount 0"));
}

void it_sorts_and_filters(void **) {
    Game game;
    game.spawn("Crate", 9);
    game.spawn("Decal%d", 1);
    game.click(live_x, headings_y);
    assert_true(game.shows("Crate.*Decal.*Shot"));
    game.click(live_x, headings_y);
    assert_true(game.shows("Shot.*Decal.*Crate"));
    game.click(20, filter_y);
    game.type("sho");
    assert_true(game.shows("Shot") && !game.shows("Crate"));
}

void it_survives_a_reload_in_the_middle_of_an_edit(void **) {
    Game game;
    game.type_limit(0, "7");
    assert_int_equal(
        poolc_reload(game.manager, inspected_more_blob, inspected_more_blob_size, nullptr),
        POOLC_OK);
    game.type("7\r");
    assert_true(game.shows("Added 0 disabled .* Shot 0 77 "));
    assert_int_equal(
        poolc_reload(game.manager, inspected_pools_blob, inspected_pools_blob_size, nullptr),
        POOLC_OK);
    assert_false(game.shows("Added"));
    game.frame(nullptr, true);
    assert_true(game.shown.find("Shot") == std::string::npos);
}

void the_window_of_the_manual_opens_large_enough_for_its_rows(void **) {
    Game game;
    for (int frame = 0; frame < 3; frame++) {
        ImGui::NewFrame();
        ImGui::SetNextWindowSize(ImVec2(0, 0)); // As when it first appears.
        draw_pools_window(game.manager);
        ImGui::Begin("Pools");
        const ImVec2 size = ImGui::GetWindowSize();
        ImGui::End();
        ImGui::Render();
        assert_true(frame < 2 || (size.x > 650 && size.y > headings_y + 5 * row_height));
    }
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(it_shows_each_pool_and_capped_group_and_marks_those_that_lose),
        cmocka_unit_test(a_limit_is_set_when_the_edit_is_finished),
        cmocka_unit_test(a_refusal_gives_its_reason),
        cmocka_unit_test(it_sorts_and_filters),
        cmocka_unit_test(the_window_of_the_manual_opens_large_enough_for_its_rows),
        cmocka_unit_test(it_survives_a_reload_in_the_middle_of_an_edit)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}

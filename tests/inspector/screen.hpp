// Dear ImGui without a window or a GPU.
#ifndef POOLC_TEST_SCREEN_HPP
#define POOLC_TEST_SCREEN_HPP

#include <poolc/poolc_imgui.hpp>

struct Screen {
    static constexpr int width = 860, height = 384;
    poolc::Inspector inspector;
    std::string shown; // The text of the latest frame that was read.

    Screen() {
        ImGui::CreateContext();
        ImGuiIO &io = ImGui::GetIO();
        io.IniFilename = nullptr;
        io.DisplaySize = ImVec2(width, height);
        io.Fonts->Build();
        io.KeyMap[ImGuiKey_Enter] = '\r';
        io.KeyMap[ImGuiKey_Escape] = '\033';
        io.ClipboardUserData = &shown;
        io.SetClipboardTextFn = [](void *to, const char *text) {
            *static_cast<std::string *>(to) = text;
        };
    }
    ~Screen() {
        ImGui::DestroyContext();
    }

    void frame(poolc_manager *manager, bool reads_text = false) {
        ImGui::NewFrame();
        ImGui::SetNextWindowPos(ImVec2(0, 0));
        ImGui::SetNextWindowSize(ImVec2(width, height));
        ImGui::Begin("Pools");
        if (reads_text) {
            ImGui::LogToClipboard();
        }
        inspector.draw(manager);
        ImGui::End();
        ImGui::Render();
    }
};

#endif

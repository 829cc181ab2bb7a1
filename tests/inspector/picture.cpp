// Writes the inspector, during the shooter's play, to stdout as a PPM image.
#include "screen.hpp"

extern "C" {
#include "shooter/game.h"
}

#include <cmath>

namespace {

unsigned char pixels[Screen::height][Screen::width][3];

float side(ImVec2 a, ImVec2 b, ImVec2 point) {
    return (b.x - a.x) * (point.y - a.y) - (b.y - a.y) * (point.x - a.x);
}

void fill_triangle(const ImDrawVert (&corners)[3], ImVec4 clip) {
    unsigned char *font = nullptr;
    int font_width = 0, font_height = 0;
    ImGui::GetIO().Fonts->GetTexDataAsAlpha8(&font, &font_width, &font_height);
    const float area = side(corners[0].pos, corners[1].pos, corners[2].pos);
    const auto xs = std::minmax({corners[0].pos.x, corners[1].pos.x, corners[2].pos.x});
    const auto ys = std::minmax({corners[0].pos.y, corners[1].pos.y, corners[2].pos.y});
    for (int y = int(std::max(ys.first, clip.y)); float(y) < std::min(ys.second, clip.w); y++) {
        for (int x = int(std::max(xs.first, clip.x)); float(x) < std::min(xs.second, clip.z); x++) {
            // A little off its centre, so that no pixel lies on the edge between two triangles.
            const ImVec2 point(float(x) + 0.503f, float(y) + 0.507f);
            float u = 0, v = 0, colour[4] = {};
            bool is_inside = true;
            for (int i = 0; i < 3; i++) {
                const float weight =
                    side(corners[(i + 1) % 3].pos, corners[(i + 2) % 3].pos, point) / area;
                is_inside = is_inside && weight >= 0;
                u += weight * corners[i].uv.x * float(font_width);
                v += weight * corners[i].uv.y * float(font_height);
                for (int channel = 0; channel < 4; channel++) {
                    colour[channel] += weight * float(corners[i].col >> 8 * channel & 255);
                }
            }
            for (int channel = 0; is_inside && channel < 3; channel++) {
                const float alpha =
                    colour[3] * float(font[int(v) * font_width + int(u)]) / (255 * 255);
                unsigned char &out = pixels[y][x][channel];
                out = static_cast<unsigned char>(
                    std::lround(colour[channel] * alpha + float(out) * (1 - alpha)));
            }
        }
    }
}

} // namespace

int main() {
    static Managers managers;
    static Game game;
    if (!managers_open(&managers, nullptr, poolc_options{}, nullptr)) {
        return 1;
    }
    Screen screen;
    game_start(&game, &managers, 1);
    for (int frame = 0; frame < 5900; frame++) {
        game_update(&game, autopilot(&game), 1.0f / 60);
        screen.frame(managers.pools);
    }
    for (int i = 0; i < ImGui::GetDrawData()->CmdListsCount; i++) {
        const ImDrawList &list = *ImGui::GetDrawData()->CmdLists[i];
        for (const ImDrawCmd &command : list.CmdBuffer) {
            const ImDrawIdx *next = list.IdxBuffer.Data + command.IdxOffset;
            for (const ImDrawIdx *end = next + command.ElemCount; next < end; next += 3) {
                fill_triangle(
                    {list.VtxBuffer[next[0]], list.VtxBuffer[next[1]], list.VtxBuffer[next[2]]},
                    command.ClipRect);
            }
        }
    }
    managers_close(&managers);
    std::printf("P6 %d %d 255\n", Screen::width, Screen::height);
    return std::fwrite(pixels, sizeof pixels, 1, stdout) != 1;
}

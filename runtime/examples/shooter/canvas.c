#include "canvas.h"

#include <stdio.h>

static int clamp(int value, int least, int most) {
    return value < least ? least : value > most ? most : value;
}

static uint32_t in_256ths(float amount) {
    return amount >= 1 ? 256 : amount > 0 ? (uint32_t)(amount * 256) : 0;
}

// Red and blue are far enough apart to share a multiplication, and likewise an addition below.
static Colour dim(Colour colour, uint32_t share) {
    return ((colour & 0xFF00FF) * share >> 8 & 0xFF00FF) |
           ((colour & 0xFF00) * share >> 8 & 0xFF00);
}

static Colour add(Colour a, Colour b) {
    uint32_t red_blue = (a & 0xFF00FF) + (b & 0xFF00FF), green = (a & 0xFF00) + (b & 0xFF00);
    uint32_t overflowed = ((red_blue & 0x1000100) | (green & 0x10000)) >> 8;
    return (red_blue & 0xFF00FF) | (green & 0xFF00) | overflowed * 0xFF;
}

Colour blend(Colour from, Colour to, float amount) {
    uint32_t share = in_256ths(amount);
    return dim(from, 256 - share) + dim(to, share);
}

void canvas_clip(Canvas *canvas, int left, int right) {
    canvas->left = left;
    canvas->right = right;
}

typedef struct {
    int left, top, right, bottom;
} Area;

static Area visible(const Canvas *canvas, int x, int y, int width, int height) {
    return (Area){clamp(x, canvas->left, canvas->right), clamp(y, 0, CANVAS_HEIGHT),
                  clamp(x + width, canvas->left, canvas->right),
                  clamp(y + height, 0, CANVAS_HEIGHT)};
}

void canvas_fill(Canvas *canvas, int x, int y, int width, int height, Colour colour,
                 float opacity) {
    Area area = visible(canvas, x, y, width, height);
    uint32_t share = in_256ths(opacity);
    Colour paint = dim(colour, share);
    for (int row = area.top; row < area.bottom; row++) {
        for (int column = area.left; column < area.right; column++) {
            Colour *pixel = &canvas->pixels[row][column];
            *pixel = share == 256 ? paint : paint + dim(*pixel, 256 - share);
        }
    }
}

void canvas_glow(Canvas *canvas, float x, float y, float radius, Colour colour, float strength) {
    int side = 2 * (int)radius + 3;
    Area area = visible(canvas, (int)(x - radius), (int)(y - radius), side, side);
    float per_square = 1 / (radius * radius);
    for (int row = area.top; row < area.bottom; row++) {
        for (int column = area.left; column < area.right; column++) {
            float dx = (float)column + 0.5f - x, dy = (float)row + 0.5f - y;
            float near = 1 - (dx * dx + dy * dy) * per_square;
            if (near > 0) {
                uint32_t share = in_256ths(near * near * near * strength);
                Colour *pixel = &canvas->pixels[row][column];
                *pixel = colour ? add(*pixel, dim(colour, share)) : dim(*pixel, 256 - share);
            }
        }
    }
}

static void put_word(uint32_t word, FILE *file) {
    for (int shift = 0; shift < 32; shift += 8) {
        putc((int)(word >> shift & 0xFF), file);
    }
}

bool canvas_save_bmp(const Canvas *canvas, const char *path) {
    enum { HEADERS = 54, INFO_HEADER = 40, ONE_PLANE_OF_32_BITS = 1 | 32 << 16 };
    static const uint32_t header[13] = {HEADERS + sizeof canvas->pixels,
                                        0,
                                        HEADERS,
                                        INFO_HEADER,
                                        CANVAS_WIDTH,
                                        CANVAS_HEIGHT,
                                        ONE_PLANE_OF_32_BITS};
    FILE *file = fopen(path, "wb");
    if (!file) {
        return false;
    }
    fputs("BM", file);
    for (size_t i = 0; i < sizeof header / sizeof *header; i++) {
        put_word(header[i], file);
    }
    for (int row = CANVAS_HEIGHT - 1; row >= 0; row--) {
        for (int column = 0; column < CANVAS_WIDTH; column++) {
            put_word(0xFF000000 | canvas->pixels[row][column], file);
        }
    }
    bool written = !ferror(file);
    return fclose(file) == 0 && written;
}

// A pixel buffer to draw in. The window only shows it, so a screenshot needs no display.
#ifndef SHOOTER_CANVAS_H
#define SHOOTER_CANVAS_H

#include <stdbool.h>
#include <stdint.h>

enum { CANVAS_WIDTH = 960, CANVAS_HEIGHT = 640, FONT_WIDTH = 6, FONT_HEIGHT = 10 };
enum { WHITE = 0xFFFFFF, BLACK = 0 };

typedef uint32_t Colour; ///< 0xRRGGBB

typedef struct {
    Colour pixels[CANVAS_HEIGHT][CANVAS_WIDTH];
    int left, right; ///< Drawing changes only the columns from `left` to before `right`.
} Canvas;

/// `amount` of the way from one colour to another. Amounts and opacities are clamped to 0-1.
Colour blend(Colour from, Colour to, float amount);

void canvas_clip(Canvas *canvas, int left, int right);
void canvas_fill(Canvas *canvas, int x, int y, int width, int height, Colour colour, float opacity);

/// A soft round light, added to what is there. BLACK casts a shadow instead.
void canvas_glow(Canvas *canvas, float x, float y, float radius, Colour colour, float strength);

/// One line of UTF-8. Returns the x at which it ends.
int canvas_text(Canvas *canvas, int x, int y, int scale, Colour colour, const char *text);

/// False, with errno set, if the file could not be written.
bool canvas_save_bmp(const Canvas *canvas, const char *path);

#endif

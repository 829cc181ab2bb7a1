// What each kind of thing looks like.
#ifndef SHOOTER_SPRITES_H
#define SHOOTER_SPRITES_H

#include "canvas.h"
#include "managers.h"

Colour colour_of(Kind kind);

/// Centred on `at`, at `scale` pixels a dot, and `flash` (0-1) of the way to white.
void draw_sprite(Canvas *canvas, Kind kind, Vector at, int scale, float flash);

/// The sprite at a size that fits beside text.
void draw_icon(Canvas *canvas, Kind kind, int x, int y);

#endif

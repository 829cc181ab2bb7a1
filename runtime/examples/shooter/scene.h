// Draws the playing field. It only reads the game.
#ifndef SHOOTER_SCENE_H
#define SHOOTER_SCENE_H

#include "canvas.h"
#include "game.h"

void draw_scene(Canvas *canvas, const Game *game);

#endif

// The window and the keyboard: all that needs SDL.
#ifndef SHOOTER_WINDOW_H
#define SHOOTER_WINDOW_H

#include "canvas.h"

typedef struct Window Window;

/// NULL, after saying why, if there can be no window.
Window *window_open(void);
void window_close(Window *window);

/// Waits for the next frame, and gives its KEY_ bits and its length. False once the player quits.
bool window_next_frame(Window *window, unsigned *keys, float *dt);

void window_show(Window *window, const Canvas *canvas);

#endif

#include "input.h"

#include <stddef.h>

static int find_slot(const Input *input, Listener *listener, const void *user) {
    for (int i = 0; i < MAX_LISTENERS; i++) {
        if (input->slots[i].listener == listener && input->slots[i].user == user) {
            return i;
        }
    }
    return -1;
}

bool input_subscribe(Input *input, Listener *listener, void *user) {
    if (find_slot(input, listener, user) >= 0) {
        return true;
    }
    int i = find_slot(input, NULL, NULL);
    if (i < 0) {
        return false;
    }
    input->slots[i].listener = listener;
    input->slots[i].user = user;
    input->slots[i].waiting = true;
    return true;
}

void input_unsubscribe(Input *input, Listener *listener, const void *user) {
    int i = find_slot(input, listener, user);
    if (i >= 0) {
        input->slots[i].listener = NULL;
        input->slots[i].user = NULL;
    }
}

void input_update(Input *input, unsigned held) {
    Keys keys = {.held = held, .pressed = held & ~input->held};
    input->held = held;
    for (int i = 0; i < MAX_LISTENERS; i++) {
        input->slots[i].waiting = false;
    }
    for (int i = 0; held && i < MAX_LISTENERS; i++) {
        if (input->slots[i].listener && !input->slots[i].waiting) {
            input->slots[i].listener(input->slots[i].user, keys);
        }
    }
}

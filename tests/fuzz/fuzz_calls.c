// Any sequence of runtime calls follows the model.
#include "fuzz.h"
#include "script.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    play_script(data, size);
    return 0;
}

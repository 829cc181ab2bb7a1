// Runs a fuzz target once on each file named, without libFuzzer.
#include "fuzz.h"

#include <stdio.h>
#include <string.h>

int main(int argc, char **argv) {
    static uint8_t bytes[1 << 20];
    for (int i = 1; i < argc; i++) {
        FILE *file = fopen(argv[i], "rb");
        require(file != NULL);
        size_t size = fread(bytes, 1, sizeof bytes, file);
        fclose(file);
        // A block of the exact size, so that AddressSanitizer sees a read past its end.
        uint8_t *input = malloc(size ? size : 1);
        require(input != NULL);
        fprintf(stderr, "%s\n", argv[i]);
        LLVMFuzzerTestOneInput(memcpy(input, bytes, size), size);
        free(input);
    }
    return argc > 1 ? 0 : 2;
}

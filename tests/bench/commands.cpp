#include "bench.hpp"
void bench_loading() {}
void bench_commands() {}

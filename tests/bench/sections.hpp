// The sections that the command line can name. Each prints its tables.
#ifndef POOLC_BENCH_SECTIONS_HPP
#define POOLC_BENCH_SECTIONS_HPP

void bench_frame();
void bench_updates();
void bench_queries();
void bench_calls();
void bench_visits();
void bench_features();
void bench_caps();
void bench_snapshots();
void bench_cpp();
void bench_csharp();
void bench_scaling();
void bench_latency();
void bench_memory();
void bench_loading();
void bench_compiling();
void bench_recording();
void bench_jobs();

#endif

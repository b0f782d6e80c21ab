// What libhone exports for hone.h, which is the header to use. Only plain types
// cross this boundary, so the application may use any C++ library.

#ifndef HONE_ABI_H
#define HONE_ABI_H

#include <cstddef>
#include <cstdint>
#include <hip/hip_runtime_api.h>

namespace hone::api {

struct LaunchConfig {
  dim3 Grid, Block;
  size_t SharedBytes = 0;
  hipStream_t Stream = nullptr;
};

struct Statistics {
  uint64_t Launches = 0, SpecializedLaunches = 0;
  uint64_t Variants = 0; ///< Ready and in use.
  uint64_t Pending = 0;  ///< Being compiled or loaded.
  uint64_t Compiles = 0, CacheHits = 0;
};

/// Takes a text that is valid only during the call.
struct Sink {
  void *Context;
  void (*Take)(void *Context, const char *Text, size_t Size);
};

struct SourceCode;

// Those that can fail tell Error why.
void prepare(const void *Kernel, const LaunchConfig &Config, void **Pointers,
             Sink Error);
void wait();
void setEnabled(const void *Kernel, bool Enabled);
void changeOffScopes(int Change);
Statistics statistics();
void report(Sink Json);

SourceCode *compile(const char *Source, size_t Size, const char *Name,
                    const char *const *Options, size_t Count, Sink Error);
hipFunction_t function(const SourceCode *Code);
void checkArguments(const SourceCode *Code, const size_t *Sizes, size_t Count,
                    Sink Error);
void launch(const SourceCode *Code, const LaunchConfig &Config, void **Pointers,
            Sink Error);
void destroy(SourceCode *Code);

} // namespace hone::api

#endif

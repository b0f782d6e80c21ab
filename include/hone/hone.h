// Hone's C++ API, for programs that want control. None of it is needed to have
// kernels specialized. Build with `hone flags --link`; it needs C++17.
// Everything here is thread-safe.

#ifndef HONE_HONE_H
#define HONE_HONE_H

#include <memory>
#include <string>
#include <string_view>
#include <vector>

// After the C++ library, some of whose headers a macro of HIP's breaks.
#include "abi.h"

namespace hone {

/// {grid, block}, and if need be dynamic shared memory and a stream.
using LaunchConfig = api::LaunchConfig;
/// Totals for the process.
using Statistics = api::Statistics;

/// Success, or what went wrong.
class [[nodiscard]] Status {
public:
  bool ok() const { return Message.empty(); }
  explicit operator bool() const { return ok(); }
  /// Empty on success. After a failed compile, the compiler's diagnostics.
  const std::string &message() const { return Message; }

  /// For the functions of this header.
  api::Sink sink() { return into(Message); }
  static api::Sink into(std::string &Out) {
    return {&Out, [](void *Context, const char *Text, size_t Size) {
              static_cast<std::string *>(Context)->assign(Text, Size);
            }};
  }

private:
  std::string Message;
};

/// Starts compiling the variant for a launch with these arguments, launches
/// nothing, and returns at once. Fails if the kernel is left alone.
template <typename... Parameters, typename... Values>
Status prepare(void (*Kernel)(Parameters...), const LaunchConfig &Config,
               Values &&...Arguments) {
  static_assert(sizeof...(Values) == sizeof...(Parameters),
                "wrong number of kernel arguments");
  Status Result;
  // Converts the arguments as a launch would.
  [&](Parameters... Converted) {
    void *Pointers[] = {std::addressof(Converted)..., nullptr};
    api::prepare(reinterpret_cast<const void *>(Kernel), Config, Pointers,
                 Result.sink());
  }(std::forward<Values>(Arguments)...);
  return Result;
}

/// Returns when no variant is being compiled, loaded or checked on the device.
inline void wait() { api::wait(); }

/// Makes a kernel run as it was built, on every device, or allows variants
/// again.
template <typename... Parameters>
void setEnabled(void (*Kernel)(Parameters...), bool Enabled) {
  api::setEnabled(reinterpret_cast<const void *>(Kernel), Enabled);
}
inline void setEnabled(hipFunction_t Kernel, bool Enabled) {
  api::setEnabled(Kernel, Enabled);
}

/// While one exists, this thread's kernels and graphs run as they were built.
class ScopedOff {
public:
  ScopedOff() { api::changeOffScopes(1); }
  ScopedOff(const ScopedOff &) = delete;
  ScopedOff &operator=(const ScopedOff &) = delete;
  ~ScopedOff() { api::changeOffScopes(-1); }
};

inline Statistics statistics() { return api::statistics(); }

/// The report so far, as the JSON that HONE_REPORT gets.
inline std::string report() {
  std::string Json;
  api::report(Status::into(Json));
  return Json;
}

/// A kernel compiled from HIP source text, for the current device. Its launches
/// are specialized and cached like any other's. Copies share the code, and the
/// last one unloads it.
class SourceKernel {
public:
  /// \p Name is the kernel as the source would spell it, such as
  /// "ns::k<float>".
  /// \p Options go to clang. The source sees the declarations that hipRTC has.
  SourceKernel(std::string_view Source, const std::string &Name,
               const std::vector<std::string> &Options = {}) {
    std::vector<const char *> Words;
    Words.reserve(Options.size());
    for (const std::string &Option : Options)
      Words.push_back(Option.c_str());
    Code.reset(api::compile(Source.data(), Source.size(), Name.c_str(),
                            Words.data(), Words.size(), Compiled.sink()),
               api::destroy);
  }

  /// Whether it compiled. If not, launch and prepare return this too.
  const Status &status() const { return Compiled; }
  /// For HIP's module functions; null if it did not compile.
  hipFunction_t function() const { return api::function(Code.get()); }

  /// The arguments must have the kernel's types; their number and sizes are
  /// checked.
  template <typename... Values>
  Status launch(const LaunchConfig &Config, Values... Arguments) const {
    void *Pointers[] = {std::addressof(Arguments)..., nullptr};
    Status Result = check<Values...>();
    if (Result)
      api::launch(Code.get(), Config, Pointers, Result.sink());
    return Result;
  }

  /// As hone::prepare.
  template <typename... Values>
  Status prepare(const LaunchConfig &Config, Values... Arguments) const {
    void *Pointers[] = {std::addressof(Arguments)..., nullptr};
    Status Result = check<Values...>();
    if (Result)
      api::prepare(function(), Config, Pointers, Result.sink());
    return Result;
  }

private:
  template <typename... Values> Status check() const {
    const size_t Sizes[] = {sizeof(Values)..., 0};
    Status Result = Compiled;
    if (Result)
      api::checkArguments(Code.get(), Sizes, sizeof...(Values), Result.sink());
    return Result;
  }

  Status Compiled;
  std::shared_ptr<api::SourceCode> Code;
};

} // namespace hone

#endif

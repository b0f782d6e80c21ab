// What a workload needs around its kernel: shapes, data, a launch and a check.
// hipRTC compiles the same files, and sees only their device code.

#ifndef KERNELS_HARNESS_H
#define KERNELS_HARNESS_H
#ifndef __HIPCC_RTC__

#include <algorithm>
#include <cmath>
#include <hip/hip_runtime.h>
#include <memory>
#include <string>
#include <vector>
#ifdef __HIP__
#include <hip/hip_fp16.h>
#endif

namespace kernels {

/// Throws if \p Status is a failure.
void check(hipError_t Status);

inline int ceilDiv(int Count, int Group) { return (Count + Group - 1) / Group; }

/// Device memory, and on the host what it held at first.
template <typename T> struct Array : std::vector<T> {
  T *Device;
};

struct Shape {
  Shape(dim3 Grid, dim3 Block, size_t SharedBytes = 0)
      : Grid(Grid), Block(Block), SharedBytes(SharedBytes) {}

  dim3 Grid, Block;
  size_t SharedBytes;
};

struct Launch {
  struct Argument {
    void *Bytes;
    size_t Size;
    bool IsPointer;
  };

  const char *Spelling; ///< The kernel, as its source file names it.
  const void *Kernel;
  Shape Sizes;
  std::vector<Argument> Arguments;
};

/// The command line's choices; Main.cpp describes them.
struct Options {
  unsigned ShapeSeed = 0, Scale = 1, Launches = 1, TimedLaunches = 0;
  bool FullSize = false;
  bool UseRtc = false;
};

class Run;

/// Adds itself to all().
struct Workload {
  Workload(const char *Name, const char *File, void (*Body)(Run &));
  static std::vector<const Workload *> &all();

  const char *Name, *File;
  void (*Body)(Run &);
};

/// One execution of a workload.
class Run {
public:
  Run(const Workload &Work, const Options &Chosen);
  ~Run();

  /// A dimension: \p Usual, or under --shapes any value from Min to Max. At
  /// full size, all three are \p Growth times as much.
  int size(const char *Name, int Usual, int Min, int Max, int Growth = 1);
  /// The dimension that --scale multiplies: \p Small, or \p Full at full size.
  int batch(const char *Name, int Small, int Full);
  static int warpSize();

  /// A repeatable random number in [Low, High).
  double uniform(double Low, double High);

  template <typename T> Array<T> upload(std::vector<T> Values) {
    void *Device = copyToDevice(Values.data(), Values.size() * sizeof(T));
    return {std::move(Values), static_cast<T *>(Device)};
  }
  template <typename T> Array<T> zeros(size_t Count) {
    return upload(std::vector<T>(Count));
  }
  template <typename T>
  Array<T> random(size_t Count, double Low = -1, double High = 1) {
    std::vector<T> Values(Count);
    for (T &Value : Values)
      Value = T(uniform(Low, High));
    return upload(std::move(Values));
  }

  /// The launches from here on are repeated and timed together. Otherwise only
  /// the last one is.
  void beginStep();

  /// Call as launch(KERNEL(name), ...)(arguments).
  template <typename... Ts>
  auto launch(const char *Spelling, void (*Kernel)(Ts...), Shape Sizes) {
    return [=, Self = this](Ts... Values) {
      Self->submit({Spelling,
                    reinterpret_cast<const void *>(Kernel),
                    Sizes,
                    {{&Values, sizeof(Ts), std::is_pointer_v<Ts>}...}});
    };
  }

  /// Reads \p Output back and adds its bytes to the hash.
  template <typename T> std::vector<T> record(const Array<T> &Output) {
    std::vector<T> Values(Output.size());
    copyAndHash(Values.data(), Output.Device, Values.size() * sizeof(T));
    return Values;
  }

  /// Records \p Output, and throws unless each element is within Tolerance *
  /// (1 + |reference|) of its reference.
  template <typename T>
  void expect(const Array<T> &Output, const std::vector<double> &Reference,
              double Tolerance = 0) {
    std::vector<T> Values = record(Output);
    compare({Values.begin(), Values.end()}, Reference, Tolerance);
  }

  /// Runs the workload and returns its hash, shapes and measurements as
  /// NAME=VALUE words.
  std::string execute();

private:
  struct State;

  void *copyToDevice(const void *Bytes, size_t Size);
  void copyAndHash(void *Bytes, const void *Device, size_t Size);
  static void compare(const std::vector<double> &Values,
                      const std::vector<double> &Reference, double Tolerance);
  void submit(const Launch &Next);

  std::unique_ptr<State> Self;
};

} // namespace kernels

#define KERNEL(...) #__VA_ARGS__, __VA_ARGS__

/// Starts the host side of a workload, which gets a Run named R. The symbol of
/// each of its kernels must contain \p Name.
#define WORKLOAD(Name)                                                         \
  static void Name##Body(kernels::Run &R);                                     \
  static const kernels::Workload Name##Workload(#Name, __FILE__, Name##Body);  \
  static void Name##Body(kernels::Run &R)

#endif
#endif

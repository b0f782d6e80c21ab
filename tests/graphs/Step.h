// One node of a random graph, and how it is drawn.

#ifndef HONE_TESTS_GRAPHS_STEP_H
#define HONE_TESTS_GRAPHS_STEP_H

#include "tests/graphs/Operations.h"
#include <random>
#include <vector>

/// The floats of each buffer. Views of one overlap in any way.
constexpr int Buffers = 4, BufferFloats = 4099;

struct View {
  int Buffer = 0, Start = 0, Count = 0;

  bool overlaps(const View &Other) const {
    return Buffer == Other.Buffer && Start < Other.Start + Other.Count &&
           Other.Start < Start + Count;
  }
};

enum class Kind : char { Kernel, Fill, Copy, ThroughHost, Event, Empty };

/// How a kernel is launched.
enum class Layout : char {
  Elements,
  Few, ///< Fewer threads than elements.
  Plane,
  Rows,
  Waves,
  OneWave,
  OneThread
};

struct Operation {
  decltype(&product) Function;
  Layout Threads;
  bool MayBeInPlace;
};

inline const std::vector<Operation> Operations = {
    {product, Layout::Elements, true},    {product, Layout::Elements, true},
    {sum, Layout::Elements, true},        {sum, Layout::Elements, true},
    {accumulate, Layout::Elements, true}, {strided, Layout::Few, true},
    {pairs, Layout::Elements, true},      {bytes, Layout::Elements, true},
    {halves, Layout::Elements, false},    {smooth, Layout::Elements, false},
    {reversed, Layout::Elements, false},  {gather, Layout::Elements, false},
    {broadcast, Layout::Elements, false}, {tabled, Layout::Elements, true},
    {column, Layout::Elements, true},     {plane, Layout::Plane, true},
    {transposed, Layout::Plane, false},   {scalar, Layout::OneThread, true},
    {counted, Layout::OneThread, true},   {blockSums, Layout::Few, false},
    {normalize, Layout::Rows, true},      {waveRows, Layout::Waves, false},
    {exchange, Layout::Elements, true},   {histogram, Layout::Elements, false},
    {leaveEarly, Layout::Elements, true}, {slide, Layout::OneWave, true},
    {scatter, Layout::OneWave, false}};

struct Step {
  Kind Does = Kind::Kernel;
  const Operation *Kernel = nullptr;
  View Out, A, B;
  int N = 0, Width = 0;
  float Scale = 0;
  dim3 Grid, Block;

  bool conflictsWith(const Step &Other) const {
    auto Meets = [](const View &Written, const Step &With) {
      return Written.overlaps(With.Out) || Written.overlaps(With.A) ||
             Written.overlaps(With.B);
    };
    return Meets(Out, Other) || Meets(Other.Out, *this) ||
           (Does == Kind::ThroughHost && Other.Does == Kind::ThroughHost);
  }
};

/// Most steps have the sizes of the last, and many read what that wrote.
class StepSource {
public:
  explicit StepSource(unsigned Seed) : Random(Seed) { resize(); }

  int below(int Limit) { return int(Random() % Limit); }
  bool oneIn(int Count) { return below(Count) == 0; }
  template <typename T> T anyOf(std::initializer_list<T> Values) {
    return Values.begin()[below(Values.size())];
  }
  float scale() { return float(below(4000) - 2000) / 1111; }

  Step next() {
    Step New;
    if (oneIn(4))
      New.Does =
          anyOf({Kind::Fill, Kind::Fill, Kind::Fill, Kind::Copy, Kind::Copy,
                 Kind::Copy, Kind::ThroughHost, Kind::Event, Kind::Empty});
    New.Kernel = &Operations[below(Operations.size())];
    return like(New);
  }

  /// Another step of the same kind, with the same kernel.
  Step like(Step New) {
    if (oneIn(6))
      resize();
    New.N = Count, New.Width = Width, New.Scale = scale();
    bool IsKernel = New.Does == Kind::Kernel;
    if (IsKernel)
      layOut(New);
    New.A = oneIn(3) ? view() : View{Last.Buffer, Last.Start, Count};
    New.B = oneIn(3) ? New.A : view();
    if (IsKernel && New.Kernel->MayBeInPlace && oneIn(3))
      New.Out = New.B = New.A;
    else
      do
        New.Out = view();
      while (New.Out.overlaps(New.A) || New.Out.overlaps(New.B));
    Last = New.Out;
    // The next may take just what a reduction has left.
    if (IsKernel && New.Kernel->Threads == Layout::Waves && oneIn(2))
      Count = std::max(Count / Width, 8), Width = 4;
    return New;
  }

private:
  void resize() {
    Count = anyOf({64, 200, 256, 768, 1000, 2048});
    Width = anyOf({8, 50, 64});
    Threads = anyOf({64, 128, 256, 256});
  }

  View view() {
    return {below(Buffers), anyOf({0, 0, 0, 0, 1, 4, 64, 256, 1000, 2048}),
            Count};
  }

  void layOut(Step &New) {
    auto Blocks = [](int All, int Each) { return (All + Each - 1) / Each; };
    int Size = oneIn(5) ? anyOf({32, 64, 128, 256}) : Threads,
        Rows = Count / Width;
    New.Block = Size;
    switch (New.Kernel->Threads) {
    case Layout::Elements:
      New.Grid = Blocks(Count, Size);
      break;
    case Layout::Few:
      New.Grid = anyOf({1, 2, 3});
      break;
    case Layout::Plane:
      New.Block = dim3(16, 4);
      New.Grid = dim3(Blocks(Width, 16), Blocks(Rows, 4));
      break;
    case Layout::Rows:
      New.Grid = Rows;
      break;
    case Layout::Waves:
      New.Block = std::max(Size, 64);
      New.Grid = Blocks(Rows * 64, int(New.Block.x));
      break;
    case Layout::OneWave:
      New.Grid = 1, New.Block = 64;
      break;
    case Layout::OneThread:
      New.Grid = New.Block = 1;
      break;
    }
  }

  std::mt19937 Random;
  int Count = 0, Width = 0, Threads = 0;
  View Last;
};

#endif

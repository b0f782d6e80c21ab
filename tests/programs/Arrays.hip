// Uses of private arrays that broke alloca promotion or legalization elsewhere.

#include "tests/programs/RowCase.h"

ROW_CASE(matrixCorner, 5) {
  double A[10][10], Determinant = 1;
  for (int I = 0; I < N; ++I)
    for (int J = 0; J < N; ++J)
      A[I][J] = I == J ? 5000 + Row[I] : Row[I] - Row[J] + J;
  for (int K = 0; K < N; ++K) {
    Determinant *= A[K][K];
    for (int I = K + 1; I < N; ++I) {
      A[I][K] /= A[K][K];
      for (int J = K + 1; J < N; ++J)
        A[I][J] -= A[I][K] * A[K][J];
    }
  }
  return Determinant;
}

ROW_CASE(pivotedCorner, 5) {
  double A[10][10], Determinant = 1;
  for (int I = 0; I < N; ++I)
    for (int J = 0; J < N; ++J)
      A[I][J] = Row[(I + 2 * J) % N] + ((I + Row[0]) % N == J ? 9000 : 0);
  for (int K = 0; K < N; ++K) {
    int Pivot = K;
    for (int I = K + 1; I < N; ++I)
      if (fabs(A[I][K]) > fabs(A[Pivot][K]))
        Pivot = I;
    for (int J = K; J < N; ++J) {
      double Upper = A[K][J];
      A[K][J] = A[Pivot][J];
      A[Pivot][J] = Upper;
    }
    Determinant *= A[K][K];
    for (int I = K + 1; I < N; ++I)
      for (int J = N - 1; J > K; --J)
        A[I][J] -= A[I][K] / A[K][K] * A[K][J];
  }
  return Determinant;
}

/// HIP reaches every private array through a cast to a flat pointer.
ROW_CASE(flatPointerOtherType, 24) {
  int Words[100];
  for (int I = 0; I < N; ++I)
    Words[I] = Row[I] * 70001;
  using Halfword [[gnu::may_alias]] = unsigned short;
  auto *Halves = reinterpret_cast<Halfword *>(Words);
  for (int I = 0; I < N; ++I)
    Halves[unsigned(Row[I]) % (2 * N)] += I;
  return Words[unsigned(Row[1]) % N];
}

/// Too large for anything but scratch, which gfx90a and gfx1030 reach through a
/// resource register.
ROW_CASE(needsScratch, 3) {
  int Table[1000];
  for (int I = 0; I < 1000; ++I)
    Table[I] = I / N;
  for (int I = 0; I < N; ++I)
    Table[Row[I]] += Table[Row[N - 1 - I]];
  return Table[Row[0]] + Table[Row[1]];
}

/// The sums are small integers, so no rounding differs from the host's.
ROW_CASE(promotedFloats, 6) {
  _Float16 Half = 0;
  __bf16 Bfloat = 0;
  for (int I = 0; I < N; ++I) {
    Half = Half * 2 + _Float16(Row[I] % 8);
    Bfloat += __bf16(float(Row[I] % 16));
  }
  return float(Half) + 1000 * float(Bfloat);
}

ROW_CASE(indexesItself, 12) {
  unsigned Next[64];
  for (int I = 0; I < N; ++I)
    Next[I] = unsigned(Row[I]) % N;
  Next[Next[0]] = Next[Next[Next[1]] % N];
  return Next[Next[2] % N] + 100 * Next[3];
}

ROW_CASE(subVectors, 8) {
  using Pair [[gnu::may_alias, gnu::vector_size(8)]] = int;
  using Whole [[gnu::may_alias, gnu::vector_size(32)]] = int;
  alignas(32) int Values[64];
  for (int I = 0; I < N; ++I)
    Values[I] = Row[I];
  auto *Pairs = reinterpret_cast<Pair *>(Values);
  Pairs[unsigned(Row[0]) % (N / 2)] += Pairs[unsigned(Row[1]) % (N / 2)] * 3;
  Whole All = reinterpret_cast<Whole *>(Values)[unsigned(Row[2]) % (N / 8)];
  double Sum = 0;
  for (int I = 0; I < N; ++I)
    Sum = 3 * Sum + All[I];
  return Sum;
}

ROW_CASE(copiedInAndOut, 10) {
  struct Entry {
    int Key, Value;
  } Entries[40], Picked;
  __builtin_memset(Entries, 0, (N + 2) * sizeof(int));
  __builtin_memcpy(&Entries[1], Row, N * sizeof(int));
  Entries[unsigned(Row[0]) % (N / 2)] = Entries[N / 2];
  __builtin_memcpy(&Picked, &Entries[unsigned(Row[1]) % (N / 2)],
                   sizeof(Entry));
  return 1000 * Picked.Key + Picked.Value;
}

/// The assumption is a marker intrinsic on a pointer into the array.
ROW_CASE(interiorMarker, 8) {
  alignas(16) int Values[80];
  auto *Inner = static_cast<int *>(__builtin_assume_aligned(Values + 4, 16));
  for (int I = 0; I < N; ++I)
    Inner[I] = Row[I] + I;
  return Inner[unsigned(Row[0]) % N];
}

ROW_CASE(sixteenDoubles, 16) {
  double Values[16];
  for (int I = 0; I < N; ++I)
    Values[I] = Row[I] / 4.0;
  for (int I = 0; I < N; ++I)
    Values[unsigned(Row[I]) % N] += I;
  return Values[unsigned(Row[0]) % N];
}

ROW_CASE(chosenPointers, 7) {
  int First[50], Second[50];
  int *From = First, *To = Second, *Least = First;
  for (int I = 0; I < N; ++I) {
    First[I] = Row[I];
    Least = First[I] < *Least ? &First[I] : Least;
  }
  *Least += 5000;
  for (int Pass = 0; Pass <= Row[0] % 3; ++Pass) {
    for (int I = 0; I < N; ++I)
      To[I] = From[I] + 2 * From[(I + 1) % N];
    int *Old = From;
    From = To;
    To = Old;
  }
  return *(Row[1] % 2 ? &From[1] : &To[N - 1]);
}

ROW_CASE(bytesAndHalves, 13) {
  signed char Bytes[200];
  _Float16 Halves[200];
  for (int I = 0; I < N; ++I) {
    Bytes[I] = Row[I] % 200 - 100;
    Halves[I] = Row[I];
  }
  for (int I = 0; I < N; ++I) {
    Bytes[unsigned(Row[I]) % N] ^= I;
    Halves[unsigned(Row[I]) / 16 % N] += 1;
  }
  return Bytes[unsigned(Row[2]) % N] +
         256 * float(Halves[unsigned(Row[3]) % N]);
}

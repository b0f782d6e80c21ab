// An alloca outside the entry block. It is a program of its own because LLVM 19
// gives it a wrong address ahead of time, so only its variant can be run.

#include "tests/programs/RowCase.h"

ROW_CASE(outsideEntryBlock, 6) {
  if (Row[0] % 4 == 0)
    return -1;
  auto *Values = static_cast<int *>(__builtin_alloca(40 * sizeof(int)));
  for (int I = 0; I < N; ++I)
    Values[I] = Row[I] * I;
  return Values[unsigned(Row[1]) % N];
}

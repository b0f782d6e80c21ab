// Sums an array that is made of three adjacent pieces, from a pointer into the
// middle one. The argument says whether they are mapped or registered.

#include "tests/runtime/programs/Work.h"
#include <sys/mman.h>

constexpr int PieceBytes = 2 << 20, PieceInts = PieceBytes / sizeof(int);

extern "C" __global__ void addAround(int *Middle, int Distance) {
  int *Own = Middle + threadIdx.x;
  Own[Distance] += Own[0] + Own[-Distance];
}

static void addPieces(int *Array) {
  for (int Piece = 0; Piece < 3; ++Piece) {
    std::vector<int> Values(PieceInts, 1 << Piece);
    HIP(hipMemcpy(Array + Piece * PieceInts, Values.data(), PieceBytes,
                  hipMemcpyDefault));
  }
  addAround<<<1, 64>>>(Array + PieceInts + 1024, PieceInts);
  int Sum;
  HIP(hipMemcpy(&Sum, Array + 2 * PieceInts + 1024, sizeof(int),
                hipMemcpyDefault));
  REQUIRE(Sum == 7);
}

/// The reservation has a fourth piece, which stays empty.
static void mapped() {
  hipMemAllocationProp Kind{};
  Kind.type = hipMemAllocationTypePinned;
  Kind.location = {hipMemLocationTypeDevice, 0};
  hipMemAccessDesc Access{Kind.location, hipMemAccessFlagsProtReadWrite};
  void *Start;
  HIP(hipMemAddressReserve(&Start, 4 * PieceBytes, 0, nullptr, 0));
  for (int Piece = 0; Piece < 3; ++Piece) {
    hipMemGenericAllocationHandle_t Memory;
    char *Place = static_cast<char *>(Start) + Piece * PieceBytes;
    HIP(hipMemCreate(&Memory, PieceBytes, &Kind, 0));
    HIP(hipMemMap(Place, PieceBytes, 0, Memory, 0));
    HIP(hipMemSetAccess(Place, PieceBytes, &Access, 1));
  }
  addPieces(static_cast<int *>(Start));
}

static void registered() {
  auto *Array =
      static_cast<int *>(mmap(nullptr, 3 * PieceBytes, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  for (int Piece = 0; Piece < 3; ++Piece)
    HIP(hipHostRegister(Array + Piece * PieceInts, PieceBytes, 0));
  addPieces(Array);
}

int main(int Count, char **Given) {
  return runScenario(Count, Given,
                     {{"mapped", mapped}, {"registered", registered}});
}

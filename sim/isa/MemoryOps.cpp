// Loads and stores. The address spaces differ only in how places are found.

#include "sim/isa/Addressing.h"
#include "sim/isa/Lanes.h"
#include "sim/isa/OpTable.h"

using namespace sim;
using llvm::Twine;

namespace {

constexpr unsigned rowsOf(unsigned Bytes) { return (Bytes + 3) / 4; }

template <unsigned Bytes>
void gather(Wave &W, const Instruction &I, int32_t Offset,
            Row *__restrict Out) {
  Places From;
  locate(W, I, Offset, false, From);
  for (unsigned Lane = 0; Lane < WaveSize; ++Lane) {
    uint32_t Words[rowsOf(Bytes)] = {};
    memcpy(Words, From[Lane], Bytes);
    for (unsigned Word = 0; Word < rowsOf(Bytes); ++Word)
      Out[Word][Lane] = Words[Word];
  }
}

template <unsigned Bytes>
void scatter(Wave &W, const Instruction &I, int32_t Offset,
             const Operand &Values) {
  Places To;
  locate(W, I, Offset, true, To);
  const Row *From = &W.V[Values.Register];
  unsigned Shift = Bytes < 4 && (I.Op->Traits & HighHalf) ? 16 : 0;
  forEachLane(W.exec(), [&](unsigned Lane) {
    uint32_t Words[rowsOf(Bytes)];
    for (unsigned Word = 0; Word < rowsOf(Bytes); ++Word)
      Words[Word] = From[Word][Lane] >> Shift;
    memcpy(To[Lane], Words, Bytes);
  });
}

void extendLoaded(const Operation &Op, Row &Values) {
  unsigned Width = 8 * Op.Bytes;
  if (Op.Traits & SignExtends)
    for (uint32_t &Value : Values)
      Value = extract<int32_t>(Value, 0, Width);
}

/// With SRAM ECC, a d16 load clears the other half of its register.
void placeHalf(const Operation &Op, Row &Values) {
  if (!(Op.Traits & (LowHalf | HighHalf)))
    return;
  unsigned Shift = Op.Traits & HighHalf ? 16 : 0;
  for (uint32_t &Value : Values)
    Value = (Value & 0xFFFF) << Shift;
}

void writeLoaded(Wave &W, const Instruction &I, const Row *Values,
                 unsigned Count) {
  for (unsigned Word = 0; Word < Count; ++Word)
    writeRow(W.V[I.Dst.Register + Word], Values[Word], W.exec());
}

template <unsigned Bytes> void load(Wave &W, const Instruction &I) {
  if (!W.exec())
    return;
  Row Values[rowsOf(Bytes)];
  gather<Bytes>(W, I, I.Offset, Values);
  if constexpr (Bytes < 4) {
    extendLoaded(*I.Op, Values[0]);
    placeHalf(*I.Op, Values[0]);
  }
  writeLoaded(W, I, Values, rowsOf(Bytes));
  if (I.Coherent)
    W.poll();
}

template <unsigned Bytes> void store(Wave &W, const Instruction &I) {
  if (W.exec())
    scatter<Bytes>(W, I, I.Offset, I.Src[Data]);
}

/// The offset of one of the two accesses of ds_read2 or ds_write2.
int32_t pairOffset(const Instruction &I, unsigned Which) {
  return bits(I.Offset, 8 * Which, 8) * I.Op->Bytes *
         (I.Op->Traits & Stride64 ? 64 : 1);
}

template <unsigned Bytes> void loadPair(Wave &W, const Instruction &I) {
  if (!W.exec())
    return;
  Row Values[2 * rowsOf(Bytes)];
  gather<Bytes>(W, I, pairOffset(I, 0), Values);
  gather<Bytes>(W, I, pairOffset(I, 1), Values + rowsOf(Bytes));
  writeLoaded(W, I, Values, 2 * rowsOf(Bytes));
}

template <unsigned Bytes> void storePair(Wave &W, const Instruction &I) {
  if (!W.exec())
    return;
  scatter<Bytes>(W, I, pairOffset(I, 0), I.Src[Data]);
  scatter<Bytes>(W, I, pairOffset(I, 1), I.Src[Extra]);
}

void loadScalars(Wave &W, const Instruction &I) {
  uint64_t Address = W.read<uint64_t>(I.Src[ScalarBase]) +
                     W.read<uint32_t>(I.Src[Extra]) + I.Offset;
  Address &= ~3ULL;
  placeInGlobal(W, I, Address, false);
  if (W.Watcher)
    W.Watcher->readScalars(Address, I.Op->Bytes);
  ScalarCache &Cache = W.Shared->Device.Scalars;
  if (I.Coherent) {
    Cache.invalidate();
    W.Shared->noteRead(Address);
  }
  for (unsigned Word = 0; Word < I.Op->Bytes / 4; ++Word)
    W.S[I.Dst.Register + Word] = Cache.read(Address + 4 * Word);
}

/// \p Memory and \p Lds are what the two families call this size.
template <unsigned Bytes>
void addLoads(OpTable &T, const Twine &Memory, const Twine &Lds,
              uint16_t Traits = 0) {
  Operation Op{.Execute = load<Bytes>, .Traits = Traits, .Bytes = Bytes};
  for (const char *Space : {"flat", "global", "scratch", "buffer"})
    T.add(Space + ("_load_" + Memory), Op);
  T.add("ds_read_" + Lds, Op);
  Op.Execute = loadIntoLds;
  for (const char *Space : {"global", "scratch"})
    T.add(Space + ("_load_lds_" + Memory), Op);
}

template <unsigned Bytes>
void addStores(OpTable &T, const Twine &Memory, const Twine &Lds,
               uint16_t Traits = 0) {
  Operation Op{.Execute = store<Bytes>, .Traits = Traits, .Bytes = Bytes};
  for (const char *Space : {"flat", "global", "scratch", "buffer"})
    T.add(Space + ("_store_" + Memory), Op);
  T.add("ds_write_" + Lds, Op);
}

template <unsigned Bytes> void addWords(OpTable &T, const Twine &Memory) {
  addLoads<Bytes>(T, Memory, "b" + Twine(8 * Bytes));
  addStores<Bytes>(T, Memory, "b" + Twine(8 * Bytes));
}

template <unsigned Bytes> void addPairs(OpTable &T) {
  std::string Size = "_b" + std::to_string(8 * Bytes);
  T.add("ds_read2" + Size, {.Execute = loadPair<Bytes>, .Bytes = Bytes});
  T.add("ds_write2" + Size, {.Execute = storePair<Bytes>, .Bytes = Bytes});
  T.alias("ds_read2st64" + Size, "ds_read2" + Size, Stride64);
  T.alias("ds_write2st64" + Size, "ds_write2" + Size, Stride64);
}

void addNarrow(OpTable &T) {
  addLoads<1>(T, "ubyte", "u8");
  addLoads<1>(T, "sbyte", "i8", SignExtends);
  addLoads<2>(T, "ushort", "u16");
  addLoads<2>(T, "sshort", "i16", SignExtends);
  addLoads<1>(T, "ubyte_d16", "u8_d16", LowHalf);
  addLoads<1>(T, "ubyte_d16_hi", "u8_d16_hi", HighHalf);
  addLoads<1>(T, "sbyte_d16", "i8_d16", SignExtends | LowHalf);
  addLoads<1>(T, "sbyte_d16_hi", "i8_d16_hi", SignExtends | HighHalf);
  addLoads<2>(T, "short_d16", "u16_d16", LowHalf);
  addLoads<2>(T, "short_d16_hi", "u16_d16_hi", HighHalf);
  addStores<1>(T, "byte", "b8");
  addStores<2>(T, "short", "b16");
  addStores<1>(T, "byte_d16_hi", "b8_d16_hi", HighHalf);
  addStores<2>(T, "short_d16_hi", "b16_d16_hi", HighHalf);
}

} // namespace

void sim::loadIntoLds(Wave &W, const Instruction &I) {
  if (!W.exec())
    return;
  Places From;
  Row Values = {};
  locate(W, I, I.Offset, false, From);
  for (unsigned Lane = 0; Lane < WaveSize; ++Lane)
    memcpy(&Values[Lane], From[Lane], std::min<unsigned>(I.Op->Bytes, 4));
  extendLoaded(*I.Op, Values);
  uint32_t First = bits(W.S[M0], 0, 16) + I.Offset;
  forEachLane(W.exec(), [&](unsigned Lane) {
    memcpy(placeInLds(W, I, First + 4 * Lane, 4), &Values[Lane], 4);
  });
}

void sim::addMemoryOps(OpTable &Table) {
  addNarrow(Table);
  addWords<4>(Table, "dword");
  addWords<8>(Table, "dwordx2");
  addWords<12>(Table, "dwordx3");
  addWords<16>(Table, "dwordx4");
  addPairs<4>(Table);
  addPairs<8>(Table);
  Table.add("s_load_dword", {.Execute = loadScalars, .Bytes = 4});
  for (unsigned Words : {2, 4, 8, 16})
    Table.add("s_load_dwordx" + Twine(Words),
              {.Execute = loadScalars, .Bytes = uint8_t(4 * Words)});
}

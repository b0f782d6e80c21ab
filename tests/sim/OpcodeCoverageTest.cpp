// Walks every opcode that LLVM can decode for each chip, so that the list of
// those the simulator leaves out is known, and matches docs/simulator.md.

#include "sim/isa/Disassembler.h"
#include "sim/isa/OpTable.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"
#include <gmock/gmock.h>
#include <set>

namespace {

/// An encoding with no opcode, and where its opcode goes.
struct Encoding {
  uint64_t Pattern;
  unsigned First, Opcodes;
};

constexpr Encoding Encodings[] = {
    {0x80000000, 23, 128},         // SOP2 and SOPK
    {0xBE800000, 8, 256},          // SOP1
    {0xBF000000, 16, 256},         // SOPC and SOPP
    {0xC0020000, 18, 256},         // SMEM
    {0xC0000000, 18, 256},         // SMEM without an offset
    {0x00000100, 25, 62},          // VOP2
    {0x7C000000, 17, 256},         // VOPC
    {0x7E000100, 9, 256},          // VOP1
    {0x00000100D0000000, 16, 896}, // VOP3
    {0x00000000D0000000, 16, 896}, // VOP3 with a scalar source
    {0x18000100D3804000, 16, 128}, // VOP3P
    {0x04020100D3800000, 16, 128}, // MFMA
    {0xD8000000, 17, 256},         // DS
    {0xD8010000, 17, 256},         // DS on the global data share
    {0xDC000000, 18, 128},         // FLAT
    {0xDC004000, 18, 128},         // SCRATCH
    {0xDC008000, 18, 128},         // GLOBAL
    {0xE0000000, 18, 128}};        // MUBUF

constexpr const char *LeftOut[] = {
    // Graphics
    "buffer_.*_format_.*", "v_cube.*", "v_(exp|log)_legacy_f32",
    "v_cvt_pkaccum.*", "v_screen_partition.*", "s_setkill", "s_setvskip",
    "s_endpgm_ordered.*",
    // Debuggers, trap handlers and the old branch stack
    "s_cbranch_(cdbg.*|._fork|join)", "s_rfe_.*", "s_sethalt", "s_sendmsghalt",
    "s_endpgm_saved",
    // Scalar memory, other than plain loads
    "s_(buffer|scratch|store|atomic|atc|dcache_discard).*",
    // Sparse matrices, semaphores and others that no HIP construct produces
    "v_smfmac_.*", "ds_gws_sema_.*", "ds_(wrxchg2|wrap|condxchg|.*_addtid).*",
    "v_mqsad_u32_u8"};

std::set<std::string> allMnemonics(const char *Chip) {
  sim::Disassembler Reader(Chip);
  std::set<std::string> Names;
  for (const Encoding &E : Encodings) {
    for (uint64_t Opcode = 0; Opcode < E.Opcodes; ++Opcode) {
      auto Bytes =
          std::bit_cast<std::array<uint8_t, 8>>(E.Pattern | Opcode << E.First);
      if (std::optional<sim::Disassembly> Found = Reader.read(Bytes))
        Names.insert(Found->mnemonic().str());
    }
  }
  return Names;
}

TEST(SimulatorOpcodes, OnlyTheListedOnesAreMissing) {
  llvm::Regex Excused(
      "^(" + llvm::join(std::begin(LeftOut), std::end(LeftOut), "|") + ")$");
  for (const char *Chip : {"gfx942", "gfx90a"}) {
    sim::Options Settings;
    Settings.Gpu = &sim::Chip::named(Chip);
    sim::OpTable Table(Settings);
    std::set<std::string> Missing = allMnemonics(Chip);
    EXPECT_GT(Missing.size(), 1000U);
    std::erase_if(Missing, [&](const std::string &Name) {
      return Table.find(Name) || Excused.match(Name);
    });
    EXPECT_THAT(Missing, testing::IsEmpty()) << Chip;
  }
}

} // namespace

// Branches, calls, barriers, traps and the wave's hardware registers.

#include "sim/isa/Lanes.h"
#include "sim/isa/OpTable.h"
#include "sim/isa/Program.h"

using namespace sim;
using llvm::Twine;

namespace {

void doNothing(Wave &, const Instruction &) {}

template <typename F> void addBranch(OpTable &Table, const Twine &Name, F) {
  Table.custom(Name, [](Wave &W, const Instruction &I) {
    if (F()(W))
      W.Next = I.Target;
  });
}

void getPc(Wave &W, const Instruction &I) {
  W.write(I.Dst.Register, I.Next->Address);
}

void setPc(Wave &W, const Instruction &I) {
  W.Next = &W.Shared->Code.at(W.read<uint64_t>(I.Src[0]));
}

template <WaveState State> void enter(Wave &W, const Instruction &) {
  W.State = State;
}

void addFlow(OpTable &T) {
  addBranch(T, "s_branch", [](Wave &) { return true; });
  addBranch(T, "s_cbranch_scc0", [](Wave &W) { return !W.scc(); });
  addBranch(T, "s_cbranch_scc1", [](Wave &W) { return W.scc(); });
  addBranch(T, "s_cbranch_vccz",
            [](Wave &W) { return !W.read<uint64_t>(Vcc); });
  addBranch(T, "s_cbranch_vccnz",
            [](Wave &W) { return W.read<uint64_t>(Vcc); });
  addBranch(T, "s_cbranch_execz", [](Wave &W) { return !W.exec(); });
  addBranch(T, "s_cbranch_execnz", [](Wave &W) { return W.exec(); });
  T.custom("s_getpc_b64", getPc);
  T.custom("s_setpc_b64", setPc, Type::U64);
  T.custom(
      "s_swappc_b64",
      [](Wave &W, const Instruction &I) {
        setPc(W, I);
        getPc(W, I);
      },
      Type::U64);
  T.custom("s_call_b64", [](Wave &W, const Instruction &I) {
    getPc(W, I);
    W.Next = I.Target;
  });
  T.custom("s_endpgm", enter<WaveState::Ended>);
  T.custom("s_barrier", enter<WaveState::AtBarrier>);
  T.custom("s_sleep", enter<WaveState::Yielded>);
}

void trap(Wave &W, const Instruction &I) {
  // With no debugger attached, the trap handler returns from a debug trap.
  constexpr unsigned DebugTrap = 3;
  if (I.Src[0].Value != DebugTrap)
    fault(W, I, "trap");
}

void sendMessage(Wave &W, const Instruction &I) {
  constexpr unsigned Interrupt = 1;
  if (bits(I.Src[0].Value, 0, 4) != Interrupt)
    fault(W, I, "unsupported message");
  W.Shared->Device.CallHost(W.S[M0]);
}

/// The operand is the number of waves that take part, less one.
void gridBarrier(Wave &W, const Instruction &I) {
  W.Shared->GridExpected = W.V[I.Src[VectorAddress].Register][firstLane(W)] + 1;
  ++W.Shared->GridArrivals;
  W.State = WaveState::AtGridBarrier;
}

/// The operand of s_getreg and s_setreg.
struct HardwareField {
  enum : uint8_t { Mode = 1, Status = 2, TrapStatus = 3, HwId = 4, XccId = 20 };
  unsigned Register, First, Count;

  explicit HardwareField(const Instruction &I)
      : Register(bits(I.Encoding, 0, 6)), First(bits(I.Encoding, 6, 5)),
        Count(bits(I.Encoding, 11, 5) + 1) {}
};

uint32_t hardwareRegister(const Wave &W, const Instruction &I) {
  switch (HardwareField(I).Register) {
  case HardwareField::Mode:
    return W.Mode;
  case HardwareField::Status:
    return W.scc();
  case HardwareField::HwId: {
    // Groups take turns at the two compute units of four shader engines.
    unsigned Place = W.Group[0] % 8;
    return W.Index / 4 | W.Index % 4 << 4 | Place % 2 << 8 | Place / 2 << 13;
  }
  case HardwareField::TrapStatus:
  case HardwareField::XccId:
    return 0;
  default:
    fault(W, I, "unsupported hardware register");
  }
}

void setField(uint32_t &Word, unsigned First, unsigned Count, uint32_t Value) {
  uint32_t Field = lowBits<uint32_t>(Count) << First;
  Word = (Word & ~Field) | (Value << First & Field);
}

void setHardwareRegister(Wave &W, const Instruction &I, uint32_t Value) {
  HardwareField Field(I);
  if (Field.Register == HardwareField::Mode)
    setField(W.Mode, Field.First, Field.Count, Value);
  else if (Field.Register != HardwareField::TrapStatus)
    fault(W, I, "unsupported hardware register");
}

void readClock(Wave &W, const Instruction &I) {
  W.write(I.Dst.Register, W.Shared->now());
}

void addHardwareRegisters(OpTable &T) {
  T.custom("s_getreg_b32", [](Wave &W, const Instruction &I) {
    HardwareField Field(I);
    W.S[I.Dst.Register] =
        bits(hardwareRegister(W, I), Field.First, Field.Count);
  });
  T.custom("s_setreg_b32", [](Wave &W, const Instruction &I) {
    setHardwareRegister(W, I, W.S[I.Dst.Register]);
  });
  T.custom("s_setreg_imm32_b32", [](Wave &W, const Instruction &I) {
    setHardwareRegister(W, I, I.Encoding >> 32);
  });
  T.custom("s_memtime", readClock);
  T.custom("s_memrealtime", readClock);
}

void setIndex(Wave &W, const Instruction &I) {
  setField(W.S[M0], 0, 8, W.read<uint32_t>(I.Src[0]));
}

/// The scalar register M0 places after that of \p Base.
template <typename T>
unsigned relativeSgpr(const Wave &W, const Instruction &I,
                      const Operand &Base) {
  uint64_t Register = uint64_t(Base.Register) + W.S[M0];
  if (Register + sizeof(T) / 4 > W.Shared->Code.Limits.Sgprs)
    fault(W, I, "register s" + Twine(Register) + " is beyond those declared");
  return Register;
}

template <typename T> void addRelativeMoves(OpTable &Table) {
  Table.custom(
      "s_movrels_b" + Twine(8 * sizeof(T)),
      [](Wave &W, const Instruction &I) {
        W.write(I.Dst.Register, W.read<T>(relativeSgpr<T>(W, I, I.Src[0])));
      },
      typeOf<T>());
  Table.custom(
      "s_movreld_b" + Twine(8 * sizeof(T)),
      [](Wave &W, const Instruction &I) {
        W.write(relativeSgpr<T>(W, I, I.Dst), W.read<T>(I.Src[0]));
      },
      typeOf<T>());
}

void addIndexing(OpTable &T) {
  T.custom("s_set_gpr_idx_idx", setIndex, Type::U32);
  T.custom(
      "s_set_gpr_idx_on",
      [](Wave &W, const Instruction &I) {
        setIndex(W, I);
        setField(W.S[M0], 12, 4, I.Encoding >> 8);
        setField(W.Mode, IndexingBit, 1, 1);
      },
      Type::U32);
  T.custom("s_set_gpr_idx_mode", [](Wave &W, const Instruction &I) {
    setField(W.S[M0], 12, 4, I.Encoding);
  });
  T.custom("s_set_gpr_idx_off", [](Wave &W, const Instruction &) {
    setField(W.Mode, IndexingBit, 1, 0);
  });
  addRelativeMoves<uint32_t>(T);
  addRelativeMoves<uint64_t>(T);
}

} // namespace

void sim::addControlOps(OpTable &Table) {
  addFlow(Table);
  addHardwareRegisters(Table);
  addIndexing(Table);
  Table.custom("s_trap", trap);
  Table.custom("s_sendmsg", sendMessage);
  Table.custom("ds_gws_barrier", gridBarrier);
  for (const char *Name : {"s_nop", "s_waitcnt"})
    Table.add(Name, {.Execute = doNothing, .Traits = OnlyWaits});
  for (const char *Name : {"s_dcache_inv", "s_dcache_inv_vol"})
    Table.custom(Name, [](Wave &W, const Instruction &) {
      W.Shared->Device.Scalars.invalidate();
    });
  // There are no caches, priorities or counters for these to act on, and each
  // arrival at the grid-wide barrier says again what ds_gws_init did.
  for (const char *Name :
       {"v_nop", "v_clrexcp", "ds_nop", "ds_gws_init", "s_setprio", "s_wakeup",
        "s_icache_inv", "s_incperflevel", "s_decperflevel", "s_ttracedata",
        "s_dcache_wb", "s_dcache_wb_vol", "buffer_inv", "buffer_invl2",
        "buffer_wbl2", "buffer_wbinvl1", "buffer_wbinvl1_vol"})
    Table.custom(Name, doNothing);
}

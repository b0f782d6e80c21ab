// What the worker and its client send each other over a socket.

#ifndef HONE_JIT_WORKER_PROTOCOL_H
#define HONE_JIT_WORKER_PROTOCOL_H

#include "jit/model/Fusion.h"
#include "jit/model/Variant.h"
#include <chrono>

namespace hone {

/// JSON, and the bytes of a code object.
struct Message {
  /// Larger parts are refused before any memory is taken for them.
  static constexpr uint64_t MaxPartBytes = 1ULL << 31;

  std::string Text, Object;
};

/// A kernel to build from HIP source text, which is in Message::Object.
struct SourceRequest {
  std::string Name, Target;
  std::vector<std::string> Options;
  /// Message::Object is instead a code object with the bitcode that it was
  /// compiled from. All of it is built again, and the rest is unused.
  bool IsCodeObject = false;

  static void members(auto &Self, auto &&Visit) {
    Visit("name", Self.Name);
    Visit("target", Self.Target);
    Visit("options", Self.Options);
    Visit("code_object", Self.IsCodeObject);
  }
};

/// The arguments of the kernel that helps to check a variant. Given a Source,
/// it copies that to both First and Second. Otherwise it compares those two,
/// and stores 1 in the word at Differs if they are not equal.
struct CheckKernel {
  static constexpr llvm::StringLiteral Name = "hone_check";
  static constexpr uint32_t BlockSize = 256, UnitBytes = 16;

  uint64_t Source, First, Second, Units;
  uint64_t Threads; ///< In the whole launch.
  uint64_t Differs;
};

/// Message::Object is the original code object, or empty if it is the one that
/// was sent last.
struct CompileRequest {
  Specialization Spec;
  CompileOptions Options;
  std::optional<SourceRequest> Source{}; ///< If set, the rest is unused.
  /// Whether the reply is to say what the kernel does to memory.
  bool WantsEffects = false;
  /// Asks for CheckKernel, built for the original's target, and for no variant.
  bool WantsCheckKernel = false;
  /// Asks for the footprint of the launch, and for no variant. With a Transfer,
  /// it is that of the transfer, built like the kernel.
  bool WantsFootprint = false;
  std::optional<TransferKernel> Transfer{};
  /// If set, the specialization is one of this fused kernel.
  std::optional<Fusion> Fused{};
  /// Asks for the effects, and for no variant.
  bool WantsOnlyEffects = false;
  /// Asks for a variant that counts its work in the Counters at this address.
  std::optional<uint64_t> CountersAt{};

  bool isForVariant() const {
    return !Source && !WantsCheckKernel && !WantsFootprint;
  }

  static void members(auto &Self, auto &&Visit) {
    Visit("source", Self.Source);
    Visit("specialization", Self.Spec);
    Visit("options", Self.Options);
    Visit("effects", Self.WantsEffects);
    Visit("check_kernel", Self.WantsCheckKernel);
    Visit("footprint", Self.WantsFootprint);
    Visit("transfer", Self.Transfer);
    Visit("fusion", Self.Fused);
    Visit("only_effects", Self.WantsOnlyEffects);
    Visit("counters_at", Self.CountersAt);
  }
};

/// The compiler's verdict: a variant, or why there is none.
struct CompileReply {
  std::optional<Variant> Result;
  std::string Refusal;
  /// For a SourceRequest, the kernel in Result, which is a whole code object.
  std::string Symbol;
  /// Whether asking again might give another verdict, as after a full disk.
  bool IsTransient = false;
  Effects Does{};
  /// Whether the variant gave the original's bits. The cache adds this once a
  /// process has checked it.
  std::optional<bool> HasSameBits{};
  /// Stands in for Result if the request asked for it.
  std::optional<Footprint> Launch{};

  Message toMessage() const;
  static llvm::Expected<CompileReply> fromMessage(Message Source);

  static void members(auto &Self, auto &&Visit) {
    Visit("variant", Self.Result);
    Visit("refusal", Self.Refusal);
    Visit("symbol", Self.Symbol);
    Visit("transient", Self.IsTransient);
    Visit("effects", Self.Does);
    Visit("same_bits", Self.HasSameBits);
    Visit("footprint", Self.Launch);
  }
};

using Deadline = std::chrono::steady_clock::time_point;

/// Neither raises SIGPIPE. Past \p Limit the error is std::errc::timed_out.
llvm::Error sendMessage(int Socket, llvm::StringRef Text,
                        llvm::StringRef Object,
                        Deadline Limit = Deadline::max());
llvm::Expected<Message> receiveMessage(int Socket,
                                       Deadline Limit = Deadline::max());

/// For the child: ends it once the client on its standard input is gone, even
/// in the middle of a job. Should it crash, it leaves no core file.
void followClient();

} // namespace hone

#endif

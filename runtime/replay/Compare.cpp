#include "runtime/replay/Compare.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/Support/Format.h"

using namespace llvm;

namespace hone {
namespace {

const fltSemantics &semanticsOf(FloatType Type) {
  const fltSemantics *Formats[] = {&APFloat::IEEEsingle(),
                                   &APFloat::IEEEdouble(), &APFloat::IEEEhalf(),
                                   &APFloat::BFloat()};
  return *Formats[static_cast<size_t>(Type)];
}

unsigned bytesOf(FloatType Type) {
  return APFloat::getSizeInBits(semanticsOf(Type)) / 8;
}

APFloat floatOf(FloatType Type, uint64_t Bits) {
  return {semanticsOf(Type), APInt(8 * bytesOf(Type), Bits)};
}

std::string describeElement(FloatType Type, uint64_t Bits) {
  APFloat Value = floatOf(Type, Bits);
  SmallString<32> Text;
  Value.toString(Text);
  // Small integers look like subnormals, and small negative ones like NaNs.
  if (Value.isDenormal() || Value.isNaN())
    Text =
        std::to_string(SignExtend64(Bits, 8 * bytesOf(Type))) + " as integer";
  return formatv("{0} ({1})", format_hex(Bits, 2 + 2 * bytesOf(Type)), Text);
}

} // namespace

bool Comparison::tolerates(uint64_t Recorded, uint64_t Replayed) const {
  if (Allowed.isExact())
    return false;
  APFloat Want = floatOf(Allowed.Type, Recorded);
  APFloat Got = floatOf(Allowed.Type, Replayed);
  // An absolute tolerance must not hide a wrong integer.
  auto MayBeInteger = [](const APFloat &V) {
    return V.isDenormal() || !V.isFinite();
  };
  if (MayBeInteger(Want) || MayBeInteger(Got))
    return false;
  return std::abs(Got.convertToDouble() - Want.convertToDouble()) <=
         Allowed.Absolute + Allowed.Relative * std::abs(Want.convertToDouble());
}

void Comparison::add(uint64_t Offset, ArrayRef<uint8_t> Recorded,
                     ArrayRef<uint8_t> Replayed) {
  if (Recorded == Replayed)
    return;
  size_t Step = bytesOf(Allowed.Type);
  for (size_t At = 0; At < Recorded.size(); At += Step) {
    uint64_t Want = 0, Got = 0;
    size_t Size = std::min(Step, Recorded.size() - At);
    std::memcpy(&Want, &Recorded[At], Size);
    std::memcpy(&Got, &Replayed[At], Size);
    if (Want == Got || tolerates(Want, Got) || Differences++)
      continue;
    FirstOffset = Offset + At;
    FirstRecorded = Want;
    FirstReplayed = Got;
  }
}

std::string Comparison::describe() const {
  std::string Text = formatv("recorded {0}, replayed {1}",
                             describeElement(Allowed.Type, FirstRecorded),
                             describeElement(Allowed.Type, FirstReplayed));
  if (Differences > 1)
    Text += formatv("; {0} elements differ", Differences);
  return Text;
}

} // namespace hone

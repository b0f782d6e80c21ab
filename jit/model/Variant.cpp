#include "jit/model/Variant.h"
#include "jit/model/Support.h"

using namespace llvm;

namespace hone {

Expected<std::string> Variant::bind(ArrayRef<uint64_t> Addresses) const {
  if (Globals.empty())
    return Object;
  auto Parsed = CodeObject::parse(Object);
  if (!Parsed)
    return Parsed.takeError();
  CodeObject::Symbol Table = Parsed->symbols().lookup(GlobalsTable);
  if (!Table.FileOffset || Table.Size != Addresses.size() * sizeof(uint64_t))
    return failure("the variant's table of device variables is damaged");
  std::string Bound = Object;
  std::memcpy(&Bound[*Table.FileOffset], Addresses.data(), Table.Size);
  return Bound;
}

} // namespace hone

#include "runtime/hip/entries/DispatchTable.h"
#include "runtime/core/Allocations.h"
#include "runtime/hip/Hip.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/SaveAndRestore.h"
#include <link.h>

using namespace llvm;

namespace hone {
namespace {

struct Segments {
  uintptr_t InHip;              ///< Any address in HIP's library.
  std::vector<Allocation> Code; ///< Of all objects.
  std::vector<Allocation> HipData;
};

int addSegments(dl_phdr_info *Object, size_t, void *Data) {
  auto &Found = *static_cast<Segments *>(Data);
  ArrayRef Headers(Object->dlpi_phdr, Object->dlpi_phnum);
  auto RangeOf = [&](const auto &Header) {
    return Allocation{Object->dlpi_addr + Header.p_vaddr, Header.p_memsz};
  };
  bool IsHip = any_of(Headers, [&](const auto &Header) {
    return Header.p_type == PT_LOAD && RangeOf(Header).contains(Found.InHip);
  });
  for (const auto &Header : Headers) {
    if (Header.p_type == PT_LOAD && Header.p_flags & PF_X)
      Found.Code.push_back(RangeOf(Header));
    // The table is filled in at run time, so it lies in .bss.
    if (Header.p_type == PT_LOAD && Header.p_flags & PF_W && IsHip)
      Found.HipData.push_back({RangeOf(Header).Begin + Header.p_filesz,
                               Header.p_memsz - Header.p_filesz});
  }
  return 0;
}

/// The table is its size in bytes, and then hundreds of function pointers.
bool looksLikeTable(ArrayRef<uintptr_t> Words, ArrayRef<Allocation> Code) {
  constexpr size_t Sample = 200;
  size_t Count = Words[0] / sizeof(uintptr_t);
  auto IsCode = [&](uintptr_t Word) {
    return any_of(Code, [&](Allocation One) { return One.contains(Word); });
  };
  return Count > 2 * Sample && Count <= Words.size() &&
         count_if(Words.slice(1, Sample), IsCode) > ptrdiff_t(Sample * 9 / 10);
}

/// Proves it by changing one entry for a moment. hipApiName starts no GPU.
bool isUsedBy(HipDispatchTable &Table, t_hipApiName Exported) {
  static const char Answer = 0;
  static t_hipApiName Real;
  Real = Table.hipApiName_fn;
  std::atomic_ref(Table.hipApiName_fn).store([](uint32_t Id) {
    return Id == UINT32_MAX ? &Answer : Real(Id);
  });
  bool IsUsed = Exported(UINT32_MAX) == &Answer;
  std::atomic_ref(Table.hipApiName_fn).store(Real);
  return IsUsed;
}

/// HIP exports no way to its table, but promises its layout.
HipDispatchTable *findTable(void *Library) {
  void *Found = systemDlsym()(Library, "hipApiName");
  auto Exported = reinterpret_cast<t_hipApiName>(Found);
  if (!Exported)
    return nullptr;
  // The first call fills the table, and lets a profiler wrap its entries.
  Exported(0);
  Segments All{uintptr_t(Found), {}, {}};
  dl_iterate_phdr(addSegments, &All);
  for (Allocation Data : All.HipData) {
    auto Word = [](uintptr_t Address) {
      return reinterpret_cast<uintptr_t *>(
          alignDown(Address, sizeof(uintptr_t)));
    };
    for (MutableArrayRef Rest(Word(Data.Begin), Word(Data.end()));
         !Rest.empty(); Rest = Rest.drop_front()) {
      auto *Table = reinterpret_cast<HipDispatchTable *>(Rest.data());
      if (looksLikeTable(Rest, All.Code) && isUsedBy(*Table, Exported))
        return Table;
    }
  }
  return nullptr;
}

/// A tool that was preloaded after Hone stands between Hone and the table. Its
/// calls must not come back to Hone, and it gets none that passed it by.
thread_local bool IsInTool = false, IsFromTable = false;

template <auto Member> struct Hook;

template <typename Result, typename... Ts,
          Result (*HipFunctions::*Member)(Ts...)>
struct Hook<Member> {
  using Function = Result (*)(Ts...);
  /// Those of libhone, the tool and HIP.
  static inline Function Own, Tool, Real;

  static Result fromTable(Ts... Arguments) {
    if (IsInTool)
      return Real(Arguments...);
    SaveAndRestore Scope(IsFromTable, true);
    return Own(Arguments...);
  }

  static Result toTool(Ts... Arguments) {
    if (IsFromTable)
      return Real(Arguments...);
    SaveAndRestore Scope(IsInTool, true);
    return Tool(Arguments...);
  }
};

class Hooks {
public:
  Hooks(void *Library, HipDispatchTable &Table)
      : Library(Library), Table(Table) {}

  /// \p EntryOf gives the function's entry, if the table's type has one.
  template <auto Member> void add(const char *Name, auto EntryOf) {
    if constexpr (std::is_invocable_v<decltype(EntryOf), HipDispatchTable &>) {
      using This = Hook<Member>;
      auto *Entry = EntryOf(Table);
      This::Own = reinterpret_cast<This::Function>(ownFunction(Name));
      if (!This::Own || uintptr_t(Entry) - uintptr_t(&Table) >= Table.size ||
          !*Entry)
        return;
      This::Real = *Entry;
      This::Tool = hip().*Member;
      // HIP 6.3 has some functions in its table that it does not export.
      void *Exported = systemDlsym()(Library, Name);
      bool HasTool =
          Exported && reinterpret_cast<void *>(This::Tool) != Exported;
      (*Below).*Member = HasTool ? This::toTool : This::Real;
      Stores.emplace_back(
          [Entry] { std::atomic_ref(*Entry).store(This::fromTable); });
    }
  }

  /// Hone's own calls leave the table first, or they would go round in circles.
  void install() {
    detail::FoundHip = Below.release();
    for (const auto &Store : Stores)
      Store();
  }

private:
  void *Library;
  HipDispatchTable &Table;
  std::unique_ptr<HipFunctions> Below = std::make_unique<HipFunctions>(hip());
  std::vector<std::function<void()>> Stores;
};

} // namespace

bool hookDispatchTable() {
  // This loads HIP if the program has not.
  hip();
  void *Library = loadedHip();
  if (!Library)
    return true;
  HipDispatchTable *Table = findTable(Library);
  if (!Table)
    return false;
  Hooks All(Library, *Table);
#define HONE_HOOK(Name)                                                        \
  All.add<&HipFunctions::Name>(                                                \
      #Name,                                                                   \
      [](auto &In) -> decltype(&In.Name##_fn) { return &In.Name##_fn; });
  HONE_HIP_FUNCTIONS(HONE_HOOK)
#undef HONE_HOOK
  All.install();
  dlerror();
  return true;
}

} // namespace hone

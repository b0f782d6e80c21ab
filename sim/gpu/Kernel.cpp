#include "sim/gpu/Kernel.h"
#include "sim/Stop.h"
#include "llvm/BinaryFormat/ELF.h"
#include <span>

using namespace sim;
using namespace llvm::ELF;
using namespace llvm::amdhsa;

namespace {

template <typename T> const T *objectAt(uint64_t Address) {
  return reinterpret_cast<const T *>(Address);
}

/// The start of the code object that may hold \p Address, or 0. The loader
/// copies the ELF header and the dynamic symbols with the first segment.
uint64_t findImage(const Gpu &Device, uint64_t Address) {
  for (uint64_t Page = Address & -PageTable::PageSize;
       Device.Pages.allows(Device.Index, Page, 1, false);
       Page -= PageTable::PageSize)
    if (objectAt<Elf64_Ehdr>(Page)->checkMagic())
      return Page;
  return 0;
}

/// The address that the image's dynamic section gives for \p Tag, or 0.
uint64_t dynamicAddress(const Gpu &Device, uint64_t Image, int64_t Tag) {
  const Elf64_Ehdr &Header = *objectAt<Elf64_Ehdr>(Image);
  for (const Elf64_Phdr &Segment : std::span(
           objectAt<Elf64_Phdr>(Image + Header.e_phoff), Header.e_phnum)) {
    uint64_t Start = Image + Segment.p_vaddr;
    if (Segment.p_type != PT_DYNAMIC ||
        !Device.Pages.allows(Device.Index, Start, Segment.p_memsz, false))
      continue;
    for (const Elf64_Dyn &Entry : std::span(
             objectAt<Elf64_Dyn>(Start), Segment.p_memsz / sizeof(Elf64_Dyn)))
      if (Entry.d_tag == Tag)
        return Image + Entry.d_un.d_ptr;
  }
  return 0;
}

struct Symbol {
  llvm::StringRef Name;
  uint64_t Size;
};

/// The dynamic symbol at \p Address in the image that holds \p Descriptor.
Symbol symbolAt(const Gpu &Device, uint64_t Descriptor, uint64_t Address) {
  const Symbol None{Kernel::Unnamed, 0};
  uint64_t Image = findImage(Device, Descriptor);
  uint64_t Hash = Image ? dynamicAddress(Device, Image, DT_HASH) : 0;
  if (!Hash)
    return None;
  uint64_t Names = dynamicAddress(Device, Image, DT_STRTAB);
  std::span Symbols(
      objectAt<Elf64_Sym>(dynamicAddress(Device, Image, DT_SYMTAB)),
      objectAt<uint32_t>(Hash)[1]);
  for (const Elf64_Sym &Entry : Symbols)
    if (Image + Entry.st_value == Address)
      return {objectAt<char>(Names + Entry.st_name), Entry.st_size};
  return None;
}

std::string kernelName(const Gpu &Device, uint64_t Descriptor) {
  llvm::StringRef Name = symbolAt(Device, Descriptor, Descriptor).Name;
  Name.consume_back(".kd");
  return Name.str();
}

} // namespace

std::shared_ptr<Kernel> Kernel::get(Gpu &Device, uint64_t Address) {
  if (!Device.Pages.allows(Device.Index, Address, sizeof(kernel_descriptor_t),
                           false))
    stop("a dispatch names a kernel at " + hex(Address) +
         ", which is not mapped on GPU " + llvm::Twine(Device.Index));
  std::shared_ptr<Kernel> &Cached = Device.Kernels[Address];
  if (!Cached)
    Cached = std::make_shared<Kernel>(Device, Address);
  return Cached;
}

Kernel::Kernel(const Gpu &Device, uint64_t Address)
    : Descriptor(*objectAt<kernel_descriptor_t>(Address)),
      Code(kernelName(Device, Address), registerLimits()),
      // The first 256 bytes are for firmware that cannot preload arguments.
      Entry(Address + Descriptor.kernel_code_entry_byte_offset +
            (preloadedWords() ? 256 : 0)),
      CodeBytes(symbolAt(Device, Address,
                         Address + Descriptor.kernel_code_entry_byte_offset)
                    .Size) {}

unsigned Kernel::preloadedWords() const {
  return AMDHSA_BITS_GET(Descriptor.kernarg_preload,
                         KERNARG_PRELOAD_SPEC_LENGTH);
}

unsigned Kernel::allocatedVgprs() const {
  return (AMDHSA_BITS_GET(Descriptor.compute_pgm_rsrc1,
                          COMPUTE_PGM_RSRC1_GRANULATED_WORKITEM_VGPR_COUNT) +
          1) *
         8;
}

unsigned Kernel::wavesPerSimd() const {
  constexpr unsigned VgprsPerSimd = 512, SgprsPerSimd = 800, SgprGranule = 16;
  unsigned Sgprs = llvm::alignTo(Code.Limits.Sgprs, SgprGranule);
  return std::min({WaveSlotsPerSimd, VgprsPerSimd / allocatedVgprs(),
                   SgprsPerSimd / Sgprs});
}

RegisterLimits Kernel::registerLimits() const {
  unsigned FirstAgpr = (AMDHSA_BITS_GET(Descriptor.compute_pgm_rsrc3,
                                        COMPUTE_PGM_RSRC3_GFX90A_ACCUM_OFFSET) +
                        1) *
                       4;
  unsigned Vgprs = std::min(FirstAgpr, allocatedVgprs());
  unsigned SgprBlocks =
      AMDHSA_BITS_GET(Descriptor.compute_pgm_rsrc1,
                      COMPUTE_PGM_RSRC1_GRANULATED_WAVEFRONT_SGPR_COUNT);
  return {.Sgprs = (SgprBlocks + 1) * 8,
          .Vgprs = Vgprs,
          .Agprs = std::min(allocatedVgprs() - Vgprs, 256U)};
}

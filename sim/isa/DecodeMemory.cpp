// Decodes the encodings that access memory: SMEM, DS, FLAT and MUBUF.

#include "sim/isa/Addressing.h"
#include "sim/isa/Decoder.h"

using namespace sim;

void Decoder::decodeSmem() {
  bool HasImmediate = flag(17);
  I.Class = Unit::Smem;
  I.Coherent = flag(16);
  I.Dst = scalar(field(6, 7));
  I.Src[ScalarBase] = scalar(field(0, 6) * 2);
  if (flag(14) || !HasImmediate)
    I.Src[Extra] = scalar(field(flag(14) ? 57 : 32, 7));
  I.Offset = HasImmediate ? signedBits(I.Encoding, 32, 21) : 0;
}

void Decoder::decodeLds() {
  bool InAgprs = flag(25);
  if (flag(16) && !Mnemonic.starts_with("ds_gws_"))
    refuse("access to the global data share");
  I.Class = Unit::Lds;
  I.Locate = locateLds;
  I.Offset = field(0, 16);
  I.Src[VectorAddress] = vector(field(32, 8));
  I.Src[Data] = vector(field(40, 8), Type::U32, InAgprs);
  I.Src[Extra] = vector(field(48, 8), Type::U32, InAgprs);
  if (!I.Op->Update || has(Returns))
    I.Dst = vector(field(56, 8), Type::U32, InAgprs);
  I.Coherent = has(Returns);
}

void Decoder::decodeFlat() {
  constexpr unsigned Flat = 0, Scratch = 1, Off = 0x7F;
  unsigned Segment = field(14, 2), Base = field(48, 7);
  bool HasBase = Segment != Flat && Base != Off;
  // gfx942 gave the bit that loads into LDS to scratch's vector address.
  bool IsGfx90a = W.Shared->Device.Settings.isGfx90a();
  bool HasVector = Segment != Scratch || (IsGfx90a ? !HasBase : flag(13));
  I.Class = Segment == Scratch ? Unit::Scratch : Unit::Vmem;
  I.Locate = Segment == Flat      ? locateFlat
             : Segment == Scratch ? locateScratch
                                  : locateGlobal;
  I.Offset = Segment == Flat ? field(0, 12) : signedBits(I.Encoding, 0, 13);
  if (HasVector)
    I.Src[VectorAddress] = vector(field(32, 8));
  if (HasBase)
    I.Src[ScalarBase] = scalar(Base);
  I.Coherent = flag(16) || flag(25);
  finishVectorMemory(field(56, 8), IsGfx90a && flag(13), flag(16));
}

void Decoder::decodeBuffer() {
  I.Class = Unit::Vmem;
  if (!I.Op->Bytes)
    return;
  I.Locate = locateBuffer;
  I.Offset = field(0, 12);
  I.Src[VectorAddress] = vector(field(32, 8));
  I.Src[ScalarBase] = scalar(field(48, 5) * 4);
  I.Src[Extra] = source(field(56, 8), Type::U32);
  I.Coherent = flag(14) || flag(15);
  finishVectorMemory(field(40, 8), flag(16), flag(14));
}

void Decoder::finishVectorMemory(unsigned Result, bool IntoLds,
                                 bool Returning) {
  bool InAgprs = flag(55);
  I.Src[Data] = vector(field(40, 8), Type::U32, InAgprs);
  if (!I.Op->Update || Returning)
    I.Dst = vector(Result, Type::U32, InAgprs);
  if (IntoLds)
    I.Execute = loadIntoLds;
}

// Max pooling that also keeps where each maximum was, in a grid-stride loop.

#include "kernels/Harness.h"

__global__ void maxPool(int Count, const float *In, int Height, int Width,
                        int OutHeight, int OutWidth, int Size, int Stride,
                        int Padding, float *Out, int *Positions) {
  for (int Index = blockIdx.x * blockDim.x + threadIdx.x; Index < Count;
       Index += blockDim.x * gridDim.x) {
    int Left = Index % OutWidth * Stride - Padding;
    int Top = Index / OutWidth % OutHeight * Stride - Padding;
    const float *Plane = In + Index / OutWidth / OutHeight * Height * Width;
    int Right = min(Left + Size, Width), Bottom = min(Top + Size, Height);
    float Best = -3.4e38f;
    int Position = -1;
    for (int Y = max(Top, 0); Y < Bottom; ++Y)
      for (int X = max(Left, 0); X < Right; ++X)
        if (Plane[Y * Width + X] > Best) {
          Position = Y * Width + X;
          Best = Plane[Position];
        }
    Out[Index] = Best;
    if (Positions)
      Positions[Index] = Position;
  }
}

#ifndef __HIPCC_RTC__
WORKLOAD(maxPool) {
  int Planes = R.batch("planes", 64, 2048), Side = R.size("side", 55, 24, 64);
  int Size = R.size("size", 3, 2, 4), Stride = R.size("stride", 2, 2, 3);
  int Padding = R.size("padding", 1, 0, 1);
  int OutSide = (Side + 2 * Padding - Size) / Stride + 1;
  int Count = Planes * OutSide * OutSide;
  auto In = R.random<float>(Planes * Side * Side);
  auto Out = R.zeros<float>(Count);
  R.launch(KERNEL(maxPool), {kernels::ceilDiv(Count, 512), 512})(
      Count, In.Device, Side, Side, OutSide, OutSide, Size, Stride, Padding,
      Out.Device, nullptr);

  std::vector<double> Reference(Count, -1);
  for (int I = 0; I < Count; ++I)
    for (int T = 0; T < Size * Size; ++T) {
      int Y = I / OutSide % OutSide * Stride - Padding + T / Size;
      int X = I % OutSide * Stride - Padding + T % Size;
      if (std::min(Y, X) >= 0 && std::max(Y, X) < Side)
        Reference[I] = std::fmax(
            Reference[I], In[(I / OutSide / OutSide * Side + Y) * Side + X]);
    }
  R.expect(Out, Reference);
}
#endif

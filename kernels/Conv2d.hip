// Direct convolution of NCHW images: one thread for each output element.

#include "kernels/Harness.h"

struct ConvShape {
  int Batch, Channels, Height, Width;
  int Filters, Size, Stride, Padding;
  int OutHeight, OutWidth;
};

__global__ void conv2d(const float *In, const float *Weights, const float *Bias,
                       float *Out, ConvShape S) {
  int Index = blockIdx.x * blockDim.x + threadIdx.x;
  if (Index >= S.Batch * S.Filters * S.OutHeight * S.OutWidth)
    return;
  int OutX = Index % S.OutWidth;
  int OutY = Index / S.OutWidth % S.OutHeight;
  int F = Index / (S.OutWidth * S.OutHeight) % S.Filters;
  int N = Index / (S.OutWidth * S.OutHeight * S.Filters);
  float Sum = Bias ? Bias[F] : 0.0f;
  for (int C = 0; C < S.Channels; ++C)
    for (int KY = 0; KY < S.Size; ++KY)
      for (int KX = 0; KX < S.Size; ++KX) {
        int Y = OutY * S.Stride - S.Padding + KY;
        int X = OutX * S.Stride - S.Padding + KX;
        if (Y >= 0 && Y < S.Height && X >= 0 && X < S.Width)
          Sum += In[((N * S.Channels + C) * S.Height + Y) * S.Width + X] *
                 Weights[((F * S.Channels + C) * S.Size + KY) * S.Size + KX];
      }
  Out[Index] = Sum;
}

#ifndef __HIPCC_RTC__
WORKLOAD(conv2d) {
  int Batch = R.batch("batch", 2, 24), Channels = R.size("channels", 8, 3, 12);
  int Side = R.size("side", 28, 17, 36), Filters = R.size("filters", 16, 8, 20);
  int Size = R.size("size", 3, 2, 5), Stride = R.size("stride", 1, 1, 2);
  int Padding = Size / 2, OutSide = (Side + 2 * Padding - Size) / Stride + 1;
  int Count = Batch * Filters * OutSide * OutSide;
  auto In = R.random<float>(Batch * Channels * Side * Side);
  auto Weights = R.random<float>(Filters * Channels * Size * Size);
  auto Bias = R.random<float>(Filters);
  auto Out = R.zeros<float>(Count);
  R.launch(KERNEL(conv2d), {kernels::ceilDiv(Count, 256), 256})(
      In.Device, Weights.Device, Bias.Device, Out.Device,
      {Batch, Channels, Side, Side, Filters, Size, Stride, Padding, OutSide,
       OutSide});

  auto Pixel = [&](int Plane, int Y, int X) -> double {
    bool Inside = std::min(Y, X) >= 0 && std::max(Y, X) < Side;
    return Inside ? In[(Plane * Side + Y) * Side + X] : 0;
  };
  std::vector<double> Reference;
  for (int Plane = 0; Plane < Batch * Filters; ++Plane)
    for (int P = 0; P < OutSide * OutSide; ++P) {
      int N = Plane / Filters, F = Plane % Filters, Taps = Size * Size;
      double Sum = Bias[F];
      for (int T = 0; T < Channels * Taps; ++T)
        Sum += Weights[F * Channels * Taps + T] *
               Pixel(N * Channels + T / Taps,
                     P / OutSide * Stride - Padding + T % Taps / Size,
                     P % OutSide * Stride - Padding + T % Size);
      Reference.push_back(Sum);
    }
  R.expect(Out, Reference, 1e-4);
}
#endif

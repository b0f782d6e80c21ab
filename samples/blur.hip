// An ordinary HIP program: a box blur whose sizes come from the command line.
//
//   hipcc $(hone flags) -O3 blur.hip -o blur
//   hone run -- ./blur [WIDTH HEIGHT RADIUS FRAMES]

#include <cstdio>
#include <cstdlib>
#include <hip/hip_runtime.h>
#include <vector>

/// Each pixel becomes the mean of a square around it. The image wraps around.
__host__ __device__ int blurredPixel(const unsigned char *Image, int Index,
                                     int Width, int Height, int Radius) {
  int X = Index % Width + Width, Y = Index / Width + Height;
  int Sum = 0, Side = 2 * Radius + 1;
  for (int DY = -Radius; DY <= Radius; ++DY)
    for (int DX = -Radius; DX <= Radius; ++DX)
      Sum += Image[(Y + DY) % Height * Width + (X + DX) % Width];
  return Sum / (Side * Side);
}

__global__ void blur(const unsigned char *In, unsigned char *Out, int Width,
                     int Height, int Radius) {
  int Index = blockIdx.x * blockDim.x + threadIdx.x;
  if (Index < Width * Height)
    Out[Index] = blurredPixel(In, Index, Width, Height, Radius);
}

static void check(hipError_t Status) {
  if (Status == hipSuccess)
    return;
  std::fprintf(stderr, "blur: %s\n", hipGetErrorString(Status));
  std::exit(1);
}

int main(int Count, char **Words) {
  auto Number = [&](int I, int Usual) {
    return I < Count ? std::atoi(Words[I]) : Usual;
  };
  int Width = Number(1, 160), Height = Number(2, 120);
  int Radius = Number(3, 2), Frames = Number(4, 10);
  if (Radius < 1 || Width < Radius || Height < Radius || Frames < 1) {
    std::fprintf(stderr, "usage: blur [WIDTH HEIGHT RADIUS FRAMES]\n");
    return 2;
  }

  int Pixels = Width * Height;
  std::vector<unsigned char> Image(Pixels), Result(Pixels);
  for (unsigned char &Pixel : Image)
    Pixel = std::rand();
  unsigned char *In, *Out;
  check(hipMalloc(&In, Pixels));
  check(hipMalloc(&Out, Pixels));
  for (int Frame = 0; Frame < Frames; ++Frame) {
    check(hipMemcpy(In, Image.data(), Pixels, hipMemcpyHostToDevice));
    blur<<<(Pixels + 255) / 256, 256>>>(In, Out, Width, Height, Radius);
    check(hipGetLastError());
    check(hipMemcpy(Result.data(), Out, Pixels, hipMemcpyDeviceToHost));
  }
  check(hipFree(In));
  check(hipFree(Out));

  int Wrong = 0;
  for (int I = 0; I < Pixels; ++I)
    Wrong += Result[I] != blurredPixel(Image.data(), I, Width, Height, Radius);
  std::printf("%d of %d pixels are wrong\n", Wrong, Pixels);
  return Wrong != 0;
}

// The assignment step of k-means: finds the centre nearest to each point.

#include "kernels/Harness.h"

__global__ void kMeans(const float *Points, const float *Centres, int *Labels,
                       float *Distances, int Count, int Clusters,
                       int Features) {
  int Point = blockIdx.x * blockDim.x + threadIdx.x;
  if (Point >= Count)
    return;
  float Nearest = 3.4e38f;
  int Label = 0;
  for (int C = 0; C < Clusters; ++C) {
    float Distance = 0;
    for (int F = 0; F < Features; ++F) {
      float Gap = Points[Point * Features + F] - Centres[C * Features + F];
      Distance += Gap * Gap;
    }
    if (Distance < Nearest) {
      Nearest = Distance;
      Label = C;
    }
  }
  Labels[Point] = Label;
  Distances[Point] = Nearest;
}

#ifndef __HIPCC_RTC__
WORKLOAD(kMeans) {
  int Count = R.batch("points", 25000, 600000),
      Clusters = R.size("clusters", 10, 4, 20);
  int Features = R.size("features", 6, 2, 16);
  auto Centres = R.random<float>(Clusters * Features, -100, 100);
  std::vector<float> Points;
  std::vector<double> TrueLabels, TrueDistances(Count);
  for (double &Distance : TrueDistances) {
    int Label = R.uniform(0, Clusters);
    TrueLabels.push_back(Label);
    for (int F = 0; F < Features; ++F) {
      double Centre = Centres[Label * Features + F];
      Points.push_back(Centre + R.uniform(-0.1, 0.1));
      Distance += std::pow(Points.back() - Centre, 2);
    }
  }
  auto Labels = R.zeros<int>(Count);
  auto Distances = R.zeros<float>(Count);
  R.launch(KERNEL(kMeans), {kernels::ceilDiv(Count, 256), 256})(
      R.upload(Points).Device, Centres.Device, Labels.Device, Distances.Device,
      Count, Clusters, Features);
  R.expect(Labels, TrueLabels);
  R.expect(Distances, TrueDistances, 1e-6);
}
#endif

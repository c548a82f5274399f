// examples/running_sum.tile, as a user might write it: a warp for each row in turn.
#include <cstdint>

__device__ float warp_sum(float x) {
  for (int lanes = 16; lanes > 0; lanes /= 2) x += __shfl_xor_sync(0xffffffff, x, lanes);
  return x;
}

__global__ void running_sum(const float* a, float* before, float* total, int32_t n) {
  const int lane = threadIdx.x % 32;
  for (int row = threadIdx.x / 32; row < 16; row += blockDim.x / 32) {
    float acc = 0;
    for (int k = 0; k < n; ++k) {
      if (lane == 0) before[k * 16 + row] = acc;
      const float4* line = reinterpret_cast<const float4*>(a + (k * 16 + row) * 256);
      float part = 0;
      for (int i = lane; i < 64; i += 32) part += line[i].x + line[i].y + line[i].z + line[i].w;
      acc += warp_sum(part);
    }
    if (lane == 0) total[row] = acc;
  }
}

// Kernels whose threads work together through warp instructions, atomics and fences.

constexpr unsigned kAllLanes = 0xFFFFFFFF;

template <class T, class Combine>
__device__ T acrossWarp(T value, Combine combine) {
  for (int gap = 16; gap > 0; gap /= 2)
    value = combine(value, __shfl_xor_sync(kAllLanes, value, gap));
  return value;
}

template <class T>
__device__ T warpSum(T value) {
  return acrossWarp(value, [](T a, T b) { return a + b; });
}

KERNEL dotProduct(const double* a, const double* b, double* total, int n) {
  double sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    sum += a[i] * b[i];
  sum = warpSum(sum);
  if (threadIdx.x % warpSize == 0) atomicAdd(total, sum);
}

KERNEL histogram(const unsigned char* data, unsigned* bins, int n) {
  __shared__ unsigned own[64];
  if (threadIdx.x < 64) own[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    atomicAdd(&own[data[i] / 4], 1);
  __syncthreads();
  if (threadIdx.x < 64) atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}

KERNEL compact(const int* in, int* out, int* count) {
  __shared__ int kept[4];
  const int value = in[threadIdx.x], lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  const unsigned keepers = __ballot_sync(kAllLanes, value > 0);
  if (lane == 0) kept[warp] = __popc(keepers);
  const int total = __syncthreads_count(value > 0);
  int place = __popc(keepers & ((1U << lane) - 1));
  for (int earlier = 0; earlier < warp; ++earlier) place += kept[earlier];
  if (value > 0) out[place] = value;
  if (threadIdx.x == 0) *count = total;
}

KERNEL groupByKey(const int* keys, const int* values, int* sums) {
  const int key = keys[threadIdx.x];
  const unsigned peers = __match_any_sync(kAllLanes, key);
  const int sum = __reduce_add_sync(peers, values[threadIdx.x]);
  if (threadIdx.x % 32 == __ffs(peers) - 1) atomicAdd(&sums[key], sum);
}

KERNEL warpScan(int* data) {
  __shared__ int rows[2][32];
  int* row = rows[threadIdx.x / 32];
  const int lane = threadIdx.x % 32;
  int sum = data[threadIdx.x];
  for (int gap = 1; gap < 32; gap *= 2) {
    row[lane] = sum;
    __syncwarp();
    if (lane >= gap) sum += row[lane - gap];
    __syncwarp();
  }
  data[threadIdx.x] = sum - __shfl_up_sync(kAllLanes, sum, 1, 8);
}

KERNEL floatMaxByCas(const float* in, float* best) {
  const float value = in[blockIdx.x * blockDim.x + threadIdx.x];
  int* cell = reinterpret_cast<int*>(best + threadIdx.x % 4);
  for (int seen = 0; __int_as_float(seen) < value;) {
    const int found = atomicCAS(cell, seen, __float_as_int(value));
    if (found == seen) break;
    seen = found;
  }
}

__device__ unsigned blocksDone;

// The block that finishes last adds up the others' sums.
KERNEL lastBlockSums(const int* in, volatile int* sums, int* total) {
  const int sum = warpSum(in[blockIdx.x * 32 + threadIdx.x]);
  if (threadIdx.x != 0) return;
  sums[blockIdx.x] = sum;
  __threadfence();
  if (atomicInc(&blocksDone, gridDim.x) != gridDim.x - 1) return;
  __threadfence();
  *total = 0;
  for (unsigned block = 0; block < gridDim.x; ++block) *total += sums[block];
}

KERNEL spinLock(const int* in, int* total) {
  __shared__ int lock, sum;
  if (threadIdx.x == 0) lock = sum = 0;
  __syncthreads();
  if (threadIdx.x % 8 == 0) {
    while (atomicCAS(&lock, 0, 1) != 0) {
    }
    __threadfence_block();
    sum += in[threadIdx.x];
    __threadfence_block();
    atomicExch(&lock, 0);
  }
  __syncthreads();
  if (threadIdx.x == 0) *total = sum;
}

// Kernels that stage data in shared memory between barriers.

KERNEL transpose(const int* in, int* out, int rows, int columns) {
  __shared__ int tile[16][17];
  int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  if (x < columns && y < rows) tile[threadIdx.y][threadIdx.x] = in[y * columns + x];
  __syncthreads();
  x = blockIdx.y * 16 + threadIdx.x;
  y = blockIdx.x * 16 + threadIdx.y;
  if (x < rows && y < columns) out[y * rows + x] = tile[threadIdx.x][threadIdx.y];
}

KERNEL matmul(const float* __restrict__ a, const float* __restrict__ b, float* c, int n) {
  __shared__ float left[8][8], right[8][8];
  const int x = threadIdx.x, y = threadIdx.y;
  const int row = blockIdx.y * 8 + y, column = blockIdx.x * 8 + x;
  float sum = 0;
  for (int k = 0; k < n; k += 8) {
    left[y][x] = row < n && k + x < n ? a[row * n + k + x] : 0;
    right[y][x] = column < n && k + y < n ? b[(k + y) * n + column] : 0;
    __syncthreads();
    for (int i = 0; i < 8; ++i) sum += left[y][i] * right[i][x];
    __syncthreads();
  }
  if (row < n && column < n) c[row * n + column] = sum;
}

KERNEL treeSum(const long long* in, long long* out) {
  extern __shared__ long long partial[];
  const unsigned t = threadIdx.x;
  partial[t] = in[blockIdx.x * blockDim.x + t];
  for (unsigned stride = blockDim.x / 2; stride > 0; stride /= 2) {
    __syncthreads();
    if (t < stride) partial[t] += partial[t + stride];
  }
  if (t == 0) out[blockIdx.x] = partial[0];
}

KERNEL exclusiveScan(int* data) {
  __shared__ int tree[256];
  const int t = threadIdx.x;
  tree[2 * t] = data[2 * t];
  tree[2 * t + 1] = data[2 * t + 1];
  for (int span = 1; span < 256; span *= 2) {
    __syncthreads();
    const int right = 2 * span * (t + 1) - 1;
    if (right < 256) tree[right] += tree[right - span];
  }
  if (t == 0) tree[255] = 0;  // It is this thread that wrote the root.
  for (int span = 128; span > 0; span /= 2) {
    __syncthreads();
    const int right = 2 * span * (t + 1) - 1;
    if (right >= 256) continue;
    const int left = tree[right - span];
    tree[right - span] = tree[right];
    tree[right] += left;
  }
  __syncthreads();
  data[2 * t] = tree[2 * t];
  data[2 * t + 1] = tree[2 * t + 1];
}

KERNEL bitonicSort(short* keys) {
  __shared__ short row[128];
  const unsigned t = threadIdx.x;
  row[t] = keys[blockIdx.x * 128 + t];
  for (unsigned size = 2; size <= 128; size *= 2)
    for (unsigned gap = size / 2; gap > 0; gap /= 2) {
      __syncthreads();
      const unsigned partner = t ^ gap;
      if (partner > t && (row[t] > row[partner]) == ((t & size) == 0)) {
        const short kept = row[t];
        row[t] = row[partner];
        row[partner] = kept;
      }
    }
  __syncthreads();
  keys[blockIdx.x * 128 + t] = row[t];
}

KERNEL stencil3d(const int* in, int* out) {
  __shared__ int box[6][6][10];
  const int t = (threadIdx.z * 4 + threadIdx.y) * 8 + threadIdx.x;
  for (int i = t; i < 360; i += 128) {
    const int x = i % 10 - 1, y = i / 10 % 6 - 1, z = i / 60 - 1 + 4 * blockIdx.z;
    const bool inside = x >= 0 && x < 8 && y >= 0 && y < 4 && z >= 0 && z < 8;
    box[i / 60][i / 10 % 6][i % 10] = inside ? in[(z * 4 + y) * 8 + x] : 0;
  }
  __syncthreads();
  const int x = threadIdx.x + 1, y = threadIdx.y + 1, z = threadIdx.z + 1;
  out[blockIdx.z * 128 + t] = box[z - 1][y][x] + box[z + 1][y][x] + box[z][y - 1][x] +
                              box[z][y + 1][x] + box[z][y][x - 1] + box[z][y][x + 1] -
                              6 * box[z][y][x];
}

KERNEL editDistance(const char* a, const char* b, int* distances) {
  __shared__ int diagonals[3][65];
  const int i = threadIdx.x;
  for (int d = 0; d <= 128; ++d) {
    const int j = d - i;
    const int *before = diagonals[(d + 2) % 3], *earlier = diagonals[(d + 1) % 3];
    if (j >= 0 && j <= 64) {
      const int cost = i == 0 || j == 0 ? d
                                        : min(min(before[i - 1], before[i]) + 1,
                                              earlier[i - 1] + (a[i - 1] != b[j - 1]));
      diagonals[d % 3][i] = cost;
      if (j == 64) distances[i] = cost;
    }
    __syncthreads();
  }
}

// Threads that find a change all write the same flag, which is no race.
KERNEL components(const int* neighbours, int* labels) {
  __shared__ int label[64];
  __shared__ bool changed;
  const int t = threadIdx.x;
  label[t] = t;
  do {
    __syncthreads();
    if (t == 0) changed = false;
    const int least = min(label[neighbours[2 * t]], label[neighbours[2 * t + 1]]);
    __syncthreads();
    if (least < label[t]) {
      label[t] = least;
      changed = true;
    }
    __syncthreads();
  } while (changed);
  labels[t] = label[t];
}

// Kernels that lean on the language: calls, structs, local arrays, tables and integer arithmetic.

__device__ __noinline__ unsigned partitions(unsigned n, unsigned largest) {
  if (n == 0 || largest == 1) return 1;
  return partitions(n, largest - 1) + (n >= largest ? partitions(n - largest, largest) : 0);
}

KERNEL recursion(unsigned* out) {
  out[threadIdx.x] = partitions(threadIdx.x % 7, 1 + threadIdx.x % 4);
}

__device__ int negated(int x) { return -x; }
__device__ int squared(int x) { return x * x; }
__device__ int halved(int x) { return x / 2; }
__device__ int (*operations[])(int) = {negated, squared, halved};

KERNEL functionPointers(int* data) {
  data[threadIdx.x] = operations[threadIdx.x % 3](data[threadIdx.x]);
}

KERNEL stackMachine(const unsigned char* programs, unsigned* out) {
  unsigned stack[18] = {1, 2};
  int top = 1;
  for (int step = 0; step < 16; ++step) {
    const unsigned code = programs[threadIdx.x * 16 + step];
    switch (top == 0 ? 0 : code % 8) {
      case 1: --top, stack[top] += stack[top + 1]; break;
      case 2: --top, stack[top] *= stack[top + 1]; break;
      case 3: stack[top] = ~stack[top]; break;
      case 4: stack[top] <<= code >> 3; break;
      case 5: stack[top] %= code; break;
      case 6: stack[top + 1] = stack[code % (top + 1)], ++top; break;
      default: stack[++top] = code;
    }
  }
  out[threadIdx.x] = stack[top];
}

// It has padding, which copies carry along unwritten.
struct Record {
  char tag;
  int count;
  short weight;
  long long total;
};

struct Scaling {
  const int* in;
  int factor;
  short bias;
};

__device__ __noinline__ Record merge(Record a, Record b) {
  return {a.tag > b.tag ? a.tag : b.tag, a.count + b.count, short(a.weight ^ b.weight),
          a.total - b.total};
}

KERNEL structs(Scaling scaling, long long* out) {
  __shared__ Record records[64];
  const int value = scaling.in[threadIdx.x];
  Record own;
  own.tag = char(value);
  own.count = value * scaling.factor;
  own.weight = scaling.bias + value;
  own.total = value * 0x100000001LL;
  records[threadIdx.x] = own;
  __syncthreads();
  const Record both = merge(own, records[63 - threadIdx.x]);
  out[threadIdx.x] = both.tag + both.count + both.weight + both.total;
}

__constant__ signed char taps[7] = {1, -6, 15, -20, 15, -6, 1};

KERNEL convolve(const short* in, int* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int sum = 0;
  for (int k = -3; k <= 3; ++k) sum += taps[k + 3] * __ldg(&in[min(max(i + k, 0), n - 1)]);
  out[i] = sum;
}

KERNEL crc32(const uchar4* words, unsigned* out) {
  const uchar4 word = words[threadIdx.x];
  unsigned crc = ~__byte_perm(word.x | word.y << 8, word.z | word.w << 8, 0x5410);
  for (int bit = 0; bit < 32; ++bit) crc = crc >> 1 ^ (0xEDB88320 & -(crc & 1));
  out[threadIdx.x] = __funnelshift_l(__brev(crc), crc, __clz(crc) + 5);
}

KERNEL modularPower(const unsigned long long* bases, unsigned long long* out, long long divisor) {
  constexpr unsigned long long kPrime = 4294967291;
  const unsigned long long base = bases[threadIdx.x];
  unsigned long long power = 1, square = base % kPrime;
  for (unsigned exponent = threadIdx.x; exponent != 0; exponent /= 2) {
    if (exponent % 2 != 0) power = power * square % kPrime;
    square = square * square % kPrime;
  }
  const unsigned __int128 wide = static_cast<unsigned __int128>(base * 0x9E3779B97F4A7C15) * power;
  out[threadIdx.x] = ((wide + (wide << 40)) >> 64) + static_cast<long long>(-base) / divisor;
}

KERNEL sparseProduct(const int* lengths, const int* columns, const float* values, const float* x,
                     float* y) {
  int start = 0;
  for (unsigned row = 0; row < threadIdx.x; ++row) start += lengths[row];
  float sum = 0;
  for (int i = start; i < start + lengths[threadIdx.x]; ++i) sum += values[i] * x[columns[i]];
  y[threadIdx.x] = sum;
}

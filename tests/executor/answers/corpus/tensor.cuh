// Kernels with narrow types, tensor cores and asynchronous copies.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

__device__ unsigned sharedAddress(const void* pointer) { return __cvta_generic_to_shared(pointer); }

KERNEL halfArithmetic(const __half2* a, const __half2* b, __half2* out, __half* total) {
  const __half2 x = __hfma2(a[threadIdx.x], __float2half2_rn(0.3F), b[threadIdx.x]);
  out[threadIdx.x] = __hmul2_rn(__hmax2(x, __lowhigh2highlow(x)), __hgt2(x, a[threadIdx.x]));
  atomicAdd(total, __low2half(b[threadIdx.x]));
}

KERNEL quantize(const __nv_bfloat16* in, const int* weights, __nv_bfloat162* out) {
  unsigned packed = 0;
  for (int i = 0; i < 4; ++i) {
    const int level = __float2int_rn(__bfloat162float(in[4 * threadIdx.x + i]) * 1.5F);
    packed |= (max(-128, min(level, 127)) & 0xFFU) << 8 * i;
  }
  const int sum = __dp4a(static_cast<int>(packed), weights[threadIdx.x], 7);
  const __nv_bfloat162 pair = __floats2bfloat162_rn(sum, __saturatef(sum / 4096.0F));
  out[threadIdx.x] = __hfma2(pair, pair, pair);
}

// One warp multiplies 16x32 by 32x8.
KERNEL tensorCores(const uint4* a, const uint4* b, float2* c) {
  __shared__ uint4 left[64], right[32];
  const int lane = threadIdx.x;
  left[lane] = a[lane];
  left[lane + 32] = a[lane + 32];
  right[lane] = b[lane];
  __syncwarp();
  float sum[4] = {};
  for (int k = 0; k < 2; ++k) {
    unsigned x[4], y[2];
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(x[0]), "=r"(x[1]), "=r"(x[2]), "=r"(x[3])
                 : "r"(sharedAddress(&left[lane % 16 * 4 + 2 * k + lane / 16]))
                 : "memory");
    asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0, %1}, [%2];"
                 : "=r"(y[0]), "=r"(y[1])
                 : "r"(sharedAddress(&right[16 * k + lane % 16]))
                 : "memory");
    asm volatile(
        "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
        "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
        : "r"(x[0]), "r"(x[1]), "r"(x[2]), "r"(x[3]), "r"(y[0]), "r"(y[1]));
  }
  c[lane] = {sum[0], sum[1]};
  c[lane + 32] = {sum[2], sum[3]};
}

// Three stages. Copies past the end have a source size of 0, so they read nothing.
KERNEL copyPipeline(const int4* in, int* out, int chunks) {
  __shared__ int4 stages[3][64];
  const auto fetch = [&](int chunk) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2; cp.async.commit_group;"
                 :
                 : "r"(sharedAddress(&stages[chunk % 3][threadIdx.x])),
                   "l"(__cvta_generic_to_global(in + chunk * 64 + threadIdx.x)),
                   "r"(chunk < chunks ? 16 : 0)
                 : "memory");
  };
  fetch(0);
  fetch(1);
  int sum = 0;
  for (int chunk = 0; chunk < chunks; ++chunk) {
    asm volatile("cp.async.wait_group 1;" ::: "memory");
    __syncthreads();
    fetch(chunk + 2);
    const int4 value = stages[chunk % 3][63 - threadIdx.x];
    sum += value.x - value.y + value.z * value.w;
  }
  asm volatile("cp.async.wait_all;" ::: "memory");
  out[threadIdx.x] = sum;
}

struct Gate {
  unsigned long long state;

  __device__ void open(unsigned count) {
    asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(sharedAddress(this)), "r"(count)
                 : "memory");
  }
  __device__ void arrive() {
    asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(sharedAddress(this)) : "memory");
  }
  __device__ void wait(unsigned parity) {
    for (unsigned done = 0; done == 0;)
      asm volatile(
          "{ .reg .pred p; mbarrier.test_wait.parity.shared.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; "
          "}"
          : "=r"(done)
          : "r"(sharedAddress(this)), "r"(parity)
          : "memory");
  }
};

// The first warp feeds the second through a ring of two slots.
KERNEL producerConsumer(const int* in, int* out, int rounds) {
  __shared__ Gate full[2], empty[2];
  __shared__ int slots[2][32];
  if (threadIdx.x < 2) {
    full[threadIdx.x].open(32);
    empty[threadIdx.x].open(32);
  }
  __syncthreads();
  const int lane = threadIdx.x % 32;
  for (int round = 0; round < rounds; ++round) {
    const int slot = round % 2, parity = round / 2 % 2;
    if (threadIdx.x < 32) {
      if (round >= 2) empty[slot].wait(parity ^ 1);
      slots[slot][lane] = in[round * 32 + lane];
      full[slot].arrive();
    } else {
      full[slot].wait(parity);
      out[round * 32 + lane] = slots[slot][31 - lane] + round;
      empty[slot].arrive();
    }
  }
}

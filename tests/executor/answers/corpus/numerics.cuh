// Kernels of floating-point arithmetic, with the toolkit's maths library inlined into them.

KERNEL saxpy(const float4* x, float4* y, float a, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    y[i] = {a * x[i].x + y[i].x, a * x[i].y + y[i].y, a * x[i].z + y[i].z, a * x[i].w + y[i].w};
}

// Every rounding is spelt out, so the chaotic result is exact.
KERNEL mandelbrot(int* steps) {
  const float real = __fmaf_rn(threadIdx.x, 0.17F, -2), imaginary = __fdiv_rn(threadIdx.y, 7);
  float x = 0, y = 0;
  int step = 0;
  for (; step < 60 && __fsqrt_rn(__fmaf_rn(x, x, __fmul_rn(y, y))) < 2; ++step) {
    const float next = __fmaf_rn(x, x, __fmaf_rn(-y, y, real));
    y = __fmaf_rn(__fadd_rn(x, x), y, imaginary);
    x = next;
  }
  steps[threadIdx.y * blockDim.x + threadIdx.x] = step;
}

KERNEL softmax(const float* in, float* out) {
  const float value = in[threadIdx.x] / 3;
  const float largest = acrossWarp(value, [](float a, float b) { return fmaxf(a, b); });
  const float power = __expf(value - largest);
  out[threadIdx.x] = __fdividef(power, warpSum(power));
}

KERNEL layerNormGelu(const float* in, float* out) {
  const float centred = in[threadIdx.x] - warpSum(in[threadIdx.x]) / 32;
  const float x = centred * rsqrtf(warpSum(centred * centred) / 32 + 1e-5F);
  out[threadIdx.x] = x * (1 + erff(x * 0.70710678F)) / 2 + tanhf(x) + log1pf(x * x);
}

KERNEL fourier(const float2* in, float2* out) {
  __shared__ float2 wave[64];
  const unsigned t = threadIdx.x;
  wave[__brev(t) >> 26] = in[t];
  for (unsigned span = 1; span < 64; span *= 2) {
    __syncthreads();
    const float2 even = wave[t & ~span], odd = wave[t | span];
    float sine, cosine;
    sincosf(-3.14159265F * (t % (2 * span)) / span, &sine, &cosine);
    __syncthreads();
    wave[t] = {even.x + odd.x * cosine - odd.y * sine, even.y + odd.x * sine + odd.y * cosine};
  }
  out[t] = wave[t];
}

// The large angle takes the slow path of the sine, with its table and its local array.
KERNEL doubleMaths(const double* in, double* out) {
  const double x = in[threadIdx.x];
  out[threadIdx.x] = sin(x * 1e9) + exp(-x / 7) + pow(x, 0.3) + log(x) / sqrt(x) + atan2(x, 3.0) +
                     fmod(x, 2.5) + cbrt(x);
}

// The kernels of the corpus, as one file so that each compiler starts once. corpus.cpp launches
// them. Where a float result is compared exactly, the inputs are small whole numbers.
#define KERNEL extern "C" __global__ void

#include "cooperation.cuh"
#include "language.cuh"
#include "numerics.cuh"
#include "tensor.cuh"
#include "tiles.cuh"

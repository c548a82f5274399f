"""examples/running_sum.tile as a script from a bug report, which runs up to its first compilation:

tilefuzz run examples/running_sum.tile --source examples/sources/running_sum_tilelang.py
"""

import tilelang
import tilelang.language as T
import torch


@tilelang.jit(out_idx=[1, 2])
def running_sum(steps, rows, columns):
    @T.prim_func
    def main(
        A: T.Tensor((steps, rows, columns), T.float32),
        Before: T.Tensor((steps, rows), T.float32),
        Total: T.Tensor((rows,), T.float32),
        n: T.int32,
    ):
        with T.Kernel(1, threads=128):
            tile = T.alloc_fragment((rows, columns), T.float32)
            acc = T.alloc_fragment((rows,), T.float32)
            T.clear(acc)
            for k in T.serial(n):
                T.copy(acc, Before[k, :])
                T.copy(A[k, :, :], tile)
                T.reduce_sum(tile, acc, dim=1, clear=False)
            T.copy(acc, Total)

    return main


kernel = running_sum(3, 16, 256)
before, total = kernel(torch.ones(3, 16, 256, device="cuda"), 3)
print(before, total)

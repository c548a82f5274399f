"""A kernel as a bug report gives it, with the host's code. To judge it:

tilefuzz run examples/running_sum.tile --source examples/sources/running_sum_triton.py
"""

import torch
import triton
import triton.language as tl


@triton.jit
def row_sums(a_ptr, before_ptr, total_ptr, n, ROWS: tl.constexpr, COLUMNS: tl.constexpr):
    rows = tl.arange(0, ROWS)
    pointers = a_ptr + rows[:, None] * COLUMNS + tl.arange(0, COLUMNS)[None, :]
    acc = tl.zeros([ROWS], tl.float32)
    for k in range(n):
        tl.store(before_ptr + k * ROWS + rows, acc)
        acc += tl.sum(tl.load(pointers), axis=1)
        pointers += ROWS * COLUMNS
    tl.store(total_ptr + rows, acc)


a = torch.ones(3, 16, 256, device="cuda")
before = torch.empty(3, 16, device="cuda")
total = torch.empty(16, device="cuda")
row_sums[(1,)](a, before, total, 3, ROWS=16, COLUMNS=256)
print(before, total)

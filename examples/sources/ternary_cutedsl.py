"""examples/ternary.tile as a user of CuTe DSL might write it. 4.3 loads past the end of `a`.

tilefuzz run examples/ternary.tile --target cutedsl@4.3.5 --source THIS_FILE
"""

import cutlass
import cutlass.cute as cute


@cute.kernel
def guarded(a: cute.Tensor, o: cute.Tensor, n: cutlass.Int32) -> None:
    t, _, _ = cute.arch.thread_idx()
    v = a[t] if t < n else -1
    o[t] = v * 2 if t < 50 else v + 1


@cute.jit
def run(a: cute.Tensor, o: cute.Tensor, n: cutlass.Int32) -> None:
    guarded(a, o, n).launch(grid=(cute.ceil_div(n, 128), 1, 1), block=(cute.size(o), 1, 1))

# ---- Runs the kernel on torch's tensors, and checks what it leaves in them.

import importlib
import importlib.util
from collections.abc import Callable, Sequence
from typing import Any
from unittest import SkipTest

from cells import Buffer, complaints, input_of


def torch_with_gpu(chip: int) -> Any:
    torch = importlib.import_module("torch") if importlib.util.find_spec("torch") else None
    if torch is None or not torch.cuda.is_available():
        raise SkipTest("it needs torch and a GPU")
    if torch.cuda.get_device_capability() < divmod(chip, 10):
        raise SkipTest(f"it needs a GPU from sm_{chip} on")
    return torch


def scratch(torch: Any, size: int) -> Any:
    return torch.empty(size, dtype=torch.uint8, device="cuda")


def check_values(
    launch: Callable[..., None],
    buffers: Sequence[Buffer],
    chip: int,
    allocate: Callable[[Any, int], Any] | None = None,
) -> None:
    torch = torch_with_gpu(chip)
    memories, tensors = [], []
    for buffer in buffers:
        image = torch.tensor(list(input_of(buffer)), dtype=torch.uint8)
        memories.append(allocate(torch, len(image)).copy_(image) if allocate else image.cuda())
        cells = memories[-1].view(getattr(torch, buffer.dtype))
        tensors.append(cells.as_strided(buffer.shape, buffer.strides))
    launch(torch, tensors)
    torch.cuda.synchronize()
    wrong = [
        line
        for buffer, memory in zip(buffers, memories, strict=True)
        for line in complaints(buffer, bytes(memory.cpu().tolist()))
    ]
    if wrong:
        raise AssertionError("\n  ".join([f"wrong cells: {len(wrong)}", *wrong[:10]]))

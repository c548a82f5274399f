"""Cuts one pass out of a compilation, as a test for `triton-opt` needs it.

Triton's packages have no `triton-opt`. So this does what that would: it parses the IR's text and
runs the passes on it, in a process that may crash.
"""

import json
import os
import re
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from triton._C.libtriton import ir
from triton_passes import Add, Pipeline
from triton_supervisor import Progress
from worker_protocol import Message, NoCode

_PassManager = ir.pass_manager

Step = tuple[str, Add]


class Cut(Exception):
    """Ends a compilation before the pass that would crash it."""


class Excerpt(Pipeline):
    """A pass may run several times, so an excerpt spans all its runs that change the IR."""

    def __init__(self, disabled: Iterable[str], progress: Progress, wanted: str) -> None:
        super().__init__(disabled, progress)
        self.wanted = wanted
        self.steps: list[Step] = []
        self.span: list[Step] = []
        self.start = 0
        self.before = ""
        self.context: Any = None
        self.arguments: tuple[Any, ...] = ()

    def run(self, steps: list[Step], module: Any, arguments: tuple[Any, ...]) -> None:
        self.context, self.arguments = module.context, arguments
        for step in steps:
            if step[0] in self.disabled:
                continue
            if step[0] == self.wanted:
                self._try(step, module.str_nodebug())
            self.steps.append(step)
            super().run([step], module, arguments)

    def _try(self, step: Step, text: str) -> None:
        after = self.replay(text, [step])
        if after is None:
            self.before, self.span = text, [step]
            raise Cut
        if after == self.replay(text, []):
            return
        if not self.span:
            self.before, self.start = text, len(self.steps)
        self.span = [*self.steps[self.start :], step]

    def _manager(self, steps: list[Step]) -> Any:
        manager = _PassManager(self.context)
        for _, add in steps:
            add(manager)
        return manager

    def replay(self, text: str, steps: list[Step]) -> str | None:
        """None if the text does not parse, or a pass fails."""
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "kernel.mlir")
            path.write_text(text)
            if (child := os.fork()) == 0:
                try:
                    self.progress.enter(self.wanted)
                    module = ir.parse_mlir_module(str(path), self.context)
                    self._manager(steps).run(module, *self.arguments)
                    path.write_text(module.str_nodebug())
                    os._exit(0)
                finally:
                    os._exit(1)
            return path.read_text() if os.waitpid(child, 0)[1] == 0 else None

    def spelling(self, step: Step) -> str:
        """As in `--pass-pipeline`, with its options."""
        manager = self._manager([step])
        if not hasattr(manager, "get_pipeline_str"):
            raise NoCode("no-excerpt", "this release does not tell how its passes are spelled")
        return str(manager.get_pipeline_str()).partition("(")[2].removesuffix(")")

    def own(self) -> Message:
        if not self.span:
            raise NoCode("no-excerpt", f"{self.wanted} is no pass that changes this kernel's MLIR")
        others = [step for step in self.span if step[0] != self.wanted]
        return {
            "before": self.before,
            "passes": [self.spelling(step) for step in self.span],
            "with": self.replay(self.before, self.span),
            "without": self.replay(self.before, others),
        }

    def foreign(self, excerpt: Message) -> Message:
        """What this release makes of another's excerpt."""
        known = {re.sub(r"\{.*\}", "", self.spelling(step)): step for step in self.steps}
        known |= {self.spelling(step): step for step in self.steps}
        steps = [
            known.get(each) or known.get(re.sub(r"\{.*\}", "", each)) for each in excerpt["passes"]
        ]
        found = [step for step in steps if step is not None]
        return {"with": self.replay(excerpt["before"], found) if len(found) == len(steps) else None}

    def answer(self, request: Message) -> Message:
        given = request["options"].get("excerpt_of")
        return {"text": json.dumps(self.foreign(json.loads(given)) if given else self.own())}

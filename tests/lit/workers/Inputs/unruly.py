#!/usr/bin/env python3
"""A worker that misbehaves as a program's option `unruly.does` tells it to."""

import json
import os
import signal
import sys

# It stores its second parameter through its scratch memory into its first.
PTX = """.version 7.0
.target sm_80
.address_size 64
.visible .entry k(.param .u64 none, .param .u32 value, .param .u64 scratch, .param .u64 out) {
  .reg .b32 %r<2>;
  .reg .b64 %rd<2>;
  ld.param.u32 %r0, [value];
  ld.param.u64 %rd0, [scratch];
  ld.param.u64 %rd1, [out];
  st.global.u32 [%rd0+4], %r0;
  ld.global.u32 %r1, [%rd0+4];
  st.global.u32 [%rd1], %r1;
  ret;
}"""


def code(scratch=8, parameter=1):
    arguments = [{"scratch": 0}, {"constant": -7, "type": "i32"}, {"scratch": scratch}]
    return {"status": "ok", "ptx": PTX, "arguments": [*arguments, {"parameter": parameter}]}


ANSWERS = {
    "well": code(),
    "overrun": code(scratch=4),
    "misbind": code(parameter=9),
    "reject": {"status": "rejected", "kind": "too-big", "message": "it is too big\nby far"},
    "assert": {"status": "crash", "kind": "x > 0", "message": "check failed: x > 0"},
    "forget": {"status": "ok"},
}

for line in sys.stdin:
    request = json.loads(line)
    does = request.get("options", {}).get("does", "well")
    if does == "segfault":
        os.kill(os.getpid(), signal.SIGSEGV)
    if does == "hang":
        signal.pause()
    if does == "babble":
        sys.stdout.buffer.write(b"warning: \xff\n")
    if request["request"] == "hello":
        protocol = int(os.environ.get("PROTOCOL", "1"))
        answer = {"protocol": protocol, "version": "1", "options": [{"name": "does"}]}
    else:
        answer = ANSWERS.get(does, ANSWERS["reject"])
    print(json.dumps(answer), flush=True)

// Checks that a launch fits a kernel, and places its arguments in the kernel's parameters. Both
// executors start here, so they refuse the same launches in the same words.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "diagnostic/source.h"
#include "launch/launch.h"
#include "launch/verdict.h"
#include "ptx/module.h"

namespace tilefuzz::ptx {

// Where an argument lies. A parameter that is an array of bytes, as a struct is, takes one argument
// for each of its fields, at that field's natural alignment.
struct Place {
  size_t parameter = 0;
  int64_t offset = 0;
};

struct Binding {
  std::shared_ptr<const Module> module;
  const Function* entry = nullptr;  // In `module`.
  std::vector<Place> places;        // One for each of the launch's bindings.
};

// A launch that names no entry means the module's only one. Code that does not parse, or that does
// not fit the launch, is `undefined` with the kind "bad-input".
[[nodiscard]] Judged<Binding> bindLaunch(const Source& code, const launch::Launch& launch);

// The contents of each parameter. `addresses` has an entry for each argument, of which those of
// the buffers are read. A tensor map is left as zeros, since only the driver can write one.
[[nodiscard]] std::vector<std::vector<uint8_t>> parameterBytes(const Binding& binding,
                                                               const launch::Launch& launch,
                                                               std::span<const uint64_t> addresses);

// The judgement on input that no executor can run.
[[nodiscard]] Judgement badInput(Error error, int line = 0);

}  // namespace tilefuzz::ptx

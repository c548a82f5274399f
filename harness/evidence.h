// Evidence that several commands add to a judgement, or leave in files.
#pragma once

#include <string>

#include "diagnostic/source.h"
#include "harness/command.h"
#include "launch/launch.h"
#include "launch/verdict.h"
#include "triage/setup.h"

namespace tilefuzz::harness {

inline constexpr Flag kSanitizeFlag = {"sanitize", "", "Ask compute-sanitizer about a finding too"};

// Quotes the line of the program that the interpreter's judgement is about. If that is about
// an input that does not load, it throws `BadInput`.
void addPlace(Judgement& judgement, const Source& program);

// Throws `BadInput` if the program does not fail, as there is then nothing to `verb`.
void requireFailure(const triage::Case& tested, const Source& program, std::string_view verb);
[[nodiscard]] triage::Case examineFailure(const std::string& path, triage::Judge& judge,
                                          std::string_view verb);

// The value of --output, which must not be the input.
[[nodiscard]] std::optional<std::string> outputApartFrom(const Arguments& arguments,
                                                         const std::string& input);

// What compute-sanitizer says, or why it cannot run. The verdict stays.
void addSanitizer(Judgement& judgement, const triage::Setup& setup, const Source& code,
                  const launch::Launch& launch);

// As FOLDER/NAME.npy.
void save(const std::string& folder, const std::string& name, const launch::Buffer& buffer);

}  // namespace tilefuzz::harness

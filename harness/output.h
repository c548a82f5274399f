// What commands print, and how they exit.
#pragma once

#include <llvm/Support/JSON.h>

#include <string>

#include "harness/arguments.h"
#include "launch/verdict.h"
#include "triage/outcome.h"

namespace tilefuzz::harness {

namespace json = llvm::json;

inline constexpr int kExitClean = 0;
inline constexpr int kExitFinding = 1;
inline constexpr int kExitBadInput = 2;
inline constexpr int kExitNotJudged = 125;  // `git bisect run` skips such a commit.
inline constexpr int kExitInterrupted = 130;

[[nodiscard]] int exitStatusOf(Verdict verdict);

// Input that is no program at all has the verdict of a program that has no answer.
[[nodiscard]] Judgement badInput(const std::string& message);
[[nodiscard]] bool isBadInput(const Judgement& judgement);

// For text from outside, such as a path, which need not be UTF-8 as JSON must.
[[nodiscard]] json::Value jsonText(const std::string& text);
[[nodiscard]] json::Object jsonOf(const Judgement& judgement);
// `judgement` is what the user is told of the outcome.
[[nodiscard]] json::Object jsonOf(const triage::Outcome& outcome, const Judgement& judgement);

void printError(const std::string& message);
void printJson(json::Object object);
// The object with --json, and else the text.
void print(const Arguments& arguments, const std::string& text, json::Object object);

// "1 program", "2 programs".
[[nodiscard]] std::string counted(int64_t count, std::string_view noun);

}  // namespace tilefuzz::harness

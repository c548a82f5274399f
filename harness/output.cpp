#include "harness/output.h"

#include <fmt/core.h>
#include <llvm/Support/FormatVariadic.h>

#include "harness/colour.h"

namespace tilefuzz::harness {
namespace {

constexpr const char* kBadInputKind = "bad-input";

}  // namespace

int exitStatusOf(Verdict verdict) {
  if (isFinding(verdict)) return kExitFinding;
  if (verdict == Verdict::Undefined) return kExitBadInput;
  return verdict == Verdict::Match || verdict == Verdict::Proved ? kExitClean : kExitNotJudged;
}

Judgement badInput(const std::string& message) {
  return {Verdict::Undefined, kBadInputKind, message};
}

bool isBadInput(const Judgement& judgement) {
  return judgement.verdict == Verdict::Undefined && judgement.kind == kBadInputKind;
}

json::Value jsonText(const std::string& text) {
  return json::isUTF8(text) ? text : json::fixUTF8(text);
}

json::Object jsonOf(const Judgement& judgement) {
  json::Object object{{"verdict", llvm::StringRef(nameOf(judgement.verdict))}};
  if (judgement.verdict == Verdict::Match) return object;
  json::Array evidence;
  for (const auto& [label, line] : judgement.evidence)
    evidence.push_back(json::Object{{"label", jsonText(label)}, {"text", jsonText(line)}});
  object["kind"] = jsonText(judgement.kind);
  object["summary"] = jsonText(judgement.summary);
  object["evidence"] = std::move(evidence);
  if (judgement.line > 0) object["line"] = judgement.line;
  return object;
}

json::Object jsonOf(const triage::Outcome& outcome, const Judgement& judgement) {
  json::Object executors;
  for (const triage::Opinion& opinion : outcome.opinions)
    executors[opinion.executor] = llvm::StringRef(nameOf(opinion.judgement.verdict));
  json::Object object = jsonOf(judgement);
  object["executors"] = std::move(executors);
  object["disagreement"] = outcome.disagreement;
  return object;
}

void printError(const std::string& message) {
  // One that points into a file already has the form that editors know.
  const bool placed = message.substr(0, message.find('\n')).contains(": error: ");
  std::fflush(stdout);
  fmt::print(stderr, "{}\n", coloured((placed ? "" : "tilefuzz: error: ") + message, stderr));
}

void printJson(json::Object object) {
  fmt::print("{}\n", llvm::formatv("{0:2}", json::Value(std::move(object))).str());
}

void print(const Arguments& arguments, const std::string& text, json::Object object) {
  if (arguments.has("json"))
    printJson(std::move(object));
  else
    fmt::print("{}", coloured(text));
}

std::string counted(int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace tilefuzz::harness

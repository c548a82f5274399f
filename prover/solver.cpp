#include "prover/solver.h"

#include <dlfcn.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SHA256.h>

#include <filesystem>

#include "diagnostic/file.h"

namespace tilefuzz::prover {
namespace {

constexpr size_t kMostAnswers = 4096;
constexpr std::string_view kLogic = "(set-logic QF_UFLIA)";
// These halve the time of our queries. A release that lacks one only complains.
constexpr const char* kSettings =
    "(set-option :smt.auto_config false)(set-option :smt.relevancy 0)"
    "(set-option :smt.arith.solver 2)";
constexpr const char* kWorkLimit = "(set-option :rlimit 3000000)";

// The few functions of its C interface that text needs. The context lasts as long as the process.
struct Z3 {
  void* context = nullptr;
  const char* (*evaluate)(void* context, const char* text) = nullptr;

  [[nodiscard]] std::string ask(const std::string& text) const {
    const char* reply = evaluate(context, text.c_str());
    return reply == nullptr ? "" : llvm::StringRef(reply).trim().str();
  }
};

// A user may name another library. Otherwise one beside the binary comes before the system's.
void* openLibrary() {
  if (const char* chosen = std::getenv("TILEFUZZ_Z3")) return dlopen(chosen, RTLD_LAZY);
  std::error_code ignored;
  const auto beside = std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path();
  for (const std::filesystem::path& folder : {beside, std::filesystem::path()})
    for (const char* name : {"libz3.so", "libz3.so.4"})
      if (void* library = dlopen((folder / name).c_str(), RTLD_LAZY)) return library;
  return nullptr;
}

Result<Z3> load() {
  void* library = openLibrary();
  if (library == nullptr)
    return failure("cannot load Z3 ({}); install libz3-4, or put libz3.so beside tilefuzz",
                   dlerror());
  const auto makeContext = reinterpret_cast<void* (*)(void*)>(dlsym(library, "Z3_mk_context"));
  const auto setHandler =
      reinterpret_cast<void (*)(void*, void*)>(dlsym(library, "Z3_set_error_handler"));
  const auto evaluate =
      reinterpret_cast<decltype(Z3::evaluate)>(dlsym(library, "Z3_eval_smtlib2_string"));
  if (makeContext == nullptr || setHandler == nullptr || evaluate == nullptr)
    return failure("the library that was loaded is not Z3 4.8 or later");
  const Z3 z3{makeContext(nullptr), evaluate};
  // Its own handler ends the process.
  setHandler(z3.context, nullptr);
  std::ignore = z3.ask(kSettings);
  return z3;
}

const Result<Z3>& loaded() {
  static const Result<Z3> kZ3 = load();
  return kZ3;
}

Integer parseValue(llvm::StringRef text) {
  if (text == "true") return 1;
  Integer value = 0;
  for (const char c : text.take_front(36))
    if (llvm::isDigit(c)) value = (10 * value) + (c - '0');
  return text.contains('-') ? -value : value;
}

Solver::Answer askZ3(const Z3& z3, const Query& query) {
  Solver::Answer answer;
  const size_t start = query.text.find(kLogic) + kLogic.size();
  // Any error stands before the answer, which then counts as unknown.
  const std::string reply = z3.ask(fmt::format("(push){}{}", kWorkLimit, query.text.substr(start)));
  if (reply == "unsat") answer.kind = Solver::Answer::Kind::Unsatisfiable;
  if (reply == "sat") {
    std::string questions;
    for (const std::string& probe : query.probes)
      questions += fmt::format("(eval {} :completion true)", probe);
    const std::string values = z3.ask(questions);
    for (const llvm::StringRef line : llvm::split(values, '\n'))
      if (!line.empty()) answer.values.push_back(parseValue(line));
    if (answer.values.size() == query.probes.size() && !values.contains("error"))
      answer.kind = Solver::Answer::Kind::Satisfiable;
  }
  std::ignore = z3.ask("(set-option :rlimit 0)(pop)");
  return answer;
}

std::string digestOf(const std::string& text) {
  return llvm::toHex(llvm::SHA256::hash(llvm::arrayRefFromStringRef(text)), /*LowerCase=*/true);
}

}  // namespace

Result<Solver::Answer> Solver::solve(const Query& query) {
  const std::string digest = digestOf(query.text);
  if (const auto found = answers_.find(digest); found != answers_.end()) return found->second;
  const std::string path = fmt::format("{}/{}", folder_, digest);
  if (!folder_.empty() && readFile(path) == "unsat\n")
    return Answer{Answer::Kind::Unsatisfiable, {}, digest, true};

  if (!loaded()) return std::unexpected(loaded().error());
  Answer answer = askZ3(*loaded(), query);
  answer.digest = digest;
  // A cache that cannot be written only costs time.
  if (answer.kind == Answer::Kind::Unsatisfiable && !folder_.empty() && makeFolder(folder_))
    std::ignore = writeFile(path, "unsat\n");
  if (answers_.size() == kMostAnswers) answers_.clear();
  (answers_[digest] = answer).isCached = true;
  return answer;
}

Result<std::string> z3Version() {
  if (!loaded()) return std::unexpected(loaded().error());
  const std::string reply = loaded()->ask("(get-info :version)");
  return llvm::StringRef(reply).split('"').second.split('"').first.str();
}

}  // namespace tilefuzz::prover

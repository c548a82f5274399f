// tilefuzz prove

#include <algorithm>
#include <filesystem>

#include "diagnostic/file.h"
#include "harness/bad_input.h"
#include "harness/colour.h"
#include "harness/evidence.h"
#include "harness/output.h"
#include "harness/setup_flags.h"
#include "ir/parser.h"
#include "targets/external/environment.h"
#include "triage/describe.h"
#include "triage/proofs.h"

namespace tilefuzz::harness {
namespace {

namespace fs = std::filesystem;
using prover::Witness;

struct Account {
  Judgement judgement;
  json::Object object;
  std::string query;
};

json::Object jsonOf(const Witness::Moment& moment) {
  json::Object object{{"role", moment.role},
                      {"operation", jsonText(moment.site.operation)},
                      {"line", moment.site.line},
                      {"iterations", moment.iterations}};
  if (!moment.site.origin.empty()) object["source"] = jsonText(moment.site.origin);
  return object;
}

json::Object jsonOf(const Witness& witness) {
  json::Object inputs;
  for (const auto& [name, position, value] : witness.settings)
    inputs[name] =
        value < 0 ? json::Value(static_cast<int64_t>(value)) : static_cast<uint64_t>(value);
  const auto& [first, second, buffer, slot, byte] = witness.race.value();
  json::Object object{
      {"inputs", std::move(inputs)}, {"buffer", jsonText(buffer)}, {"slot", slot}, {"byte", byte},
      {"first", jsonOf(first)},      {"second", jsonOf(second)}};
  if (witness.trips) {
    object["trips"] = witness.trips->count;
    object["loop_line"] = witness.trips->loop.line;
  }
  return object;
}

Account accountOf(const triage::Conclusion& conclusion, const prover::Proof& proof) {
  Account account{conclusion.judgement, harness::jsonOf(conclusion.judgement), proof.query};
  if (conclusion.witness != nullptr) account.object["witness"] = jsonOf(*conclusion.witness);
  if (!proof.digest.empty()) {
    account.object["sha256"] = proof.digest;
    account.object["cached"] = proof.isCached;
  }
  return account;
}

class Session {
 public:
  explicit Session(const Arguments& arguments)
      : setup_(setupFrom(arguments)),
        solver_(arguments.has("no-cache") ? "" : targets::cacheFolder() + "/proofs"),
        wantsQuery_(arguments.has("smtlib")) {
    setup_.executor = triage::ExecutorChoice::Sim;
  }

  Account prove(const std::string& path) {
    const Source source = require(readSource(path));
    const fs::path extension = fs::path(path).extension();
    if (extension == ".ttir")
      refuse("{} is from before pipelining; prove the .ttgir file beside it", path);
    if (extension == ".tile" || (extension != ".ttgir" && !source.text.contains("tt.func")))
      return proveProgram(source);
    if (!setup_.faults.empty()) refuse("--fault needs a .tile program, and {} is TTGIR", path);
    const prover::Proof proof =
        require(triage::proveTtgir(source, solver_, {.wantsQuery = wantsQuery_}));
    const bool races = proof.judgement.verdict == Verdict::Race;
    return accountOf({proof.judgement, races ? &proof.witnesses.front() : nullptr}, proof);
  }

 private:
  Account proveProgram(const Source& source) {
    const ir::Kernel kernel = require(ir::parse(source));
    if (!judge_) judge_ = require(triage::makeJudge(setup_));
    const std::string target = judge_->target().name();
    const triage::ProvedProgram program =
        triage::proveProgram(*judge_, kernel, solver_, wantsQuery_);
    // Of any other compiler, and of another tilefuzz, silence does not mean that nothing is
    // asynchronous.
    if (!program.proof && setup_.target != "builtin" && target != "triton")
      return accountOf(
          {{Verdict::Unsupported, "beyond-prover",
            fmt::format("{} gives the prover no pipeline to read; builtin and triton do",
                        setup_.target)}},
          {});
    triage::Conclusion conclusion = triage::conclude(program);
    addPlace(conclusion.judgement, source);
    if (target == "triton" && program.proof && conclusion.judgement.verdict != Verdict::Proved)
      conclusion.judgement.evidence.emplace_back(
          "lines of", triage::commandFor("compile", source.name, setup_) + " --emit tile");
    return accountOf(conclusion, program.proof.value_or(prover::Proof()));
  }

  triage::Setup setup_;
  prover::Solver solver_;
  bool wantsQuery_;
  std::optional<triage::Judge> judge_;
};

std::vector<std::string> filesIn(const std::string& folder) {
  std::vector<std::string> paths;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error); !error && entry != end(entry);
       entry.increment(error))
    if (const fs::path extension = entry->path().extension();
        (extension == ".ttgir" || extension == ".tile") && !entry->is_directory())
      paths.push_back(entry->path());
  if (error) refuse("cannot read all of {}: {}", folder, error.message());
  if (paths.empty()) refuse("{} holds no .ttgir or .tile file", folder);
  std::ranges::sort(paths);
  return paths;
}

// A finding matters most, then bad input, and then a file that was not judged.
int rankOf(Verdict verdict) {
  const int status = exitStatusOf(verdict);
  return status == kExitClean ? 0 : kExitInterrupted - status;
}

int proveMany(const Arguments& arguments, Session& session) {
  std::vector<std::string> paths;
  for (const std::string& path : arguments.files)
    std::ranges::copy(fs::is_directory(path) ? filesIn(path) : std::vector{path},
                      std::back_inserter(paths));
  Verdict worst = Verdict::Proved;
  std::map<Verdict, int64_t> counts;
  json::Array results;
  for (const std::string& path : paths) {
    Account account;
    try {
      account = session.prove(path);
      if (!arguments.has("json"))
        fmt::print("{}: {}", path, coloured(triage::describe(account.judgement)));
    } catch (const BadInput& error) {
      printError(error.what());
      account = accountOf({badInput(error.what())}, {});
    }
    std::fflush(stdout);
    worst = std::ranges::max(worst, account.judgement.verdict, {}, rankOf);
    ++counts[account.judgement.verdict];
    account.object["path"] = jsonText(path);
    results.push_back(std::move(account.object));
  }
  std::string text = counted(std::ssize(paths), "file");
  json::Object verdicts;
  for (const auto& [verdict, count] : counts) {
    text += fmt::format("{} {} {}", verdicts.empty() ? ":" : ",", count, nameOf(verdict));
    verdicts[llvm::StringRef(nameOf(verdict))] = count;
  }
  print(arguments, text + "\n",
        json::Object{{"verdict", llvm::StringRef(nameOf(worst))},
                     {"verdicts", std::move(verdicts)},
                     {"results", std::move(results)}});
  return exitStatusOf(worst);
}

int prove(const Arguments& arguments) {
  Session session(arguments);
  const std::string& path = arguments.files.front();
  const std::optional<std::string> output = arguments.text("smtlib");
  std::error_code ignored;
  if (arguments.files.size() > 1 || fs::is_directory(path, ignored)) {
    if (output) refuse("--smtlib writes the query for one file");
    return proveMany(arguments, session);
  }
  if (output && fs::equivalent(path, *output, ignored))
    refuse("{} is the input; give --smtlib another file", *output);
  Account account = session.prove(path);
  if (output && account.query.empty())
    fmt::print(stderr, "tilefuzz: {} is not written, since {} has no query\n", *output, path);
  else if (output)
    require(writeFile(*output, account.query));
  print(arguments, triage::describe(account.judgement), std::move(account.object));
  return exitStatusOf(account.judgement.verdict);
}

}  // namespace

Command proveCommand() {
  return {.name = "prove",
          .files = Command::Files::Many,
          .summary = "Prove pipelines free of races: .ttgir and .tile files, or folders of them",
          .example = "examples/pipelined_matmul.tile --fault pipeline-weak-wait",
          .flags = {{{"smtlib", "FILE", "Write the solver's query"},
                     {"no-cache", "", "Neither use nor keep the proofs of earlier runs"}},
                    targetFlags()},
          .run = prove};
}

}  // namespace tilefuzz::harness

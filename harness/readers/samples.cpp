#include "harness/readers/samples.h"

#include <algorithm>
#include <filesystem>

#include "campaign/campaign.h"
#include "campaign/database.h"
#include "campaign/folder.h"
#include "campaign/pack.h"
#include "campaign/scratch_folder.h"
#include "compiler/compiler.h"
#include "diagnostic/file.h"
#include "generator/generator.h"
#include "ir/parser.h"
#include "ir/printer.h"
#include "launch/npy.h"

namespace tilefuzz::harness::samples {
namespace {

namespace fs = std::filesystem;
using campaign::orAbort;
using campaign::ScratchFolder;

constexpr uint64_t kGenerated = 24;
// So that a store is short, and most of its bytes matter.
constexpr const char* kSmallPages = "PRAGMA journal_mode = DELETE; PRAGMA page_size = 512; VACUUM";

void require(const Result<void>& done) {
  if (!done) throw campaign::Abort(done.error().message);
}

std::string textOf(const std::string& path) { return orAbort(readFile(path)); }

Files filesIn(std::initializer_list<const char*> folders, std::string_view extension) {
  Files files;
  for (const char* folder : folders) {
    if (!fs::is_directory(folder))
      throw campaign::Abort(fmt::format("there is no {}/ here; run it in the source tree", folder));
    for (const fs::directory_entry& entry : fs::directory_iterator(folder))
      if (entry.path().extension() == extension) files.push_back(textOf(entry.path()));
  }
  std::ranges::sort(files);
  return files;
}

std::string linesOf(const std::string& archive) {
  campaign::ArchiveReader reader(archive);
  std::string lines;
  while (const std::optional<std::string> line = reader.next()) lines += *line + "\n";
  return lines;
}

triage::Setup faultySetup() {
  return {.faults = {"eager-ternary", "replay-effectful-let"},
          .executor = triage::ExecutorChoice::Sim};
}

}  // namespace

Files programs() {
  Files files = filesIn({"examples", "seeds"}, ".tile");
  for (uint64_t seed = 0; seed < kGenerated; ++seed)
    files.push_back(ir::print(generator::generate(seed)));
  return files;
}

Files ptx() {
  Files files = filesIn({"tests/ptx", "crashes"}, ".ptx");
  for (const std::string& program : programs())
    if (const auto compiled = compiler::compile(orAbort(ir::parse({"sample", program})), {}))
      files.push_back(compiled->ptx);
  return files;
}

Files ttgir() { return filesIn({"examples", "tests/prover"}, ".ttgir"); }

Files ptoCode() { return filesIn({"tests/readers"}, ".pto-cpp"); }

Files arrays() {
  const ScratchFolder scratch;
  const std::string path = scratch.file("sample.npy");
  Files files;
  for (const ElementType element : kElementTypes) {
    const std::vector<int64_t> shape(files.size() % 4, 2);
    require(launch::writeNpy(path, launch::Buffer::poisoned("", element, shape, {})));
    files.push_back(textOf(path));
  }
  return files;
}

Files packs() {
  const ScratchFolder scratch;
  Files files;
  for (const char* example : {"examples/ternary.tile", "examples/compact.tile"}) {
    campaign::Shipment shipment{faultySetup(), scratch.file("code"), 1, [](const auto&) {},
                                [] { return false; }};
    orAbort(campaign::makePack(shipment, {{example, textOf(example)}}, 0, 0));
    shipment.output = scratch.file("verdicts");
    orAbort(campaign::judgePack(shipment, scratch.file("code")));
    for (const char* name : {"code", "verdicts"})
      files.insert(files.end(), {textOf(scratch.file(name)), linesOf(scratch.file(name))});
  }
  return files;
}

Files stores() {
  const ScratchFolder scratch;
  const std::string present = campaign::storePathIn(scratch.file("night"));
  campaign::Plan plan{.folder = scratch.file("night"), .setup = faultySetup(), .seed = 1};
  plan.count = 2;
  plan.guided = true;
  orAbort(campaign::run(plan));
  plan.count = std::nullopt;
  plan.maxFindings = 1;
  plan.guided = false;
  plan.sharding = {2, 0};
  orAbort(campaign::run(plan));
  campaign::Database(present).runScript(kSmallPages);

  const std::string first = scratch.file("first.sqlite");
  campaign::Database(first).runScript(textOf("tests/campaign/format1.sql") + kSmallPages);
  return {textOf(present), textOf(first)};
}

Files knownBugs() {
  return {textOf("triage/known_bugs.json"),
          R"({"format": 1, "bugs": [{"name": "x", "link": "y", "note": "", "target": "builtin",
              "from": "0.1", "before": "2.0.1", "blame": ["a", "b"], "verdict": "race",
              "message": "z", "traits": ["loop", "shows:race"], "cure": {"disable": "llvm"}}]})"};
}

}  // namespace tilefuzz::harness::samples

#include "harness/readers/readers.h"

#include <zstd.h>

#include <array>
#include <filesystem>
#include <fstream>
#include <stdexcept>

#include "campaign/clerk.h"
#include "campaign/guidance/guide.h"
#include "campaign/pack.h"
#include "campaign/report/forms.h"
#include "campaign/schema.h"
#include "campaign/scratch_folder.h"
#include "campaign/shards.h"
#include "executor/pipes/pipes.h"
#include "executor/sim/simulator.h"
#include "harness/readers/samples.h"
#include "ir/parser.h"
#include "ir/printer.h"
#include "launch/npy.h"
#include "oracle/interpreter.h"
#include "prover/ttgir/reader.h"
#include "ptx/parser.h"
#include "ptx/printer.h"

namespace tilefuzz::harness {
namespace {

namespace fs = std::filesystem;
using campaign::catchAbort;

// Running is not what is tested here, so it is kept short.
constexpr int64_t kSteps = 20'000;
constexpr int64_t kCells = 1 << 14;
constexpr int kWarp = 32;

void expect(bool holds, const std::string& broken) {
  if (!holds) throw std::logic_error(broken);
}

template <class T>
bool accepted(const Result<T>& result) {
  expect(result || !result.error().message.empty(), "a refusal has no message");
  return result.has_value();
}

std::string pathOf(const std::string& name) {
  static const campaign::ScratchFolder kScratch;
  return kScratch.file(name);
}

std::string saved(std::string_view bytes, const std::string& name = "input") {
  std::string path = pathOf(name);
  std::ofstream(path, std::ios::binary) << bytes;
  return path;
}

template <class Parse>
auto readText(std::string_view bytes, Parse parse) -> decltype(parse(Source{})) {
  const Result<Source> source = readSource(saved(bytes));
  if (!source) return std::unexpected(source.error());
  return parse(*source);
}

template <class Tree>
void expectRoundTrip(const Tree& tree, Result<Tree> (*parse)(const Source&)) {
  const std::string text = print(tree);
  const Result<Tree> again = parse({"printed", text});
  expect(again.has_value(), "the printed text is refused: " + (again ? "" : again.error().message));
  expect(print(*again) == text, "the printed text prints another way:\n" + text);
}

std::optional<oracle::Expectation> answerIfSmall(const ir::Kernel& kernel) {
  for (const ir::Parameter& parameter : kernel.parameters)
    if (ir::cellCount(parameter.variable.type().shape) > kCells || !parameter.strides.empty())
      return std::nullopt;
  if (!campaign::checkPortable(kernel)) return std::nullopt;
  Judged<oracle::Expectation> answer = oracle::interpret(kernel, {.stepLimit = kSteps});
  return answer ? std::optional(std::move(*answer)) : std::nullopt;
}

void simulate(const Source& code, const launch::Launch& launch) {
  static const auto kSimulator = executor::makeSimulator({kSteps});
  if (launch.grid.x < kWarp && launch.grid.y < kWarp && launch.grid.z < kWarp)
    std::ignore = kSimulator->run(code, launch);
}

launch::Buffer someBuffer(ElementType element) {
  launch::Buffer buffer =
      launch::Buffer::poisoned("buffer", element, {1024}, launch::Access::InOut);
  std::ranges::fill(buffer.bytes, 0);
  return buffer;
}

bool readProgram(std::string_view bytes) {
  const Result<ir::Kernel> kernel = readText(bytes, ir::parse);
  if (!accepted(kernel)) return false;
  expectRoundTrip(*kernel, ir::parse);
  answerIfSmall(*kernel);
  return true;
}

bool readPtx(std::string_view bytes) {
  const Result<ptx::Module> module = readText(bytes, ptx::parse);
  if (!accepted(module)) return false;
  expectRoundTrip(*module, ptx::parse);
  if (module->entries().empty()) return true;
  const ptx::Function& entry = *module->entries().front();
  launch::Launch launch{.entry = entry.name, .block = {kWarp}};
  for (const char* bound : {"maxntid", "reqntid"})
    if (const ptx::Attribute* threads = entry.findAttribute(bound);
        threads && !threads->values.empty())
      launch.block.x = threads->values.front();
  for (const ptx::Variable& parameter : entry.parameters)
    launch.arguments.push_back(parameter.byteSize() == sizeof(uint64_t)
                                   ? launch::Argument(someBuffer(ElementType::I64))
                                   : launch::Scalar{"scalar", ElementType::I32, 3});
  simulate({"PTX", std::string(bytes)}, launch);
  return true;
}

bool readTtgir(std::string_view bytes) { return accepted(readText(bytes, prover::ttgir::read)); }

bool readPtoCode(std::string_view bytes) {
  const launch::Launch launch{
      .grid = {2},
      .block = {2},
      .arguments = {someBuffer(ElementType::F32), someBuffer(ElementType::F32),
                    launch::Scalar{"count", ElementType::I32, 3}}};
  return accepted(readText(bytes, [&](const Source& code) -> Result<void> {
    const Judged<executor::Runs> runs = executor::makePipes({10 * kSteps})->run(code, launch);
    return runs ? Result<void>() : failure("{}", runs.error().summary);
  }));
}

bool readArray(std::string_view bytes) {
  const Result<launch::Buffer> buffer = launch::readNpy(saved(bytes));
  if (!accepted(buffer)) return false;
  expect(launch::writeNpy(pathOf("input"), *buffer).has_value(), "it cannot be written again");
  const Result<launch::Buffer> again = launch::readNpy(pathOf("input"));
  expect(again && *again == *buffer, "it is another array once it is written again");
  return true;
}

// Plain lines are compressed first, or the checksum would turn nearly every change away.
bool readPack(std::string_view bytes) {
  const std::string path = saved(bytes);
  if (!campaign::isArchive(path)) {
    std::string frame(ZSTD_compressBound(bytes.size()), '\0');
    frame.resize(ZSTD_compress(frame.data(), frame.size(), bytes.data(), bytes.size(), 1));
    saved(frame);
  }
  return accepted(campaign::surveyVerdicts(path)) || accepted(catchAbort([&] {
           campaign::ArchiveReader reader(path);
           const campaign::Manifest manifest = readManifest(reader, campaign::Cargo::Code);
           while (const std::optional<std::string> line = reader.next()) {
             const campaign::PackedCode entry = campaign::orAbort(campaign::readCode(*line));
             const std::optional<oracle::Expectation> answer = answerIfSmall(entry.kernel);
             if (!answer || !entry.compiled) continue;
             const auto [code, launch] = triage::executableOf(*entry.compiled, *answer);
             simulate(code, launch);
           }
           return manifest;
         }));
}

// Goes on with the store's own last night, as far as that needs no compiler.
bool resume(const std::string& path) {
  const campaign::Folder folder(path);
  campaign::Night night;
  {
    campaign::Database database(folder.storePath());
    campaign::prepareStore(database, folder.storePath());
    if (const auto last = campaign::readLastNight(database)) night = last->night;
  }
  campaign::Store store(folder.storePath(), night, std::nullopt);
  campaign::Clerk clerk(store, folder, night.setup, {});
  std::ignore = campaign::Guide(store).advise(0);
  std::ignore = store.recordedPrograms();
  std::ignore = store.tally().timings();
  std::ignore = store.findings();
  clerk.backlog().close();
  for (const campaign::Finding& finding : clerk.unreplayed()) folder.write(finding, night.setup);
  return true;
}

bool readStore(std::string_view bytes) {
  const std::string folder = pathOf("campaign");
  const std::string merged = pathOf("merged");
  for (const std::string& each : {folder, merged}) {
    fs::remove_all(each);
    fs::create_directory(each);
  }
  std::ofstream(campaign::storePathIn(folder), std::ios::binary) << bytes;

  namespace report = campaign::report;
  const Result<report::History> history = report::readHistory(folder);
  if (accepted(history))
    for (const auto form : {report::toHtml, report::toJunit, report::toMarkdown})
      expect(!form(*history).empty(), "a report is empty");
  accepted(catchAbort([&] {
    campaign::Night night = campaign::surveyShards({folder});
    night.sharding.index = std::nullopt;
    return campaign::mergeShards({folder}, campaign::storePathIn(merged), night);
  }));
  return accepted(catchAbort([&] { return resume(folder); })) && history;
}

bool readKnownBugs(std::string_view bytes) {
  const Result<triage::KnownBugs> known = readText(bytes, triage::parseKnownBugs);
  if (!accepted(known)) return false;
  for (const triage::KnownBug& bug : known->bugs)
    std::ignore =
        known->match({bug.target, bug.from}, {Verdict::Race, "", bug.message, bug.traits});
  return true;
}

}  // namespace

std::span<const Reader> allReaders() {
  static constexpr auto kReaders =
      std::to_array<Reader>({{"tile", readProgram, samples::programs},
                             {"ptx", readPtx, samples::ptx},
                             {"ttgir", readTtgir, samples::ttgir},
                             {"pto", readPtoCode, samples::ptoCode},
                             {"npy", readArray, samples::arrays},
                             {"pack", readPack, samples::packs},
                             {"store", readStore, samples::stores},
                             {"known_bugs", readKnownBugs, samples::knownBugs}});
  return kReaders;
}

}  // namespace tilefuzz::harness

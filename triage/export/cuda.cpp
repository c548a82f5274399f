// One CUDA file with a `main`. It holds the PTX of the bad compiler and of the good one, and for
// the CUDA target the kernel's source too.

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <cstring>

#include "launch/supply.h"
#include "ptx/binding.h"
#include "targets/cuda/own_source.h"
#include "targets/cuda/printer.h"
#include "triage/export/listing.h"
#include "triage/export/quoting.h"
#include "triage/export/runtime.h"
#include "triage/export/subject.h"

namespace tilefuzz::triage {
namespace {

using launch::Buffer;
using llvm::StringRef;

constexpr size_t kListWidth = 84;

std::string listOf(const Words& words) {
  return fmt::format("\"{}\"",
                     fmt::join(fillLines(abridged(words), " ", kListWidth), " \"\n       \""));
}

bool isDense(const ir::Geometry& geometry) {
  int64_t cells = 1;
  for (size_t axis = geometry.shape.size(); axis-- > 0; cells *= geometry.shape[axis])
    if (geometry.strides[axis] != cells) return false;
  return true;
}

std::string writeBuffer(const BufferListing& buffer) {
  const ElementType element = buffer.element;
  const FloatFormat format = isFloat(element) ? floatFormat(element) : FloatFormat{};
  std::string rows;
  for (const RowListing& row : buffer.rows)
    rows += fmt::format("\n      {{{},\n       {},\n       {}, {}, {}, {}}},", listOf(row.cells),
                        listOf(row.values), listOf(row.tolerances), row.unusedTickets,
                        listOf(row.before), listOf(row.beforeTolerances));
  return fmt::format(
      "    {{{}, /* {} */ {{{}, {}, {}, {}}}, /* shape */ {{{}}},\n     /* input */ {},\n"
      "     /* expected */ {},\n     /* tolerances */ {},\n     /* unordered rows */ {{{}}}}},\n",
      stringLiteral(buffer.name), nameOf(element), byteSize(element), isSigned(element),
      format.fractionBits, format.hasInfinity,
      fmt::join(isDense(buffer.geometry) ? buffer.geometry.shape : ir::Shape{}, ", "),
      listOf(buffer.input), listOf(buffer.expected), listOf(buffer.tolerances), rows);
}

// What the launch passes, and where each of its bindings lies among the parameters.
struct Call {
  launch::Launch launch;
  std::vector<ptx::Place> places;
  std::vector<std::vector<uint8_t>> bytes;  // Of each parameter.
};

size_t bufferNumber(const launch::Launch& launch, size_t position) {
  return std::count_if(launch.arguments.begin(), launch.arguments.begin() + position,
                       [](const auto& each) { return std::holds_alternative<Buffer>(each); });
}

uint64_t bitsAt(const Call& call, size_t binding) {
  const auto [parameter, offset] = call.places[binding];
  const bool isLast =
      binding + 1 == call.places.size() || call.places[binding + 1].parameter != parameter;
  const size_t end = isLast ? call.bytes[parameter].size() : call.places[binding + 1].offset;
  uint64_t bits = 0;
  std::memcpy(&bits, &call.bytes[parameter][offset], std::min(end - offset, sizeof bits));
  return bits;
}

std::string writeFields(const Call& call) {
  std::string fields;
  std::vector<std::string> maps;
  const std::vector<launch::Binding> bindings = launch::bindingsOf(call.launch);
  for (size_t i = 0; i < bindings.size(); ++i) {
    std::string value = fmt::format("Bits, {:#x}", bitsAt(call, i));
    std::string name = "the compiler's own";
    if (const auto* at = std::get_if<launch::ArgumentAt>(&bindings[i])) {
      const launch::Argument& argument = call.launch.arguments[at->position];
      name = std::visit([](const auto& each) { return each.name; }, argument);
      if (std::holds_alternative<Buffer>(argument))
        value = fmt::format("AddressOf, {}", bufferNumber(call.launch, at->position));
    } else if (const auto* map = std::get_if<launch::TensorMap>(&bindings[i])) {
      value = fmt::format("MapOf, {}", maps.size());
      maps.push_back(fmt::format("{{{}, {}, {{{}}}, {{{}}}, {{{}}}, {{{}}}, {}, {}, {}, {}}}",
                                 bufferNumber(call.launch, map->position), map->dataType,
                                 fmt::join(map->extents, ", "), fmt::join(map->strides, ", "),
                                 fmt::join(map->box, ", "), fmt::join(map->elementStrides, ", "),
                                 map->interleave, map->swizzle, map->l2Promotion, map->fill));
    }
    fields += fmt::format("         {{{}, {}, Field::{}}},  {}", call.places[i].parameter,
                          call.places[i].offset, value, commented("//", name));
  }
  return fmt::format("     {{\n{}     }},\n     /* tensor maps */ {{{}}},\n", fields,
                     fmt::join(maps, ", "));
}

// `code` gives the last two members of the runtime's `Build`.
std::string writeBuild(std::string_view name, const Call& call, size_t inputs,
                       const std::string& code) {
  const launch::Launch& launch = call.launch;
  std::vector<int> alignments;
  std::vector<size_t> scratch;
  for (size_t position = 0; position < launch.arguments.size(); ++position)
    if (const auto* buffer = std::get_if<Buffer>(&launch.arguments[position])) {
      alignments.push_back(std::max(buffer->alignment, byteSize(buffer->element)));
      if (position >= inputs) scratch.push_back(buffer->bytes.size());
    }
  return fmt::format(
      "    {{\"{}\", {}, /* grid */ {{{}, {}, {}}}, /* block */ {{{}, {}, {}}}, /* shared */ {},\n"
      "     /* alignments */ {{{}}}, /* scratch */ {{{}}},\n{}     {}}},\n",
      name, stringLiteral(launch.entry), launch.grid.x, launch.grid.y, launch.grid.z,
      launch.block.x, launch.block.y, launch.block.z, launch.dynamicSharedBytes,
      fmt::join(alignments, ", "), fmt::join(scratch, ", "), writeFields(call), code);
}

struct Recorded {
  Call call;
  std::string ptx;
};

Judged<Recorded> record(Judge& judge, const Case& failure) {
  const Judged<Executable> built = judge.build(failure.kernel, failure.expectation);
  if (!built) return std::unexpected(built.error());
  const Judged<ptx::Binding> binding = ptx::bindLaunch(built->code, built->launch);
  if (!binding) return std::unexpected(binding.error());
  const std::vector<uint64_t> noAddresses(built->launch.arguments.size());
  Call call{built->launch, binding->places,
            ptx::parameterBytes(*binding, built->launch, noAddresses)};
  call.launch.entry = binding->entry->name;
  return Recorded{std::move(call), built->code.text};
}

// Where no compiler gave code to read the parameters from, they are as C++ lays them out.
Call callOfSource(const ir::Kernel& kernel, const targets::cuda::Printed& printed,
                  const oracle::Expectation& expectation) {
  const int64_t shared = printed.dynamicShared ? printed.sharedBytes : 0;
  Call call{
      launch::supply(targets::cuda::launchOf(kernel, printed.entry, shared), expectation.inputs)};
  const bool inStruct = printed.text.contains("(Args args)");
  for (const launch::Argument& argument : expectation.inputs) {
    const auto* scalar = std::get_if<launch::Scalar>(&argument);
    const size_t size = scalar != nullptr ? byteSize(scalar->element) : sizeof(void*);
    if (!inStruct || call.bytes.empty()) call.bytes.emplace_back();
    std::vector<uint8_t>& bytes = call.bytes.back();
    const size_t offset = (bytes.size() + size - 1) / size * size;
    bytes.resize(offset + size);
    if (scalar != nullptr) std::memcpy(&bytes[offset], &scalar->bits, size);
    call.places.push_back({call.bytes.size() - 1, static_cast<int64_t>(offset)});
  }
  return call;
}

struct OwnSource {
  std::string command;  // That builds the file as the finding was built.
  std::string text;
  std::string build;
};

// A namespace keeps the program's names from those of the C library and the runtime.
OwnSource ownSource(Subject& subject) {
  const ir::Kernel& kernel = subject.failure.kernel;
  const targets::cuda::Printed printed = targets::cuda::printKernel(kernel);
  const std::string flagged =
      subject.judge.target().emit(kernel, targets::Stage::Source, {}).value();
  const auto [family, flags] = StringRef(flagged).split('\n').first.substr(3).split(' ');
  OwnSource result{
      family == "clang"
          ? fmt::format("clang++ {} FILE -o repro -L/usr/local/cuda/lib64 -lcudart", flags.str())
          : fmt::format("nvcc {} FILE -o repro", flags.str())};
  StringRef body = printed.text;
  while (body.starts_with("#include")) {
    result.text += body.split('\n').first.str() + '\n';
    body = body.split('\n').second;
  }
  result.text +=
      fmt::format("\nnamespace tested {{\n\n{}\n\n}}  // namespace tested\n\n", body.trim().str());
  const oracle::Expectation& expectation = subject.failure.expectation;
  result.build =
      writeBuild("source", callOfSource(kernel, printed, expectation), expectation.inputs.size(),
                 fmt::format(R"([] {{
       cudaFunction_t function = nullptr;
       const void* const kernel = reinterpret_cast<const void*>(tested::{});
       repro::require(CUresult(cudaGetFuncBySymbol(&function, kernel)), "cudaGetFuncBySymbol");
       return function;
     }}, "")",
                             printed.entry));
  return result;
}

std::string usageOf(const std::vector<std::pair<std::string, std::string>>& builds,
                    const std::string& command, bool sanitizes) {
  std::string text = fmt::format("\n  {}\n", command);
  const auto add = [&](const std::string& words, const std::string& meaning) {
    text += fmt::format("  {:32}{}\n", "./repro " + words, meaning);
  };
  for (const auto& [name, meaning] : builds)
    add(name == builds.front().first ? "[" + name + "]" : name, meaning);
  add("FILE [--shared=BYTES]", "runs other PTX, or a cubin, for the same kernel");
  add("bad --print", "prints the PTX");
  if (sanitizes) add("--no-sanitizer", "leaves out the last run, under compute-sanitizer");
  return text +
         "\nIt exits with 0 if the code is right, 1 if it is wrong, and 125 if it cannot tell.\n";
}

}  // namespace

Result<Export> exportCuda(Subject& subject) {
  if (subject.judge.target().name() == "pto")
    return failure("ptoas writes no code for a GPU; try '--as lit'");
  const Case& tested = subject.failure;
  std::vector<std::pair<std::string, std::string>> meanings;
  OwnSource own{"nvcc FILE -o repro"};
  if (subject.judge.target().name() == "cuda") {
    own = ownSource(subject);
    meanings.emplace_back("source", "runs the kernel below, as that command compiled it");
  }
  std::string builds = own.build;
  const auto add = [&](const char* name, const Setup& setup, Judge& judge) -> Judged<void> {
    const Judged<Recorded> recorded = record(judge, tested);
    if (!recorded) return std::unexpected(recorded.error());
    builds += writeBuild(name, recorded->call, tested.expectation.inputs.size(),
                         "nullptr, " + rawStringLiteral("\n" + recorded->ptx));
    meanings.emplace_back(name, "runs the PTX from " + compilerName(setup, judge));
    return {};
  };
  if (const Judged<void> added = add("bad", subject.setup, subject.judge); !added && builds.empty())
    return failure("there is no code to run: {}\n'--as python' and '--as lit' call the compiler",
                   added.error().summary);
  if (subject.good)
    if (const Judged<void> added = add("good", subject.good->setup, subject.good->judge); !added)
      return failure("cannot read the good compiler's code: {}", added.error().summary);

  const std::string tool = sanitizerToolFor(tested.outcome.judgement);
  const Runtime runtime = joinRuntime({"cells.h", "device.h", "races.h", "runner.h"});
  std::string buffers;
  for (const BufferListing& buffer : listBuffers(tested.expectation))
    buffers += writeBuffer(buffer);
  Export result{fmt::format(
      R"({}
{}{}
{}// ---- The test.

int main(int argc, char** argv) {{
  using repro::Field;
  repro::Test test;
  test.sanitizerTool = "{}";
  test.buffers = {{
{}  }};
  test.builds = {{
{}  }};
  return repro::run(test, {{argv + 1, argv + argc}});
}}
)",
      commented("//", introduce(subject) + usageOf(meanings, own.command, !tool.empty())), own.text,
      runtime.imports, runtime.code, tool, buffers, builds)};
  noteIfHardwareMayHide(tested, result);
  if (const auto ptxas = tested.kernel.option(targets::kPtxasOption))
    result.notes.push_back(fmt::format(
        "the test lets the driver assemble the PTX; to use ptxas {}, give it a cubin", *ptxas));
  return result;
}

}  // namespace tilefuzz::triage

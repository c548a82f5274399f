// tilefuzz pack

#include <filesystem>
#include <random>

#include "harness/bad_input.h"
#include "harness/evidence.h"
#include "harness/interrupt.h"
#include "harness/output.h"
#include "harness/packs.h"
#include "harness/setup_flags.h"

namespace tilefuzz::harness {
namespace {

int pack(const Arguments& arguments) {
  if (arguments.files.empty() != arguments.has("count"))
    refuse("give either programs to pack, or --count for generated ones");
  for (const std::string& path : arguments.files) std::ignore = outputApartFrom(arguments, path);
  std::vector<Source> programs;
  programs.reserve(arguments.files.size());
  for (const std::string& path : arguments.files) programs.push_back(require(readSource(path)));
  const uint64_t seed = arguments.number("seed", 0, UINT64_MAX).value_or(std::random_device()());

  campaign::Tally tally;
  campaign::Shipment shipment = shipmentFrom(arguments, *arguments.text("output"), tally);
  shipment.setup.executor = triage::ExecutorChoice::Sim;
  require(campaign::makePack(shipment, programs, seed, arguments.number("count", 1).value_or(0)));

  const int64_t count = tally.total(campaign::topic::kVerdicts);
  // Nothing has run yet, so that verdict says only that there is code.
  const int64_t compiled = tally.count(campaign::topic::kVerdicts, nameOf(Verdict::Match));
  const uintmax_t bytes = std::filesystem::file_size(shipment.output);
  print(arguments,
        fmt::format("{}: {}, {} with code, in {}\n", shipment.output, counted(count, "program"),
                    compiled, counted(static_cast<int64_t>(bytes), "byte")),
        json::Object{{"path", jsonText(shipment.output)},
                     {"programs", count},
                     {"compiled", compiled},
                     {"seed", seed},
                     {"bytes", bytes}});
  return interrupted() ? kExitInterrupted : kExitClean;
}

}  // namespace

Command packCommand() {
  return {.name = "pack",
          .files = Command::Files::Any,
          .summary = "Compile programs into one file, for 'run' on a host with no compiler",
          .example = "--target triton@3.6.0 --arch sm_90 --count 1000 -o night.pack",
          .flags = {{{"output,o", "FILE", "The pack", Flag::Use::Required},
                     {"count", "N", "Generate this many programs"},
                     {"seed", "N", "Decides those programs (default: a fresh one)"},
                     kJobsFlag},
                    targetFlags()},
          .run = pack};
}

}  // namespace tilefuzz::harness

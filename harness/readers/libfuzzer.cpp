// The readers as targets for libFuzzer. docs/limits.md describes it.
//
//   tilefuzz-readers --reader=NAME [--samples=FOLDER] [-OPTION=VALUE]... [CORPUS | FILE]...
//
// With `--samples` it writes good files there, to start a corpus with, and ends.

#include <fmt/format.h>

#include <cstdlib>

#include "campaign/abort.h"
#include "diagnostic/file.h"
#include "harness/output.h"
#include "harness/readers/readers.h"

namespace tilefuzz::harness {
namespace {

constexpr std::string_view kReaderFlag = "--reader=";
constexpr std::string_view kSamplesFlag = "--samples=";

const Reader* chosen = nullptr;

[[noreturn]] void stop(const std::string& message) {
  fmt::print(stderr, "tilefuzz-readers: error: {}\n", message);
  std::exit(kExitBadInput);
}

void writeSamples(std::string_view folder) {
  const Result<std::vector<std::string>> samples = campaign::catchAbort(chosen->samples);
  if (!samples) stop(samples.error().message);
  Result<void> done = makeFolder(std::string(folder));
  for (size_t number = 0; done && number < samples->size(); ++number)
    done = writeFile(fmt::format("{}/sample-{}", folder, number), (*samples)[number]);
  if (!done) stop(done.error().message);
}

// libFuzzer leaves those with two dashes to us.
void initialise(std::span<char*> words) {
  std::string_view name;
  std::string_view folder;
  for (const std::string_view word : words) {
    if (word.starts_with(kReaderFlag))
      name = word.substr(kReaderFlag.size());
    else if (word.starts_with(kSamplesFlag))
      folder = word.substr(kSamplesFlag.size());
    else if (word.starts_with("--"))
      stop(fmt::format("unknown option '{}'; there are {}NAME and {}FOLDER", word, kReaderFlag,
                       kSamplesFlag));
  }
  std::vector<std::string_view> names;
  for (const Reader& reader : allReaders()) {
    names.push_back(reader.name);
    if (reader.name == name) chosen = &reader;
  }
  if (chosen == nullptr)
    stop(fmt::format("{} takes one of {}", kReaderFlag, fmt::join(names, ", ")));
  if (folder.empty()) return;
  writeSamples(folder);
  std::exit(0);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer chooses the names.
extern "C" {

int LLVMFuzzerInitialize(int* argc, char*** argv) {
  initialise({*argv + 1, *argv + *argc});
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  chosen->read({reinterpret_cast<const char*>(data), size});
  return 0;
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

}  // namespace tilefuzz::harness

#include "campaign/pack.h"

#include <map>

#include "campaign/abort.h"
#include "campaign/pool.h"
#include "ir/parser.h"

namespace tilefuzz::campaign {
namespace {

using namespace std::chrono_literals;
using NextTask = std::function<std::optional<Task>(int64_t position)>;

// Writes the line of each task's answer, in the order of the tasks.
void ship(const Shipment& shipment, const std::string& manifest, const NextTask& next) {
  ArchiveWriter writer(shipment.output);
  writer.add(manifest);
  Pool pool(shipment.jobs, [&](int worker) {
    triage::Setup setup = shipment.setup;
    setup.gpu.device = worker;
    return triage::makeJudge(setup);
  });
  std::map<int64_t, Answer> early;
  int64_t started = 0;
  int64_t written = 0;
  for (bool more = true; (more || pool.busy() > 0) && !shipment.interrupted();) {
    while (more && pool.hasRoom()) {
      std::optional<Task> task = next(started);
      more = task.has_value();
      if (more)
        pool.start({std::move(*task), [&early, position = started++](Answer answer) {
                      early.emplace(position, std::move(answer));
                    }});
    }
    if (pool.busy() > 0) pool.collect(process::after(100ms));
    for (; early.contains(written); early.erase(written++)) {
      // A worker of ours that died has left no line.
      if (!early[written].line.empty()) writer.add(early[written].line);
      shipment.onProgram(early[written]);
    }
  }
  writer.close();
}

// So that damage shows before any work is done.
template <class Read>
Manifest checkWhole(const std::string& path, Cargo cargo, Read read) {
  if (std::ifstream(path) && !isArchive(path))
    throw Abort(fmt::format("{} was written by neither 'tilefuzz pack' nor 'tilefuzz run'", path));
  ArchiveReader reader(path);
  const Manifest manifest = readManifest(reader, cargo);
  while (const std::optional<std::string> line = reader.next())
    if (const auto entry = read(*line); !entry)
      throw Abort(fmt::format("{}: {}", reader.place(), entry.error().message));
  return manifest;
}

}  // namespace

Result<Manifest> makePack(const Shipment& shipment, const std::vector<Source>& programs,
                          uint64_t seed, int64_t count) {
  return catchAbort([&] {
    const auto target = orAbort(triage::makeTarget(shipment.setup));
    for (const Source& program : programs) {
      const ir::Kernel kernel = orAbort(ir::parse(program));
      for (const Result<void>& fit : {checkPortable(kernel), target->check(kernel.options)})
        if (!fit) throw Abort(fmt::format("{}: {}", program.name, fit.error().message));
    }
    const Manifest manifest{shipment.setup.target, target->identify(), shipment.setup.faults, seed};
    ship(shipment, writeManifest(manifest, Cargo::Code), [&](int64_t at) -> std::optional<Task> {
      if (at >= (programs.empty() ? count : std::ssize(programs))) return std::nullopt;
      return programs.empty() ? Build{Search{seed, at}} : Build{programs[at]};
    });
    return manifest;
  });
}

Result<Manifest> judgePack(const Shipment& asked, const std::string& pack) {
  return catchAbort([&] {
    Manifest manifest = checkWhole(pack, Cargo::Code, readCode);
    Shipment shipment = asked;
    shipment.setup.executor =
        orAbort(triage::executorFor(manifest.target.name, asked.setup.executor));
    manifest.executors = orAbort(triage::makeExecutors(shipment.setup)).names();
    ArchiveReader reader(pack);
    std::ignore = reader.next();
    ship(shipment, writeManifest(manifest, Cargo::Verdicts), [&](int64_t) -> std::optional<Task> {
      std::optional<std::string> line = reader.next();
      return line ? std::optional<Task>(Trial{std::move(*line)}) : std::nullopt;
    });
    return manifest;
  });
}

Result<Manifest> surveyVerdicts(const std::string& path) {
  return catchAbort([&] { return checkWhole(path, Cargo::Verdicts, readVerdict); });
}

}  // namespace tilefuzz::campaign

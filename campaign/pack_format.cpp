#include "campaign/pack_format.h"

#include "campaign/abort.h"
#include "ir/parser.h"
#include "ir/printer.h"
#include "targets/external/answers.h"

namespace tilefuzz::campaign {
namespace {

namespace json = llvm::json;
using targets::Fields;
using targets::jsonText;

constexpr int kFormat = 1;

const char* nameOf(Cargo cargo) { return cargo == Cargo::Code ? "pack" : "verdicts"; }

json::Object jsonOf(const Judgement& judgement) {
  json::Array evidence;
  for (const auto& [label, line] : judgement.evidence)
    evidence.push_back(json::Object{{"label", label}, {"text", jsonText(line)}});
  return json::Object{{"verdict", llvm::StringRef(nameOf(judgement.verdict))},
                      {"kind", jsonText(judgement.kind)},
                      {"summary", jsonText(judgement.summary)},
                      {"evidence", std::move(evidence)}};
}

Judgement readJudgement(const Fields& fields) {
  const auto name = fields.get<std::string>("verdict");
  const std::optional<Verdict> verdict = parseVerdict(name);
  if (!verdict) fields.refuse(fmt::format("there is no verdict '{}'", name));
  Judgement judgement{verdict.value_or(Verdict::Unsupported), fields.get<std::string>("kind"),
                      fields.get<std::string>("summary")};
  for (const Fields& each : fields.objects("evidence"))
    judgement.evidence.emplace_back(each.get<std::string>("label"), each.get<std::string>("text"));
  return judgement;
}

ir::Kernel readProgram(const Fields& fields) {
  const Result<ir::Kernel> kernel = ir::parse({"program", fields.get<std::string>("program")});
  const Result<void> portable = kernel ? checkPortable(*kernel) : std::unexpected(kernel.error());
  if (portable) return *kernel;
  fields.refuse(portable.error().message);
  return {};
}

}  // namespace

std::string writeManifest(const Manifest& manifest, Cargo cargo) {
  return targets::toLine(json::Object{{"tilefuzz", nameOf(cargo)},
                                      {"format", kFormat},
                                      {"spec", jsonText(manifest.spec)},
                                      {"target", jsonText(manifest.target.name)},
                                      {"version", jsonText(manifest.target.version)},
                                      {"build", jsonText(manifest.target.build)},
                                      {"faults", manifest.faults},
                                      {"seed", manifest.seed},
                                      {"executors", manifest.executors}});
}

Manifest readManifest(ArchiveReader& reader, Cargo cargo) {
  const auto read = [&](const Fields& fields) {
    if (const auto holds = fields.get<std::string>("tilefuzz"); holds != nameOf(cargo))
      fields.refuse(cargo == Cargo::Code ? "it is no pack; 'tilefuzz merge' reads verdicts"
                                         : "it holds no verdicts; 'tilefuzz run' judges a pack");
    if (const auto format = fields.get<int64_t>("format"); format != kFormat)
      fields.refuse(fmt::format("its format is {}, and this tilefuzz reads {}", format, kFormat));
    return Manifest{fields.get<std::string>("spec"),
                    {fields.get<std::string>("target"), fields.get<std::string>("version"),
                     fields.get<std::string>("build")},
                    fields.get<std::vector<std::string>>("faults"),
                    fields.get<uint64_t>("seed"),
                    fields.get<std::string>("executors")};
  };
  Result<Manifest> manifest = targets::readLine<Manifest>(reader.next().value_or(""), read);
  if (!manifest) throw Abort(fmt::format("{}: {}", reader.place(), manifest.error().message));
  return *manifest;
}

std::string writeEntry(const PackedCode& entry) {
  return targets::toLine(
      json::Object{{"name", jsonText(entry.name)},
                   {"program", jsonText(ir::print(entry.kernel))},
                   {"code", targets::writeAnswer(entry.compiled, entry.kernel.parameters.size())}});
}

std::string writeEntry(const PackedVerdict& entry) {
  json::Object object = jsonOf(entry.outcome.judgement);
  json::Array opinions;
  for (const auto& [executor, judgement] : entry.outcome.opinions) {
    json::Object opinion = jsonOf(judgement);
    opinion["executor"] = executor;
    opinions.push_back(std::move(opinion));
  }
  object["name"] = jsonText(entry.name);
  object["program"] = jsonText(ir::print(entry.kernel));
  object["opinions"] = std::move(opinions);
  object["disagreement"] = entry.outcome.disagreement;
  object["changed"] = entry.outcome.changedBy;
  return targets::toLine(std::move(object));
}

Result<PackedCode> readCode(std::string_view line) {
  return targets::readLine<PackedCode>(line, [](const Fields& fields) {
    PackedCode entry{fields.get<std::string>("name"), readProgram(fields)};
    entry.compiled = targets::readAnswer(fields.object("code"), entry.kernel, targets::Stage::Ptx);
    return entry;
  });
}

Result<PackedVerdict> readVerdict(std::string_view line) {
  return targets::readLine<PackedVerdict>(line, [](const Fields& fields) {
    PackedVerdict entry{fields.get<std::string>("name"),
                        readProgram(fields),
                        {.judgement = readJudgement(fields),
                         .disagreement = fields.get<bool>("disagreement"),
                         .changedBy = fields.get<targets::PassNames>("changed")}};
    for (const Fields& opinion : fields.objects("opinions"))
      entry.outcome.opinions.push_back(
          {opinion.get<std::string>("executor"), readJudgement(opinion)});
    return entry;
  });
}

Result<void> checkPortable(const ir::Kernel& kernel) {
  for (const ir::Parameter& parameter : kernel.parameters)
    if (parameter.initializer.kind == ir::Initializer::Kind::File)
      return failure("'{}' starts from the file {}, and a pack holds only programs; list its cells",
                     parameter.variable.name(), parameter.initializer.path);
  return {};
}

}  // namespace tilefuzz::campaign

#include "triage/jury.h"

#include "ir/parser.h"
#include "ir/printer.h"
#include "oracle/interpreter.h"
#include "process/encoding.h"

namespace tilefuzz::triage {
namespace {

struct Request {
  std::string program;
  std::string folder;
};

}  // namespace

std::optional<size_t> Jury::firstYes(std::span<const reducer::Candidate> candidates) {
  jurors_.resize(std::max(jurors_.size(), candidates.size()));
  for (size_t position = 1; makeQuestion_ && position < candidates.size(); ++position) {
    std::optional<process::Child>& juror = jurors_[position];
    if (!juror)
      if (auto child = process::Child::fork([this](auto& channel) { return serve(channel); }))
        juror = std::move(*child);
    const ir::Kernel& kernel = candidates[position].kernel;
    if (juror)
      std::ignore = juror->send(process::encode(Request{ir::print(kernel), kernel.folder}));
  }

  std::optional<size_t> first;
  for (size_t position = 0; position < candidates.size(); ++position) {
    std::optional<process::Child>& juror = jurors_[position];
    std::optional<bool> answer;
    if (juror) {
      if (const auto message = juror->receive())
        answer = process::decode<bool>(*message);
      else
        juror.reset();
    }
    asked_ += answer || !first;
    // What a juror could not answer is asked here, so that the result never depends on their fate.
    if (!first && (answer ? *answer : own_(candidates[position]))) first = position;
  }
  return first;
}

int Jury::serve(process::Channel& channel) const {
  const Result<reducer::Predicate> question = makeQuestion_();
  if (!question) return 1;
  while (const std::optional<std::string> message = channel.receive()) {
    const auto request = process::decode<Request>(*message).value();
    ir::Kernel kernel = ir::parse({"candidate", request.program}).value();
    kernel.folder = request.folder;
    channel.send(process::encode((*question)({kernel, oracle::interpret(kernel).value()})));
  }
  return 0;
}

}  // namespace tilefuzz::triage

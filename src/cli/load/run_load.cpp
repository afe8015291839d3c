#include "run_load.hpp"

#include <iostream>
#include <stdexcept>
#include <string>

#include "driver.hpp"
#include "quantities.hpp"
#include "report.hpp"
#include "signals.hpp"

namespace netpark::cli {
namespace {

std::string explain(const Error& error, const Plan& plan, const FirstFault& fault) {
  const std::string& target = plan.target.name;
  if (error == Errc::eof) return target + " closed the connection";
  if (error == Errc::timeout) return target + ": no reply within " + format_duration(plan.timeout);
  if (error == wrong_reply) return "wrong reply from " + target + ": " + fault.description();
  return error.message();
}

}  // namespace

void run_load(const Plan& plan, const RuntimeOptions& runtime) {
  Measurement measurement;
  const auto ended = run_until_signalled(drive(plan, measurement), runtime);
  if (!ended && ended.error() != Errc::cancelled) {
    throw std::runtime_error(explain(ended.error(), plan, measurement.fault));
  }
  measurement.interrupted = !ended;
  (plan.reports_json ? print_json : print_text)(std::cout, plan, measurement);
  if (!std::cout.flush()) throw std::runtime_error("cannot write the report");
}

}  // namespace netpark::cli

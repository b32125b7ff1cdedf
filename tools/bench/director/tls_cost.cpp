// What TLS costs: the same town, token and bots, over plain TCP and then encrypted.
#include <fmt/core.h>

#include <fstream>
#include <stdexcept>

#include "tools/bench/harness/temporary_folder.h"
#include "tools/bench/load/load_run.h"
#include "tools/bench/processes/certificate.h"
#include "tools/bench/processes/process.h"

namespace townsfolk::bench {
namespace {

std::string output_of(const std::vector<std::string>& arguments) {
  Process process(arguments);
  if (process.wait(600).status != 0) throw std::runtime_error(process.errors());
  return process.output();
}

void run_tls_cost(Report& report) {
  const TemporaryFolder temporary;
  const std::filesystem::path& folder = temporary.path();
  const std::string keys = folder / "town.keys";
  const std::string token = folder / "bots.token";
  output_of({"new", folder, "--plain", "--npcs", "20000"});
  output_of({"token", "--key-file", keys, "--new-key"});
  // Bots jump to where the people are, which a player may not.
  std::ofstream(token) << output_of({"token", "--key-file", keys, "--role", "director"});
  const CertificateFiles files = make_certificate(folder);

  LoadPlan plan{.server_arguments = {folder / "world.yaml", "--key-file", keys},
                .bot_arguments = {"--token-file", token},
                .clients = 1000,
                .duration_s = 60};
  const LoadFigures plain = run_load(plan, "plain", report);
  plan.server_arguments.insert(plan.server_arguments.end(),
                               {"--tls-cert", files.certificate, "--tls-key", files.key});
  plan.bot_arguments.insert(plan.bot_arguments.end(), {"--tls-ca", files.certificate});
  const LoadFigures encrypted = run_load(plan, "tls", report);

  report.note("plain.memory", plain.peak_memory_bytes / 1e6, "MB");
  report.note("tls.memory", encrypted.peak_memory_bytes / 1e6, "MB");
  report.note("tls.extra_server_cpu", encrypted.server_cores - plain.server_cores, "cores");
  report.note("tls.server_cpu_ratio", encrypted.server_cores / plain.server_cores, "times plain");
}

const Part tls_cost_part("tls", run_tls_cost);

}  // namespace
}  // namespace townsfolk::bench

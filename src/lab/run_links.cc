#include "lab/run_links.h"

#include <fcntl.h>

#include "base/file.h"
#include "base/text.h"
#include "policy/envelope.h"
#include "seatrial/policy.h"

namespace seatrial {
namespace {

Result<std::string> ReadFlagFile(std::string_view flag, const std::string& path) {
  Result<std::string> text = ReadFile(path);
  if (!text) return BadInput("{} {}", flag, text.error().message);
  return text;
}

}  // namespace

Result<std::string> TakePolicies(const RunLinks& links, Options& options, const Log& log) {
  if (links.key_files.empty() && !links.policy_file.empty())
    return BadInput("--policy needs --key, the public key to verify it with");
  for (const std::string& path : links.key_files) {
    SEATRIAL_ASSIGN(options.policy.keys.emplace_back(), ReadFlagFile("--key", path));
    if (const auto key = ParsePublicKey(options.policy.keys.back()); !key)
      return Within("--key " + path, key.error());
  }

  std::vector<std::string> offered;
  if (!links.policy_file.empty()) {
    SEATRIAL_ASSIGN(offered.emplace_back(), ReadFlagFile("--policy", links.policy_file));
  }
  if (links.fetch_policy && links.key_files.empty()) log("policy: not fetched, for want of --key");
  if (links.fetch_policy && !links.key_files.empty()) {
    const Result<std::optional<std::string>> fetched = links.fetch_policy();
    if (!fetched) log("policy: not fetched: " + fetched.error().message);
    if (fetched && *fetched) offered.push_back(**fetched);
  }

  std::string refusal;
  for (const std::string& text : offered) {
    const Result<int64_t> installed = InstallPolicy(text, options);
    if (installed) continue;
    refusal = installed.error().message;
    log("policy: refused: " + refusal);
  }
  return refusal;
}

Result<> SendTelemetry(const RunLinks& links, TelemetryOptions& telemetry, const Log& log) {
  const auto file = std::make_shared<UniqueFd>();
  if (!links.telemetry_file.empty()) {
    *file = UniqueFd(
        ::open(links.telemetry_file.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
    if (!*file) return FailWithErrno(ErrorCode::kBadInput, "--telemetry " + links.telemetry_file);
  }
  if (!*file && !links.upload) return {};
  telemetry.enabled = true;
  telemetry.batch_interval = {};
  telemetry.send = [file, upload = links.upload, log](std::string_view batch) {
    if (const Result<> uploaded = upload ? upload(batch) : Result<>(); !uploaded) {
      const bool never = uploaded.error().code == ErrorCode::kBadInput;
      log(Format("telemetry: a batch is {}: {}", never ? "dropped" : "kept for the next launch",
                 uploaded.error().message));
      if (!never) return false;
    }
    return !*file || WriteAll(file->get(), Format("{}\n", batch));
  };
  return {};
}

}  // namespace seatrial

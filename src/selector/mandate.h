#pragma once

#include <memory>
#include <string>
#include <vector>

#include "policy/ruling.h"
#include "selector/subject.h"
#include "verdict/verdict.h"

namespace seatrial {

// What the policy says, at one moment, of the backends that one model is offered. Without a policy
// it costs nothing, and says nothing.
class Mandate {
 public:
  explicit Mandate(const Subject& subject);

  Effect EffectOn(const Backend& backend) const { return RulingOn(backend).effect; }
  // Such as "npu is denied by rule old-driver (it hangs)". Empty where no rule applies.
  std::string Grounds(const Backend& backend) const;

  // By their rules' order, and then simplest first.
  const std::vector<Backend>& allowed() const { return allowed_; }
  // The grounds of each, joined. Empty if nothing is denied.
  const std::string& denials() const { return denials_; }
  // Tells mandates apart. Empty if no rule applies to any backend.
  const std::string& digest() const { return digest_; }

  // What may run now, of a verdict that was reached under this mandate or another.
  Verdict Constrain(Verdict verdict) const;

 private:
  Ruling RulingOn(const Backend& backend) const;

  std::shared_ptr<const HeldPolicy> held_;
  int64_t now_ = 0;
  Facts facts_;
  std::vector<Backend> allowed_;
  std::string denials_;
  std::string digest_;
};

}  // namespace seatrial

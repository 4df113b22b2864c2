#include "fleet/server/surroundings.h"

#include "http/server.h"

namespace seatrial {

void Throttle::Offer(const std::function<void()>& job) {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || now_() < next_) return;
  job();
  next_ = now_() + rest_;
}

HttpResponse Later(int status, Nanos wait, std::string_view reason) {
  HttpResponse response = TextResponse(status, reason);
  response.headers["retry-after"] = std::to_string((wait + kSecond - 1) / kSecond);
  return response;
}

void StoreTrouble::Log(const Error& error) {
  throttle_.Offer([&] { log_("the database failed: " + error.message); });
}

HttpResponse StoreTrouble::Response() {
  return Later(503, 5 * kSecond, "the database is unavailable");
}

}  // namespace seatrial

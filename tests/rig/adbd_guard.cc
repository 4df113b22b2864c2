// Preloaded into Debian's adbd, which is a shell with no authentication, to keep it on loopback.

#include <dlfcn.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <pwd.h>
#include <sys/socket.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <string>

namespace {

template <typename Function>
Function* Real(const char* name) {
  return reinterpret_cast<Function*>(::dlsym(RTLD_NEXT, name));
}

[[gnu::constructor]] void RefuseAnyNetwork() {
  ifaddrs* interfaces = nullptr;
  bool alone = ::getifaddrs(&interfaces) == 0;
  for (const ifaddrs* each = interfaces; each != nullptr; each = each->ifa_next) {
    if ((each->ifa_flags & (IFF_UP | IFF_LOOPBACK)) == IFF_UP) alone = false;
  }
  ::freeifaddrs(interfaces);
  if (alone) return;
  std::fputs("adbd may run only in a network namespace with nothing but loopback\n", stderr);
  std::_Exit(1);
}

}  // namespace

namespace android::base {

// adbd's properties are the variables of its environment.
std::string GetProperty(const std::string& name, const std::string& fallback) {
  const char* value = std::getenv(name.c_str());  // NOLINT(concurrency-mt-unsafe)
  return value != nullptr ? value : fallback;
}

}  // namespace android::base

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
extern "C" {

// A network namespace does not confine these sockets.
int socket(int domain, int type, int protocol) noexcept {
  if (domain != AF_VSOCK) return Real<int(int, int, int)>("socket")(domain, type, protocol);
  errno = EAFNOSUPPORT;
  return -1;
}

// adbd reads errno even after success, and would close the port.
int listen(int descriptor, int backlog) noexcept {
  const int status = Real<int(int, int)>("listen")(descriptor, backlog);
  if (status == 0) errno = 0;
  return status;
}

// For a user that it knows, adbd replaces HOME, and sets TMPDIR to Android's /data/local/tmp.
passwd* getpwuid(uid_t /*user*/) { return nullptr; }

}  // extern "C"
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

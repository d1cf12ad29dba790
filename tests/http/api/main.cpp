// weir_test_api: a scripted HTTP/1.1 server on loopback, for tests and benchmarks.
//
//   weir_test_api [OPTION VALUE]... >port &
//   await test -s port; API=http://127.0.0.1:$(<port)
//
// It prints its port once it listens, and dies with the process that started it.
//
//   --log FILE        Appends `MILLISECONDS CONNECTION METHOD PATH OUTCOME` as each request arrives
//   --port N          Listens there
//   --quota N         Admits N requests in the second that the first opens, and states that in headers
//   --rate N          Answers 429 beyond N admitted requests in any second
//   --at-once N       Answers 429 beyond N requests at once
//   --retry-after S   Puts this header on those refusals
//   --latency A-B     Takes from A to B milliseconds over each admitted request
//   --flaky N         Gives one 503 to every Nth new path
//
// By default a reply is 200, and its body is the decoded path without the first slash. A path that ends in
// /issues has three pages in GitHub's style, and one that ends in /charges in Stripe's. /people/ID gives
// a person in JSON, and /chat/completions the message that it was sent. The query changes that:
//
//   status=503,200    The outcome of the first, second... request for this path; the last one repeats.
//                     It is a status, or one of these:
//                       drop     closes the connection
//                       cut      closes it in mid-body
//                       stall    falls silent in mid-body
//                       hang     never answers
//                       endless  sends a body that never ends
//                       raw      sends the body with no status line or headers, and closes
//   header=NAME:VALUE Adds a header; can be repeated
//   padding=N         Adds N headers of a kilobyte
//   body=TEXT         The body
//   size=N            A body of N bytes
//   file=PATH         The body is this file
//   drip=MS           Sends the body a byte at a time, MS apart
//   echo              The body is the request as it arrived
//   delay=MS          Waits before answering
//   until=FILE        Waits until the file exists
//   token=FILE        Answers 401 unless the request has the file's first word
//   etag=FILE         That word is the ETag, and a Range is served while If-Range has it. The log then adds
//   `from N` no_expect         Answers `Expect: 100-continue` with 417 only=PATH         The rest of the
//   query is for this path alone

#include <netinet/in.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include <csignal>
#include <cstdint>
#include <iostream>
#include <system_error>
#include <thread>

#include "connection.hpp"
#include "service.hpp"

namespace {

int checked(int returned) {
  if (returned < 0) throw std::system_error(errno, std::generic_category());
  return returned;
}

int listen_and_print_port(std::uint16_t port) {
  const int listener = checked(::socket(AF_INET, SOCK_STREAM, 0));
  const int yes = 1;
  checked(::setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes));
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_port = htons(port);
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  socklen_t size = sizeof address;
  checked(::bind(listener, reinterpret_cast<sockaddr*>(&address), size));
  checked(::listen(listener, SOMAXCONN));
  checked(::getsockname(listener, reinterpret_cast<sockaddr*>(&address), &size));
  std::cout << ntohs(address.sin_port) << '\n' << std::flush;
  return listener;
}

}  // namespace

int main(int argc, char** argv) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  test_api::service api{std::vector<std::string>(argv + 1, argv + argc)};
  const int listener = listen_and_print_port(api.port());
  for (int number = 1;; ++number) {
    std::thread{[&api, number, socket = checked(::accept(listener, nullptr, nullptr))] {
      test_api::connection client{socket, number};
      while (const auto request = client.receive()) {
        if (!api.answer(*request, client)) break;
      }
    }}.detach();
  }
}

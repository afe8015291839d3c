// Stands between netpark and the kernel, and does to each call what the injector draws for it.
//
// It tells no lie that a kernel could not. A short read, or EAGAIN, means that the rest has yet to
// come, so an edge follows. A reset really breaks the connection, at both ends.

#include <dlfcn.h>
#include <fcntl.h>
#include <liburing.h>
#include <poll.h>
#include <pthread.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <initializer_list>
#include <iterator>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <utility>

#include "base/immortal.hpp"
#include "faults/injector.hpp"

// NOLINTBEGIN(readability-identifier-naming): the linker chooses these names.
extern "C" {
decltype(recv) __real_recv;
decltype(recvmsg) __real_recvmsg;
decltype(recvmmsg) __real_recvmmsg;
decltype(send) __real_send;
decltype(sendmsg) __real_sendmsg;
decltype(sendto) __real_sendto;
decltype(sendmmsg) __real_sendmmsg;
decltype(sendfile64) __real_sendfile64;
decltype(splice) __real_splice;
decltype(pread) __real_pread;
decltype(socket) __real_socket;
decltype(accept4) __real_accept4;
decltype(connect) __real_connect;
decltype(pipe2) __real_pipe2;
decltype(eventfd) __real_eventfd;
decltype(epoll_create1) __real_epoll_create1;
decltype(epoll_ctl) __real_epoll_ctl;
decltype(epoll_wait) __real_epoll_wait;
decltype(syscall) __real_syscall;
int __real_poll(pollfd* sockets, nfds_t count, int timeout);
decltype(io_uring_queue_init) __real_io_uring_queue_init;
decltype(io_uring_submit) __real_io_uring_submit;
/// A sanitizer's, if one is linked in.
[[gnu::weak]] decltype(pthread_create) __interceptor_pthread_create;
}
// NOLINTEND(readability-identifier-naming)

namespace netpark::faults {
namespace {

using Effect = Fault::Effect;

/// What each epoll instance watches. A closed socket stays, as its late events may.
class Watches {
 public:
  int control(int epoll, int action, int socket, epoll_event* event) {
    const std::scoped_lock lock(mutex_);
    if (__real_epoll_ctl(epoll, action, socket, event) != 0) return -1;
    if (action == EPOLL_CTL_DEL) {
      by_socket_.erase(socket);
    } else {
      by_socket_[socket] = {epoll, *event};
    }
    return 0;
  }

  void forget_instance(int epoll) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(by_socket_, [epoll](const auto& each) { return each.second.epoll == epoll; });
  }

  /// Modifying a watch makes the kernel report the socket again, if it is ready.
  void repeat_edge(int socket) {
    const std::scoped_lock lock(mutex_);
    const auto found = by_socket_.find(socket);
    if (found == by_socket_.end()) return;
    // Unseen by ThreadSanitizer, since the instance may have been closed.
    __real_syscall(SYS_epoll_ctl, found->second.epoll, EPOLL_CTL_MOD, socket, &found->second.event);
  }

  std::optional<epoll_event> invent_event(int epoll, std::uint64_t dice) {
    const std::scoped_lock lock(mutex_);
    if (by_socket_.empty()) return std::nullopt;
    Watch watch =
        std::next(by_socket_.begin(), static_cast<long>(dice % by_socket_.size()))->second;
    watch.event.events &= EPOLLIN | EPOLLOUT;
    return watch.epoll == epoll ? std::optional(watch.event) : std::nullopt;
  }

 private:
  struct Watch {
    int epoll;
    epoll_event event;
  };

  std::mutex mutex_;
  std::map<int, Watch> by_socket_;
};

Watches& watches() { return detail::immortal<Watches>(); }

/// Makes the socket's state agree with what its call is about to say.
void stage(const Fault& fault, int socket) {
  if (fault.effect == Effect::shorten || fault.error == EAGAIN) watches().repeat_edge(socket);
  if (fault.error != ECONNRESET) return;
  // This makes TCP send a reset; Unix sockets have none. ThreadSanitizer would take `connect` for
  // the making of a new descriptor.
  const sockaddr nowhere{.sa_family = AF_UNSPEC};
  if (__real_syscall(SYS_connect, socket, &nowhere, sizeof(nowhere)) != 0) {
    ::shutdown(socket, SHUT_RDWR);
  }
}

template <class RealCall>
auto fail_or(const Fault& fault, RealCall real_call) -> decltype(real_call()) {
  if (fault.effect != Effect::fail) return real_call();
  errno = fault.error;
  return -1;
}

/// `real_call` takes the fault, to do only its part.
template <class RealCall>
auto transfer(Call call, std::initializer_list<int> descriptors, RealCall real_call) {
  const Fault fault = draw(call, *descriptors.begin());
  for (const int descriptor : descriptors) stage(fault, descriptor);
  const auto moved = fail_or(fault, [&] { return real_call(fault); });
  if (moved > 0) note_progress();
  return moved;
}

/// Cuts the message's vectors, in place, to the fault's part of their bytes.
void cut(const msghdr& message, const Fault& fault) {
  const std::span vectors(message.msg_iov, message.msg_iovlen);
  std::size_t left = 0;
  for (const iovec& vector : vectors) left += vector.iov_len;
  left = fault.part_of(left);
  for (iovec& vector : vectors) left -= vector.iov_len = std::min(vector.iov_len, left);
}

unsigned part_of(unsigned count, const Fault& fault) {
  return static_cast<unsigned>(fault.part_of(count));
}

template <class RealCall>
int wait_in_epoll(int epoll, epoll_event* events, RealCall real_call) {
  const Fault fault = draw(Call::wait_in_epoll);
  if (fault.effect == Effect::shorten) return 0;
  if (fault.effect != Effect::invent) return fail_or(fault, real_call);
  const std::optional<epoll_event> event = watches().invent_event(epoll, fault.dice);
  if (event) events[0] = *event;
  return event ? 1 : 0;
}

/// Gives the error that the entry is to complete with; it then does nothing in the kernel.
int spoil(io_uring_sqe& entry) {
  const bool receives = entry.opcode == IORING_OP_RECV || entry.opcode == IORING_OP_RECVMSG;
  const Fault fault = draw(receives ? Call::receive : Call::send, entry.fd);
  stage(fault, entry.fd);
  if (fault.effect == Effect::fail) {
    entry = {.opcode = IORING_OP_NOP, .fd = -1, .user_data = entry.user_data};
  } else if (entry.opcode == IORING_OP_RECVMSG || entry.opcode == IORING_OP_SENDMSG) {
    cut(*reinterpret_cast<msghdr*>(entry.addr), fault);  // NOLINT(performance-no-int-to-ptr)
  } else {
    entry.len = part_of(entry.len, fault);
  }
  return fault.error;
}

/// Submits the first `count` of the ring's entries, and leaves the rest for the next call.
int submit_first(io_uring* ring, unsigned count) {
  io_uring_sq& queue = ring->sq;
  const unsigned tail = std::exchange(queue.sqe_tail, queue.sqe_head + count);
  std::map<std::uint64_t, int> errors;
  for (unsigned index = queue.sqe_head; index != queue.sqe_tail; ++index) {
    io_uring_sqe& entry = queue.sqes[index & *queue.kring_mask];
    if (const int error = spoil(entry)) errors[entry.user_data] = error;
  }
  const int submitted = __real_io_uring_submit(ring);
  queue.sqe_tail = tail;

  unsigned head = 0;
  io_uring_cqe* completion = nullptr;
  io_uring_for_each_cqe(ring, head, completion) {
    if (errors.contains(completion->user_data)) completion->res = -errors[completion->user_data];
    if (completion->res > 0) note_progress();
  }
  return submitted;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

ssize_t __wrap_recv(int socket, void* into, size_t size, int flags) {
  return transfer(Call::receive, {socket}, [&](const Fault& fault) {
    return __real_recv(socket, into, fault.part_of(size), flags);
  });
}

ssize_t __wrap_send(int socket, const void* bytes, size_t size, int flags) {
  return transfer(Call::send, {socket}, [&](const Fault& fault) {
    return __real_send(socket, bytes, fault.part_of(size), flags);
  });
}

ssize_t __wrap_recvmsg(int socket, msghdr* message, int flags) {
  return transfer(Call::receive, {socket}, [&](const Fault& fault) {
    cut(*message, fault);
    return __real_recvmsg(socket, message, flags);
  });
}

ssize_t __wrap_sendmsg(int socket, const msghdr* message, int flags) {
  return transfer(Call::send, {socket}, [&](const Fault& fault) {
    cut(*message, fault);
    return __real_sendmsg(socket, message, flags);
  });
}

int __wrap_recvmmsg(int socket, mmsghdr* messages, unsigned count, int flags, timespec* timeout) {
  return transfer(Call::receive_datagrams, {socket}, [&](const Fault& fault) {
    return __real_recvmmsg(socket, messages, part_of(count, fault), flags, timeout);
  });
}

ssize_t __wrap_sendto(int socket, const void* bytes, size_t size, int flags, const sockaddr* to,
                      socklen_t length) {
  return transfer(Call::send_datagrams, {socket}, [&](const Fault& /*fault*/) {
    return __real_sendto(socket, bytes, size, flags, to, length);
  });
}

int __wrap_sendmmsg(int socket, mmsghdr* messages, unsigned count, int flags) {
  return transfer(Call::send_datagrams, {socket}, [&](const Fault& fault) {
    return __real_sendmmsg(socket, messages, part_of(count, fault), flags);
  });
}

ssize_t __wrap_sendfile64(int socket, int file, off64_t* offset, size_t size) {
  return transfer(Call::send_file, {socket}, [&](const Fault& fault) {
    return __real_sendfile64(socket, file, offset, fault.part_of(size));
  });
}

ssize_t __wrap_splice(int from, off64_t* from_offset, int to, off64_t* to_offset, size_t size,
                      unsigned flags) {
  return transfer(Call::splice, {from, to}, [&](const Fault& fault) {
    return __real_splice(from, from_offset, to, to_offset, fault.part_of(size), flags);
  });
}

ssize_t __wrap_pread(int file, void* into, size_t size, off_t offset) {
  // A small file of /proc comes whole. Those state no size.
  if (struct stat status{}; ::fstat(file, &status) == 0 && status.st_size == 0) {
    return __real_pread(file, into, size, offset);
  }
  return transfer(Call::read_file, {file}, [&](const Fault& fault) {
    return __real_pread(file, into, fault.part_of(size), offset);
  });
}

int __wrap_accept4(int listener, sockaddr* remote, socklen_t* size, int flags) {
  return transfer(Call::accept, {listener}, [&](const Fault& /*fault*/) {
    return __real_accept4(listener, remote, size, flags);
  });
}

int __wrap_connect(int socket, const sockaddr* remote, socklen_t size) {
  return fail_or(draw(Call::connect, socket), [&] { return __real_connect(socket, remote, size); });
}

int __wrap_socket(int family, int type, int protocol) {
  return fail_or(draw(Call::open_socket), [&] { return __real_socket(family, type, protocol); });
}

int __wrap_pipe2(int* ends, int flags) {
  return fail_or(draw(Call::open_pipe), [&] { return __real_pipe2(ends, flags); });
}

int __wrap_eventfd(unsigned count, int flags) {
  return fail_or(draw(Call::open_poller), [&] { return __real_eventfd(count, flags); });
}

int __wrap_epoll_create1(int flags) {
  const int epoll = fail_or(draw(Call::open_poller), [&] { return __real_epoll_create1(flags); });
  watches().forget_instance(epoll);  // An earlier one with this number.
  return epoll;
}

int __wrap_epoll_ctl(int epoll, int action, int socket, epoll_event* event) {
  // Only adding takes memory.
  return fail_or(action == EPOLL_CTL_ADD ? draw(Call::watch, socket) : Fault(),
                 [&] { return watches().control(epoll, action, socket, event); });
}

int __wrap_epoll_wait(int epoll, epoll_event* events, int most, int timeout) {
  return wait_in_epoll(epoll, events,
                       [&] { return __real_epoll_wait(epoll, events, most, timeout); });
}

long __wrap_syscall(long number, long first, void* second, long third, long fourth, long fifth,
                    long sixth) {
  const auto real_call = [&] {
    return __real_syscall(number, first, second, third, fourth, fifth, sixth);
  };
  if (number != SYS_epoll_pwait2) return real_call();
  return wait_in_epoll(static_cast<int>(first), static_cast<epoll_event*>(second),
                       [&] { return static_cast<int>(real_call()); });
}

int __wrap_poll(pollfd* sockets, nfds_t count, int timeout) {
  // A glance at one socket neither sleeps nor allocates.
  const Fault fault = count == 1 && timeout == 0 ? Fault() : draw(Call::wait_in_poll);
  if (fault.effect == Effect::none || fault.effect == Effect::fail) {
    return fail_or(fault, [&] { return __real_poll(sockets, count, timeout); });
  }
  for (pollfd& each : std::span(sockets, count)) each.revents = 0;
  if (fault.effect == Effect::shorten) return 0;
  pollfd& chosen = sockets[fault.dice % count];
  chosen.revents = chosen.events;
  return 1;
}

int __wrap_io_uring_queue_init(unsigned entries, io_uring* ring, unsigned flags) {
  const int error = draw(Call::open_ring).error;
  return error != 0 ? -error : __real_io_uring_queue_init(entries, ring, flags);
}

int __wrap_io_uring_submit(io_uring* ring) {
  const Fault fault = draw(Call::ring_submit);
  if (fault.effect == Effect::fail) return -fault.error;
  return submit_first(ring, part_of(ring->sq.sqe_tail - ring->sq.sqe_head, fault));
}

/// Its caller is in the shared C++ library, beyond the linker's reach, so it is interposed.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*start)(void*),
                   void* argument) noexcept {
  if (const int error = draw(Call::start_thread).error) return error;
  auto* real_call = &__interceptor_pthread_create;
  if (real_call == nullptr) {
    real_call = reinterpret_cast<decltype(real_call)>(::dlsym(RTLD_NEXT, "pthread_create"));
  }
  return real_call(thread, attributes, start, argument);
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

}  // namespace netpark::faults

// The floor: a TCP echo server on bare io_uring, with no runtime: floor-echo [READ_BUFFER_BYTES]
//
// One multishot accept, one multishot receive per connection, and one system call per turn.
// Sockets live only in the ring's file table. A reply is sent from the buffer that it arrived in,
// and each connection has one send in the kernel at a time, which keeps order after a short send.
// It needs Linux 6.1, and it has no back-pressure: it is a yardstick, not a server to deploy.

#include <liburing.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <iostream>
#include <string>
#include <system_error>
#include <vector>

#include "../listen.hpp"

namespace {

using peers::check_errno;

constexpr unsigned submission_entries = 4096;
constexpr unsigned completion_entries = 65536;
constexpr unsigned max_connections = 65536;
constexpr unsigned initial_buffers = 64;
constexpr unsigned max_buffers = 32768;
constexpr int buffer_group = 0;

using BufferId = std::uint16_t;
constexpr BufferId no_buffer = max_buffers;

void check_uring(int result, const char* call) {
  if (result < 0) throw std::system_error(-result, std::generic_category(), call);
}

void* map_memory(std::size_t size) {
  void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  check_errno(memory != MAP_FAILED, "mmap");
  madvise(memory, size, MADV_HUGEPAGE);  // Only a hint.
  return memory;
}

/// The buffers that the kernel receives into. It takes them in rotation, so they stay warm only
/// if they are few: start small, and grow when the kernel runs out.
class ProvidedBuffers {
 public:
  explicit ProvidedBuffers(unsigned buffer_size)
      : buffer_size_(buffer_size),
        bytes_(static_cast<char*>(map_memory(std::size_t{buffer_size} * max_buffers))),
        ring_(static_cast<io_uring_buf_ring*>(map_memory(sizeof(io_uring_buf) * max_buffers))) {
    while (count_ < initial_buffers) grow();
  }

  void register_with(io_uring& uring) const {
    io_uring_buf_reg registration{};
    registration.ring_addr = reinterpret_cast<std::uintptr_t>(ring_);
    registration.ring_entries = max_buffers;
    registration.bgid = buffer_group;
    check_uring(io_uring_register_buf_ring(&uring, &registration, 0), "register buffers");
  }

  [[nodiscard]] char* data(BufferId id) const { return bytes_ + (std::size_t{id} * buffer_size_); }

  void provide(BufferId id) {
    io_uring_buf_ring_add(ring_, data(id), buffer_size_, id, max_buffers - 1, 0);
    io_uring_buf_ring_advance(ring_, 1);
  }

  void grow() {
    if (count_ < max_buffers) provide(static_cast<BufferId>(count_++));
  }

 private:
  unsigned buffer_size_;
  unsigned count_ = 0;
  char* bytes_;
  io_uring_buf_ring* ring_;
};

class Server {
 public:
  Server(unsigned buffer_size, unsigned connection_limit)
      : buffers_(buffer_size), connections_(connection_limit) {
    io_uring_params params{};
    params.flags = IORING_SETUP_SINGLE_ISSUER | IORING_SETUP_DEFER_TASKRUN |
                   IORING_SETUP_SUBMIT_ALL | IORING_SETUP_CQSIZE;
    params.cq_entries = completion_entries;
    check_uring(io_uring_queue_init_params(submission_entries, &uring_, &params), "io_uring_setup");
    check_uring(io_uring_register_ring_fd(&uring_), "register the ring");
    check_uring(io_uring_register_files_sparse(&uring_, connection_limit), "register files");
    buffers_.register_with(uring_);
  }

  [[noreturn]] void serve(int listener) {
    accept(static_cast<Slot>(listener));
    for (;;) {
      const int result = io_uring_submit_and_wait(&uring_, 1);
      if (result != -EINTR) check_uring(result, "io_uring_enter");
      unsigned head = 0;
      unsigned seen = 0;
      io_uring_cqe* completion = nullptr;
      io_uring_for_each_cqe(&uring_, head, completion) {
        dispatch(*completion);
        ++seen;
      }
      io_uring_cq_advance(&uring_, seen);
    }
  }

 private:
  /// A socket's index in the ring's file table; for `accept`, the listener's descriptor.
  using Slot = std::uint32_t;
  enum class Operation : std::uint32_t { accept, receive, send, close };

  /// Travels with a request as its 64 bits of user data.
  struct Tag {
    Operation operation;
    Slot slot;
  };

  /// The part of one buffer that is still to be sent, and the buffer after it.
  struct Unsent {
    unsigned begin = 0;
    unsigned end = 0;
    BufferId next = no_buffer;
  };

  struct Connection {
    BufferId first_unsent = no_buffer;
    BufferId last_unsent = no_buffer;
    bool input_ended = false;
  };

  void dispatch(const io_uring_cqe& completion) {
    const auto tag = std::bit_cast<Tag>(completion.user_data);
    switch (tag.operation) {
      case Operation::accept:
        on_accept(tag.slot, completion);
        break;
      case Operation::receive:
        on_receive(tag.slot, completion);
        break;
      case Operation::send:
        on_send(tag.slot, completion.res);
        break;
      case Operation::close:
        check_uring(completion.res, "close");
        break;
    }
  }

  void on_accept(Slot listener, const io_uring_cqe& completion) {
    check_uring(completion.res, "accept");
    const auto slot = static_cast<Slot>(completion.res);
    connections_[slot] = {};
    receive(slot);
    if ((completion.flags & IORING_CQE_F_MORE) == 0) accept(listener);
  }

  void on_receive(Slot slot, const io_uring_cqe& completion) {
    const auto id = static_cast<BufferId>(completion.flags >> IORING_CQE_BUFFER_SHIFT);
    if (completion.res > 0) {
      queue_reply(slot, id, static_cast<unsigned>(completion.res));
      if ((completion.flags & IORING_CQE_F_MORE) == 0) receive(slot);
    } else if (completion.res == -ENOBUFS) {
      buffers_.grow();
      receive(slot);
    } else {
      if ((completion.flags & IORING_CQE_F_BUFFER) != 0) buffers_.provide(id);
      connections_[slot].input_ended = true;
      if (connections_[slot].first_unsent == no_buffer) close(slot);
    }
  }

  void queue_reply(Slot slot, BufferId id, unsigned size) {
    Connection& connection = connections_[slot];
    unsent_[id] = {.begin = 0, .end = size, .next = no_buffer};
    if (connection.first_unsent == no_buffer) {
      connection.first_unsent = id;
      send(slot);
    } else {
      unsent_[connection.last_unsent].next = id;
    }
    connection.last_unsent = id;
  }

  void on_send(Slot slot, int result) {
    Connection& connection = connections_[slot];
    Unsent& unsent = unsent_[connection.first_unsent];
    // A failed send drops its bytes. The receive fails too, and that closes the socket.
    unsent.begin = result < 0 ? unsent.end : unsent.begin + static_cast<unsigned>(result);
    if (unsent.begin == unsent.end) {
      buffers_.provide(connection.first_unsent);
      connection.first_unsent = unsent.next;
    }
    if (connection.first_unsent != no_buffer) {
      send(slot);
    } else if (connection.input_ended) {
      close(slot);
    }
  }

  void accept(Slot listener) {
    io_uring_sqe* request = next_request();
    io_uring_prep_multishot_accept_direct(request, static_cast<int>(listener), nullptr, nullptr, 0);
    finish_request(request, {.operation = Operation::accept, .slot = listener}, 0);
  }

  void receive(Slot slot) {
    io_uring_sqe* request = next_request();
    io_uring_prep_recv_multishot(request, static_cast<int>(slot), nullptr, 0, 0);
    request->buf_group = buffer_group;
    finish_request(request, {.operation = Operation::receive, .slot = slot},
                   IOSQE_FIXED_FILE | IOSQE_BUFFER_SELECT);
  }

  void send(Slot slot) {
    const BufferId id = connections_[slot].first_unsent;
    const Unsent& unsent = unsent_[id];
    io_uring_sqe* request = next_request();
    io_uring_prep_send(request, static_cast<int>(slot), buffers_.data(id) + unsent.begin,
                       unsent.end - unsent.begin, MSG_NOSIGNAL);
    finish_request(request, {.operation = Operation::send, .slot = slot}, IOSQE_FIXED_FILE);
  }

  void close(Slot slot) {
    io_uring_sqe* request = next_request();
    io_uring_prep_close_direct(request, slot);
    finish_request(request, {.operation = Operation::close, .slot = slot}, IOSQE_CQE_SKIP_SUCCESS);
  }

  io_uring_sqe* next_request() {
    if (io_uring_sq_space_left(&uring_) == 0) check_uring(io_uring_submit(&uring_), "submit");
    return io_uring_get_sqe(&uring_);
  }

  static void finish_request(io_uring_sqe* request, Tag tag, unsigned flags) {
    io_uring_sqe_set_data64(request, std::bit_cast<std::uint64_t>(tag));
    io_uring_sqe_set_flags(request, flags);
  }

  io_uring uring_{};
  ProvidedBuffers buffers_;
  std::vector<Connection> connections_;
  std::vector<Unsent> unsent_{max_buffers};
};

unsigned connection_limit() {
  rlimit open_files{};
  check_errno(getrlimit(RLIMIT_NOFILE, &open_files) == 0, "getrlimit");
  return static_cast<unsigned>(std::min<rlim_t>(open_files.rlim_cur, max_connections));
}

}  // namespace

int main(int argc, char** argv) try {
  const auto buffer_size = static_cast<unsigned>(argc > 1 ? std::stoul(argv[1]) : 4096);
  Server server(buffer_size, connection_limit());
  server.serve(peers::listen_and_announce());
} catch (const std::exception& error) {
  std::cerr << "floor-echo: " << error.what() << '\n';
  return 1;
}

#include "gateway/admin_metrics.hpp"

#include <ctime>
#include <ratio>
#include <string>

#include <netpark/runtime/diagnostics.hpp>
#include <netpark/runtime/process.hpp>
#include <netpark/version.hpp>

#include "gateway/exposition.hpp"
#include "gateway/socket_memory.hpp"

namespace netpark::gateway {
namespace {

void expose_state(Exposition& out, Node& node, std::chrono::system_clock::time_point started) {
  out.describe("netpark_build_info", "gauge", "Always 1.");
  out.sample("netpark_build_info", "version", version, 1);
  out.describe("netpark_gateway_start_time_seconds", "gauge", "When it started, in Unix time.");
  out.sample("netpark_gateway_start_time_seconds", started.time_since_epoch());
  out.gauge("netpark_gateway_draining", "1 while it shuts down.", node.is_draining ? 1 : 0);
  out.gauge("netpark_gateway_over_memory_limit", "1 while it is over its memory limit.",
            node.memory.is_over() ? 1 : 0);
  out.gauge("netpark_gateway_broker_up", "1 if a publish can succeed.",
            node.broker->is_up() ? 1 : 0);
}

void expose_hub(Exposition& out, Hub& hub) {
  const Hub::Census census = hub.census();
  out.gauge("netpark_gateway_connections", "Subscribers that are connected.", hub.roster().size());
  out.gauge("netpark_gateway_subscriptions", "Pairs of a subscriber and a topic.",
            census.subscriptions);
  out.gauge("netpark_gateway_topics", "Topics with a subscriber, or a message in the history.",
            census.topics);
  out.gauge("netpark_gateway_history_messages", "Messages in the history.",
            census.history_messages);
  out.gauge("netpark_gateway_history_bytes", "The size of the history.", census.history_bytes);
}

void expose_traffic(Exposition& out, const Metrics& metrics) {
  out.counter("netpark_gateway_admitted_total", "Subscribers that were admitted.",
              metrics.connections.value());
  out.counter("netpark_gateway_published_total", "Messages that this node accepted.",
              metrics.published.value());
  out.counter("netpark_gateway_published_bytes_total", "The payloads of accepted messages.",
              metrics.published_bytes.value());
  out.counter("netpark_gateway_delivered_total", "Live messages that were queued for a subscriber.",
              metrics.delivered.value());
  out.counter("netpark_gateway_replayed_total", "Messages that were queued from the history.",
              metrics.replayed.value());
  out.counter("netpark_gateway_gaps_total", "Gaps that subscribers were told of.",
              metrics.gaps.value());
  out.histogram("netpark_gateway_publish_duration_seconds", "From a whole request to its ids.",
                metrics.publish_time);

  constexpr std::string_view refusals = "netpark_gateway_refusals_total";
  out.describe(refusals, "counter", "Requests and commands that were refused.");
  for (const auto& [status, count] : metrics.refusals) {
    out.sample(refusals, "status", std::to_string(status), count.value());
  }
  constexpr std::string_view dismissals = "netpark_gateway_dismissals_total";
  out.describe(dismissals, "counter", "Subscribers that the gateway closed.");
  for (const auto& [reason, count] : metrics.dismissals) {
    out.sample(dismissals, "reason", reason, count.value());
  }
}

void expose_limits(Exposition& out, const Settings& settings) {
  const Limits& limits = settings.limits;
  out.gauge("netpark_gateway_limit_connections", "The most subscribers at once.",
            limits.connections);
  out.gauge("netpark_gateway_limit_topics_per_connection", "The most topics of one subscriber.",
            limits.topics_per_connection);
  out.gauge("netpark_gateway_limit_message_bytes", "The largest payload.", limits.message_size);
  out.gauge("netpark_gateway_limit_client_rate", "The most messages a second from one client.",
            limits.client_rate);
  out.gauge("netpark_gateway_limit_backlog_bytes", "The most that may wait for one subscriber.",
            limits.backlog);
  out.gauge("netpark_gateway_limit_socket_buffer_bytes",
            "The size of each of a subscriber's buffers in the kernel.", limits.socket_buffer);
  out.gauge("netpark_gateway_limit_memory_bytes", "The most resident memory.", limits.memory);
  out.gauge("netpark_gateway_limit_history_bytes", "The largest size of the history.",
            settings.history.size);
  constexpr std::string_view age = "netpark_gateway_limit_history_age_seconds";
  out.describe(age, "gauge", "How long the history keeps a message.");
  out.sample(age, settings.history.age);
}

void expose_runtime(Exposition& out, const Stats& runtime) {
  out.gauge("netpark_workers", "Workers.", runtime.workers);
  out.gauge("netpark_tasks", "Tasks that are alive.", runtime.tasks);
  out.gauge("netpark_queued_tasks", "Tasks that wait for a worker.", runtime.queued_tasks);
  out.gauge("netpark_timers", "Timers that are set.", runtime.timers);
  out.gauge("netpark_descriptors", "Sockets that a poller knows.", runtime.descriptors);
  out.gauge("netpark_spare_threads", "Threads that can replace a stuck one.",
            runtime.spare_threads);
  out.gauge("netpark_blocking_threads", "Threads of the blocking pool.", runtime.blocking_threads);
  out.gauge("netpark_object_pool_bytes", "Held for frames, tasks and connections.",
            runtime.object_pool_bytes);
  out.gauge("netpark_buffer_pool_bytes", "Held for buffers.", runtime.buffer_pool_bytes);
  out.counter("netpark_tasks_started_total", "Tasks that were started.", runtime.tasks_started);
  out.counter("netpark_steals_total", "Tasks that an idle worker took from a busy one.",
              runtime.steals);
  out.counter("netpark_polls_total", "Polls for events.", runtime.polls);
  out.counter("netpark_batches_total", "Entries to the kernel that made several calls.",
              runtime.batches);
  out.counter("netpark_batched_calls_total", "Calls that were made in batches.",
              runtime.batched_calls);
  out.counter("netpark_take_overs_total", "Times that a stuck thread was replaced.",
              runtime.take_overs);
}

void expose_system(Exposition& out) {
  using CpuTime = std::chrono::duration<std::clock_t, std::ratio<1, CLOCKS_PER_SEC>>;
  out.describe("process_cpu_seconds_total", "counter", "CPU time, the kernel's included.");
  out.sample("process_cpu_seconds_total",
             std::chrono::duration_cast<std::chrono::nanoseconds>(CpuTime(std::clock())));
  out.gauge("process_resident_memory_bytes", "Resident memory.", resident_memory());
  if (const std::optional<SocketMemory> sockets = socket_memory()) {
    out.gauge("netpark_kernel_tcp_memory_bytes", "In the buffers of all the machine's TCP sockets.",
              sockets->used);
    out.gauge("netpark_kernel_tcp_pressure_bytes", "Where the kernel starts to hold sockets back.",
              sockets->pressure);
  }
}

}  // namespace

http::Response report_metrics(Node& node, std::chrono::system_clock::time_point started) {
  Exposition out;
  expose_state(out, node, started);
  expose_hub(out, node.hub);
  expose_traffic(out, node.metrics);
  expose_limits(out, node.settings);
  expose_runtime(out, stats());
  expose_system(out);
  return {200, Exposition::content_type, out.text()};
}

}  // namespace netpark::gateway

"""Tasks, timers, cancellation and coordination, in coroutines, in fibers and on plain threads."""

from . import at_ten_times, beside_go

# Each row runs in all of these ways: (suffix, words, cores, workers).
_WAYS = [
    ("1", "on 1 core", 1, 1),
    ("2", "on 2 cores", 2, 2),
    ("16", "with 16 workers on 2 cores", 2, 16),
]


def _rows(name, title, benchmark=None, ways=_WAYS[:2], step=1000, **arguments):
    return [
        beside_go(
            f"{name}-{suffix}",
            f"{title}, {words}",
            benchmark or name,
            cores=cores,
            step=step,
            workers=workers,
            **arguments,
        )
        for suffix, words, cores, workers in ways
    ]


def _plain(name, title):
    return [
        row
        for via in ("fiber", "thread")
        for row in _rows(f"{via}-{name}", f"{title}, from a {via}", f"plain-{name}", via=via)
    ]


def _with_work(name, title):
    return [
        row
        for steps, time in ((200, "0.3"), (2000, "3"), (50_000, "70"))
        for row in _rows(
            f"{name}-{steps}", f"{title}, {time} µs each", name, _WAYS[1:], step=200, steps=steps
        )
    ]


def _at_once(name, title, count=100_000):
    return [
        at_ten_times(f"{name}-{suffix}", f"{title}, {words}", name, count, cores=cores)
        for suffix, words, cores, _ in _WAYS[:2]
    ]


ROWS = [
    *_rows("yields", "100 tasks yield"),
    *_rows("semaphore", "64 tasks share 8 permits", step=1600),
    *_rows("requests", "Requests with one-shot replies", ways=_WAYS),
    *_rows("wide-select", "Select on 1,000 channels", step=1, ways=_WAYS[:1], channels=1000),
    *_rows("timeouts", "Receive under a timeout"),
    *_rows("select-timeouts", "Select on a channel and a timer"),
    *_rows("sleeps", "10,000 tasks sleep 100 µs", step=10_000, sleepers=10_000, micros=100),
    *_rows("sleep", "One task sleeps 100 µs", "sleeps", _WAYS[:1], 1, sleepers=1, micros=100),
    *_rows("blocking", "A blocking call of 100 µs", "blocking-calls", step=1, callers=1, micros=100),
    *_rows("blocking-100", "100 such at once", "blocking-calls", step=100, callers=100, micros=100),
    *_with_work("limited-group", "Tasks, 16 at a time"),
    *_with_work("worker-pool", "Jobs through channels"),
    *_with_work("busy-mutex", "Work between holds of a mutex"),
    *_plain("call", "Start and join a task"),
    *_plain("rendezvous", "Rendezvous round trip"),
    *_plain("feed", "Send to a task"),
    *_plain("mutex", "A mutex shared by 8"),
    *_rows("spawn-fiber", "Start and join a fiber", "spawn-fibers", batch=1),
    *_rows("spawn-fibers", "Start 1,000 fibers, then join them", batch=1000),
    *_at_once("expire-all", "A million timers fire"),
    *_at_once("cancel-all", "Cancel a million sleeping tasks"),
    *_at_once("release-all", "A million tasks start, and wait for an event"),
    *_at_once("hold-fibers", "200,000 fibers start, and wait for an event", 20_000),
    at_ten_times("dump", "List 200,000 tasks", "dump", 20_000),
]

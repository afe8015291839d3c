"""Measurements of a microbenchmark program."""

from . import counters, fixtures, processes
from .metrics import Metric

# The programs divide a count among tasks and batches, and every such divisor divides this.
COUNT_STEP = 1000
FEW_TASKS = 1000
MANY_TASKS = 1_000_000

_sufficient_counts = {}


def _run(program, settings, benchmark, count):
    """Gives the nanoseconds that it took, and by how many bytes its resident memory grew at most."""
    named = program.named_arguments.items()
    words = [f"{name}={fixtures.resolve(value, settings.build_dir)}" for name, value in named]
    with processes.running(program, settings.build_dir, benchmark, count, *words) as process:
        elapsed, growth = map(int, processes.first_line(process).split())
    return elapsed, growth


def time_per_operation(program, settings, benchmark, step=COUNT_STEP):
    """Raises the count until one run is long enough to hide the cost of warming up."""
    long_enough = settings.seconds * 1e9 / 5
    key = (repr(program), benchmark)
    count = _sufficient_counts.get(key, step)
    while True:
        elapsed, _ = _run(program, settings, benchmark, count)
        if elapsed >= long_enough:
            _sufficient_counts[key] = count
            return {Metric.TIME: elapsed / count}
        growth = min(100, 1.3 * long_enough / elapsed)
        count = step * (int(count * growth) // step + 1)


def cost_at_once(program, settings, benchmark):
    """For a benchmark whose count is the number of things that it holds at once."""
    count = program.named_arguments["count"]
    elapsed, growth = _run(program, settings, benchmark, count)
    return {Metric.TIME: elapsed / count, Metric.BYTES: growth / count}


def sleeping_task_memory(program, settings):
    def memory_with(tasks):
        with processes.running(program, settings.build_dir, "sleepers", tasks) as process:
            processes.first_line(process)
            return counters.memory_bytes(process.pid)

    growth = memory_with(MANY_TASKS) - memory_with(FEW_TASKS)
    return {Metric.BYTES: growth / (MANY_TASKS - FEW_TASKS)}

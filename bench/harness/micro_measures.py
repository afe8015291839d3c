"""Measurements of a microbenchmark program."""

from . import counters, processes
from .metrics import Metric

# The programs divide a count among tasks and batches, and every such divisor divides this.
COUNT_STEP = 1000
FEW_TASKS = 1000
MANY_TASKS = 1_000_000


def time_per_operation(program, settings, benchmark):
    """Raises the count until one run is long enough to hide the cost of warming up."""
    long_enough = settings.seconds * 1e9 / 5
    count = COUNT_STEP
    while True:
        with processes.running(program, settings.build_dir, benchmark, count) as process:
            elapsed = int(processes.first_line(process))
        if elapsed >= long_enough:
            return {Metric.TIME: elapsed / count}
        growth = min(100, 1.3 * long_enough / elapsed)
        count = COUNT_STEP * (int(count * growth) // COUNT_STEP + 1)


def sleeping_task_memory(program, settings):
    def memory_with(tasks):
        with processes.running(program, settings.build_dir, "sleepers", tasks) as process:
            processes.first_line(process)
            return counters.memory_bytes(process.pid)

    growth = memory_with(MANY_TASKS) - memory_with(FEW_TASKS)
    return {Metric.BYTES: growth / (MANY_TASKS - FEW_TASKS)}

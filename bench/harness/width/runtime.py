"""Tasks, timers, cancellation and coordination."""

from . import at_ten_times, beside_go

ROWS = [
    beside_go("deadline-2core", "Move a read deadline, on 2 cores", "deadline", cores=2),
]

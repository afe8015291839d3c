"""Adds the command `netpark-tasks` to gdb. It prints what `netpark::dump_tasks()` would.

    gdb -batch -x netpark.py -ex netpark-tasks PROGRAM CORE
    gdb -batch -x netpark.py -ex netpark-tasks -p PID

It only reads memory. The types come from src/runtime/scheduler.cpp, which every build compiles with
debug information, and the output follows src/runtime/diagnostics.cpp.
"""

import contextlib
import functools
import time
from collections import defaultdict
from dataclasses import dataclass

import gdb

DETAIL = "netpark::detail::"
# `immortal<Registry>()::instance`, which gdb cannot find by that name once the function is inlined.
REGISTRY_SYMBOL = "_ZZN7netpark6detail8immortalINS0_12_GLOBAL__N_18RegistryEEERT_vE8instance"

NOWHERE = ":0"

MILLISECOND = 10**6
SECOND = 10**9
MINUTE = 60 * SECOND


# Memory. A gdb.Value of a polymorphic object would warn about each derived class that has no debug
# information, so objects are plain addresses here.


def offset_in(struct, name):
    """Of a member or a base class, wherever it is declared. None if there is no such."""
    for field in struct.strip_typedefs().fields():
        if field.name == name:
            return field.bitpos // 8
        if field.is_base_class or not field.name:
            inner = offset_in(field.type, name)
            if inner is not None:
                return field.bitpos // 8 + inner
    return None


@functools.cache
def offset_of(type_name, member):
    offset = offset_in(gdb.lookup_type(type_name), member)
    if offset is None:
        raise gdb.GdbError(f"{type_name} has no {member}: this script is of another netpark.")
    return offset


@functools.cache
def pointer_to(type_name):
    return gdb.parse_and_eval(f"({type_name}*)0").type


def read(address, type_name):
    """Also sees through atomics, smart pointers and time points, which begin with their content."""
    return gdb.Value(address).cast(pointer_to(type_name)).dereference()


def read_pointer(address, index=0):
    return int(read(address + index * pointer_to("void").sizeof, "void*"))


def read_nanoseconds(address):
    return int(read(address, "long long"))


@dataclass(frozen=True)
class Object:
    type_name: str
    address: int

    def __getitem__(self, member):
        """The member's address."""
        return self.address + offset_of(DETAIL + self.type_name, member)


def pointers_in_vector(vector):
    slots = range(read_pointer(vector, 0), read_pointer(vector, 1), pointer_to("void").sizeof)
    return [read_pointer(slot) for slot in slots]


def items_in_list(intrusive_list, type_name):
    """Takes no lock, so it also ends on a list that a stopped thread has half changed."""
    node_type = f"ListNode<{DETAIL}{type_name}>"
    seen = set()
    node = read_pointer(intrusive_list)
    while node and node not in seen:
        seen.add(node)
        yield Object(type_name, node - offset_of(DETAIL + type_name, DETAIL + node_type))
        node = read_pointer(Object(node_type, node)["next_"])


@functools.cache
def source_location(record):
    """The function, and file:line, from the record that a std::source_location points to."""
    if not record:
        return "", NOWHERE
    size = pointer_to("void").sizeof
    file, function = (read(record + at, "char*").string("utf-8", "replace") for at in (0, size))
    return function, f"{file}:{int(read(record + 2 * size, 'unsigned'))}"


# The runtime.


def schedulers():
    try:
        registry = int(gdb.parse_and_eval(f"*(void**)&'{REGISTRY_SYMBOL}'"))
        schedulers_list = Object("(anonymous namespace)::Registry", registry)["schedulers"]
    except gdb.error as error:
        raise gdb.GdbError(f"This program has no netpark, or was stripped: {error}") from None
    return items_in_list(schedulers_list, "Scheduler") if registry else []


def homes_of(scheduler):
    workers = (Object("Worker", worker) for worker in pointers_in_vector(scheduler["workers_"]))
    return [Object("Home", read_pointer(worker["home_"])) for worker in workers]


def time_of(scheduler):
    if read(scheduler["options_"] + offset_of("netpark::RuntimeOptions", "virtual_clock"), "bool"):
        return read_nanoseconds(scheduler["virtual_now_"])
    if gdb.selected_inferior().connection.type == "native":
        return time.monotonic_ns()
    # A core file does not record the clock, so take the last that a worker saw of it.
    return max(read_nanoseconds(home["recent_time_"]) for home in homes_of(scheduler))


def operation_of(task):
    wait = Object("Wait", read_pointer(task["wait"]))
    if not wait.address:
        return None
    # gcore gives up on a mapping at its first guard page, so a fiber's stack may be missing, or
    # zeros. A real object begins with a pointer to its virtual functions.
    with contextlib.suppress(gdb.MemoryError):
        if read_pointer(wait.address):
            return str(read(wait["kind_"], DETAIL + "WaitKind")).rpartition("::")[2]
    return "an unknown operation"


def take_census():
    """How long each task has waited, by its function, where it started and what it waits for."""
    groups = defaultdict(list)
    for scheduler in schedulers():
        now = time_of(scheduler)
        for home in homes_of(scheduler):
            for task in items_in_list(home["residents_"], "TaskRecord"):
                origin = Object("Origin", task["origin"])
                function = source_location(read_pointer(origin["function"]))
                _, started_at = source_location(read_pointer(origin["started_at"]))
                operation = operation_of(task)
                waited = max(now - read_nanoseconds(task["waiting_since"]), 0) if operation else 0
                groups[function, started_at, operation].append(waited)
    return groups


# The dump.


def describe_duration(span):
    if span < 10 * SECOND:
        return f"{span // MILLISECOND} ms"
    if span < 10 * MINUTE:
        return f"{span // SECOND} s"
    return f"{span // MINUTE} min"


def describe_count(count):
    return f"{count} task" if count == 1 else f"{count} tasks"


def describe_state(operation, waits):
    if not operation:
        return "running or ready to run"
    shortest, longest = describe_duration(min(waits)), describe_duration(max(waits))
    span = shortest if shortest == longest else f"{shortest} to {longest}"
    return f"waiting in {operation} for {span}"


def describe_origin(function, started_at):
    text = " at ".join(function)
    return text if started_at == NOWHERE else f"{text}, started at {started_at}"


class TasksCommand(gdb.Command):
    """Print every netpark task, grouped by where it started and what it waits for."""

    def __init__(self):
        super().__init__("netpark-tasks", gdb.COMMAND_STATUS)

    def invoke(self, argument, from_tty):
        if not gdb.selected_inferior().pid:
            raise gdb.GdbError("netpark-tasks needs a process or a core file.")
        for cached in (offset_of, pointer_to, source_location):
            cached.cache_clear()  # It may be another program than last time.
        # Types are looked up in the language of the current frame, which is often C.
        with gdb.with_parameter("language", "c++"):
            groups = take_census()
            print(f"{describe_count(sum(map(len, groups.values())))} in all")
            largest_first = sorted(groups.items(), key=lambda group: -len(group[1]))
            for (function, started_at, operation), waits in largest_first:
                print(describe_count(len(waits)), describe_state(operation, waits))
                print("   ", describe_origin(function, started_at))


TasksCommand()

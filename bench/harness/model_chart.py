"""Draws the models' rows as one chart: a panel for each metric and each share of active ones."""

from . import chart
from .metrics import Metric, format_figure
from .model_rows import ACTIVE_PERCENTS, CONNECTIONS, ModelsRow

PANELS = {
    Metric.CPU: "CPU, µs\na message",
    Metric.P99: "P99, ms",
    Metric.SYSTEM_CALLS: "System calls\na message",
    Metric.MEMORY: "Memory, MB",
    Metric.THREADS: "Threads",
}
TICKS_IN_A_DECADE = {Metric.CPU: (1, 2, 5), Metric.MEMORY: (1, 3)}

# Lines often coincide, and so differ in their hollow markers too.
LINES = {
    "threads": ("a thread per connection", chart.RED, "s"),
    "busy-poll": ("busy polling", "#c77c02", "^"),
    "select": ("select, to its limit", "#c45fb0", "v"),
    "poll": ("poll", "#8f72e0", "D"),
    "epoll-lt": ("epoll, level-triggered", "#2e9e5b", "x"),
    "epoll-et": ("epoll, edge-triggered", "#14a0a8", "+"),
    "netpark": ("batched epoll (netpark)", chart.BLUE, "o"),
}


def _points(finished, name, metric, percent):
    return [
        (row.connections, results.median(name, metric))
        for row, results in finished
        if row.active_percent == percent and results.has(name) and metric in results.metrics()
    ]


def _draw_panel(panel, finished, metric, percent):
    panel.set(xscale="log", yscale="log")
    for name, (label, colour, marker) in LINES.items():
        points = _points(finished, name, metric, percent)
        panel.plot(
            [connections for connections, _ in points],
            [figure for _, figure in points],
            label=label,
            color=colour,
            marker=marker,
            linewidth=2.6 if name == "netpark" else 1.2,
        )
    panel.set_xticks(CONNECTIONS, [f"{count:,}" for count in CONNECTIONS])
    panel.yaxis.get_major_locator().set_params(subs=TICKS_IN_A_DECADE.get(metric), numticks=99)
    panel.yaxis.set_major_formatter(lambda value, _: format_figure(value))
    panel.minorticks_off()


def _draw_figure(figure, finished):
    measured = {metric for _, results in finished for metric in results.metrics()}
    metrics = [metric for metric in PANELS if metric in measured]
    shape = len(metrics), len(ACTIVE_PERCENTS)
    grid = figure.subplots(*shape, sharex=True, sharey="row", squeeze=False)
    for panels, metric in zip(grid, metrics):
        panels[0].set_ylabel(PANELS[metric])
        for panel, percent in zip(panels, ACTIVE_PERCENTS):
            _draw_panel(panel, finished, metric, percent)
    for top, bottom, percent in zip(grid[0], grid[-1], ACTIVE_PERCENTS):
        top.set_title(f"{percent}% of the connections active")
        bottom.set_xlabel("Connections")
    figure.align_ylabels()
    figure.suptitle("Echoing 64 B on one core. Less is better; the scales are logarithmic.")
    lines, labels = grid[0][0].get_legend_handles_labels()
    figure.legend(lines, labels, loc="upper center", bbox_to_anchor=(0.5, 0.965), ncol=4)
    figure.tight_layout(rect=(0, 0, 1, 0.94))


def draw(finished, settings):
    finished = [each for each in finished if isinstance(each[0], ModelsRow) and each[1].rounds]
    if finished:
        path = settings.build_dir / "models.svg"
        chart.save(path, (9, 10.5), lambda figure: _draw_figure(figure, finished))

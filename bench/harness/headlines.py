"""The README's chart: a few rows, each beside Go and beside the best of the other peers."""

from . import chart, gateway_rows, http_rows, rows
from .metrics import Metric

# The name of a row -> what the chart calls it, and which figure it shows.
HEADLINES = {
    "echo": ("TCP echo: CPU", Metric.CPU),
    "idle-memory": ("Idle connection: memory", Metric.BYTES),
    "http": ("HTTP hello: CPU", Metric.CPU),
    "ws": ("WebSocket echo: CPU", Metric.CPU),
    "ws-32": ("The same, pipelined: CPU", Metric.CPU),
    "ws-memory": ("Idle WebSocket: memory", Metric.BYTES),
    "gateway-fan-out": ("Gateway fan-out: CPU", Metric.CPU),
    "gateway-topic-each": ("Gateway subscriber: memory", Metric.BYTES),
    "spawn-1core": ("Start and join a task: time", Metric.TIME),
    "rendezvous-1core": ("Channel round trip: time", Metric.TIME),
    "stuck-spin": ("Beside handlers that spin: P99", Metric.P99),
    "stuck-block": ("Beside handlers that block: P99", Metric.P99),
}
IN_GO = {"go": "Go", "nethttp": "net/http", "gorilla": "gorilla"}
OTHERS = {
    "tokio": "Tokio",
    "asio": "Asio",
    "beast": "Beast",
    "bun": "Bun",
    "uwebsockets": "uWebSockets",
    "fasthttp": "fasthttp",
    "nchan": "Nchan",
}

_BY_NAME = {row.name: row for row in rows.ROWS + http_rows.ROWS + gateway_rows.ROWS}
ROWS = [_BY_NAME[name] for name in HEADLINES]


def _beside_best(results, metric, peers):
    """How many times better netpark is than the best of `peers`, and that one's name."""
    measured = [name for name in peers if results.has("netpark", name)]
    ratios = [(results.ratio(name, "netpark", metric), peers[name]) for name in measured]
    return min(ratios, default=None)


def _draw_panel(panel, title, comparisons):
    for place, comparison in enumerate(comparisons):
        if comparison is None:
            continue
        ratio, peer = comparison
        panel.barh(place, ratio - 1, left=1, color=chart.BLUE if ratio >= 1 else chart.RED)
        digits = 2 if ratio < 2 else 1 if ratio < 10 else 0
        panel.text(1.08 * max(ratio, 1), place, f"{ratio:.{digits}f}x {peer}", va="center")
    panel.set(title=title, xscale="log", xlim=(0.25, 200))
    panel.set_xticks([1 / 3, 1, 3, 10, 30], ["0.33x", "1x", "3x", "10x", "30x"])
    panel.axvline(1, color=chart.INK, linewidth=1)
    panel.minorticks_off()
    panel.grid(False)


def _draw_figure(figure, finished):
    panels = figure.subplots(1, 2, sharey=True)
    for panel, title, peers in zip(panels, ("Go", "the best other peer"), (IN_GO, OTHERS)):
        comparisons = [
            _beside_best(results, HEADLINES[row.name][1], peers) for row, results in finished
        ]
        _draw_panel(panel, f"Times better than {title}", comparisons)
    panels[0].set_yticks(range(len(finished)), [HEADLINES[row.name][0] for row, _ in finished])
    panels[0].invert_yaxis()
    figure.tight_layout()


def draw(finished, settings):
    path = settings.build_dir / "headlines.svg"
    chart.save(path, (9.5, 4.4), lambda figure: _draw_figure(figure, finished))

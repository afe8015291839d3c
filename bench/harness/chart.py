"""What the charts share."""

# There is no background, so every colour is a middle tone that shows on white and on black.
INK = "#737d8a"
BLUE = "#2f81f7"
RED = "#d9534f"
STYLE = {
    "font.size": 10,
    "svg.hashsalt": "netpark",  # The same figures give the same file.
    "axes.grid": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.alpha": 0.25,
    "legend.frameon": False,
    "lines.markerfacecolor": "none",
    **dict.fromkeys(("text.color", "axes.labelcolor", "axes.edgecolor", "grid.color"), INK),
    **dict.fromkeys(("xtick.color", "ytick.color"), INK),
}


def save(path, size, fill):
    """Calls `fill` with an empty figure of `size` inches, and writes that as SVG."""
    try:
        from matplotlib import rc_context
        from matplotlib.figure import Figure
    except ImportError:
        print("\nskipped the chart: this Python has no matplotlib")
        return
    with rc_context(STYLE):
        figure = Figure(figsize=size)
        fill(figure)
        figure.savefig(path, transparent=True, metadata={"Date": None})
    print(f"\nThe chart is {path}")

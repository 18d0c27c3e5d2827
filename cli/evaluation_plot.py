"""The plot of `fooled evaluate`: for each network, the band in which its true accuracy lies."""

import io
from itertools import cycle
from pathlib import Path

from fooled.cli.evaluation_report import Json, called
from fooled.cli.output import printable
from fooled.core.extras import needs_extra
from fooled.readers.files import write_atomically

with needs_extra("plot"):
    from matplotlib.figure import Figure
    from matplotlib.ticker import PercentFormatter

# Okabe and Ito's colours, as on the page. More curves than this could not be told apart.
NETWORKS = {"standard": "#0072b2", "adversarial": "#c24e00", "certified": "#00795a"}
COLOURS = ("#9c4a8c", "#e69f00", "#56b4e9", "#000000", "#888888")
MOST_NETWORKS = len(COLOURS)


def save_plot(summary: Json, path: Path) -> None:
    figure = Figure(figsize=(8, 5), dpi=150, layout="constrained")
    axes, colours = figure.subplots(), cycle(COLOURS)
    shown = summary["networks"][:MOST_NETWORKS]
    lines = []
    for entry in shown:
        colour = NETWORKS.get(entry["network"]) or next(colours)
        points = [point for point in entry["curve"] if point["epsilon"] > 0]
        epsilons = [0, *(point["epsilon"] for point in points)]
        attacked, proved = (
            [entry["clean"]["accuracy"], *(p[kind]["accuracy"] for p in points if p[kind])]
            for kind in ("attacked", "proved")
        )
        lines += axes.plot(epsilons, attacked, "o-", color=colour, markersize=4, clip_on=False)
        if all(point["proved"] for point in points):
            axes.plot(epsilons, proved, "--", color=colour)
            axes.fill_between(epsilons, proved, attacked, color=colour, alpha=0.15, linewidth=0)
    names = [printable(called(entry))[-40:] for entry in shown]
    legend = figure.legend(lines, names, loc="outside lower center", ncols=3, frameon=False)
    for text in legend.get_texts():
        text.set_parse_math(False)
    best = f", the best {len(shown)} networks" if len(shown) < len(summary["networks"]) else ""
    axes.set_title(f"Attacked (solid) and proved (dashed), on {summary['digits']:,} digits{best}")
    axes.set(xlabel="Epsilon", ylabel="Accuracy", xlim=(0, None), ylim=(0, 1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.spines[["top", "right"]].set_visible(False)
    buffer = io.BytesIO()
    figure.savefig(buffer, format=path.suffix[1:].lower())
    write_atomically(path, buffer.getvalue())

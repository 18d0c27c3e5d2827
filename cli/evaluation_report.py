"""The results of `fooled evaluate`. The JSON is made first; the tables and the CSV show it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any

from fooled.batch.evaluating import Accuracy, Evaluation, clearly_ahead, ranks
from fooled.cli.output import print_table, say
from fooled.readers.networks import Reading
from fooled.readers.networks.plausibility import MAY_BE_MISREAD

Json = dict[str, Any]

KINDS = ("clean", "attacked", "proved")
CSV_HEADER = [
    *("rank", "network", "shape", "digits", "epsilon"),
    *(f"{kind}{end}" for kind in KINDS for end in ("", "_low", "_high")),
    *("notes", "error"),
]


def entries(
    results: Mapping[str, Evaluation],
    readings: Mapping[str, Reading],
    epsilons: list[float],
    rank_at: float,
    rank_by: str,
) -> list[Json]:
    """One for each network, best first."""
    row = epsilons.index(rank_at)
    ranking = ranks(results, row, rank_by)
    judged = {name: getattr(results[name], rank_by)[row] for name in ranking}
    ahead = {
        first: clearly_ahead(judged[first], judged[after]) for first, after in pairwise(judged)
    }
    return [
        {
            "network": name,
            "rank": rank,
            "clearly_ahead_of_next": ahead.get(name),
            "shape": readings[name].network.shape,
            "notes": readings[name].notes,
            "clean": Accuracy.of(results[name].clean)._asdict(),
            "curve": [
                {
                    "epsilon": epsilon,
                    "attacked": Accuracy.of(results[name].attacked[place])._asdict(),
                    "proved": Accuracy.of(results[name].proved[place])._asdict(),
                }
                for place, epsilon in enumerate(epsilons)
            ],
        }
        for name, rank in ranking.items()
    ]


def print_summary(summary: Json) -> None:
    networks = summary["networks"]
    for entry in networks:
        say(f"{entry['network']} ({_shape(entry)}): clean {_range(entry['clean'])}")
        rows = [
            [f"{point['epsilon']:.4g}", _range(point["attacked"]), _range(point["proved"])]
            for point in entry["curve"]
        ]
        print_table(["Epsilon", "Attacked", "Proved"], rows, right=["Attacked", "Proved"])
        say()
    if networks and len(networks) + len(summary["failed"]) > 1:
        _print_ranking(summary)
    concerned = defaultdict(list)
    for entry in networks:
        for sentence in entry["notes"]:
            concerned[sentence].append(entry["network"])
    for sentence, names in concerned.items():
        say(f"{', '.join(names)}: {sentence}")
    if networks:
        say(
            f"Accuracy on {summary['digits']:,} digits, with 95% confidence intervals.\n"
            "On these digits, the true robust accuracy lies between Proved and Attacked."
        )


def csv_rows(summary: Json) -> Iterator[list[object]]:
    for entry in summary["networks"]:
        # With dashes between them, a spreadsheet would take some shapes for dates.
        about = [entry["rank"], entry["network"], _shape(entry, " > "), summary["digits"]]
        for point in entry["curve"]:
            figures = [round(n, 6) for kind in KINDS for n in (entry | point)[kind].values()]
            yield [*about, point["epsilon"], *figures, " ".join(entry["notes"]), None]
    for failure in summary["failed"]:
        yield [None, failure["network"], *[None] * (len(CSV_HEADER) - 3), failure["error"]]


def _print_ranking(summary: Json) -> None:
    say(f"Ranking by {summary['rank_by']} accuracy at epsilon {summary['rank_at']:.4g}")
    rows = []
    for entry in summary["networks"]:
        (point,) = (point for point in entry["curve"] if point["epsilon"] == summary["rank_at"])
        figures = [f"{(entry | point)[kind]['accuracy']:.1%}" for kind in KINDS]
        lead = {True: "clear", False: "within chance", None: ""}[entry["clearly_ahead_of_next"]]
        if any(sentence.startswith(MAY_BE_MISREAD) for sentence in entry["notes"]):
            lead = "may be misread"
        rows.append([entry["rank"], entry["network"], *figures, lead])
    rows += [["", failure["network"], "", "", "", "not evaluated"] for failure in summary["failed"]]
    titles = [kind.title() for kind in KINDS]
    print_table(["Rank", "Network", *titles, "Lead"], rows, right=["Rank", *titles])
    say()


def _shape(entry: Json, between: str = "-") -> str:
    return between.join(map(str, entry["shape"]))


def _range(figure: Json) -> str:
    return f"{figure['accuracy']:.1%} ({100 * figure['low']:.1f} to {100 * figure['high']:.1f})"

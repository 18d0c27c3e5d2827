"""The results of `fooled evaluate`. The JSON is made first; the tables and the CSV show it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any

from fooled.batch.evaluating import Accuracy, Evaluation, clearly_ahead
from fooled.cli.output import print_table, say
from fooled.course.course_file import Contest
from fooled.course.gradebooks import Student
from fooled.readers.networks import Reading
from fooled.readers.networks.plausibility import MAY_BE_MISREAD

Json = dict[str, Any]

KINDS = ("clean", "attacked", "proved")
FIGURES = [f"{kind}{end}" for kind in KINDS for end in ("", "_low", "_high")]
CSV_HEADER = ["rank", "network", "shape", "digits", "epsilon", *FIGURES, "notes", "error"]
CONTEST_HEADER = ["student", "id", "late", "score"]


def entries(
    ranking: Mapping[str, int],
    results: Mapping[str, Evaluation],
    readings: Mapping[str, Reading],
    epsilons: list[float],
    rank_at: float,
    rank_by: str,
) -> list[Json]:
    """One for each network, best first."""
    judged = {name: getattr(results[name], rank_by)[epsilons.index(rank_at)] for name in ranking}
    ahead = {
        first: clearly_ahead(judged[first], judged[after])
        for first, after in pairwise(judged)
        if judged[first].sum() >= judged[after].sum()  # or else a contest's rule put it first
    }
    return [
        {"network": name, "rank": rank, "clearly_ahead_of_next": ahead.get(name)}
        | _measured(results[name], readings[name], epsilons)
        for name, rank in ranking.items()
    ]


def _measured(result: Evaluation, reading: Reading, epsilons: list[float]) -> Json:
    network, notes = reading
    if network.unprovable:
        notes = (*notes, f"Nothing can be proved: {network.unprovable}.")
    curve = [
        {
            "epsilon": epsilon,
            "attacked": Accuracy.of(attacked)._asdict(),
            "proved": None if network.unprovable else Accuracy.of(proved)._asdict(),
        }
        for epsilon, attacked, proved in zip(epsilons, result.attacked, result.proved, strict=True)
    ]
    clean = Accuracy.of(result.clean)._asdict()
    return {"shape": network.shape, "notes": notes, "clean": clean, "curve": curve}


def add_contest(
    summary: Json, rule: Contest, scores: Mapping[str, float], owners: Mapping[str, Student]
) -> None:
    summary["contest"] = rule._asdict()
    for entry in summary["networks"]:
        entry["score"] = round(scores[entry["network"]], 6)
    for entry in *summary["networks"], *summary["failed"]:
        student = owners.get(entry["network"])
        entry["student"] = student._asdict() if student else None


def called(entry: Json) -> str:
    student = entry.get("student")
    return f"{student['name']} ({student['id']})" if student else entry["network"]


def print_summary(summary: Json) -> None:
    networks = summary["networks"]
    is_class = any(entry.get("student") for entry in networks)
    for entry in [] if is_class else networks:
        say(f"{entry['network']} ({_shape(entry)}): clean {_range(entry['clean'])}")
        rows = [
            [f"{point['epsilon']:.4g}", _range(point["attacked"]), _range(point["proved"])]
            for point in entry["curve"]
        ]
        print_table(["Epsilon", "Attacked", "Proved"], rows, right=["Attacked", "Proved"])
        say()
    if networks and (len(networks) + len(summary["failed"]) > 1 or "contest" in summary):
        _print_ranking(summary)
    concerned = defaultdict(list)
    for entry in networks:
        for sentence in entry["notes"]:
            concerned[sentence].append(called(entry))
    for sentence, names in concerned.items():
        say(f"{', '.join(names)}: {sentence}")
    if networks:
        say(
            f"Accuracy on {summary['digits']:,} digits"
            f"{'' if is_class else ', with 95% confidence intervals'}.\n"
            "On these digits, the true robust accuracy lies between Proved and Attacked."
        )


def feedback(entry: Json, summary: Json) -> str:
    """For the student who handed in this network."""
    clean, attacked, proved = _ranked_figures(entry, summary)
    figures = (
        f"On {summary['digits']:,} digits: clean {clean}, and at epsilon {summary['rank_at']:.4g} "
        f"attacked {attacked} and proved {proved}."
    )
    return "\n".join([figures, _rule(summary), *entry["notes"]])


def csv_table(summary: Json) -> tuple[list[str], list[list[object]]]:
    header = CSV_HEADER + CONTEST_HEADER * ("contest" in summary)
    return header, [[row.get(title) for title in header] for row in _csv_rows(summary)]


def _csv_rows(summary: Json) -> Iterator[Json]:
    for entry in *summary["networks"], *summary["failed"]:
        student = entry.get("student") or {}
        row = entry | student | {"student": student.get("name")}
        if "error" in entry:
            yield row
            continue
        # With dashes between them, a spreadsheet would take some shapes for dates.
        row |= {"shape": _shape(entry, " > "), "notes": " ".join(entry["notes"])}
        for point in entry["curve"]:
            found = [n for kind in KINDS for n in ((entry | point)[kind] or {}).values()]
            figures = dict(zip(FIGURES, (round(n, 6) for n in found), strict=False))
            yield row | figures | {"digits": summary["digits"], "epsilon": point["epsilon"]}


def _print_ranking(summary: Json) -> None:
    say(f"Ranking by {summary['rank_by']} accuracy at epsilon {summary['rank_at']:.4g}")
    titles = [kind.title() for kind in KINDS] + ["Score"] * ("contest" in summary)
    rows = []
    for entry in summary["networks"]:
        figures = _ranked_figures(entry, summary)
        if "score" in entry:
            figures.append(f"{entry['score']:.1f}")
        lead = {True: "clear", False: "within chance", None: ""}[entry["clearly_ahead_of_next"]]
        if any(sentence.startswith(MAY_BE_MISREAD) for sentence in entry["notes"]):
            lead = "may be misread"
        rows.append([entry["rank"], called(entry), *figures, lead])
    rows += [["", called(one), *[""] * len(titles), "not evaluated"] for one in summary["failed"]]
    print_table(["Rank", "Network", *titles, "Lead"], rows, right=["Rank", *titles])
    say()
    if "contest" in summary:
        say(_rule(summary))


def _rule(summary: Json) -> str:
    rule = summary["contest"]
    floor = f" It is 0 below {rule['least_clean']:g}% clean accuracy." * bool(rule["least_clean"])
    return (
        f"The score rises from 0 at {rule['no_marks_at']:g}% {rule['by']} accuracy "
        f"to 100 at {rule['full_marks_at']:g}%.{floor}"
    )


def _ranked_figures(entry: Json, summary: Json) -> list[str]:
    (point,) = (point for point in entry["curve"] if point["epsilon"] == summary["rank_at"])
    return [_percent((entry | point)[kind]) for kind in KINDS]


def _shape(entry: Json, between: str = "-") -> str:
    return between.join(map(str, entry["shape"]))


def _percent(figure: Json | None) -> str:
    return f"{figure['accuracy']:.1%}" if figure else "n/a"


def _range(figure: Json | None) -> str:
    interval = f" ({100 * figure['low']:.1f} to {100 * figure['high']:.1f})" if figure else ""
    return _percent(figure) + interval

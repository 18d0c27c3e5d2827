"""The exercise notebook runs with the solutions filled in, and its checks catch usual mistakes."""

import ast
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

DOCS = Path(__file__).parents[2] / "docs"
SOLUTIONS = (DOCS / "exercise_solutions.py").read_text()


def filled_in(solutions):
    functions = {
        node.name: ast.unparse(node)
        for node in ast.parse(solutions).body
        if isinstance(node, ast.FunctionDef)
    }
    notebook = nbformat.read(DOCS / "exercise.ipynb", 4)
    for cell in tagged(notebook, "exercise"):
        cell.source = functions.pop(ast.parse(cell.source).body[0].name)
    assert not functions
    return notebook


def tagged(notebook, tag):
    return [cell for cell in notebook.cells if tag in cell.metadata.get("tags", ())]


def test_it_is_handed_out_without_answers():
    notebook = nbformat.read(DOCS / "exercise.ipynb", 4)
    nbformat.validate(notebook)
    exercises = tagged(notebook, "exercise")
    assert len(exercises) == len(tagged(notebook, "check")) == 5
    assert all("raise NotImplementedError" in cell.source for cell in exercises)
    assert not any(cell.get("outputs") for cell in notebook.cells)


def test_it_runs_through_and_the_defence_works(tmp_path):
    notebook = filled_in(SOLUTIONS)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    printed = "".join(output.text for output in tagged(notebook, "check")[-1].outputs)
    rows = (line.replace("%", "").split() for line in printed.splitlines()[1:])
    table = {name: [float(figure) for figure in figures] for name, *figures in rows}
    clean, one_step, all_attacks, proved = table["defended"]
    assert clean > 90
    assert one_step >= all_attacks >= proved
    assert all_attacks > table["plain"][2] + 40


@pytest.mark.parametrize(
    ("right", "wrong", "complaint"),
    [
        ("np.where(truth == 1, -np.inf, scores)", "scores", "nine rivals"),
        ("backward(slope", "backward(-slope", "downhill"),
        ("labels))).clip(0, 1)", "labels)))", "Clip them"),
        ("clip(lowest, highest)", "clip(0, 1)", "left its budget"),
        ("loss_gradient(network, points", "loss_gradient(network, images", "fresh gradient"),
        ("images + epsilon * np", "images + epsilon / 2 * np", "match ours"),
    ],
)
def test_its_checks_name_the_mistake(right, wrong, complaint):
    with pytest.raises((AssertionError, ValueError), match=complaint):
        check_attacks_with(right, wrong)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("points = images", "points = np.random.default_rng(0).uniform(lowest, highest)"),
        ("epsilon / 4", "epsilon / 10"),
        ("epsilon / 4", "epsilon"),
    ],
)
def test_any_valid_pgd_passes(ours, theirs):
    names = check_attacks_with(ours, theirs)
    assert names["yours"][-1] < names["one"][-1]


def check_attacks_with(old, new):
    """Run the notebook as far as the check of PGD, with one change to the solutions."""
    assert old in SOLUTIONS
    notebook, names = filled_in(SOLUTIONS.replace(old, new)), {}
    cells = notebook.cells[: notebook.cells.index(tagged(notebook, "check")[2]) + 1]
    exec("\n".join(cell.source for cell in cells if cell.cell_type == "code"), names)
    return names

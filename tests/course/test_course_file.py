import pytest

from fooled.artifacts.networks import load_network, save_network
from fooled.core import attack
from fooled.core.challenges import Evidence
from fooled.course import load_course
from fooled.course.course_file import Contest
from fooled.course.grading.judging import set_homework

FILE = """
title = "Woche 3 – Täuschung"
chapters = ["proof", "lesson"]
hints = false

[questions]
lesson = "Why **so** much?"
proof = ""

[text]
lesson = '''
Read section 2.
Then begin.'''
inside = "This chapter is left out for now."

[points]
each_explanation = 3
"lesson/flip" = 2.5
"""


@pytest.fixture
def course(tmp_path):
    def load(text):
        (tmp_path / "course.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_course(tmp_path)

    return load


@pytest.mark.parametrize(("newline", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig")])
def test_it_chooses_rewords_and_weighs_the_chapters(course, newline, encoding):
    read = course(FILE.replace("\n", newline).encode(encoding))
    assert (read.title, read.key) == ("Woche 3 – Täuschung",) * 2
    assert [c.question for c in read.chapters.values()] == ["", "Why **so** much?"]
    assert read.chapters["lesson"].text == "Read section 2.\nThen begin."
    assert not any(challenge.hint for challenge in read.challenges.values())
    assert set_homework(read).total == 3 + 3 + 2.5 + 3
    assert set_homework(read, ["proof"]).total == 3


def test_every_key_is_optional(course, tmp_path):
    read, ours = course(""), load_course()
    assert (read.title, read.key) == ("Fooled", tmp_path.name)
    assert [c.hint for c in read.challenges.values()] == [c.hint for c in ours.challenges.values()]
    assert set_homework(read).total == set_homework(ours).total == len(ours.challenges)


def test_an_edit_is_seen_and_the_id_outlasts_the_title(course, tmp_path):
    first = course('id = "w3"\ntitle = "Wek 3"')
    assert load_course(tmp_path / "course.toml") is first
    second = course('id = "w3"\ntitle = "Week 3"')
    assert (second.title, second.key) == ("Week 3", first.key)


def test_a_further_network_counts_in_challenges(course, tmp_path):
    network = load_network("standard").scaled(2)
    save_network(network, tmp_path / "networks/twice.npz")
    read = course("[networks]\ntwice = 'networks\\twice.npz'")
    assert read.files[-1] == tmp_path / "networks/twice.npz"
    assert [*read.material.networks][-1] == "twice"
    fooled = attack(network, *read.material.curve_digits, 0.05, "fgsm").fooled
    assert read.material.accuracy("twice", "fgsm", 0.05) == pytest.approx(100 - 100 * fooled.mean())
    evidence = Evidence("twice", 0.1, digit=0, attack="pgd")
    assert read.challenges["lesson/flip"].met_by(evidence, read.material)
    assert "has none" in read.challenges["proof/overrated"].missing(evidence, read.material)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('titel = "A"', "'titel' is not known in the file. Did you mean 'title'?"),
        ('Title = "A"', "Did you mean 'title'?"),
        ("\ntitle = “A”", "line 2"),
        ("title = 3", "title must be text in quotes"),
        ('title = "Zoë"'.encode("cp1252"), "encoding UTF-8"),
        ('title = "Zoë"'.encode("utf-16"), "encoding UTF-8"),
        ('hints = "no"', "hints must be true or false"),
        ('chapters = "lesson"', "chapters must be a list"),
        ("chapters = []", "chapters is empty"),
        ("chapters = [1]", "Choose from: lesson"),
        ('chapters = ["own_digit"]', "Did you mean 'own-digit'?"),
        ('chapters = ["broken"]', "Did you mean 'broken.py'?"),
        ('chapters = ["../broken.py"]', "is not known in chapters"),
        ('chapters = ["broken.py"]', "broken.py, line 2: NameError"),
        ('chapters = ["empty.py"]', "empty.py must define one Chapter"),
        ('chapters = ["proof", "proof"]', "'proof' twice"),
        ('[question]\nlesson = "A"', "Did you mean 'questions'?"),
        ('[text]\nleson = "A"', "in [text]. Did you mean 'lesson'?"),
        ("[points]\nhints = false", "Move hints above the first heading"),
        ('[points]\n"lesson/flips" = 1', "Did you mean 'lesson/flip'?"),
        ("[points]\nlesson/flip = 1", "a key with a slash"),
        ('[points]\n"hand-in/explanation" = 1', "is not known in [points]"),
        *((f"[points]\neach_challenge = {v}", "from 0 up") for v in ("-1", '"1"', "nan", "true")),
        ('[networks]\nstandard = "a.npz"', "name that is taken"),
        ('[networks]\nmine = "a.onnx"', "`fooled save` writes one"),
        ('[networks]\nmine = "bda.npz"', "Did you mean 'bad.npz'?"),
        ('[networks]\nmine = "bad.npz"', "networks.mine: "),
        ('[contest]\nby = "prove"', "Did you mean 'proved'?"),
        ("[contest]\nleast_clean = 0.9", "must be a percentage"),
        ("[contest]\nno_marks_at = 80\nfull_marks_at = 50", "must be above"),
    ],
)
def test_a_mistake_gets_its_line_or_key_and_the_nearest_name(course, tmp_path, text, message):
    for name, content in {"broken.py": "\nnothing", "empty.py": "", "bad.npz": "?"}.items():
        (tmp_path / name).write_text(content)
    with pytest.raises(ValueError, match=r"course\.toml: ") as raised:
        course(text)
    assert message in str(raised.value)


def test_a_folder_without_a_course_file_is_named(tmp_path):
    with pytest.raises(ValueError, match=r"no course\.toml in .*fooled new"):
        load_course(tmp_path)


@pytest.mark.parametrize(
    ("clean", "robust", "score"), [(90, 10, 0), (90, 35, 0.25), (90, 95, 1), (89.9, 80, 0)]
)
def test_the_contests_rule(course, clean, robust, score):
    contest = course("[contest]\nleast_clean = 90\nno_marks_at = 20\nfull_marks_at = 80").contest
    assert contest.score(clean, robust) == score
    assert Contest().score(clean, robust) == robust / 100

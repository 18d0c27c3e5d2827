from playwright.sync_api import expect
from support.student import SEVEN, ZERO

from fooled.cli.main import main
from fooled.course import load_course
from fooled.course.answers import find_answers
from fooled.dashboard.words import title

NAME = "Zoë =1+1 李"
CHALLENGES = load_course().challenges


def follow(student, link):
    """As Back would, which spares loading the page again."""
    student.page.evaluate(
        "(link) => (history.pushState(null, '', link), dispatchEvent(new Event('popstate')))", link
    )
    return student.wait()


def meet_by_hand(student, answers):
    follow(student, "?chapter=own-digit&network=certified&attack=pgd&epsilon=0.1")
    student.draw_a(0, ZERO)
    student.check(CHALLENGES["own-digit/hold"])
    student.has_met(CHALLENGES["own-digit/hold"])

    student.press("Clear")
    student.choose("Network", "Standard")
    student.draw_a(7, SEVEN)
    student.has_met(CHALLENGES["own-digit/flip"])

    follow(student, answers["own-digit/paint"].link)
    student.draw([[(0.01, 0.25), (0.99, 0.25)]], on=".brush-surface")
    student.has_met(CHALLENGES["own-digit/paint"])


def test_every_worked_answer_is_met_on_the_page_and_holds_in_grading(student, tmp_path, capsys):
    student.open("?chapter=hand-in")
    answers = find_answers(student=NAME)
    student.page.get_by_label("Your name").fill(NAME)
    student.page.get_by_label("What does “open” mean").fill("Nobody knows yet.")
    meet_by_hand(student, answers)
    for key, challenge in CHALLENGES.items():
        if challenge.chapter != "own-digit":
            follow(student, answers[key].link)
            for attack in challenge.compares:
                student.choose("Attack", title(attack))
            if challenge.on_trained:
                student.press("Train")
                run = student.page.get_by_role("row", name=f"of {answers[key].settings['budget']}")
                expect(run).to_be_visible(timeout=120_000)
            student.check(challenge)
            student.has_met(challenge)

    file, marks = tmp_path / "hand-in.json", tmp_path / "marks.csv"
    file.write_bytes(student.download("Download hand-in"))
    assert main(["grade", str(file), "--csv", str(marks)]) == 0
    assert NAME in marks.read_text("utf-8-sig")
    assert "Nobody knows yet." in marks.read_text("utf-8-sig")
    assert f"{len(CHALLENGES)} of {len(CHALLENGES)}" in capsys.readouterr().out


def test_the_ruler_and_find_the_gap_agree(student):
    gap = CHALLENGES["proof/open"]
    student.open("?chapter=proof")
    for link in "adversarial&epsilon=0.175&digit=26", "standard&epsilon=0.055&digit=34":
        follow(student, f"?chapter=proof&network={link}").check(gap)
        expect(student.page.locator(".rulers .chosen > b").last).to_have_text("fooled")
        student.is_told(gap, "not open")
        student.has_met(gap, "To do")


def test_the_table_of_pairs_works_by_keyboard(student):
    student.open("?chapter=choose-the-lie").page.get_by_role("button", name="7 to 3").focus()
    for key in "ArrowUp", "ArrowRight", "Enter":
        student.page.keyboard.press(key)
    expect(student.readout("True digit")).to_have_text("6")
    expect(student.option("Aim at", 4)).to_be_checked()


def test_things_to_try_set_the_view_and_complete_nothing(student):
    student.open().press("Go to epsilon 0.2")
    student.has_address("network=adversarial&attack=fgsm&epsilon=0.2")
    expect(student.page.get_by_role("heading", level=1)).to_be_in_viewport()
    student.sees("0 of 4 complete")


def test_the_search_proves_or_shows_the_image_and_gives_way_to_a_control(static):
    student = static.open("?chapter=proof&network=adversarial&epsilon=0.15")
    verdict = student.page.locator(".rulers .chosen > b").last
    expect(verdict).to_have_text("open")
    student.press("Search the gap")
    student.wait().sees("Proved at 0.150. Cases closed:")
    expect(verdict).to_have_text("proved")
    student.check(CHALLENGES["proof/open"])
    student.has_met(CHALLENGES["proof/open"])

    student.slide(0.19)
    student.wait().press("Search the gap")
    student.sees("Still open:")
    student.slide(0.14)
    student.wait().sees("Search the gap")
    expect(verdict).to_have_text("proved")

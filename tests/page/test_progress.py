import re

from playwright.sync_api import expect
from support.server import served
from support.student import SEVEN

from fooled.course import CHALLENGES

FLIP, STEPS = CHALLENGES["lesson/flip"], CHALLENGES["lesson/steps"]
BLOCK_STORAGE = """Object.defineProperty(window, "localStorage", {
    get() { throw new DOMException("denied", "SecurityError") }})"""


def meet_flip(student):
    student.slide(0.1)
    student.has_met(FLIP)


def meet_steps(student):
    student.slide(0)
    student.choose("Network", "Adversarial")
    student.slide(0.2)
    student.has_met(STEPS)


def test_two_tabs_add_up_and_a_reset_asks_first(new_student):
    first = new_student().open()
    second = new_student(beside=first).open()
    meet_flip(first)
    meet_steps(second)
    first.page.get_by_role("textbox").press_sequentially("It adds up.")
    expect(second.page.get_by_role("textbox")).to_have_value("It adds up.")
    first.has_met(STEPS)
    second.reload().has_met(FLIP)
    expect(second.page.get_by_role("textbox")).to_have_value("It adds up.")

    first.go_to("hand-in").press("Reset progress…")
    first.press("Keep it")
    first.reload().go_to("lesson").has_met(FLIP)
    first.go_to("hand-in").press("Reset progress…")
    first.press("Reset everything")
    second.sees("0 of 4 complete")
    second.reload().sees("0 of 4 complete")
    expect(second.page.get_by_role("textbox")).to_have_value("")


def test_a_hand_in_adds_its_progress_on_another_machine(new_student):
    home, school = new_student().open(), new_student().open()
    meet_flip(home)
    home.go_to("hand-in").press("Download hand-in")
    home.sees("needs the student's name")
    home.page.get_by_label("Your name").fill("<i>Ada</i>")
    file = home.download("Download hand-in")

    meet_steps(school)
    school.go_to("hand-in").upload("Load a hand-in", file[:100])
    school.sees("damaged")
    school.upload("Load a hand-in", file)
    expect(school.page.get_by_label("Your name")).to_have_value("<i>Ada</i>")
    school.wait().reload().go_to("lesson").has_met(FLIP)
    school.has_met(STEPS)


def test_without_storage_the_lab_works_and_says_so(student):
    student.page.add_init_script(BLOCK_STORAGE)
    student.open().sees("your progress is not kept")
    meet_flip(student)


def test_after_a_restart_the_page_comes_back_with_its_view_and_progress(new_student):
    with served() as url:
        student = new_student(url).open("?attack=pgd")
        meet_flip(student)
        student.go_to("own-digit").draw(SEVEN)
        expect(student.option("Your digit really is a", 7)).to_be_checked()
        student.slide(0.25)
        expect(student.page).to_have_url(re.compile("epsilon=0.25"))
    student.sees("The connection to the server is lost")
    with served(port=url.port):
        student.arrive()
        expect(student.slider()).to_have_value("0.25")
        expect(student.page.get_by_role("checkbox", name="Yours")).to_be_checked()
        student.go_to("lesson").has_met(FLIP)
        expect(student.option("Attack", "Ten steps")).to_be_checked()

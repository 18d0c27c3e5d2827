import json
import re
from pathlib import Path
from urllib.parse import urljoin

from playwright.sync_api import expect
from support.server import served_by_panel
from support.student import SEVEN

from fooled.course import load_course

CHALLENGES = load_course().challenges
FLIP, DEFENCE = CHALLENGES["lesson/flip"], CHALLENGES["lesson/defence"]
BLOCK_STORAGE = """Object.defineProperty(window, "localStorage", {
    get() { throw new DOMException("denied", "SecurityError") }})"""


def meet_flip(student):
    student.slide(0.1)
    student.has_met(FLIP)


def meet_defence(student):
    student.choose("Network", "Adversarial")
    student.slide(0.12)
    student.check(DEFENCE)
    student.has_met(DEFENCE)


def test_two_tabs_add_up_and_a_reset_asks_first(new_student):
    first = new_student().open()
    second = new_student(beside=first).open()
    meet_flip(first)
    meet_defence(second)
    first.page.locator("textarea").press_sequentially("It adds up.")
    expect(second.page.locator("textarea")).to_have_value("It adds up.")
    first.has_met(DEFENCE)
    second.reload().has_met(FLIP)
    expect(second.page.locator("textarea")).to_have_value("It adds up.")

    first.go_to("hand-in").press("Reset progress…")
    first.press("Keep it")
    second.has_met(FLIP)
    second.go_to("own-digit").draw_a(7, SEVEN)
    first.press("Reset progress…")
    first.press("Reset everything")
    expect(second.page.locator(".paper path")).to_have_attribute("d", "")
    assert first.page.evaluate("Object.keys(localStorage)") == []
    second.go_to("lesson").sees("0 of 4 complete")
    expect(second.page.locator("textarea")).to_have_value("")


def test_a_hand_in_adds_its_progress_on_another_machine(new_student):
    home, school = new_student().open(), new_student().open()
    meet_flip(home)
    home.go_to("hand-in").press("Download hand-in")
    home.sees("needs the student's name")
    home.page.get_by_label("Your name").fill("<i>Ada</i>")
    home.sees("not downloaded yet")
    file = home.download("Download hand-in")
    expect(home.page.get_by_text("not downloaded yet")).to_have_count(0)

    meet_defence(school)
    school.go_to("hand-in").upload("Load a hand-in", file[:100])
    school.sees("damaged")
    school.upload("Load a hand-in", file)
    expect(school.page.get_by_label("Your name")).to_have_value("<i>Ada</i>")
    school.wait().open().has_met(FLIP)
    school.has_met(DEFENCE)


def test_a_hand_in_with_another_name_is_merged_or_replaces_as_the_student_chooses(new_student):
    ada, grace = new_student().open(), new_student().open()
    for student, name, meet in (ada, "Ada", meet_flip), (grace, "Grace", meet_defence):
        meet(student)
        student.page.locator("textarea").fill(f"{name} says so.")
        student.go_to("hand-in").page.get_by_label("Your name").fill(name)
    file, said = ada.download("Download hand-in"), grace.page.locator("textarea").first
    for answer, name, words, report in [
        ("Cancel", "Grace", "Grace says so.", "Progress stays"),
        ("Merge", "Grace", "Grace says so.\nAda says so.", "Added 1 challenge, which makes 2."),
        ("Replace", "Ada", "Ada says so.", "Added 1 challenge, which makes 1."),
    ]:
        grace.upload("Load a hand-in", file)
        grace.sees("This hand-in is from Ada")
        grace.press(answer)
        expect(grace.page.get_by_text("This hand-in is from Ada")).to_have_count(0)
        grace.sees(report)
        expect(grace.page.get_by_label("Your name")).to_have_value(name)
        expect(said).to_have_value(words)


def test_words_typed_offline_are_kept_and_the_page_says_that_it_is_offline(student):
    page = student.open_over_a_slow_line().page
    page.evaluate("line.cut = true")
    page.locator("textarea").press_sequentially("Typed in a tunnel.")
    expect(page.get_by_role("alert")).to_contain_text("You are offline", timeout=3000)
    expect(student.reload().page.locator("textarea")).to_have_value("Typed in a tunnel.")
    student.go_to("hand-in").page.get_by_label("Your name").fill("Ada")
    assert b"Typed in a tunnel." in student.download("Download hand-in")


def test_every_keystroke_is_kept_when_the_page_is_turned_at_once(student):
    page = student.open_over_a_slow_line(delay=600).page
    page.locator("textarea").press_sequentially("To the last letter")
    student.go_to("hand-in")
    expect(page.locator("textarea").first).to_have_value("To the last letter")
    page.get_by_label("Your name").press_sequentially("Ada")
    file = json.loads(student.download("Download hand-in"))
    assert (file["name"], file["explanations"]) == ("Ada", {"lesson": "To the last letter"})


def test_progress_that_the_first_release_stored_opens(student):
    stored = json.loads((Path(__file__).parent / "samples/storage-1.json").read_text())
    student.page.add_init_script(f"Object.assign(localStorage, {json.dumps(stored)})")
    student.open().sees("4 of 4 complete")
    expect(student.page.locator("textarea")).to_have_value("Sign by sign, it adds up.")
    student.go_to("hand-in").has_met(CHALLENGES["hand-in/personal"])


def test_a_sandboxed_frame_can_keep_or_reset_the_work(student):
    sandbox = "allow-scripts allow-same-origin allow-downloads"
    frame = (
        f'<iframe sandbox="{sandbox}" src="{student.url}?chapter=hand-in" width="1200"></iframe>'
    )
    student.page.route(
        "**/notes", lambda route: route.fulfill(body=frame, content_type="text/html")
    )
    student.page.goto(urljoin(student.url, "notes"))
    lab = student.page.frame_locator("iframe")
    lab.locator("[data-ready]").wait_for(timeout=120_000)
    lab.get_by_label("Your name").fill("Ada")
    for answer, name in ("Keep it", "Ada"), ("Reset everything", ""):
        lab.get_by_role("button", name="Reset progress…").click()
        lab.get_by_role("button", name=answer).click()
        expect(lab.get_by_role("button", name=answer)).to_have_count(0)
        expect(lab.get_by_label("Your name")).to_have_value(name)


def test_without_storage_the_lab_works_and_says_so(student):
    student.page.add_init_script(BLOCK_STORAGE)
    student.open().sees("your progress is not kept")
    meet_flip(student)


def test_after_a_restart_the_page_comes_back_with_its_view_and_progress(new_student):
    with served_by_panel() as url:
        student = new_student(url).open("?attack=pgd")
        meet_flip(student)
        student.go_to("own-digit").draw_a(7, SEVEN)
        student.slide(0.25)
        expect(student.page).to_have_url(re.compile("epsilon=0.25"))
    student.sees("You are offline")
    with served_by_panel(port=url.port):
        student.arrive()
        expect(student.slider()).to_have_value("0.25")
        expect(student.page.get_by_role("checkbox", name="Yours")).to_be_checked()
        student.go_to("lesson").has_met(FLIP)
        expect(student.option("Attack", "Ten steps (PGD)")).to_be_checked()

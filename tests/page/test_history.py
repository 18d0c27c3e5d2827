"""An address gives the same view, however it was reached."""

from playwright.sync_api import expect


def is_at(student, title):
    expect(student.page.get_by_role("heading", level=1)).to_have_text(title)
    expect(student.page).to_have_title(f"{title} · Fooled")


def test_back_to_a_short_link_drops_later_settings_and_forward_brings_them_back(static):
    student = static.open("?chapter=lesson&epsilon=0.1&digit=3").go_to("inside")
    student.choose("Network", "Certified")
    student.slide(4, "Steps")
    student.has_address("chapter=inside&network=certified.*steps=4")
    student.page.go_back()
    is_at(student, "Fool a network")
    expect(student.option("Network", "Standard")).to_be_checked()
    student.page.go_forward()
    is_at(student, "Inside the attack")
    expect(student.option("Network", "Certified")).to_be_checked()
    expect(student.slider("Steps")).to_have_value("4")


def test_two_quick_backs_leave_the_history_whole(student):
    student.open_over_a_slow_line(delay=300).go_to("inside").go_to("proof").go_to("hand-in")
    student.has_address("chapter=hand-in")
    length = student.page.evaluate("history.length")
    student.page.go_back()
    student.page.go_back()
    is_at(student.wait(), "Inside the attack")
    for title in "Proof", "Hand in":
        student.page.go_forward()
        is_at(student, title)
    assert student.page.evaluate("history.length") == length


def test_a_chapter_in_a_new_tab_has_the_settings(student):
    student.open("?chapter=inside&steps=4&step_share=0.5&step=2").slide(0.15)
    expect(student.slider("Step")).to_have_value("2")
    expect(student.slider("Step")).to_have_attribute("max", "4")
    student.press("Play")
    student.has_address("chapter=inside.*step=4")
    link = student.go_to("proof").page.get_by_role("link", name="Inside the attack")
    student.open(link.get_attribute("href"))
    expect(student.slider()).to_have_value("0.15")
    expect(student.slider("Step size")).to_have_value("0.5")

"""By hand: training a defence, splitting a ReLU, and placing a sticker."""

from playwright.sync_api import expect

from fooled.artifacts import load_digits
from fooled.readers.networks import read_npz


def test_a_trained_network_is_downloaded_attacked_and_kept(student):
    student.open("?chapter=train&budget=0.1").press("Train")
    run = student.page.get_by_role("row", name="One step of 0.1")
    expect(run).to_be_visible(timeout=120_000)
    network, (images, labels) = read_npz(student.download("Download it")), load_digits(200)
    expect(run).to_contain_text(f"{(network.answers(images) == labels).sum() / 2:.1f}%")
    student.press("Attack it")
    student.has_address("network=trained")
    student.page.reload()
    expect(student.option("Network", "Trained")).to_be_checked(timeout=120_000)


def test_a_relu_is_split_by_keyboard_and_the_box_is_dragged(student):
    page = student.open("?chapter=bounds&epsilon=0.2").page
    page.get_by_role("button", name="Split A").press("Enter")
    student.sees("in 2 cases")
    expect(page.get_by_role("button", name="Join A")).to_be_focused()
    student.draw([[(0.5, 0.5), (0.2, 0.7)]], on=".grip")
    student.has_address(r"x=0\.2&y=0\.3&splits=A")
    student.sees("No split can help")


def test_a_sticker_is_dragged_and_the_worst_one_found(student):
    student.open("?chapter=beyond&network=certified&change=sticker&size=2&digit=9")
    student.draw([[(0.5, 0.5), (1, 0)]], on=".grip")
    student.has_address("top=0&left=26")
    student.sees_answer("Answer after", 9)
    student.press("Find the worst")
    student.sees("Challenge met: Four pixels")

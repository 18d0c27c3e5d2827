import io

import numpy as np
from playwright.sync_api import expect

from fooled.artifacts import load_digits, load_network
from fooled.artifacts.networks import npz_bytes
from fooled.core import Network, accuracy_curve

UPLOAD = "Upload a .npz"


def trained_on(mean, std):
    """The standard network, as bare weights that expect normalised pixels."""
    (weight, bias), *later = load_network("standard").layers
    layers = [(weight * std, bias + mean * weight.sum(axis=1)), *later]
    file = io.BytesIO()
    np.savez(file, *(array for weight, bias in layers for array in (weight.T, bias)))
    return file.getvalue()


def test_the_boxes_and_the_network_always_agree_and_outlast_a_reload(student):
    student.open("?chapter=own-network&epsilon=0.05")
    student.upload(UPLOAD, b"not a network")
    student.sees("was refused")
    student.upload(UPLOAD, trained_on(0.5, 0.25), "mine.npz")
    student.sees("mine.npz was refused")
    student.page.get_by_label("Activation").select_option("relu")
    student.sees("misread")
    expect(student.option("Network", "Yours")).to_have_count(0)

    student.page.get_by_label("Mean").fill("0.5")
    student.page.keyboard.press("Tab")
    student.type_in("Standard deviation", 0.25)
    student.sees("mine.npz: 784-64-32-10, with mean 0.5 and deviation 0.25")
    student.has_address("network=own")
    student.upload(UPLOAD, b"not a network", "other.npz")
    student.sees("other.npz was refused")
    for _ in range(2):
        student.sees("mean 0.5 and deviation 0.25")
        expect(student.option("Network", "Yours")).to_be_checked()
        ours, _, yours = student.page.locator("tr", has_text="Ten steps").locator("td").all()
        expect(yours).to_have_text(ours.inner_text())
        student.page.reload()
        student.page.locator("[data-ready]").wait_for()

    student.page.get_by_label("It was trained on normalised pixels").uncheck()
    student.sees("misread")
    expect(student.option("Network", "Yours")).to_have_count(0)


def test_a_large_upload_gets_live_curves_beside_ours(student):
    # Wide enough that it has to travel in several parts.
    (first, bias), (second, *rest), last = load_network("adversarial").layers
    noise = np.random.default_rng(0).normal(size=(500, 784))
    wide = (np.vstack([first, noise]), np.pad(bias, (0, 500)))
    network = Network([wide, (np.pad(second, ((0, 0), (0, 500))), *rest), last])
    student.open("?chapter=own-network&epsilon=0.1").upload(UPLOAD, npz_bytes(network))
    student.sees("784-564-32-10")
    (right,) = accuracy_curve(network, *load_digits(200), [0.1], "fgsm")
    cells = student.go_to("lesson").page.locator("tr", has_text="One step (FGSM)").locator("td")
    expect(cells.last).to_have_text(f"{right:.1%}")
    student.sees("Challenges count on the lab’s own networks only.")

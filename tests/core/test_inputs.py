import numpy as np
import pytest
from support.networks import random_network

from fooled.core import accuracy_curve, attack, smallest_budget, square_steps

NETWORK = random_network((784, 8, 10))
IMAGES = np.random.default_rng(0).random((3, 784), np.float32)
GOOD = {"network": NETWORK, "images": IMAGES, "labels": [0, 1, 2], "epsilon": 0.1}


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ({"network": "standard"}, "load_network"),
        ({"network": random_network((784, 1))}, "one output"),
        ({"images": IMAGES * 255}, "Divide 8-bit images by 255"),
        ({"images": IMAGES - 0.5}, r"\[0, 1\]"),
        ({"images": IMAGES * np.nan}, "NaN"),
        ({"images": IMAGES[:, :700]}, "784 pixels"),
        ({"images": IMAGES.T}, "784 pixels"),
        ({"images": "three.png"}, "array of numbers"),
        ({"images": None}, "array of numbers"),
        ({"labels": [0, 1]}, "one label per image"),
        ({"labels": np.eye(10)[:3]}, "one label per image"),
        ({"labels": [0, 1, 10]}, "0 to 9, not 10"),
        ({"labels": [0, 1, -1]}, "0 to 9, not -1"),
        ({"labels": [0, 1, 2.5]}, "not 2.5"),
        ({"labels": [0, 1, np.nan]}, "not nan"),
        ({"labels": ["0", "1", "2"]}, "whole number"),
        *(({"epsilon": e}, "epsilon") for e in (-0.1, np.nan, np.inf, "0.1", None, [0.1], True, 8)),
        ({"epsilon": 1e39, "norm": "l2"}, "epsilon"),
        ({"method": "magic"}, "noise, fgsm, pgd"),
        ({"norm": "l0"}, "sparse"),
        ({"norm": "l2", "method": "sparse"}, "no norm"),
        ({"target": 10}, "target"),
        ({"target": [5, 5]}, "one target per image"),
        ({"seed": -1}, "seed"),
        ({"seed": 0.5}, "seed"),
        ({"steps": 0}, "steps"),
        ({"steps": 2.5}, "steps"),
        ({"step_size": 0}, "step_size"),
        ({"restarts": -1}, "restarts"),
        ({"loss": "hinge"}, "textbook"),
        ({"path": "no"}, "path"),
        ({"stepz": 3}, "no option 'stepz'"),
        ({"stepz": None}, "no option 'stepz'"),
        ({"method": "fgsm", "steps": 3}, "fgsm has no option 'steps'"),
        ({"method": "noise", "path": True}, "no option 'path'"),
        ({"method": "strongest", "loss": "textbook"}, "no option 'loss'"),
        ({"method": "square", "queries": 0}, "queries"),
        ({"source": NETWORK}, "no option 'source'"),
        ({"method": "transfer"}, "source"),
        ({"method": "transfer", "source": random_network((784, 3))}, "differs"),
    ],
)
def test_bad_arguments_name_their_cause(bad, cause):
    with pytest.raises(ValueError, match=cause):
        attack(**GOOD | bad)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("method", ["noise", "pgd", "strongest"])
def test_scores_that_overflow_are_not_judged(method):
    huge = type(NETWORK)((weight * 1e25, bias) for weight, bias in NETWORK.layers)
    with pytest.raises(ValueError, match="overflow"):
        attack(**GOOD | {"network": huge}, method=method)


def test_the_other_entry_points_check_too():
    for epsilons in (0.1, [[0.1]], [0.1, -1], ["a"]):
        with pytest.raises(ValueError, match="epsilon"):
            accuracy_curve(NETWORK, IMAGES, [0, 1, 2], epsilons)
    with pytest.raises(ValueError, match="at least one image"):
        accuracy_curve(NETWORK, IMAGES[:0], [], [0.1])
    with pytest.raises(ValueError, match="no option 'path'"):
        accuracy_curve(NETWORK, IMAGES, [0, 1, 2], [0.1], path=True)
    with pytest.raises(ValueError, match="true class"):
        smallest_budget(NETWORK, IMAGES, [0, 1, 2], target=1)
    with pytest.raises(ValueError, match="every"):
        square_steps(**GOOD, every=0)


@pytest.mark.parametrize(
    "same",
    [
        {"images": IMAGES.tolist()},
        {"images": IMAGES.reshape(3, 1, 28, 28)},
        {"images": np.asfortranarray(IMAGES)},
        {"labels": np.arange(3, dtype=np.uint8)},
        {"labels": [0.0, 1.0, 2.0]},
        {"epsilon": np.float32(0.1)},
        {"norm": np.inf},
        {"norm": "Linf"},
        {"steps": np.int32(10), "step_size": 0.025, "restarts": 0, "path": False, "source": None},
    ],
)
def test_usual_spellings_give_the_same_result(same):
    assert (attack(**GOOD | same).images.reshape(3, 784) == attack(**GOOD).images).all()


@pytest.mark.parametrize("norm", [2, 2.0, "2", "L2"])
def test_spellings_of_l2(norm):
    assert (attack(**GOOD, norm=norm).images == attack(**GOOD, norm="l2").images).all()


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("epsilon", [0, 0.1])
def test_pixels_that_rounding_carried_out_of_range_count_as_black_or_white(dtype, epsilon):
    exact = IMAGES.round().astype(dtype)
    rounded = exact + (2 * exact - 1) * np.resize([1.2e-7, 1e-12], exact.shape).astype(dtype)
    assert rounded.min() < 0 < 1 < rounded.max()
    for method in ("noise", "pgd"):
        ours, theirs = (attack(NETWORK, x, [0, 1, 2], epsilon, method) for x in (rounded, exact))
        assert (ours.images == theirs.images).all()
    with pytest.raises(ValueError, match=r"to 1\.0001"):
        attack(NETWORK, exact * 1.0001, [0, 1, 2], epsilon)

"""The NumPy training loop that students read."""

import numpy as np
import pytest
from support.networks import as_torch, random_network

from fooled.artifacts import load_digits
from fooled.core import accuracy_curve, attack
from fooled.core.training import fgsm_batch, parameter_gradients, training_steps


def trained(*arguments, **options):
    return list(training_steps(*arguments, **options))[-1].network


@pytest.mark.parametrize("shape", [(784, 10), (784, 32, 10), (784, 9, 7, 10)])
def test_the_gradients_are_those_of_autograd(shape):
    torch = pytest.importorskip("torch")
    network, (images, labels) = random_network(shape), load_digits(20)
    twin = as_torch(network).double()
    scores = twin(torch.tensor(images).double())
    torch.nn.functional.cross_entropy(scores, torch.tensor(labels)).backward()
    gradients = parameter_gradients(list(network.layers), images, labels)
    for ours, parameter in zip(gradients, twin.parameters(), strict=True):
        np.testing.assert_allclose(ours, parameter.grad, atol=1e-6)


def test_attacked_batches_buy_robustness_for_a_little_accuracy():
    digits, test = load_digits(split="train"), load_digits(500)
    plain, defended = (
        accuracy_curve(trained(*digits, epsilon), *test, [0, 0.1], "pgd") for epsilon in (0, 0.1)
    )
    assert min(plain[0], defended[0]) > 0.89
    assert plain[1] < 0.25 < 0.6 < defended[1]


def test_the_default_attack_is_fgsm():
    network, (images, labels) = random_network((784, 8, 10)), load_digits(20)
    labels = network.answers(images)
    expected = attack(network, images, labels, 0.1, "fgsm").images
    assert (fgsm_batch(network, images, labels, 0.1) == expected).all()


def test_the_attack_sees_the_present_network_each_digit_and_a_growing_epsilon():
    (images, labels), calls = load_digits(120, "train"), []

    def blank(*arguments):
        calls.append(arguments)
        return np.zeros_like(arguments[1])

    steps = list(training_steps(images, labels, 0.2, blank, epochs=3))
    networks, batches, classes, epsilons = zip(*calls, strict=True)
    assert [step.progress for step in steps] == [number / 9 for number in range(10)]
    assert networks == tuple(step.network for step in steps[:-1])
    seen = np.column_stack([np.vstack(batches[:3]), np.hstack(classes[:3])])
    assert sorted(seen.tolist()) == sorted(np.column_stack([images, labels]).tolist())
    assert epsilons[0] == 0 < epsilons[1] < epsilons[2] < epsilons[3] == epsilons[-1] == 0.2
    # Blank images teach the first layer's weights nothing, so it learnt from the attack's.
    assert (steps[0].network.layers[0].weight == steps[-1].network.layers[0].weight).all()


def test_the_seed_decides_the_run_and_earlier_steps_keep_their_weights():
    digits = load_digits(100, "train")
    first, again, other = (list(training_steps(*digits, 0.1, seed=seed)) for seed in (1, 1, 2))
    weights = [
        step.network.layers[0].weight for step in (first[-1], again[-1], other[-1], first[0])
    ]
    assert [(weight == weights[0]).all() for weight in weights] == [True, True, False, False]


def test_other_images_and_classes():
    images = np.random.default_rng(0).random((500, 2, 3))
    labels = (images[:, 0, 0] > 0.5).astype(int)
    network = trained(images, labels, hidden=(8, 8), classes=2, epochs=20)
    assert network.shape == (6, 8, 8, 2)
    assert np.mean(network.answers(images) == labels) > 0.95


@pytest.mark.parametrize(
    ("count", "options", "cause"),
    [
        (0, {}, "number of digits"),
        (9, {"epsilon": 8}, "epsilon"),
        (9, {"epochs": 0}, "epochs"),
        (9, {"hidden": [0]}, "width"),
        (9, {"seed": -1}, "seed"),
        (9, {"classes": 2}, "label"),
        (9, {"learning_rate": -1}, "learning_rate"),
    ],
)
def test_bad_settings_are_named(count, options, cause):
    with pytest.raises(ValueError, match=cause):
        trained(*load_digits(count), **options)

"""Catching a wrong normalisation, by asking real digits whether another one fits better.

Accuracy alone cannot tell: a network that wants normalised pixels still reads about 95% of raw
ones, while its robustness comes out wrong by tens of points.
"""

import math
from typing import NamedTuple

import numpy as np

from fooled.core import attack
from fooled.core.network import Floats, Integers, Network, Rescaled
from fooled.readers.networks.limits import Refusal
from fooled.readers.networks.normalisation import RAW, Normalisation

Digits = tuple[Floats, Integers]

# Each with the fraction of the loss that it must get below to be believed. Networks trained against
# large attacks do a little better on pixels made brighter, so 0 to 255 has to win by more.
NORMALISATIONS = {
    RAW: 0.85,
    Normalisation(0.1307, 0.3081): 0.85,
    Normalisation(0.5, 0.5): 0.85,
    Normalisation(0, 1 / 255): 0.5,
}
DIGITS_TO_CHECK = 2000
MOST_WORK = 5 * 10**9  # for each reading: a large network is checked on fewer digits
MAY_BE_MISREAD = "The network may be misread"
TWICE = "The pixels would be normalised twice: {}. Leave out the mean and the std."


class Fit(NamedTuple):
    """How well one reading of a network explains the digits."""

    accuracy: float
    losses: Floats

    def __str__(self) -> str:
        return f"{self.accuracy:.1%} right, loss {self.losses.mean():.2f}"

    def beats(self, other: "Fit", fraction: float, standard_errors: float = 3) -> bool:
        # Square roots, so that a few digits with huge losses do not drown the rest.
        gains = np.sqrt(other.losses) - np.sqrt(self.losses)
        beyond_chance = gains.mean() > standard_errors * gains.std() / math.sqrt(len(gains))
        much_lower = self.losses.mean() < fraction * other.losses.mean()
        return bool(self.accuracy > 0.5 and beyond_chance and much_lower)


def doubts(
    network: Network,
    given: Normalisation | None,
    digits: Digits,
    *,
    declares_raw: bool,
    centres_pixels: bool,
) -> list[str]:
    """Sentences on what looks wrong. Raises ValueError if an assumption is clearly wrong.

    A normalisation that was `given` is no assumption, and is only doubted. But where the source
    `declares_raw` pixels, the digits must bear it out. A network that `centres_pixels` itself
    may still want them scaled.
    """
    count = max(100, MOST_WORK // network.multiply_adds)
    tried = [each for each in NORMALISATIONS if not (centres_pixels and each.mean)]
    tried = [RAW] if _clips_pixels(network, digits[0][:8]) else tried
    fits = _fits(network, given or RAW, tried, (digits[0][:count], digits[1][:count]))
    ours = fits.pop(given or RAW)
    if declares_raw and RAW in fits and fits[RAW].losses.mean() < ours.losses.mean():
        raise Refusal(TWICE.format("this network was saved to take raw pixels"))
    others = sorted(fits, key=lambda other: fits[other].losses.mean() / NORMALISATIONS[other])
    clear = [other for other in others if fits[other].beats(ours, NORMALISATIONS[other])]
    likely = [other for other in others if fits[other].beats(ours, NORMALISATIONS[other] + 0.1, 2)]
    if best := next(iter(clear or likely), None):
        finding = (
            f"it fits known digits better with {best} ({fits[best]}) than as read ({ours}). "
            f"If it was trained that way, give mean {best.mean:g} and std {best.std:g}."
        )
        if given is None:
            finding += " If it was trained on raw pixels, give mean 0 and std 1."
        if clear and given is None:
            raise Refusal(f"The network would be misread: {finding}")
        return [f"{MAY_BE_MISREAD}: {finding}"]
    if ours.accuracy < 0.8:
        return [
            f"The network reads only {ours.accuracy:.1%} of known digits right. It is barely "
            "trained, or it is misread, and then no figure about it can be trusted."
        ]
    return []


@np.errstate(all="ignore")
def _clips_pixels(network: Network, images: Floats) -> bool:
    """Such a network was made for [0, 1]. Normalising merely thickens the strokes that it sees."""
    values = 4 * images - 1
    return np.array_equal(network.scores(values), network.scores(values.clip(0, 1)))


@np.errstate(all="ignore")  # a wrong reading may overflow, and then fits badly
def _fits(
    network: Network, chosen: Normalisation, others: list[Normalisation], digits: Digits
) -> dict[Normalisation, Fit]:
    def under_attack(normalisation: Normalisation) -> Fit:
        mean, std = normalisation.by_pixel(network.image_shape)
        images = attack(Rescaled(network, mean, std), *digits, 0.1, "fgsm").images
        return _fit(network, normalisation, (images, digits[1]))

    fits = {each: _fit(network, each, digits) for each in dict.fromkeys([chosen, *others])}
    clean = fits[chosen].losses.mean()
    if network.is_random or not network.has_gradient or len(fits) == 1:
        return fits
    # A defended network was trained to fit attacked digits, so those count as much as clean ones.
    # They must not count more: thicker strokes make any network a little harder to attack.
    if (attacked := under_attack(chosen)).accuracy > 0.5:
        weight = clean / (attacked.losses.mean() or 1)
        for each, fit in fits.items():
            if fit.losses.mean() <= 2 * clean:  # or else it has lost already
                losses = (attacked if each == chosen else under_attack(each)).losses
                fits[each] = Fit(fit.accuracy, (fit.losses + weight * losses) / 2)
    return fits


def _fit(network: Network, normalisation: Normalisation, digits: Digits) -> Fit:
    (images, labels), (mean, std) = digits, normalisation.by_pixel(network.image_shape)
    values = (images.reshape(len(labels), -1) - np.float32(mean)) / np.float32(std)
    scores = np.nan_to_num(network.scores(values)).astype(np.float64)
    scores -= scores.max(axis=1, keepdims=True)
    # Each reading gets its best scale of scores: merely being surer of itself must not win.
    scaled = np.geomspace(0.1, 100, 25)[:, None, None] * (scores / (scores.std() or 1))
    losses = np.log(np.exp(scaled).sum(axis=2)) - scaled[:, np.arange(len(labels)), labels]
    return Fit(float(np.mean(scores.argmax(axis=1) == labels)), losses[losses.sum(axis=1).argmin()])

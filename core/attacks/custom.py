"""An attack of the user's own: a function `(network, images, labels, epsilon) -> images`."""

from collections.abc import Callable

from numpy.typing import ArrayLike

from fooled.core.inputs import check_images
from fooled.core.network import Floats, Integers, Network

CustomAttack = Callable[[Network, Floats, Integers, float], ArrayLike]


def run_custom(
    function: CustomAttack, network: Network, images: Floats, labels: Integers, epsilon: float
) -> Floats:
    """Its images, as rows. It gets copies, so it cannot alter what it is judged against."""
    returned = function(network, images.copy(), labels.copy(), epsilon)
    try:
        points = check_images(network, returned, hint="Clip them before you return them.")
    except ValueError as error:
        raise ValueError(f"The attack must return images. {error}") from None
    if points.size != images.size:
        raise ValueError(f"The attack was given {labels.size} images, and returned {len(points)}.")
    return points

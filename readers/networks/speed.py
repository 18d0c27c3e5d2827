"""Which of NumPy and PyTorch runs a network's layers."""

from importlib.util import find_spec

from fooled.core.layers import Convolution
from fooled.core.network import Network

# From this many multiply-adds on, PyTorch's convolutions are faster than NumPy's.
LARGE = 2_000_000


def fastest(network: Network) -> Network:
    """The same network, run by PyTorch if that is installed and would be faster."""
    convolutions = [layer for layer in network.sequence if isinstance(layer, Convolution)]
    if sum(layer.multiply_adds for layer in convolutions) < LARGE or not find_spec("torch"):
        return network
    from fooled.readers.networks.torch_layers import LargeNetwork

    large = LargeNetwork(network.sequence, network.image_shape)
    return large if all(large.steps) else network

"""A live `torch.nn` module, read by watching what its `forward` really does to an image."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import numpy as np
import torch

from fooled.core.network import Network, softmax
from fooled.readers.networks.chain import ARITHMETIC, Chain, unsupported
from fooled.readers.networks.limits import Refusal

SAME_VALUES = {
    *("view", "reshape", "flatten", "unflatten", "squeeze", "unsqueeze"),
    *("clone", "contiguous", "detach", "to", "cpu", "float", "double", "type"),
}
READS_VALUES = {"item", "bool", "int", "float", "numpy", "array", "tolist", "setitem"}


def read_module(module: torch.nn.Module) -> Network:
    """The module as it computes in evaluation mode. It is left as it was."""
    module = getattr(module, "_orig_mod", module)  # what torch.compile wraps
    if isinstance(module, torch.nn.DataParallel | torch.nn.parallel.DistributedDataParallel):
        module = module.module
    if any(isinstance(part, torch.jit.ScriptModule) for part in module.modules()):
        raise Refusal("TorchScript cannot be followed. Pass the module that it was made from.")
    weights = [weight for weight in module.parameters() if weight.ndim > 1]
    if not weights:
        raise unsupported(type(module).__name__, "has no linear layer")
    modes = {part: part.training for part in module.modules()}
    try:
        module.eval()
        with torch.no_grad(), np.errstate(all="ignore"):
            return _read(module, weights[0])
    finally:
        for part, training in modes.items():
            part.training = training


def _read(module: torch.nn.Module, weight: torch.Tensor) -> Network:
    failures = []
    for shape in (1, 28, 28), (784,), (28, 28), weight.shape[1:]:
        images = torch.rand(16, *shape, generator=torch.Generator().manual_seed(0)).to(weight)
        try:
            expected = _scores_in(module(images.clone()))
        except Exception as error:  # the wrong shape can fail in any way
            failures.append(error)
            continue
        if len(expected) == len(images) and expected.ndim == 2:
            network = _Watcher(module).follow(images[:2].clone())
            _compare(network, images, expected)
            return network
    raise Refusal(
        f"The module gives no row of scores for images of 28x28 pixels. {failures[:1]}"
    ) from next(iter(failures), None)


def _scores_in(output: Any) -> torch.Tensor:
    return output[0] if isinstance(output, tuple | list) else output


def _compare(network: Network, images: torch.Tensor, expected: torch.Tensor) -> None:
    """The last word: on images that were not watched, both must give the same outputs."""
    ours, theirs = network.scores(_array(images)).astype(np.float64), _array(expected)
    tolerance = max(1e-3, 20 * torch.finfo(expected.dtype).eps) * max(1, np.abs(ours).max())
    if not any(
        np.allclose(a, b, rtol=0, atol=tolerance)
        for a, b in [(ours, theirs), (softmax(ours), theirs), (softmax(ours), softmax(theirs))]
    ):
        raise unsupported("The module", "gives other outputs than its layers do: is it random?")


def _array(value: Any) -> np.ndarray:
    return torch.as_tensor(value, dtype=torch.float64, device="cpu").numpy()


class _Watcher(torch.overrides.TorchFunctionMode):
    """Sees every PyTorch function that is called, whether by a layer or by hand."""

    def __init__(self, module: torch.nn.Module) -> None:
        super().__init__()
        self.names = {part: name for name, part in module.named_modules()}
        self.running = [module]

    def follow(self, images: torch.Tensor) -> Network:
        self.chain, self.values = Chain(images[0].numel()), [images]
        with ExitStack() as hooks:
            for part in self.names:
                hooks.enter_context(part.register_forward_pre_hook(self._enter))
                hooks.enter_context(part.register_forward_hook(self._leave))
            with self:
                scores = _scores_in(self.running[0](images))
        if scores is not self.values[-1]:
            raise unsupported("The module", "does not return what its last layer gives")
        return self.chain.network()

    def _enter(self, part: torch.nn.Module, _: Any) -> None:
        self.running.append(part)

    def _leave(self, *_: Any) -> None:
        self.running.pop()

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        kwargs = kwargs or {}
        result = func(*args, **kwargs)
        given = [*args, *kwargs.values()]
        given += [item for group in given if isinstance(group, list | tuple) for item in group]
        followed = [item for item in given if any(item is value for value in self.values)]
        name = func.__name__.strip("_")
        gives_values = isinstance(_scores_in(result) if result is not None else 0, torch.Tensor)
        if followed and (gives_values or name in READS_VALUES):
            part = self.running[-1]
            where = f"{type(part).__name__} {self.names[part]!r}".removesuffix(" ''")
            self.chain.step = f"{name} in {where}"
            if len(followed) > 1 or followed[0] is not self.values[-1]:
                raise unsupported(self.chain.step, "joins or starts a branch")
            if not (gives_values and args and self._apply(name, args, kwargs, result)):
                raise unsupported(self.chain.step)
            self.values.append(result)
        return result

    def _apply(self, name: str, args: Any, options: dict[str, Any], result: Any) -> bool:
        chain, (first, *others) = self.chain, args
        swapped = first is not self.values[-1]
        if name.removeprefix("r") in ARITHMETIC and not options:
            constant = _array(first if swapped else others[0])
            chain.arithmetic(name.removeprefix("r"), constant, swapped=swapped != (name[0] == "r"))
        elif swapped:
            return False
        elif name == "linear":
            weight, bias = [*others, *options.values(), None][:2]
            chain.linear(_array(weight))
            chain.arithmetic("add", 0 if bias is None else _array(bias))
        elif name in ("matmul", "mm"):
            chain.linear(_array(others[0]).T)
        elif name == "relu" or (name in ("clamp", "clamp_min") and _is_relu(others, options)):
            chain.relu()
        elif name in ("softmax", "log_softmax"):
            chain.softmax()
            return options.get("dim", others[0] if others else None) in (None, 1, -1)
        elif name == "log":
            chain.log()
        elif name in ("permute", "transpose"):
            chain.transpose(tuple(first.shape), _axes(name, first.ndim, np.ravel(others).tolist()))
        elif "dropout" in name:
            return not options.get("training", True)
        else:
            return name in SAME_VALUES and result.is_floating_point()
        return True


def _is_relu(limits: list[Any], named: dict[str, Any]) -> bool:
    return (limits, named) in (([0], {}), ([], {"min": 0}))


def _axes(name: str, count: int, given: list[int]) -> tuple[int, ...]:
    given = [axis % count for axis in given]
    swap = dict(zip(given, reversed(given), strict=True))
    return tuple(given if name == "permute" else (swap.get(axis, axis) for axis in range(count)))

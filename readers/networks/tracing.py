"""Reads a module's layers by watching what its `forward` really does to an image."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import torch

from fooled.core.network import Network
from fooled.readers.networks.chain import Chain
from fooled.readers.networks.limits import Unsupported
from fooled.readers.networks.scoring import Scoring, tensor_in
from fooled.readers.networks.torch_functions import apply

READS_VALUES = {"item", "bool", "int", "float", "numpy", "array", "tolist", "setitem"}


def trace(scoring: Scoring, image: torch.Tensor) -> Network:
    """Raises `Unsupported` at the first step that is not a layer. `image` is a batch of one."""
    if any(isinstance(part, torch.jit.ScriptModule) for part in scoring.module.modules()):
        raise Unsupported("TorchScript", "hides its layers")
    watcher = _Watcher(scoring.module, image.to(scoring.device, scoring.dtype, copy=True))
    with ExitStack() as hooks:
        for part in watcher.names:
            hooks.enter_context(part.register_forward_pre_hook(watcher.enter))
            hooks.enter_context(part.register_forward_hook(watcher.leave))
        try:
            with watcher:
                output = scoring.module(watcher.values[0])
        except ValueError:
            raise
        except Exception as error:  # on one image, or with arguments in a form not foreseen
            raise Unsupported(
                watcher.chain.step or "it", "is not supported in this form"
            ) from error
    if tensor_in(output) is not watcher.values[-1]:
        raise Unsupported("it", "does not return what its last layer gives")
    return watcher.chain.network()


class _Watcher(torch.overrides.TorchFunctionMode):
    """Sees every PyTorch function that is called, whether by a layer or by hand."""

    def __init__(self, module: torch.nn.Module, image: torch.Tensor) -> None:
        super().__init__()
        self.names = {part: name for name, part in module.named_modules()}
        self.running, self.chain, self.values = [module], Chain(tuple(image.shape)), [image]

    def enter(self, part: torch.nn.Module, _: Any) -> None:
        self.running.append(part)

    def leave(self, *_: Any) -> None:
        self.running.pop()

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        kwargs = kwargs or {}
        result = func(*args, **kwargs)
        given = [*args, *kwargs.values()]
        given += [item for group in given if isinstance(group, list | tuple) for item in group]
        followed = [item for item in given if any(item is value for value in self.values)]
        # An attribute, such as x.T, is seen as a call of its __get__.
        called = getattr(func, "__self__", None) if func.__name__ == "__get__" else func
        name = getattr(called, "__name__", "get").strip("_")
        results = result if isinstance(result, tuple | list) else [result]
        gives_values = any(isinstance(item, torch.Tensor) for item in results)
        if followed and (gives_values or name in READS_VALUES):
            part = self.running[-1]
            where = f"{type(part).__name__} {self.names[part]!r}".removesuffix(" ''")
            self.chain.step = f"{name} in {where}"
            if len(followed) > 1 or followed[0] is not self.values[-1]:
                raise Unsupported(self.chain.step, "joins or starts a branch")
            if not (isinstance(result, torch.Tensor) and result.is_floating_point() and args):
                raise Unsupported(self.chain.step)
            apply(self.chain, func, args, kwargs, swapped=args[0] is not followed[0])
            self.chain.reshape(tuple(result.shape))
            self.values.append(result)
        return result

"""ONNX lists its nodes in an order in which they can run, so one pass follows the image."""

import math
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import onnx

from fooled.core.arrays import Shape
from fooled.readers.networks.chain import ARITHMETIC, Chain
from fooled.readers.networks.interpreting import Source
from fooled.readers.networks.limits import MOST_ARRAYS, Refusal, Unsupported, reporting_damage
from fooled.readers.networks.onnx_graph import formulas, operators
from fooled.readers.networks.onnx_graph.constants import REARRANGING, Constants, rearranged

MNIST = (28, 28)
# These turn scores into a label, or into a table of probabilities.
GIVE_ANSWERS = ("ArgMax", "ZipMap")
KEEP_ANSWERS = ("ArrayFeatureExtractor", "Cast", *REARRANGING)


def read_onnx(content: bytes, folder: Path, image_shape: Shape | None = None) -> Source:
    """`image_shape` gives the height and the width, where the graph leaves them open."""
    with np.errstate(all="ignore"):
        with reporting_damage("an ONNX file"):
            graph = onnx.load_model_from_string(content).graph
            if len(graph.node) + len(graph.initializer) > MOST_ARRAYS:
                raise Refusal(f"The graph has more than {MOST_ARRAYS:,} parts.")
            chain = _Walk(graph, folder, image_shape or MNIST).to_the_end()
        return Source(chain.network(), centres_pixels=chain.centres_pixels)


class _Walk:
    def __init__(self, graph: Any, folder: Path, usual: Shape) -> None:
        self.graph, self.constants = graph, Constants(graph.initializer, folder)
        image, *others = [given for given in graph.input if given.name not in self.constants.arrays]
        if others:
            raise Refusal(
                f"The graph needs {others[0].name[:80]!r} as well as an image. Keras exports a "
                "Normalization layer this way: leave it out, and give its mean and std."
            )
        sizes = [size.dim_value for size in image.type.tensor_type.shape.dim]
        self.batch, shape = _batch_and_shape(sizes, usual)
        self.chain, self.current = Chain(shape), image.name
        self.shapes = {image.name: shape}  # of every tensor that depends on the image
        self.answers: set[str] = set()
        self.terms: dict[str, formulas.Term] = {}  # of a formula that is under way
        self.readers = defaultdict(list)  # the operators that are yet to read each tensor
        for node in graph.node:
            for name in node.input if node.op_type != "Shape" else ():
                self.readers[name].append(node.op_type)

    def to_the_end(self) -> Chain:
        for node in self.graph.node:
            self.chain.step = f"{node.op_type[:80]} (node {node.name[:80]!r})"
            if node.domain not in ("", "ai.onnx", "ai.onnx.ml"):
                raise Unsupported(self.chain.step)
            try:
                self._visit(
                    node, {a.name: onnx.helper.get_attribute_value(a) for a in node.attribute}
                )
            except Refusal:
                raise
            except ValueError as error:
                raise Unsupported(self.chain.step, "is not supported in this form") from error
        outputs = {output.name for output in self.graph.output}
        if self.terms or not outputs & {self.current, *self.answers}:
            raise Refusal("The graph's output is not what its last layer gives.")
        return self.chain

    def _visit(self, node: Any, options: dict[str, Any]) -> None:
        kind, followed = node.op_type, [name for name in node.input if name in self.shapes]
        for name in options.keys() & {"classlabels_ints", "classlabels_strings"}:
            operators.check_classes(options[name])
        if self.answers & set(node.input) or (kind in GIVE_ANSWERS and followed == [self.current]):
            return self._follow_answers(node)
        if not followed:
            return self.constants.compute(node, options, self.chain.step)
        if kind == "Shape":
            shape = self.shapes[followed[0]][options.get("start") : options.get("end")]
            self.constants.arrays[node.output[0]] = np.array(shape, int)
            return None
        if self.terms or self._starts_formula(kind):
            return self._follow_formula(node, options)
        if followed != [self.current]:
            raise Unsupported(self.chain.step, "joins or starts a branch")
        self._apply(node, options)
        if kind == "LinearClassifier":
            self.answers.add(node.output[0])
        self.current = node.output[kind == "LinearClassifier"]
        self.shapes.update(dict.fromkeys(filter(None, node.output), self.chain.places.shape))
        return None

    def _apply(self, node: Any, options: dict[str, Any]) -> None:
        chain, kind, swapped = self.chain, node.op_type, node.input[0] != self.current
        others = [self.constants[name] for name in node.input if name != self.current]
        if kind.lower() in ARITHMETIC:
            chain.arithmetic(kind.lower(), others[0], swapped=swapped)
        elif swapped:
            raise Unsupported(chain.step, "is not supported in this form")
        elif kind in REARRANGING:
            more = others[0] if others else None
            if kind == "Reshape" and more is not None and more[0] == self.batch:
                more = np.array([1, *more[1:]])  # one image stands for the batch
            chain.rearrange(rearranged(kind, chain.places, more, options))
        else:
            operators.apply(chain, kind, others, options)

    def _starts_formula(self, kind: str) -> bool:
        readers = self.readers[self.current]
        return kind in ("Clip", "Max") or (len(readers) > 1 and set(readers) <= formulas.PARTS)

    def _follow_formula(self, node: Any, options: dict[str, Any]) -> None:
        """It ends when only its newest term is still wanted."""
        chain, output = self.chain, node.output[0]
        terms = self.terms or {self.current: formulas.Term(formulas.NUMBERS, chain.places)}
        term = None
        if all(name in terms for name in node.input if name in self.shapes):
            inputs = [terms.get(name) or self.constants[name] for name in node.input]
            term = formulas.term_from(node.op_type, inputs, options)
        if term is None:
            raise Unsupported(chain.step, "joins or starts a branch")
        for name in terms.keys() & node.input:
            self.readers[name] = self.readers[name][list(node.input).count(name) :]
        self.terms = {name: terms[name] for name in terms if self.readers[name]} | {output: term}
        self.shapes[output] = term.places.shape
        chain.rearrange(term.places if len(self.terms) == 1 else chain.places)
        if len(self.terms) == 1 and (layer := term.layer()):
            chain.add(layer)
            self.current, self.terms = output, {}
        elif len(self.terms) == 1 and self.readers[output] not in (["Mul"], ["Div"]):
            raise Unsupported(chain.step)  # or else a last factor may yet make it a layer

    def _follow_answers(self, node: Any) -> None:
        if node.op_type not in (*GIVE_ANSWERS, *KEEP_ANSWERS):
            raise Unsupported(self.chain.step)
        if node.op_type == "ArrayFeatureExtractor":
            operators.check_classes(self.constants[node.input[0]].tolist())
        self.answers.update(node.output)


def _batch_and_shape(sizes: list[int], usual: Shape) -> tuple[int, Shape]:
    """The batch size that the graph was exported for, and its input's shape for one image."""
    if len(sizes) == 1 or tuple(sizes) == usual:
        return 1, tuple(size if size > 0 else math.prod(usual) for size in sizes)
    batch, *rest = sizes or [1, 0]
    open_sizes = iter([math.prod(usual)] if len(rest) == 1 else usual[-2:] * len(rest))
    return batch, (1, *(size if size > 0 else next(open_sizes) for size in rest))

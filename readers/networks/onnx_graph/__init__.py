"""ONNX files, as PyTorch, Keras and scikit-learn export them. A graph is read, and never run."""

from fooled.core.extras import needs_extra

with needs_extra("onnx"):
    from fooled.readers.networks.onnx_graph.walk import read_onnx

__all__ = ["read_onnx"]

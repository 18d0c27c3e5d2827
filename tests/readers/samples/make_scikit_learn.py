"""Writes the sklearn-*.onnx samples. It needs skl2onnx, which tests do not."""

from pathlib import Path

import numpy as np
from skl2onnx import to_onnx
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import LinearSVC

rng = np.random.default_rng(0)
labels = np.arange(50) % 10
MODELS = {
    # fetch_openml gives MNIST's labels as text.
    "mlp": (MLPClassifier((3, 4), "tanh", random_state=0), 784, labels.astype(str)),
    "logistic": (
        make_pipeline(MinMaxScaler(), StandardScaler(), PCA(5), LogisticRegression()),
        64,
        labels,
    ),
    "svm": (LinearSVC(random_state=0), 64, labels),
    "odd-classes": (MLPClassifier((3,), random_state=0), 16, 1 + 2 * (labels % 5)),
}

for name, (model, pixels, classes) in MODELS.items():
    images = rng.random((50, pixels), np.float32)
    options = {"zipmap": False} if name == "odd-classes" else None
    graph = to_onnx(model.fit(images, classes), images[:1], options=options)
    Path(f"sklearn-{name}.onnx").write_bytes(graph.SerializeToString())

"""Writes the keras-*.onnx samples. It needs keras, tensorflow and tf2onnx, which tests do not."""

import keras
import numpy as np
from keras import layers

keras.utils.set_random_seed(0)
MODELS = {
    "dense": [
        keras.Input((28, 28)),
        layers.Rescaling(2, offset=-1),
        layers.Flatten(),
        layers.Dense(3, "tanh"),
        layers.BatchNormalization(),
        layers.Dropout(0.5),
        *(layers.Dense(4, name) for name in ("gelu", "silu", "elu", "leaky_relu", "sigmoid")),
        layers.Dense(10, "softmax"),
    ],
    "convolutional": [
        keras.Input((28, 28, 1)),
        layers.Conv2D(3, 4, strides=2, padding="same", activation="relu"),
        layers.BatchNormalization(),
        layers.MaxPooling2D(3, 2, padding="same"),
        layers.ZeroPadding2D(((0, 1), (2, 0))),
        layers.SeparableConv2D(4, 3, activation="gelu"),
        layers.AveragePooling2D(2, padding="same"),
        layers.Flatten(),
        layers.Dense(10, "softmax"),
    ],
    "colour": [
        keras.Input((12, 10, 3)),
        layers.Rescaling([1, 2, 3], offset=0.5),
        layers.Conv2D(4, 3, dilation_rate=2, padding="same", activation="silu"),
        layers.GlobalAveragePooling2D(),
        layers.Dense(5),
    ],
    "reshaped": [
        keras.Input((784,)),
        layers.Reshape((28, 28, 1)),
        layers.Conv2D(2, 5, strides=3, activation="relu"),
        layers.GlobalMaxPooling2D(),
        layers.Dense(10, "log_softmax"),
    ],
}

for name, sequence in MODELS.items():
    model, rng = keras.Sequential(sequence), np.random.default_rng(0)
    model.set_weights(
        [w + rng.uniform(0, 0.1, w.shape) * (w.ndim < 2) for w in model.get_weights()]
    )
    model(np.zeros((1, *model.input_shape[1:])))
    model.export(f"keras-{name}.onnx", format="onnx")

"""Any file gives a result or a clear message, under caps on time and memory."""

import io
import os
import struct
import time
import tracemalloc
import zipfile
import zlib
from pathlib import Path

import numpy as np
import pytest
import safetensors.torch
import torch
from numpy.lib import format as npy
from PIL import Image
from support.graphs import graph, node
from support.handwriting import encoded, enlarged
from support.networks import as_torch, random_network

from fooled.artifacts import load_digits
from fooled.artifacts.networks import open_network
from fooled.artifacts.pictures import load_picture
from fooled.readers.digits import load_own_digits
from fooled.readers.networks import npz_bytes

ROUNDS = int(os.environ.get("FOOLED_FUZZ_ROUNDS", "120"))
KERAS = Path(__file__).parent / "samples" / "keras-colour.onnx"
NETWORK = random_network((6, 3, 3, 3, 2))


def capped(read, content, path):
    """The message if it is refused. The caps catch a bomb, and are far above any honest cost."""
    path.write_bytes(content)
    start = time.process_time()
    tracemalloc.start()
    try:
        read(path)
    except ValueError as error:
        message = str(error)
        ours = error.__traceback__
        while ours.tb_next:
            ours = ours.tb_next
        assert ours.tb_frame.f_globals["__name__"].startswith("fooled."), message
        assert message.endswith((".", ")")) and len(message) < 1000, message
        return message
    finally:
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < 100e6 and time.process_time() - start < 20


def read_network(path):
    return open_network(path, check=False, activation="relu")


def written(save, *arguments, **options):
    save(*arguments, buffer := io.BytesIO(), **options)
    return buffer.getvalue()


def zipped(members, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", compression) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def unzipped(content):
    archive = zipfile.ZipFile(io.BytesIO(content))
    return {name: archive.read(name) for name in archive.namelist()}


def mutated(content, rng):
    content = bytearray(content)
    for _ in range(rng.integers(1, 4)):
        start = int(rng.integers(len(content) + 1) * rng.choice([1, rng.random()]))
        length = rng.choice([1, 1, 2, 4, 8])
        choices = [rng.bytes(length), b"\xff" * length, bytes(length), b"9" * 12, b""]
        content[start : start + length] = choices[rng.integers(5)]
    return bytes(content[: rng.integers(len(content) + 1)] if rng.random() < 0.1 else content)


def mutated_inside(content, rng):
    """With the checksums right, so that the damage reaches the parser behind them."""
    members = unzipped(content)
    name = rng.choice([name for name in members if name.endswith((".npy", ".pkl"))])
    return zipped(members | {name: mutated(members[name], rng)})


def onnx_bytes():
    constants = {"flat": np.array([-1, 6])}
    steps = [("Transpose", {"perm": [0, 2, 1]}), ("Reshape", "flat")]
    for number, (weight, bias) in enumerate(NETWORK.layers):
        constants |= {f"w{number}": weight, f"b{number}": bias}
        steps += [("Gemm", f"w{number}", f"b{number}", {"transB": 1}), ("Relu",)]
    return graph([*steps[:-1], ("Softmax",)], constants, ("N", 2, 3)).SerializeToString()


def picture(kind, **options):
    return encoded(np.uint8(enlarged(load_digits(1)[0], 40) * 255), kind, **options)


def upright():
    (exif := Image.Exif())[0x0112] = 6
    return picture("JPEG", exif=exif)


def digits_bytes():
    np.savez(buffer := io.BytesIO(), images=load_digits(1)[0], labels=[7])
    return buffer.getvalue()


STATE = as_torch(NETWORK).state_dict()
SAMPLES = {
    "npz": (read_network, lambda: npz_bytes(NETWORK)),
    "pt": (read_network, lambda: written(torch.save, {"epoch": 1, "model": STATE})),
    "old pt": (
        read_network,
        lambda: written(torch.save, STATE, _use_new_zipfile_serialization=False),
    ),
    "safetensors": (read_network, lambda: safetensors.torch.save(STATE)),
    "onnx": (read_network, onnx_bytes),
    "npz of layers": (read_network, lambda: npz_bytes(read_network(KERAS).network)),
    "keras": (read_network, KERAS.read_bytes),
    "digits": (load_own_digits, digits_bytes),
    "upright jpeg": (load_picture, upright),
    **{k: (load_picture, lambda k=k: picture(k)) for k in ("PNG", "GIF", "BMP", "TIFF", "WEBP")},
}


@pytest.mark.parametrize("kind", SAMPLES)
def test_damaged_files(kind, tmp_path):
    read, make = SAMPLES[kind]
    content, rng = make(), np.random.default_rng(0)
    assert capped(read, content, tmp_path / "file") is None
    ways = [mutated, mutated_inside] if content.startswith(b"PK") else [mutated]
    damaged = (ways[number % len(ways)](content, rng) for number in range(ROUNDS))
    assert any([capped(read, file, tmp_path / "file") for file in damaged])  # noqa: C419


def lying_npy():
    header = {"descr": "<f4", "fortran_order": False, "shape": (10**5, 10**4)}
    npy.write_array_header_1_0(buffer := io.BytesIO(), header)
    return zipped({"0.weight.npy": buffer.getvalue()})


def declaring(size):
    content = bytearray(zipped({"0.weight.npy": bytes(5_000_000)}))
    struct.pack_into("<I", content, content.rindex(b"PK\x01\x02") + 24, size)
    return bytes(content)


def checkpoint(pickled):
    return zipped({"archive/data.pkl": b"\x80\x02" + pickled + b"."})


def product_of_thin_matrices():
    constants = {"a": np.ones((50_000, 1), np.float32), "b": np.ones((1, 50_000), np.float32)}
    return graph([("MatMul", "a"), ("MatMul", "b")], constants, ("N", 50_000)).SerializeToString()


def convolution(**options):
    constants = {"w": np.ones((1, 1, 3, 3), np.float32)}
    return graph([("Conv", "w", options)], constants, ("N", 1, 28, 28)).SerializeToString()


def huge_constant():
    model = graph([("MatMul", "w")], {"shape": np.array([784, 10**9])})
    model.graph.node.insert(0, node("ConstantOfShape", ["shape"], "w"))
    return model.SerializeToString()


BOMBS = {
    "npy header": (lying_npy, "damaged"),
    "declares gigabytes": (lambda: declaring(4 * 10**9), "too large"),
    "declares too little": (lambda: declaring(100), "damaged"),
    "bzip2": (lambda: zipped({"0.weight.npy": b""}, zipfile.ZIP_BZIP2), "compressed"),
    "safetensors header": (lambda: struct.pack("<Q", 2**31) + b"{}", "damaged"),
    "stretched tensor": (
        lambda: written(torch.save, {"0.weight": torch.ones(1).expand(10**5, 10**5)}),
        "too large",
    ),
    "bytearray": (lambda: checkpoint(b"cbuiltins\nbytearray\nJ\xff\xff\xff\x7f\x85R"), "no state"),
    "memo": (lambda: checkpoint(b"Nr\xff\xff\xff\x7f"), "no state dict"),
    "doubling key": (lambda: checkpoint(b"})" + b"q\x00h\x00\x86" * 200 + b"Ns"), "no state dict"),
    "deep nesting": (lambda: checkpoint(b")" + b"\x85" * 20_000), "no state dict"),
    "holds itself": (lambda: checkpoint(b"}q\x00X\x01\x00\x00\x00ah\x00s"), "no state dict"),
    "huge product": (product_of_thin_matrices, "too large"),
    "huge padding": (lambda: convolution(pads=[10**5] * 4), "wide"),
    "huge constant": (huge_constant, "too large"),
    "huge input": (lambda: graph([], {}, (1, 10**6, 10**6)).SerializeToString(), "wide"),
}


@pytest.mark.parametrize("name", BOMBS)
def test_small_files_that_ask_for_much(name, tmp_path):
    make, message = BOMBS[name]
    assert message in capped(read_network, make(), tmp_path / "file")


@pytest.mark.parametrize("side", [12_000, 60_000])
def test_a_picture_that_declares_too_many_pixels(side, tmp_path):
    content = bytearray(picture("PNG"))
    struct.pack_into(">II", content, 16, side, side)
    struct.pack_into(">I", content, 29, zlib.crc32(content[12:29]))
    assert "120 megapixels" in capped(load_picture, content, tmp_path / "file")

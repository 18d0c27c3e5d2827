"""Which kind of file this is, by its content, and what to do about a kind that is not taken."""

from fooled.readers.networks.limits import Refusal, open_archive, reporting_damage

NPZ, PYTORCH, SAFETENSORS, ONNX = (
    "an .npz file",
    "a PyTorch file",
    "a safetensors file",
    "an ONNX file",
)
TAKEN = "Fooled reads .npz, .safetensors, .pt and .onnx files."
FROM_KERAS = 'Export the model as ONNX: model.export("network.onnx", format="onnx")'
KERAS = f"The file is in Keras's own format. {FROM_KERAS}"
TENSORFLOW = (
    "The file is a TensorFlow checkpoint or model. Convert the model to ONNX with tf2onnx, "
    "or save its weights: np.savez(path, *model.get_weights())"
)
ARCHIVE = "The file is an archive of other files. Unpack it, and give the network inside."
# Each has an offset, the bytes that stand there, and a message.
OTHER_KINDS = (
    (0, b"\x89HDF", KERAS),
    (-8, b"\x57\xfb\x80\x8b\x24\x75\x47\xdb", TENSORFLOW),  # a checkpoint's index
    (0, b"model_checkpoint_path", TENSORFLOW),
    (0, b"\x08\x01\x12", TENSORFLOW),  # saved_model.pb
    (4, b"TFL3", TENSORFLOW),
    (0, b"version https://git-lfs", "The file is a Git LFS pointer. Fetch it with: git lfs pull"),
    (0, b"\x93NUMPY", "The file is an .npy file, with one array. Save all layers with np.savez."),
    (0, b"\x1f\x8b", ARCHIVE),
    (0, b"7z\xbc\xaf", ARCHIVE),
    (257, b"ustar", ARCHIVE),
)


def kind_of(content: bytes, name: str = "") -> str:
    """One of the four kinds that are read. Only a file that begins like one is ever "damaged"."""
    if not content:
        raise Refusal("The file is empty.")
    if content[4:9] == b"\0\0\0\0{":
        return SAFETENSORS
    if content.startswith(b"PK"):
        return _kind_of_zip(content)
    # These parts of a TensorFlow checkpoint have no signature.
    if ".data-0000" in name or name.endswith(".meta"):
        raise Refusal(TENSORFLOW)
    for offset, signature, message in OTHER_KINDS:
        if content.startswith(signature, offset):
            raise Refusal(message)
    if content.startswith(b"\x08"):  # protobuf's first field, which is ONNX's version
        return ONNX
    if content.startswith(b"\x80"):  # a pickle
        return PYTORCH
    raise Refusal(f"The file is not a network of a known kind. {TAKEN}")


def _kind_of_zip(content: bytes) -> str:
    with reporting_damage("a whole .npz or PyTorch file"):
        members = open_archive(content).namelist()
    if all(member.endswith(".npy") for member in members):
        return NPZ
    if any(member.endswith(("/data.pkl", "/archive_format")) for member in members):
        return PYTORCH
    raise Refusal(KERAS if "model.weights.h5" in members else ARCHIVE)

import io
import zlib
from pathlib import Path

import numpy as np
import png
import pytest
from PIL import Image
from support.handwriting import drawing, encoded, photo, strokes

from fooled.artifacts import load_digits, load_network
from fooled.artifacts.pictures import load_picture, read_picture, save_picture
from fooled.core.pictures import to_mnist
from fooled.readers.pictures import decode_picture
from fooled.readers.png import read_png

CASES = Path(__file__).parents[3] / "shared" / "cases" / "pictures"
THREE = load_digits(33)[0][32]
COVER = strokes(THREE, np.random.default_rng(0), side=300)
GREY = photo(COVER, np.random.default_rng(0))


def turned(orientation, turn, kind="JPEG"):
    (exif := Image.Exif())[0x0112] = orientation
    return encoded(Image.fromarray(GREY).transpose(turn), kind, exif=exif)


FILES = {
    **{
        kind: lambda k=kind: encoded(GREY, k)
        for kind in ("JPEG", "GIF", "BMP", "TIFF", "WEBP", "AVIF")
    },
    "16-bit": lambda: encoded(GREY * np.uint16(257)),
    "12 bits in 16": lambda: encoded(GREY * np.uint16(16), "TIFF"),
    "float": lambda: encoded(np.float32(GREY / 255), "TIFF"),
    "1-bit": lambda: encoded(COVER < 0.5),
    "CMYK": lambda: encoded(Image.fromarray(GREY).convert("CMYK"), "JPEG"),
    "transparent": lambda: encoded(drawing(COVER)),
    "grey and alpha": lambda: encoded(Image.fromarray(drawing(COVER, 255)).convert("LA")),
    "palette with alpha": lambda: encoded(Image.fromarray(drawing(COVER)).quantize(8)),
    "held upright": lambda: turned(6, Image.Transpose.ROTATE_90),
    "upside down": lambda: turned(3, Image.Transpose.ROTATE_180, "PNG"),
    "mirrored": lambda: turned(2, Image.Transpose.FLIP_LEFT_RIGHT, "TIFF"),
    "12 megapixels": lambda: encoded(Image.fromarray(GREY).resize((4000, 3000)), "JPEG"),
    "large 16-bit": lambda: encoded((GREY * np.uint16(257)).repeat(3, 0).repeat(3, 1)),
}


@pytest.mark.parametrize("name", FILES)
def test_every_kind_of_file_gives_the_digit_of_the_clean_one(name):
    digit = read_picture(FILES[name]())
    assert np.corrcoef(digit.ravel(), to_mnist(GREY).ravel())[0, 1] > 0.9


def test_a_saved_picture_reads_back_exactly(tmp_path):
    three = np.rint(THREE * 255).astype(np.uint8).reshape(28, 28)
    for levels in three, np.roll(three, 6), 255 - three, np.zeros_like(three):
        save_picture(levels, path := tmp_path / "3.png")
        assert (np.asarray(Image.open(path)) == levels).all()
        for digit, fitted in read_png(path.read_bytes()), decode_picture(path.read_bytes()):
            assert not fitted and (digit == levels / np.float32(255)).all()


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "PA", "RGB", "RGBA", "I;16"])
def test_a_png_gives_the_same_digit_without_pillow(mode):
    cover = strokes(THREE, np.random.default_rng(0), side=50, shape=(60, 70))
    picture = {
        "1": cover < 0.5,
        "I;16": np.uint16(65535 * cover),
        "PA": Image.fromarray(drawing(cover)).quantize(8),
    }.get(mode)
    if picture is None:
        picture = Image.fromarray(drawing(cover) if "A" in mode else np.uint8(255 * cover))
        picture = picture.convert(mode)
    digit, fitted = read_png(encoded(picture))
    assert fitted and np.abs(digit - read_picture(encoded(picture))).max() < 0.01


def test_pngs_that_the_small_reader_refuses():
    header, *_, end = png.Reader(bytes=encoded(GREY[:9, :9])).chunks()
    png.write_chunks(bomb := io.BytesIO(), [header, (b"IDAT", zlib.compress(bytes(10**7))), end])
    for content in encoded(GREY)[:400], bomb.getvalue():
        with pytest.raises(ValueError, match="damaged"):
            read_png(content)
    for content in b"", encoded(GREY, "JPEG"), encoded(np.zeros((700, 700), bool)):
        with pytest.raises(ValueError, match="not a PNG of at most"):
            read_png(content)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (encoded(GREY)[:400], "damaged"),
        (encoded(GREY, "JPEG")[:2000], "damaged"),
        (b"", "not a picture"),
        (encoded(GREY, "EPS"), "not a picture"),
        (b"\0\0\0\x18ftypheic\0\0\0\0mif1heic", "HEIC"),
        (encoded(np.full((50, 50), 255, np.uint8)), "no digit found"),
    ],
    ids=range(6),
)
def test_files_without_a_digit(content, message):
    with pytest.raises(ValueError, match=message):
        read_picture(content)


@pytest.mark.skipif(not CASES.is_dir(), reason="the reported pictures are not on this machine")
def test_the_reported_pictures():
    threes = [load_picture(path) for path in CASES.glob("3-*")]
    assert load_network("standard").answers(threes).tolist() == [3] * 10
    refusals = {"blank.png": "no digit", "cut-short.png": "damaged", "many-digits.png": "not one"}
    for name, message in refusals.items():
        with pytest.raises(ValueError, match=message):
            load_picture(CASES / name)

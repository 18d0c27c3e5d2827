"""MNIST digits redrawn as people's pictures have them."""

import io

import numpy as np
from PIL import Image, ImageDraw, ImageFilter


def enlarged(digit, side):
    picture = Image.fromarray(np.float32(digit).reshape(28, 28))
    return np.clip(picture.resize((side, side), Image.Resampling.BICUBIC), 0, 1)


def skeleton(marked):
    """Zhang and Suen's thinning: the line that a very fine pen would have left."""
    marked = np.pad(marked, 1)
    around = [(1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1)]
    for step in range(24):
        ring = np.stack([np.roll(marked, shift, (0, 1)) for shift in around])
        a, b, c, d = np.roll(ring[::2], 2 * (step % 2), axis=0)
        crossings, count = (~ring & np.roll(ring, -1, 0)).sum(0), ring.sum(0)
        marked &= ~((crossings == 1) & (count >= 2) & (count <= 6) & ~(b & c & (a | d)))
    return marked[1:-1, 1:-1]


def strokes(digit, rng, side=None, thin=False, shape=(480, 640)):
    """How much ink covers each pixel, with the digit somewhere in the picture."""
    side = side or int(rng.integers(150, 400))
    if thin:
        line = Image.fromarray(skeleton(enlarged(digit, 112) > 0.4).astype(np.uint8) * 255)
        mark = np.clip(np.float32(line.resize((side, side), Image.Resampling.BILINEAR)) / 160, 0, 1)
    else:
        mark = enlarged(digit, side)
    cover = np.zeros(shape, np.float32)
    top, left = (rng.integers(0, room - side + 1) for room in shape)
    cover[top : top + side, left : left + side] = mark
    return cover


def photo(cover, rng, *, ink=0.85, shadow=None, grain=0.0, specks=0, rules=None, desk=False):
    rows, columns = np.indices(cover.shape, dtype=np.float32)
    sheet = 0.92 * (1 - ink * cover)
    if rules:
        tilt, gap = rng.uniform(-0.1, 0.1), rng.uniform(35, 90)
        across, down = rows + tilt * columns, columns - tilt * rows
        for distance in [across, down] if rules == "squared" else [across]:
            sheet *= 1 - 0.35 * np.clip(1.5 - np.abs(distance % gap - gap / 2), 0, 1)
    if specks:
        dirt = Image.new("F", cover.shape[::-1], 1)
        for x, y, radius in rng.uniform((0, 0, 0.5), (*dirt.size, 3), (specks, 3)):
            ImageDraw.Draw(dirt).circle((x, y), radius, fill=0.2)
        sheet *= np.asarray(dirt)
    if desk:
        sheet = np.pad(sheet[::2, ::2], ((60, 180), (200, 120)), constant_values=0.25)
    if shadow:
        angle = rng.uniform(0, 2 * np.pi)
        along = (columns - 320) * np.cos(angle) + (rows - 240) * np.sin(angle)
        softness = {"soft": 700, "hard": 12}[shadow]
        sheet *= 1 - 0.5 * np.clip(0.5 + (along - rng.uniform(-100, 100)) / softness, 0, 1)
    sheet = sheet + grain * rng.standard_normal(sheet.shape, np.float32)
    return np.uint8(np.clip(sheet, 0, 1) * 255)


def drawing(cover, colour=0):
    return np.dstack([np.full((*cover.shape, 3), colour, np.uint8), np.uint8(cover * 255)])


def close_up(digit):
    cover = enlarged(digit, 200)
    rows, columns = np.nonzero(cover > 0.5)
    return 1 - cover[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]


def encoded(pixels, kind="PNG", **options):
    buffer = io.BytesIO()
    picture = pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)
    picture.save(buffer, kind, **options)
    return buffer.getvalue()


def glinting(digit, rng):
    """Bright specks on dull paper, each further from the paper than the ink is."""
    sheet = 0.6 * photo(strokes(digit, rng, side=130, shape=(170, 150)), rng, ink=0.5, grain=0.02)
    size = int(rng.integers(1, 4))
    glints = (rng.random(sheet.shape) < 0.04).repeat(size, 0).repeat(size, 1)
    return np.uint8(np.minimum(sheet + 110 * glints[:170, :150], 255))


def off_centre(digit, rng):
    cover = strokes(digit, rng, side=int(rng.integers(18, 24)), shape=(28, 28))
    return np.uint8(30 + 220 * cover)


def out_of_focus(pixels):
    picture = Image.fromarray(pixels).filter(ImageFilter.GaussianBlur(2))
    return np.asarray(Image.open(io.BytesIO(encoded(picture, "JPEG", quality=40))))


STYLES = {
    "dark on white": lambda d, r: photo(strokes(d, r), r),
    "light on dark": lambda d, r: 255 - photo(strokes(d, r), r, shadow="soft", grain=0.02),
    "transparent": lambda d, r: drawing(strokes(d, r)),
    "white on transparent": lambda d, r: drawing(strokes(d, r), 255),
    "small": lambda d, r: photo(strokes(d, r, side=45), r, grain=0.01),
    "cropped tightly": lambda d, r: close_up(d),
    "28x28, dark on white": lambda d, r: 1 - d.reshape(28, 28),
    "faint pencil": lambda d, r: photo(strokes(d, r), r, ink=0.15, shadow="soft", grain=0.01),
    "hard shadow": lambda d, r: photo(strokes(d, r), r, shadow="hard", grain=0.02),
    "grain and specks": lambda d, r: photo(strokes(d, r), r, grain=0.06, specks=30),
    "blurred JPEG": lambda d, r: out_of_focus(photo(strokes(d, r), r, shadow="soft", grain=0.03)),
    "sheet on a desk": lambda d, r: photo(strokes(d, r), r, desk=True, shadow="soft", grain=0.02),
    "thin pen": lambda d, r: photo(strokes(d, r, thin=True), r, shadow="soft", grain=0.02),
    "thin drawing": lambda d, r: drawing(strokes(d, r, thin=True)),
    "ruled paper": lambda d, r: photo(strokes(d, r), r, rules="ruled", shadow="soft", grain=0.02),
    "thin pen on squared paper": lambda d, r: photo(
        strokes(d, r, thin=True), r, ink=0.7, rules="squared", shadow="hard", grain=0.02, specks=5
    ),
    "28x28, off centre": off_centre,
    "glinting paper": glinting,
}

"""A bundle is many files in one download. browser/bundles.js reads it in the page.

It is gzipped as a whole, so that its size does not depend on the host, and the browser's own
decompressor opens it. Inside are the length of a listing, the listing, and the contents in a row.
"""

import gzip
import io
import json
import zipfile

Files = dict[str, bytes]


def pack(files: Files) -> bytes:
    names = sorted(files)
    listing = json.dumps([[name, len(files[name])] for name in names]).encode()
    parts = [len(listing).to_bytes(4), listing, *(files[name] for name in names)]
    return gzip.compress(b"".join(parts), compresslevel=9, mtime=0)


def unpack(bundle: bytes) -> Files:
    stream = io.BytesIO(gzip.decompress(bundle))
    listing = json.loads(stream.read(int.from_bytes(stream.read(4))))
    return {name: stream.read(size) for name, size in listing}


def members(archive: zipfile.ZipFile) -> Files:
    return {name: archive.read(name) for name in archive.namelist() if not name.endswith("/")}


def plain_zip(files: Files) -> bytes:
    """An uncompressed zip, which Python imports from faster. The same files give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in sorted(files):
            archive.writestr(zipfile.ZipInfo(name), files[name])
    return buffer.getvalue()

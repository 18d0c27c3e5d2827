import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from fooled.readers.files import write_atomically


def test_a_killed_write_leaves_the_old_file_and_the_next_write_clears_up(tmp_path):
    (path := tmp_path / "[grades].csv").write_bytes(b"old")
    code = "import os, sys; from fooled.readers.files import write_atomically as write; "
    code += "os.fsync = lambda _: os._exit(9); write(sys.argv[1], b'new')"
    assert subprocess.run([sys.executable, "-c", code, path]).returncode == 9
    assert path.read_bytes() == b"old" and len(list(tmp_path.iterdir())) == 2
    write_atomically(path, b"newer")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"newer"]


def test_writers_of_one_file_do_not_disturb_each_other(tmp_path):
    contents = [bytes([n]) * 100_000 for n in range(40)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write_atomically, [tmp_path / "file"] * 40, contents))
    (file,) = tmp_path.iterdir()
    assert file.read_bytes() in contents

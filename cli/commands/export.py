"""`fooled export DIR`: write the lab as a static site."""

import argparse
from pathlib import Path

from fooled.cli.course_option import add_course, course_for_students
from fooled.cli.output import note, printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder",
        type=Path,
        metavar="DIR",
        help="where to write; an earlier export there is replaced, and other files stay",
    )
    add_course(parser)
    parser.add_argument(
        "--runtime",
        type=Path,
        metavar="FOLDER",
        help="a folder with the Pyodide and NumPy files, to use instead of downloading them",
    )


def run(arguments: argparse.Namespace) -> None:
    from fooled.hosting.export.bytecode import OLDEST_NODE, find_node
    from fooled.hosting.export.folder import INDEX, check_folder, write_site
    from fooled.hosting.export.runtime import load_runtime

    folder = arguments.folder.expanduser()
    check_folder(folder)
    course = course_for_students(arguments)
    runtime = load_runtime(arguments.runtime and arguments.runtime.expanduser(), note)
    node = find_node()
    note("Packing the lab" if node is None else "Running the lab once in Pyodide, and packing it")

    # Only now, because importing Panel takes seconds and a refusal should not.
    from fooled.hosting.export.site import build_site

    site = build_site(course, runtime, node)
    write_site(folder, site.index, site.assets)
    megabytes = sum(site.first_download.values()) / 1e6
    print(printable(f"Wrote {folder / INDEX}. A first visit downloads {megabytes:.1f} MB."))
    print("Put the folder on any file host. To try it here, run in it: python -m http.server")
    if node is None:
        note(f"Exported on a machine with Node {OLDEST_NODE} or later, it starts twice as fast.")

"""Starts a fixture app: one scene, drawn by one toolkit, logging what really happens to it.

See README.md for the scenes, the log's events and the commands read from standard input.
"""

import argparse
import importlib
import os
import sys
from pathlib import Path

import scenes
from journal import Journal

MODULES = {
    "gtk3": "gtk3_app",
    "gtk4": "gtk4_app",
    "qt5": "qt_app",
    "qt6": "qt_app",
    "chromium": "web_app",
    "firefox": "web_app",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("toolkit", choices=MODULES)
    parser.add_argument("scene", choices=scenes.SCENES)
    parser.add_argument("size", type=int, nargs="?", help="rows, fields, links or characters")
    parser.add_argument("--log", type=Path, help="JSONL file to append to (default: stdout)")
    parser.add_argument("--name", help="the app's name (default: fixture-TOOLKIT)")
    parser.add_argument("--url", help="a page that a browser shows instead, at the scene's size")
    args = parser.parse_args()

    launch = scenes.Launch(
        toolkit=args.toolkit,
        name=args.name or f"fixture-{args.toolkit}",
        scene=scenes.build(args.scene, args.size),
        url=args.url,
    )
    if sys.platform == "linux":
        Path("/proc/self/comm").write_text(launch.name)
    # GTK takes the app's name from here, and Qt its binding, as they load.
    sys.argv = [launch.name]
    os.environ["QT_API"] = args.toolkit
    importlib.import_module(MODULES[args.toolkit]).run(launch, Journal(args.log))


if __name__ == "__main__":
    main()

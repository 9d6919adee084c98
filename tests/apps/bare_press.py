"""Presses an app's first button of a given name with one AT-SPI call, and prints when it did.

The benchmark compares that time with the app's log to learn the toolkit's own delay.
"""

import sys
import time
from collections.abc import Iterator
from typing import Any

import gi

gi.require_version("Atspi", "2.0")

from gi.repository import Atspi


def children(node: Any) -> Iterator[Any]:
    return filter(None, map(node.get_child_at_index, range(node.get_child_count())))


def buttons(node: Any, name: str) -> Iterator[Any]:
    if node.get_role() == Atspi.Role.PUSH_BUTTON and node.get_name() == name:
        yield node
    for child in children(node):
        yield from buttons(child, name)


def find_app(pid: str) -> Any:
    return next(app for app in children(Atspi.get_desktop(0)) if app.get_process_id() == int(pid))


def main(pid: str, name: str) -> None:
    button = next(buttons(find_app(pid), name))
    sent = time.time()
    button.do_action(0)
    print(sent)


if __name__ == "__main__":
    main(*sys.argv[1:])

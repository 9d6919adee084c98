"""What the GTK and Qt apps share: logging, the buttons' effects and the commands."""

import json
import os
import signal
import sys
import threading
import time
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from journal import Journal
from scenes import LATE_DIALOG_MS, Control, Launch

#: A toolkit's object. The system's bindings come without type information.
Widget = Any
Command = dict[str, Any]


@dataclass
class Part:
    """A control on screen, and the handles by which commands change it."""

    widget: Widget
    set: Callable[[str], object] | None = None
    rename: Callable[[str], object] | None = None
    insert_row: Callable[[int, str], object] | None = None
    #: What goes into the layout, when that is a wrapper of `widget`.
    outer: Widget = None
    layout: Widget = None

    def __post_init__(self) -> None:
        if self.outer is None:
            self.outer = self.widget


def on_off(state: object) -> str:
    return "on" if state else "off"


def chord(key: str, **modifiers: object) -> str:
    return "+".join([*(name for name, held in modifiers.items() if held), key.lower()])


class NativeApp(ABC):
    def __init__(self, launch: Launch, journal: Journal) -> None:
        self.scene = launch.scene
        self.journal = journal
        self.parts: dict[str, Part] = {}
        self.counts: Counter[str] = Counter()
        self.armed: list[Command] = []
        self.pressed_at = (0, 0)
        # The log is for what came from outside, so the app's own changes stay out of it.
        self.quiet = True

    @abstractmethod
    def post(self, job: Callable[[], object]) -> None:
        """Runs `job` on the main loop; callable from any thread."""

    @abstractmethod
    def place(self, layout: Widget, control: Control, before: Part | None = None) -> None: ...

    @abstractmethod
    def remove(self, part: Part) -> None: ...

    @abstractmethod
    def run_dialog(self) -> str:
        """Shows the modal dialog in a nested loop, and returns the button that closed it."""

    @abstractmethod
    def window_command(self, command: Command) -> None:
        """Carries out `move`, `close`, `raise` or `title`."""

    @abstractmethod
    def part_command(self, verb: str, widget: Widget) -> None:
        """Carries out `enable`, `disable` or `focus`."""

    @abstractmethod
    def bounds(self, widget: Widget) -> tuple[int, int, int, int]:
        """x, y, width and height within the window, in logical pixels."""

    def make(self, control: Control) -> Part:
        part: Part = getattr(self, f"make_{control.kind}")(control)
        self.parts[control.key] = part
        if not control.enabled:
            self.part_command("disable", part.widget)
        return part

    def ready(self) -> None:
        self.quiet = False
        self.journal.write("ready", value=str(os.getpid()))
        threading.Thread(target=self.read_commands, daemon=True).start()

    def log(self, event: str, label: str = "", value: str = "") -> None:
        if not self.quiet:
            self.journal.write(event, label, value)

    def changed(self, key: str, value: str) -> None:
        self.log("change", key, value)
        # GTK empties a field on the way to its new text.
        if value:
            self.fire(key, value)

    def text_changed(self, control: Control, text: str) -> None:
        if control.digits_only and text and not text.isdigit():
            self.log("reject", control.key, text)
            self.post(partial(self.set_quietly, control.key, control.value))
        else:
            self.changed(control.key, text)

    def activated(self, event: str, control: Control) -> None:
        self.log(event, control.key)
        self.fire(control.key, "")
        if control.effect == "count":
            self.count("Count")
        elif control.effect == "submit":
            self.log("submit")
            self.count("Submitted")
        elif control.effect == "dialog":
            self.dialog()
        elif control.effect == "late dialog":
            threading.Timer(LATE_DIALOG_MS / 1000, self.post, [self.dialog]).start()

    def entered(self, control: Control) -> None:
        """Enter in a field, or its `activate` action: what submits a real form."""
        self.log("activate", control.key)

    def pointer_down(self, control: Control, button: int, x: float, y: float) -> None:
        self.pressed_at = (round(x), round(y))
        self.log("press", control.key, f"{button} {round(x)} {round(y)}")
        self.fire(control.key, "")

    def pointer_up(self, control: Control, x: float, y: float) -> None:
        dx, dy = round(x) - self.pressed_at[0], round(y) - self.pressed_at[1]
        self.log("drag" if dx or dy else "release", control.key, f"{dx} {dy}")

    def count(self, what: str) -> None:
        self.counts[what] += 1
        self.set_quietly("status", f"{what}: {self.counts[what]}")

    def dialog(self) -> None:
        self.log("dialog", value="open")
        self.log("dialog", value=self.run_dialog())

    def set_quietly(self, key: str, value: str) -> None:
        self.quietly({"do": "set", "label": key, "value": value})

    def read_commands(self) -> None:
        # A reader of our own: sys.stdin's lock, held here, would abort the interpreter's exit.
        with open(os.dup(sys.stdin.fileno()), encoding="utf-8") as lines:
            for line in lines:
                self.post(partial(self.receive, json.loads(line)))

    def receive(self, command: Command) -> None:
        if "on" in command:
            self.armed.append(command)
            self.journal.write("done", "arm")
        else:
            self.journal.write("done", command["do"], self.quietly(command))

    def fire(self, key: str, value: str) -> None:
        if self.quiet:
            return
        for command in list(self.armed):
            if command["on"] == key and command.get("on_value", value) == value:
                self.armed.remove(command)
                self.journal.write("fired", command["do"])
                self.quietly(command)

    def quietly(self, command: Command) -> str:
        was_quiet, self.quiet = self.quiet, True
        try:
            return self.obey(command)
        finally:
            self.quiet = was_quiet

    def obey(self, command: Command) -> str:
        verb = command["do"]
        if verb in ("move", "close", "raise", "title"):
            self.window_command(command)
        elif verb == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        elif verb == "dialog":
            # The nested loop must go on logging what comes from outside.
            self.quiet = False
            self.dialog()
        elif verb == "freeze":
            time.sleep(command["ms"] / 1000)
        elif verb == "insert":
            before = self.parts[command["before"]]
            control = Control(command["kind"], command["label"], key=command.get("key", ""))
            self.place(before.layout, control, before)
        elif verb != "sync":
            return self.obey_part(verb, self.parts[command["label"]], command)
        return ""

    def obey_part(self, verb: str, part: Part, command: Command) -> str:
        if verb == "locate":
            return " ".join(map(str, self.bounds(part.widget)))
        if verb == "remove":
            self.remove(part)
        elif verb in ("enable", "disable", "focus"):
            self.part_command(verb, part.widget)
        elif verb == "set" and part.set:
            part.set(command["value"])
        elif verb == "relabel" and part.rename:
            part.rename(command["value"])
        elif verb == "insert_row" and part.insert_row:
            part.insert_row(command["row"], command["value"])
        else:
            raise ValueError(f"cannot carry out {command}")
        return ""

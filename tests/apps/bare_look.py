"""Times an app's answers to the fewest calls that could tell what it shows, in milliseconds.

The objects on screen are found first, untimed. Each timed round then sends calls that were encoded
beforehand, all at once and over the app's own socket if it has one, and decodes no answer.
"""

import os
import socket
import struct
import sys
import time
from collections.abc import Iterator
from typing import Any

import gi

gi.require_version("Atspi", "2.0")

from gi.repository import Atspi, Gio, GLib

from bare_press import children, find_app

ATSPI = "org.a11y.atspi."
REST = 0.03
# A sheet has more children than can be listed, and listing its app's objects crashes Calc.
SHEET_CHILDREN = 100_000
SHEET_CORNER = 30


def has(node: Any, state: Any) -> bool:
    return bool(node.get_state_set().contains(state))


def on_screen(node: Any, tells_sight: bool) -> Iterator[Any]:
    yield node
    if node.get_child_count() > SHEET_CHILDREN:
        corner = range(SHEET_CORNER)
        cells = (Atspi.Table.get_accessible_at(node, row, at) for row in corner for at in corner)
        yield from filter(text_length, cells)
        return
    for child in children(node):
        if has(child, Atspi.StateType.SHOWING if tells_sight else Atspi.StateType.VISIBLE):
            yield from on_screen(child, tells_sight)


def text_length(node: Any) -> int:
    return Atspi.Text.get_character_count(node) if "Text" in node.get_interfaces() else 0


def call(bus: str, path: str, interface: str, method: str, body: Any = None) -> Any:
    message = Gio.DBusMessage.new_method_call(bus, path, interface, method)
    if body is not None:
        message.set_body(body)
    return message


def questions(bus: str, node: Any, is_listed: bool) -> Iterator[Any]:
    """One for the object's words and one for a control's states, unless the app's list has them."""
    is_text = has(node, Atspi.StateType.EDITABLE) or has(node, Atspi.StateType.TRANSIENT)
    if is_text and "Text" in node.get_interfaces():
        whole = GLib.Variant("(ii)", (0, text_length(node)))
        yield call(bus, node.path, ATSPI + "Text", "GetText", whole)
    elif node.get_name() and not is_listed:
        name = GLib.Variant("(ss)", (ATSPI + "Accessible", "Name"))
        yield call(bus, node.path, "org.freedesktop.DBus.Properties", "Get", name)
    is_control = has(node, Atspi.StateType.FOCUSABLE) and not has(node, Atspi.StateType.TRANSIENT)
    if is_control and not is_listed:
        yield call(bus, node.path, ATSPI + "Accessible", "GetState")


class Wire:
    def __init__(self, address: str, is_bus: bool) -> None:
        fields = dict(part.split("=") for part in address.removeprefix("unix:").split(","))
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.connect(fields.get("path") or "\0" + fields["abstract"])
        self.socket.sendall(f"\0AUTH EXTERNAL {str(os.getuid()).encode().hex()}\r\n".encode())
        self.socket.recv(1024)
        self.socket.sendall(b"BEGIN\r\n")
        self.serial = 0
        if is_bus:
            name = "org.freedesktop.DBus"
            self.time([call(name, "/org/freedesktop/DBus", name, "Hello")])

    def encode(self, message: Any) -> bytes:
        self.serial += 1
        message.set_serial(self.serial)
        return bytes(message.to_blob(Gio.DBusCapabilityFlags.NONE))

    def time(self, calls: list[Any]) -> float:
        wave, waiting, answers, at = b"".join(map(self.encode, calls)), len(calls), bytearray(), 0
        time.sleep(REST)
        start = time.perf_counter()
        self.socket.sendall(wave)
        while waiting:
            answers += self.socket.recv(1 << 16) or sys.exit("The app hung up.")
            while len(answers) >= at + 16:
                kind, body, fields = struct.unpack_from("=xBxxIxxxxI", answers, at)
                end = at + 16 + (fields + 7) // 8 * 8 + body
                if end > len(answers):
                    break
                if kind == Gio.DBusMessageType.ERROR:
                    sys.exit(f"The app refused a call: {answers[at:end]!r}")
                waiting, at = waiting - (kind == Gio.DBusMessageType.METHOD_RETURN), end
        return (time.perf_counter() - start) * 1000


def answer(bus: Any, message: Any) -> Any:
    """The first value of the reply, or None for an error."""
    flags = Gio.DBusSendMessageFlags.NONE
    reply, _ = bus.send_message_with_reply_sync(message.copy(), flags, -1)
    return None if reply.get_error_name() else reply.get_body().unpack()[0]


def main(pid: str, rounds: str) -> None:
    app = find_app(pid)
    name = app.app.bus_name
    tells_sight = not (app.get_toolkit_name() == "GTK" and app.get_toolkit_version()[0] == "4")
    windows = (window for window in children(app) if has(window, Atspi.StateType.ACTIVE))
    nodes = list(on_screen(next(windows, None) or next(children(app)), tells_sight))

    session = Gio.bus_get_sync(Gio.BusType.SESSION)
    address = answer(session, call("org.a11y.Bus", "/org/a11y/bus", "org.a11y.Bus", "GetAddress"))
    flags = Gio.DBusConnectionFlags
    bus = Gio.DBusConnection.new_for_address_sync(
        address, flags.AUTHENTICATION_CLIENT | flags.MESSAGE_BUS_CONNECTION
    )
    own = answer(bus, call(name, app.path, ATSPI + "Application", "GetApplicationBusAddress"))
    wire = Wire(own or address, is_bus=not own)

    ways = [[each for node in nodes for each in questions(name, node, is_listed=False)]]
    if all(node.get_child_count() <= SHEET_CHILDREN for node in nodes):
        items = call(name, "/org/a11y/atspi/cache", ATSPI + "Cache", "GetItems")
        listed = {item[0][1] for item in answer(bus, items) or []}
        rest = [each for node in nodes for each in questions(name, node, node.path in listed)]
        ways += [[items, *rest]] if listed else []
    timed = [(sorted(wire.time(way) for _ in range(int(rounds))), len(way)) for way in ways]
    times, calls = min(timed, key=lambda each: each[0][len(each[0]) // 2])
    print(calls, *times)


if __name__ == "__main__":
    main(*sys.argv[1:])

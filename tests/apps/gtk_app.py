"""The controls that GTK 3 and GTK 4 build alike. Import it after choosing the version."""

import ctypes
from abc import abstractmethod
from collections.abc import Callable

from gi.repository import Gdk, Gio, GLib, Gtk

from journal import Journal
from native import Command, NativeApp, Part, Widget, chord, on_off
from scenes import CAPTIONED, GRID_COLUMNS, Control, Launch

MARGINS = {f"margin_{side}": 8 for side in ("top", "bottom", "start", "end")}


class GtkApp(NativeApp):
    def __init__(self, launch: Launch, journal: Journal) -> None:
        super().__init__(launch, journal)
        self.loop = GLib.MainLoop()
        self.actions = Gio.SimpleActionGroup()
        self.window = Gtk.Window(title=self.scene.title)
        self.window.set_default_size(self.scene.width, self.scene.height)
        self.window.insert_action_group("menu", self.actions)
        self.window.connect("unrealize", lambda _: self.loop.quit())

    @abstractmethod
    def add(self, parent: Widget, child: Widget) -> Widget:
        """Puts `child` last in `parent`, and returns `parent`."""

    @abstractmethod
    def set_name(self, widget: Widget, name: str) -> None: ...

    @abstractmethod
    def menu_bar(self, model: Widget) -> Widget: ...

    @abstractmethod
    def row_of(self, grid: Widget, child: Widget) -> int: ...

    @abstractmethod
    def x_window(self) -> int: ...

    @abstractmethod
    def show(self) -> None:
        """Shows the window, and calls `ready` once it is on screen."""

    def run(self) -> None:
        page = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
        if self.scene.menus:
            self.add(page, self.menu_bar(self.menu_model(self.scene.menus)))
        columns = Gtk.Box(homogeneous=True)
        for controls in self.scene.columns:
            self.add(columns, self.column(controls))
        self.add(page, self.scrolled(columns, "page") if self.scene.scrolls else columns)
        self.add(self.window, page)
        self.show()
        self.loop.run()

    def post(self, job: Callable[[], object]) -> None:
        def once() -> bool:
            job()
            return False

        GLib.idle_add(once)

    def column(self, controls: list[Control]) -> Widget:
        grid = Gtk.Grid(row_spacing=6, column_spacing=8, **MARGINS)
        grid.rows = 0
        for control in controls:
            self.place(grid, control)
        return grid

    def place(self, layout: Widget, control: Control, before: Part | None = None) -> None:
        if control.kind == "date":
            return
        row = layout.rows
        layout.rows += 1
        if before:
            row = self.row_of(layout, before.outer)
            layout.insert_row(row)
        part = self.make(control)
        part.layout = layout
        if control.kind in CAPTIONED and control.label:
            caption = Gtk.Label(label=control.label, xalign=0, visible=True)
            caption.set_mnemonic_widget(part.widget)
            part.rename = caption.set_label
            layout.attach(caption, 0, row, 1, 1)
            layout.attach(part.outer, 1, row, 1, 1)
        else:
            layout.attach(part.outer, 0, row, 2, 1)
        part.outer.set_hexpand(True)
        part.outer.set_visible(True)

    def remove(self, part: Part) -> None:
        part.layout.remove_row(self.row_of(part.layout, part.outer))

    def window_command(self, command: Command) -> None:
        if command["do"] == "close":
            self.post(self.window.destroy)
        elif command["do"] == "title":
            self.window.set_title(command["value"])
        elif command["do"] == "raise":
            self.window.present()
        else:
            move_x_window(self.x_window(), command["x"], command["y"])

    def part_command(self, verb: str, widget: Widget) -> None:
        if verb == "focus":
            widget.grab_focus()
        else:
            widget.set_sensitive(verb == "enable")

    def key_pressed(self, keyval: int, state: Widget) -> bool:
        held = Gdk.ModifierType
        # The Alt mask has the same bit in both versions, under different names.
        modifiers = {"ctrl": held.CONTROL_MASK, "alt": 1 << 3, "shift": held.SHIFT_MASK}
        name = Gdk.keyval_name(keyval) or ""
        self.log("key", value=chord(name, **{m: int(state) & bit for m, bit in modifiers.items()}))
        return False

    def paint_pad(self, cairo: Widget) -> None:
        cairo.set_source_rgb(*(channel / 255 for channel in self.scene.pad_colour))
        cairo.paint()

    def scrolled(self, child: Widget, key: str) -> Widget:
        pane = Gtk.ScrolledWindow(vexpand=True, min_content_height=70)
        pane.get_vadjustment().connect(
            "value-changed", lambda a: self.log("scroll", key, str(round(a.get_value())))
        )
        return self.add(pane, child)

    def menu_model(self, items: list[Control]) -> Widget:
        model = Gio.Menu()
        for item in items:
            if item.kind == "menu":
                model.append_submenu(item.label, self.menu_model(item.children))
            else:
                model.append(item.label, f"menu.{self.menu_action(item)}")
        return model

    def menu_action(self, item: Control) -> str:
        name = f"item{len(self.actions.list_actions())}"
        if item.kind == "checkitem":
            action = Gio.SimpleAction.new_stateful(name, None, GLib.Variant("b", False))
            action.connect(
                "notify::state", lambda a, _: self.changed(item.key, on_off(a.get_state().unpack()))
            )
        else:
            action = Gio.SimpleAction.new(name, None)
            action.connect("activate", lambda *_: self.activated("menu", item))
        self.actions.add_action(action)
        return name

    def make_text(self, control: Control) -> Part:
        label = Gtk.Label(label=control.value, xalign=0)
        return Part(label, set=label.set_label)

    def make_field(self, control: Control) -> Part:
        entry = Gtk.Entry(
            text=control.value, max_length=control.max_length, visibility=not control.masked
        )
        entry.connect("changed", lambda e: self.text_changed(control, e.get_text()))
        entry.connect("activate", lambda _: self.entered(control))
        return Part(entry, set=entry.set_text)

    def make_area(self, control: Control) -> Part:
        view = Gtk.TextView()
        buffer = view.get_buffer()
        buffer.set_text(control.value)
        buffer.connect("changed", lambda b: self.changed(control.key, b.props.text))
        return Part(view, set=buffer.set_text, outer=self.scrolled(view, control.key))

    def ranged(self, widget: Widget, control: Control) -> Part:
        widget.set_value(int(control.value))
        widget.connect("value-changed", lambda w: self.changed(control.key, f"{w.get_value():g}"))
        return Part(widget, set=lambda value: widget.set_value(int(value)))

    def make_spin(self, control: Control) -> Part:
        return self.ranged(Gtk.SpinButton.new_with_range(0, 100, 1), control)

    def make_slider(self, control: Control) -> Part:
        return self.ranged(Gtk.Scale.new_with_range(Gtk.Orientation.HORIZONTAL, 0, 100, 1), control)

    def toggle(self, widget: Widget, control: Control) -> Part:
        widget.set_halign(Gtk.Align.START)
        widget.connect(
            "notify::active", lambda w, _: self.changed(control.key, on_off(w.get_active()))
        )
        return Part(widget, set=lambda value: widget.set_active(value == "on"))

    def make_checkbox(self, control: Control) -> Part:
        part = self.toggle(Gtk.CheckButton(label=control.label), control)
        part.rename = part.widget.set_label
        return part

    def make_switch(self, control: Control) -> Part:
        return self.toggle(Gtk.Switch(), control)

    def radio_group(self, buttons: list[Widget], control: Control) -> Part:
        def toggled(button: Widget) -> None:
            if button.get_active():
                self.changed(control.key, button.get_label())

        def choose(value: str) -> None:
            buttons[control.options.index(value)].set_active(True)

        choose(control.value)
        box = Gtk.Box(spacing=8, **MARGINS)
        for button in buttons:
            button.connect("toggled", toggled)
            self.add(box, button)
        return Part(self.add(Gtk.Frame(label=control.label), box), set=choose)

    def make_combo(self, control: Control) -> Part:
        combo = Gtk.ComboBoxText.new_with_entry()
        for option in control.options:
            combo.append_text(option)
        entry = combo.get_child()
        entry.connect("changed", lambda e: self.changed(control.key, e.get_text()))
        return Part(combo, set=entry.set_text)

    def make_button(self, control: Control) -> Part:
        button = Gtk.Button(label=control.label)
        button.connect("clicked", lambda _: self.activated("click", control))
        return Part(button, rename=button.set_label)

    def make_link(self, control: Control) -> Part:
        def follow(_: Widget) -> bool:
            self.activated("click", control)
            return True

        link = Gtk.LinkButton(uri="about:blank", label=control.label)
        link.connect("activate-link", follow)
        return Part(link, rename=link.set_label)

    def make_group(self, control: Control) -> Part:
        frame = self.add(Gtk.Frame(label=control.label), self.column(control.children))
        return Part(frame, rename=frame.set_label)

    def make_grid(self, control: Control) -> Part:
        grid = Gtk.Grid(row_spacing=6, column_spacing=6, column_homogeneous=True)
        for position, child in enumerate(control.children):
            row, column = divmod(position, GRID_COLUMNS)
            grid.attach(self.make(child).widget, column, row, 1, 1)
        return Part(grid)

    def make_tabs(self, control: Control) -> Part:
        book = Gtk.Notebook()
        for title in control.options:
            book.append_page(Gtk.Label(label=f"{title} page", **MARGINS), Gtk.Label(label=title))
        book.connect("switch-page", lambda _, __, n: self.changed(control.key, control.options[n]))
        return Part(book)

    def make_list(self, control: Control) -> Part:
        def insert(row: int, text: str) -> None:
            box.insert(Gtk.Label(label=text, xalign=0, visible=True), row)

        def selected(_: Widget, row: Widget) -> None:
            if row:
                self.changed(control.key, row.get_child().get_label())

        box = Gtk.ListBox()
        self.set_name(box, control.label)
        for option in control.options:
            insert(-1, option)
        box.connect("row-selected", selected)
        return Part(box, insert_row=insert, outer=self.scrolled(box, control.key))


def move_x_window(window: int, x: int, y: int) -> None:
    """GTK 4 has no call for this."""
    xlib = ctypes.CDLL("libX11.so.6")
    xlib.XOpenDisplay.restype = ctypes.c_void_p
    display = ctypes.c_void_p(xlib.XOpenDisplay(None))
    xlib.XMoveWindow(display, ctypes.c_ulong(window), x, y)
    xlib.XCloseDisplay(display)

"""The scenes in GTK 3."""

import gi

gi.require_versions({"Gtk": "3.0", "Gdk": "3.0", "GdkX11": "3.0"})

from gi.repository import Gdk, GdkX11, Gtk

from gtk_app import GtkApp
from journal import Journal
from native import Part, Widget
from scenes import DIALOG_FIELD, DIALOG_TITLE, Control, Launch


class Gtk3App(GtkApp):
    def add(self, parent: Widget, child: Widget) -> Widget:
        parent.add(child)
        return parent

    def set_name(self, widget: Widget, name: str) -> None:
        widget.get_accessible().set_name(name)

    def menu_bar(self, model: Widget) -> Widget:
        return Gtk.MenuBar.new_from_model(model)

    def row_of(self, grid: Widget, child: Widget) -> int:
        return int(grid.child_get_property(child, "top-attach"))

    def x_window(self) -> int:
        return int(GdkX11.X11Window.get_xid(self.window.get_window()))

    def show(self) -> None:
        def mapped(*_: Widget) -> None:
            self.window.disconnect(handler)
            self.post(self.ready)

        handler = self.window.connect("map-event", mapped)
        self.window.connect("key-press-event", lambda _, e: self.key_pressed(e.keyval, e.state))
        self.window.set_keep_above("Logger" in self.parts)
        self.window.show_all()

    def bounds(self, widget: Widget) -> tuple[int, int, int, int]:
        x, y = widget.translate_coordinates(self.window, 0, 0)
        return x, y, widget.get_allocated_width(), widget.get_allocated_height()

    def run_dialog(self) -> str:
        dialog = Gtk.Dialog(title=DIALOG_TITLE, transient_for=self.window, modal=True)
        dialog.add_buttons("Cancel", Gtk.ResponseType.CANCEL, "OK", Gtk.ResponseType.OK)
        dialog.get_content_area().add(self.column([DIALOG_FIELD]))
        dialog.show_all()
        response = dialog.run()
        dialog.destroy()
        return "OK" if response == Gtk.ResponseType.OK else "Cancel"

    def make_radios(self, control: Control) -> Part:
        buttons = [Gtk.RadioButton(label=option) for option in control.options]
        for button in buttons[1:]:
            button.join_group(buttons[0])
        return self.radio_group(buttons, control)

    def make_dropdown(self, control: Control) -> Part:
        combo = Gtk.ComboBoxText()
        for option in control.options:
            combo.append(option, option)
        combo.set_active_id(control.value)
        combo.connect("changed", lambda c: self.changed(control.key, c.get_active_text()))
        return Part(combo, set=combo.set_active_id)

    def tree_view(self, store: Widget, control: Control) -> Part:
        def selected(selection: Widget) -> None:
            if row := selection.get_selected()[1]:
                self.changed(control.key, store[row][0])

        view = Gtk.TreeView(model=store)
        self.set_name(view, control.label)
        view.get_selection().connect("changed", selected)
        return Part(view, outer=self.scrolled(view, control.key))

    def make_tree(self, control: Control) -> Part:
        store = Gtk.TreeStore(str)
        for node in control.children:
            parent = store.append(None, [node.label])
            for leaf in node.options:
                store.append(parent, [leaf])
        part = self.tree_view(store, control)
        view = part.widget
        view.set_headers_visible(False)
        view.append_column(Gtk.TreeViewColumn("", Gtk.CellRendererText(), text=0))
        view.connect("row-expanded", lambda _, row, __: self.log("expand", store[row][0]))
        view.connect("row-collapsed", lambda _, row, __: self.log("collapse", store[row][0]))
        return part

    def make_table(self, control: Control) -> Part:
        def edited(_: Widget, path: str, text: str, column: int) -> None:
            store[path][column] = text
            self.changed(f"{control.key}/{path}/{column}", text)

        columns = list(range(len(control.options)))
        store = Gtk.ListStore(*[str] * len(columns))
        for row in control.rows:
            store.insert_with_valuesv(-1, columns, row)
        part = self.tree_view(store, control)
        for column, title in enumerate(control.options):
            renderer = Gtk.CellRendererText(editable=control.editable)
            renderer.connect("edited", edited, column)
            header = Gtk.TreeViewColumn(title, renderer, text=column)
            header.set_sizing(Gtk.TreeViewColumnSizing.FIXED)
            header.set_fixed_width(160)
            part.widget.append_column(header)
        part.widget.set_fixed_height_mode(True)
        part.insert_row = lambda row, text: store.insert(row, [text] * len(columns))
        return part

    def make_pad(self, control: Control) -> Part:
        def pressed(_: Widget, event: Widget) -> None:
            if event.type != Gdk.EventType.BUTTON_PRESS:
                return
            self.pointer_down(control, event.button, event.x, event.y)
            if event.button == Gdk.BUTTON_SECONDARY and control.children:
                menu.popup_at_pointer(event)

        pad = Gtk.DrawingArea(vexpand=True)
        self.set_name(pad, control.label)
        menu = Gtk.Menu.new_from_model(self.menu_model(control.children))
        menu.attach_to_widget(pad)
        pad.add_events(Gdk.EventMask.BUTTON_PRESS_MASK | Gdk.EventMask.BUTTON_RELEASE_MASK)
        pad.connect("button-press-event", pressed)
        pad.connect("button-release-event", lambda _, e: self.pointer_up(control, e.x, e.y))
        pad.connect("draw", lambda _, cairo: self.paint_pad(cairo))
        return Part(pad)


def run(launch: Launch, journal: Journal) -> None:
    Gtk3App(launch, journal).run()

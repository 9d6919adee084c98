"""The scenes in GTK 4."""

import sys
from collections.abc import Callable

import gi

gi.require_versions({"Gtk": "4.0", "Gdk": "4.0", "GdkX11": "4.0"})

from gi.repository import GLib

# Importing GTK 4 opens the display, which fixes the name on the app's windows.
GLib.set_prgname(sys.argv[0])

from gi.repository import Gdk, GdkX11, Gtk

from gtk_app import GtkApp
from journal import Journal
from native import Part, Widget
from scenes import DIALOG_FIELD, DIALOG_TITLE, Control, Launch


class Gtk4App(GtkApp):
    def add(self, parent: Widget, child: Widget) -> Widget:
        (parent.append if isinstance(parent, Gtk.Box) else parent.set_child)(child)
        return parent

    def set_name(self, widget: Widget, name: str) -> None:
        widget.update_property([Gtk.AccessibleProperty.LABEL], [name])

    def menu_bar(self, model: Widget) -> Widget:
        return Gtk.PopoverMenuBar.new_from_model(model)

    def row_of(self, grid: Widget, child: Widget) -> int:
        return int(grid.query_child(child).row)

    def x_window(self) -> int:
        return int(GdkX11.X11Surface.get_xid(self.window.get_surface()))

    def show(self) -> None:
        def first_frame(*_: Widget) -> bool:
            self.post(self.ready)
            return False

        keys = Gtk.EventControllerKey(propagation_phase=Gtk.PropagationPhase.CAPTURE)
        keys.connect("key-pressed", lambda _, keyval, __, state: self.key_pressed(keyval, state))
        self.window.add_controller(keys)
        self.window.add_tick_callback(first_frame)
        self.window.present()

    def bounds(self, widget: Widget) -> tuple[int, int, int, int]:
        box = widget.compute_bounds(self.window)[1]
        return int(box.get_x()), int(box.get_y()), int(box.get_width()), int(box.get_height())

    def run_dialog(self) -> str:
        def respond(_: Widget, response: int) -> None:
            responses.append(response)
            nested.quit()

        responses: list[int] = []
        nested = GLib.MainLoop()
        dialog = Gtk.Dialog(title=DIALOG_TITLE, transient_for=self.window, modal=True)
        dialog.add_button("Cancel", Gtk.ResponseType.CANCEL)
        dialog.add_button("OK", Gtk.ResponseType.OK)
        dialog.get_content_area().append(self.column([DIALOG_FIELD]))
        dialog.connect("response", respond)
        dialog.present()
        nested.run()
        dialog.destroy()
        return "OK" if responses[0] == Gtk.ResponseType.OK else "Cancel"

    def make_radios(self, control: Control) -> Part:
        buttons = [Gtk.CheckButton(label=option) for option in control.options]
        for button in buttons[1:]:
            button.set_group(buttons[0])
        return self.radio_group(buttons, control)

    def make_dropdown(self, control: Control) -> Part:
        options = control.options
        down = Gtk.DropDown.new_from_strings(options)
        down.connect(
            "notify::selected", lambda d, _: self.changed(control.key, options[d.get_selected()])
        )
        return Part(down, set=lambda value: down.set_selected(options.index(value)))

    def selection(self, model: Widget, control: Control, text: Callable[[Widget], str]) -> Widget:
        def selected(selection: Widget, _: Widget) -> None:
            if item := selection.get_selected_item():
                self.changed(control.key, text(item))

        selection = Gtk.SingleSelection(autoselect=False)
        selection.set_model(model)
        selection.connect("notify::selected-item", selected)
        return selection

    def make_tree(self, control: Control) -> Part:
        leaves = {node.label: node.options for node in control.children}

        def text(row: Widget) -> str:
            return str(row.get_item().get_string())

        def children(item: Widget) -> Widget:
            names = leaves.get(item.get_string())
            return Gtk.StringList.new(names) if names else None

        def toggled(row: Widget, _: Widget) -> None:
            self.log("expand" if row.get_expanded() else "collapse", text(row))

        def expander(row: Widget) -> Widget:
            return Gtk.TreeExpander(list_row=row, child=Gtk.Label(label=text(row)))

        model = Gtk.TreeListModel.new(Gtk.StringList.new(list(leaves)), False, False, children)
        # Rows exist only while someone holds them.
        self.branches = [model.get_child_row(n) for n in range(len(leaves))]
        for branch in self.branches:
            branch.connect("notify::expanded", toggled)
        selection = self.selection(model, control, text)
        view = Gtk.ListView(model=selection, factory=factory(lambda i: expander(i.get_item())))
        self.set_name(view, control.label)
        return Part(view, outer=self.scrolled(view, control.key))

    def make_table(self, control: Control) -> Part:
        def cells(row: Widget) -> list[str]:
            return str(row.get_string()).split("\t")

        def cell_factory(column: int) -> Widget:
            def cell(item: Widget) -> Widget:
                text = cells(item.get_item())[column]
                if not control.editable:
                    return Gtk.Label(label=text, xalign=0)
                key = f"{control.key}/{item.get_position()}/{column}"
                label = Gtk.EditableLabel(text=text)
                label.connect("changed", lambda e: self.changed(key, e.get_text()))
                return label

            return factory(cell)

        rows = Gtk.StringList.new(["\t".join(row) for row in control.rows])
        view = Gtk.ColumnView(model=self.selection(rows, control, lambda row: cells(row)[0]))
        self.set_name(view, control.label)
        for column, title in enumerate(control.options):
            view.append_column(
                Gtk.ColumnViewColumn(title=title, factory=cell_factory(column), fixed_width=160)
            )
        width = len(control.options)
        return Part(
            view,
            insert_row=lambda row, text: rows.splice(row, 0, ["\t".join([text] * width)]),
            outer=self.scrolled(view, control.key),
        )

    def make_pad(self, control: Control) -> Part:
        def pressed(gesture: Widget, x: float, y: float) -> None:
            button = gesture.get_current_button()
            self.pointer_down(control, button, x, y)
            if button == Gdk.BUTTON_SECONDARY and control.children:
                spot = Gdk.Rectangle()
                spot.x, spot.y, spot.width, spot.height = int(x), int(y), 1, 1
                menu.set_pointing_to(spot)
                menu.popup()

        def released(gesture: Widget, dx: float, dy: float) -> None:
            _, x, y = gesture.get_start_point()
            # The menu takes the pointer, which ends the gesture without a release.
            if not menu.get_visible():
                self.pointer_up(control, x + dx, y + dy)

        pad = Gtk.DrawingArea(vexpand=True)
        self.set_name(pad, control.label)
        pad.set_draw_func(lambda _, cairo, *__: self.paint_pad(cairo))
        menu = Gtk.PopoverMenu.new_from_model(self.menu_model(control.children))
        menu.set_parent(pad)
        drag = Gtk.GestureDrag(button=0)
        drag.connect("drag-begin", pressed)
        drag.connect("drag-end", released)
        pad.add_controller(drag)
        return Part(pad)


def factory(make: Callable[[Widget], Widget]) -> Widget:
    made = Gtk.SignalListItemFactory()
    made.connect("bind", lambda _, item: item.set_child(make(item)))
    return made


def run(launch: Launch, journal: Journal) -> None:
    Gtk4App(launch, journal).run()

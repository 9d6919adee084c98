"""The scenes in Qt 5 and Qt 6."""

import importlib
import os
import sys
from collections.abc import Callable
from typing import Any

from journal import Journal
from native import Command, NativeApp, Part, Widget, chord, on_off
from scenes import CAPTIONED, DIALOG_FIELD, DIALOG_TITLE, GRID_COLUMNS, Control, Launch

BINDING = {"qt5": "PyQt5", "qt6": "PyQt6"}[os.environ["QT_API"]]
QtCore: Any = importlib.import_module(f"{BINDING}.QtCore")
QtGui: Any = importlib.import_module(f"{BINDING}.QtGui")
QtWidgets: Any = importlib.import_module(f"{BINDING}.QtWidgets")
Qt = QtCore.Qt
EventType = QtCore.QEvent.Type
BUTTONS = {Qt.MouseButton.LeftButton: 1, Qt.MouseButton.MiddleButton: 2}


class Filter(QtCore.QObject):
    """Shows an object's events to a function."""

    def __init__(self, target: Widget, see: Callable[[Widget], None]) -> None:
        super().__init__(target)
        self.see = see
        target.installEventFilter(self)

    def eventFilter(self, _: Widget, event: Widget) -> bool:
        self.see(event)
        return False


class Mailbox(QtCore.QObject):
    posted = QtCore.pyqtSignal(object)


class QtApp(NativeApp):
    def __init__(self, launch: Launch, journal: Journal) -> None:
        super().__init__(launch, journal)
        self.app = QtWidgets.QApplication(sys.argv)
        self.app.setApplicationName(launch.name)
        self.mailbox = Mailbox()
        self.mailbox.posted.connect(lambda job: job(), Qt.ConnectionType.QueuedConnection)
        self.window = QtWidgets.QMainWindow(windowTitle=self.scene.title)
        self.window.resize(self.scene.width, self.scene.height)
        self.exposed = False

    def run(self) -> None:
        if self.scene.menus:
            self.fill_menu(self.window.menuBar(), self.scene.menus)
        page = QtWidgets.QWidget()
        columns = QtWidgets.QHBoxLayout(page)
        for controls in self.scene.columns:
            columns.addLayout(self.column(controls), 1)
        if self.scene.scrolls:
            pane = QtWidgets.QScrollArea(widgetResizable=True)
            pane.setWidget(page)
            page = self.scrolling(pane, "page")
        self.window.setCentralWidget(page)
        self.window.show()
        self.filter = Filter(self.window.windowHandle(), self.window_event)
        self.app.exec()

    def window_event(self, event: Widget) -> None:
        if event.type() == EventType.Expose and not self.exposed:
            self.exposed = True
            self.post(self.ready)
        elif event.type() == EventType.KeyPress:
            held, bits = event.modifiers(), Qt.KeyboardModifier
            name = QtGui.QKeySequence(event.key()).toString()
            # Qt 5 spells a key that it has no name for, such as Control, as broken UTF-16.
            name = name if name.isprintable() else "unnamed"
            ctrl, alt = held & bits.ControlModifier, held & bits.AltModifier
            self.log("key", value=chord(name, ctrl=ctrl, alt=alt, shift=held & bits.ShiftModifier))

    def post(self, job: Callable[[], object]) -> None:
        self.mailbox.posted.emit(job)

    def column(self, controls: list[Control]) -> Widget:
        layout = QtWidgets.QFormLayout()
        for control in controls:
            self.place(layout, control)
        return layout

    def place(self, layout: Widget, control: Control, before: Part | None = None) -> None:
        if control.kind == "date":
            return
        row = layout.getWidgetPosition(before.widget)[0] if before else -1
        part = self.make(control)
        part.layout = layout
        if control.kind in CAPTIONED and control.label and control.kind != "switch":
            caption = QtWidgets.QLabel(control.label)
            caption.setBuddy(part.widget)
            part.rename = caption.setText
            layout.insertRow(row, caption, part.widget)
        else:
            layout.insertRow(row, part.widget)

    def remove(self, part: Part) -> None:
        row = part.layout.takeRow(part.widget)
        for item in filter(None, [row.labelItem, row.fieldItem]):
            item.widget().hide()
            item.widget().deleteLater()

    def window_command(self, command: Command) -> None:
        if command["do"] == "close":
            self.post(self.window.close)
        elif command["do"] == "title":
            self.window.setWindowTitle(command["value"])
        elif command["do"] == "raise":
            self.window.raise_()
            self.window.activateWindow()
        else:
            self.window.move(command["x"], command["y"])

    def part_command(self, verb: str, widget: Widget) -> None:
        if verb == "focus":
            widget.setFocus()
        else:
            widget.setEnabled(verb == "enable")

    def bounds(self, widget: Widget) -> tuple[int, int, int, int]:
        corner = widget.mapTo(self.window, QtCore.QPoint())
        return corner.x(), corner.y(), widget.width(), widget.height()

    def run_dialog(self) -> str:
        dialog = QtWidgets.QDialog(self.window, windowTitle=DIALOG_TITLE)
        layout = self.column([DIALOG_FIELD])
        layout.addRow(
            QtWidgets.QPushButton("Cancel", clicked=dialog.reject, autoDefault=False),
            QtWidgets.QPushButton("OK", clicked=dialog.accept, autoDefault=False),
        )
        dialog.setLayout(layout)
        accepted = dialog.exec()
        dialog.deleteLater()
        return "OK" if accepted else "Cancel"

    def scrolling(self, pane: Widget, key: str) -> Widget:
        pane.verticalScrollBar().valueChanged.connect(lambda y: self.log("scroll", key, str(y)))
        return pane

    def fill_menu(self, menu: Widget, items: list[Control]) -> None:
        for item in items:
            if item.kind == "menu":
                self.fill_menu(menu.addMenu(item.label), item.children)
            else:
                self.connect_item(menu.addAction(item.label), item)

    def connect_item(self, action: Widget, item: Control) -> None:
        if item.kind == "checkitem":
            action.setCheckable(True)
            action.toggled.connect(lambda state: self.changed(item.key, on_off(state)))
        else:
            action.triggered.connect(lambda: self.activated("menu", item))

    def make_text(self, control: Control) -> Part:
        label = QtWidgets.QLabel(control.value)
        return Part(label, set=label.setText)

    def make_field(self, control: Control) -> Part:
        edit = QtWidgets.QLineEdit(control.value)
        if control.max_length:
            edit.setMaxLength(control.max_length)
        if control.masked:
            edit.setEchoMode(QtWidgets.QLineEdit.EchoMode.Password)
        edit.textChanged.connect(lambda text: self.text_changed(control, text))
        edit.returnPressed.connect(lambda: self.entered(control))
        return Part(edit, set=edit.setText)

    def make_area(self, control: Control) -> Part:
        edit = self.scrolling(QtWidgets.QPlainTextEdit(control.value), control.key)
        edit.textChanged.connect(lambda: self.changed(control.key, edit.toPlainText()))
        return Part(edit, set=edit.setPlainText)

    def ranged(self, widget: Widget, control: Control) -> Part:
        widget.setRange(0, 100)
        widget.setValue(int(control.value))
        widget.valueChanged.connect(lambda value: self.changed(control.key, str(value)))
        return Part(widget, set=lambda value: widget.setValue(int(value)))

    def make_spin(self, control: Control) -> Part:
        return self.ranged(QtWidgets.QSpinBox(), control)

    def make_slider(self, control: Control) -> Part:
        return self.ranged(QtWidgets.QSlider(Qt.Orientation.Horizontal), control)

    def toggle(self, button: Widget, control: Control) -> Part:
        button.toggled.connect(lambda state: self.changed(control.key, on_off(state)))
        return Part(button, set=lambda v: button.setChecked(v == "on"), rename=button.setText)

    def make_checkbox(self, control: Control) -> Part:
        return self.toggle(QtWidgets.QCheckBox(control.label), control)

    def make_switch(self, control: Control) -> Part:
        """Qt Widgets has no switch; apps use a button that stays down."""
        return self.toggle(QtWidgets.QPushButton(control.label, checkable=True), control)

    def make_radios(self, control: Control) -> Part:
        def radio(option: str) -> Widget:
            button = QtWidgets.QRadioButton(option, checked=option == control.value)
            button.toggled.connect(lambda on: self.changed(control.key, option) if on else None)
            row.addWidget(button)
            return button

        box = QtWidgets.QGroupBox(control.label)
        row = QtWidgets.QHBoxLayout(box)
        buttons = {option: radio(option) for option in control.options}
        return Part(box, set=lambda value: buttons[value].setChecked(True))

    def make_dropdown(self, control: Control) -> Part:
        combo = QtWidgets.QComboBox(editable=control.kind == "combo")
        combo.addItems(control.options)
        combo.setCurrentText(control.value)
        combo.currentTextChanged.connect(lambda text: self.changed(control.key, text))
        return Part(combo, set=combo.setCurrentText)

    make_combo = make_dropdown

    def make_button(self, control: Control) -> Part:
        button = QtWidgets.QPushButton(control.label)
        button.clicked.connect(lambda: self.activated("click", control))
        return Part(button, rename=button.setText)

    make_link = make_button

    def make_group(self, control: Control) -> Part:
        box = QtWidgets.QGroupBox(control.label)
        box.setLayout(self.column(control.children))
        return Part(box, rename=box.setTitle)

    def make_grid(self, control: Control) -> Part:
        holder = QtWidgets.QWidget()
        grid = QtWidgets.QGridLayout(holder)
        for position, child in enumerate(control.children):
            grid.addWidget(self.make(child).widget, *divmod(position, GRID_COLUMNS))
        return Part(holder)

    def make_tabs(self, control: Control) -> Part:
        tabs = QtWidgets.QTabWidget(maximumHeight=80)
        for title in control.options:
            tabs.addTab(QtWidgets.QLabel(f"{title} page"), title)
        tabs.currentChanged.connect(lambda n: self.changed(control.key, control.options[n]))
        return Part(tabs)

    def item_view(self, view: Widget, control: Control) -> Part:
        def selected() -> None:
            for index in view.selectionModel().selectedIndexes()[:1]:
                self.changed(control.key, index.siblingAtColumn(0).data())

        view.setAccessibleName(control.label)
        view.selectionModel().selectionChanged.connect(selected)
        return Part(self.scrolling(view, control.key))

    def make_list(self, control: Control) -> Part:
        view = QtWidgets.QListWidget()
        view.addItems(control.options)
        part = self.item_view(view, control)
        part.insert_row = view.insertItem
        return part

    def make_tree(self, control: Control) -> Part:
        view = QtWidgets.QTreeWidget(headerHidden=True)
        for node in control.children:
            parent = QtWidgets.QTreeWidgetItem(view, [node.label])
            for leaf in node.options:
                QtWidgets.QTreeWidgetItem(parent, [leaf])
        view.itemExpanded.connect(lambda item: self.log("expand", item.text(0)))
        view.itemCollapsed.connect(lambda item: self.log("collapse", item.text(0)))
        return self.item_view(view, control)

    def make_table(self, control: Control) -> Part:
        def items(texts: list[str]) -> list[Widget]:
            return [QtGui.QStandardItem(text) for text in texts]

        view = QtWidgets.QTableView()
        model = QtGui.QStandardItemModel(view)
        model.setHorizontalHeaderLabels(control.options)
        for row in control.rows:
            model.appendRow(items(row))
        model.itemChanged.connect(
            lambda item: self.changed(f"{control.key}/{item.row()}/{item.column()}", item.text())
        )
        view.setModel(model)
        if not control.editable:
            view.setEditTriggers(QtWidgets.QAbstractItemView.EditTrigger.NoEditTriggers)
        part = self.item_view(view, control)
        part.insert_row = lambda n, text: model.insertRow(n, items([text] * model.columnCount()))
        return part

    def make_pad(self, control: Control) -> Part:
        def see(event: Widget) -> None:
            if event.type() in (EventType.MouseButtonPress, EventType.MouseButtonDblClick):
                button = BUTTONS.get(event.button(), 3)
                self.pointer_down(control, button, event.pos().x(), event.pos().y())
            elif event.type() == EventType.MouseButtonRelease:
                self.pointer_up(control, event.pos().x(), event.pos().y())
            elif event.type() == EventType.ContextMenu and control.children:
                menu.popup(event.globalPos())

        pad = QtWidgets.QFrame(accessibleName=control.label, minimumHeight=220)
        pad.setObjectName("pad")
        pad.setStyleSheet(f"#pad {{ background: rgb{self.scene.pad_colour} }}")
        menu = QtWidgets.QMenu(pad)
        self.fill_menu(menu, control.children)
        Filter(pad, see)
        return Part(pad)


def run(launch: Launch, journal: Journal) -> None:
    os.environ["QT_LINUX_ACCESSIBILITY_ALWAYS_ON"] = "1"
    QtApp(launch, journal).run()

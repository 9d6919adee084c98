"""What each scene holds, said once for every toolkit."""

from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass
class Control:
    kind: str
    label: str
    value: str = ""
    #: What the log and the commands call it, where the label is missing or not unique.
    key: str = ""
    options: list[str] = field(default_factory=list)
    children: list["Control"] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)
    #: What a button or menu item does besides being logged: count, submit, dialog or late dialog.
    effect: str = ""
    max_length: int = 0
    digits_only: bool = False
    masked: bool = False
    editable: bool = False
    enabled: bool = True

    def __post_init__(self) -> None:
        self.key = self.key or self.label


@dataclass
class Scene:
    columns: list[list[Control]]
    width: int
    height: int
    menus: list[Control] = field(default_factory=list)
    scrolls: bool = False
    title: str = ""
    pad_colour: tuple[int, int, int] = (0, 128, 255)


@dataclass
class Launch:
    toolkit: str
    name: str
    scene: Scene
    url: str | None


#: Kinds that are drawn beside a label of their own.
CAPTIONED = {"field", "area", "spin", "slider", "switch", "dropdown", "combo", "date"}
LATE_DIALOG_MS = 400
DIALOG_TITLE = "Confirm"
DIALOG_FIELD = Control("field", "Reason")
GRID_COLUMNS = 5


def status(text: str) -> Control:
    return Control("text", "", text, key="status")


def menu(label: str, *items: Control) -> Control:
    return Control("menu", label, children=list(items))


def item(label: str, effect: str = "") -> Control:
    return Control("item", label, effect=effect)


MENUS = [
    menu("File", item("New"), item("Save As…", "dialog"), menu("Export", item("PDF"), item("CSV"))),
    menu("View", Control("checkitem", "Word wrap")),
]
PAD = Control("pad", "Canvas", children=[item("Duplicate"), item("Rename")])


def form(_: int | None) -> Scene:
    labels = ["Name", "Email", "Street", "City", "Postcode", "Country"]
    column = [Control("field", label) for label in labels]
    column += [Control("checkbox", "Subscribe"), Control("button", "Submit", effect="submit")]
    return Scene([[*column, status("Submitted: 0")]], 480, 420)


def controls(_: int | None) -> Scene:
    left = [
        Control("field", "Name"),
        Control("area", "Notes"),
        Control("field", "Code", max_length=3),
        Control("field", "Digits", digits_only=True),
        Control("field", "Locked", "fixed", enabled=False),
        Control("field", "Password", masked=True),
        Control("field", "", key="masked", masked=True),
        Control("spin", "Quantity", "1"),
        Control("slider", "Volume", "20"),
        Control("checkbox", "Subscribe"),
        Control("switch", "Alerts"),
        Control("date", "Date"),
    ]
    right = [
        Control("radios", "Size", "Small", options=["Small", "Medium", "Large"]),
        Control("dropdown", "Colour", "Red", options=["Red", "Green", "Blue"]),
        Control("combo", "Fruit", options=["Apple", "Banana", "Cherry"]),
        *(
            Control("group", name, children=[Control("field", "City", key=f"{name}/City")])
            for name in ["Billing", "Delivery"]
        ),
        Control("button", "Count", effect="count"),
        Control("button", "Open dialog", effect="dialog"),
        Control("button", "Open later", effect="late dialog"),
        Control("button", "Book", enabled=False),
        status("Count: 0"),
    ]
    return Scene([left, right], 820, 560, MENUS)


def views(_: int | None) -> Scene:
    routes = [
        Control("node", "Belgium", options=["Ghent", "Liège"]),
        Control("node", "France", options=["Lyon", "Paris"]),
    ]
    stock = [["Bolts", "10"], ["Nuts", "20"], ["Washers", "30"]]
    left = [
        Control("tabs", "Sections", options=["General", "Advanced"]),
        Control("tree", "Routes", children=routes),
        Control("table", "Stock", options=["Item", "Amount"], rows=stock, editable=True),
    ]
    right = [Control("list", "Parcels", options=[f"Parcel {n}" for n in range(1, 101)]), PAD]
    return Scene([left, right], 820, 560, MENUS)


def grid(size: int | None) -> Scene:
    buttons = [Control("button", f"Button {n}", effect="count") for n in numbers(size or 20)]
    return Scene([[Control("grid", "Buttons", children=buttons), status("Count: 0")]], 600, 260)


def fields(size: int | None) -> Scene:
    column = [Control("field", f"Field {n}") for n in numbers(size or 300)]
    column += [Control("button", "Submit", effect="submit"), status("Submitted: 0")]
    return Scene([column], 520, 600, scrolls=True)


def table(size: int | None) -> Scene:
    rows = [[f"Order {n}", f"Customer {n}", str(n * 7)] for n in numbers(size or 300)]
    orders = Control("table", "Orders", options=["Order", "Customer", "Total"], rows=rows)
    return Scene([[status("Count: 0"), orders]], 1000, 680)


def links(size: int | None) -> Scene:
    column = [Control("link", f"Link {n}") for n in numbers(size or 5000)]
    return Scene([column], 800, 600, scrolls=True)


def text(size: int | None) -> Scene:
    size = size or 1_000_000
    line = "Line {:06} of a long text that goes on and on...\n"
    lines = (line.format(n) for n in numbers(size // len(line.format(0)) + 1))
    return Scene([[Control("area", "Text", "".join(lines)[:size])]], 800, 600)


def logger(_: int | None) -> Scene:
    return Scene([[Control("pad", "Logger")]], 900, 640, pad_colour=(255, 0, 255))


def numbers(count: int) -> range:
    return range(1, count + 1)


SCENES: dict[str, Callable[[int | None], Scene]] = {
    make.__name__: make
    for make in [form, controls, views, grid, fields, table, links, text, logger]
}


def build(name: str, size: int | None) -> Scene:
    scene = SCENES[name](size)
    scene.title = f"Fixture {name}"
    return scene

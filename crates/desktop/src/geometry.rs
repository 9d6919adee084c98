//! Points and rectangles. The numbers come from other programs, so nothing here may overflow.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Point {
    pub x: i32,
    pub y: i32,
}

impl Point {
    pub fn moved(self, by: Self) -> Self {
        Self { x: self.x.saturating_add(by.x), y: self.y.saturating_add(by.y) }
    }

    pub fn relative_to(self, origin: Self) -> Self {
        Self { x: self.x.saturating_sub(origin.x), y: self.y.saturating_sub(origin.y) }
    }

    /// The stops of a drag, ending at `to`. Toolkits start one only after some motion.
    pub fn steps_to(self, to: Self) -> impl Iterator<Item = Self> {
        const STEPS: i64 = 10;
        let between = |from: i32, to: i32, step: i64| {
            (i64::from(from) + (i64::from(to) - i64::from(from)) * step / STEPS) as i32
        };
        (1..=STEPS).map(move |step| Self {
            x: between(self.x, to.x, step),
            y: between(self.y, to.y, step),
        })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Rect {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
}

impl Rect {
    pub const fn new(x: i32, y: i32, width: i32, height: i32) -> Self {
        Self { x, y, width, height }
    }

    fn between(left: i32, top: i32, right: i32, bottom: i32) -> Self {
        Self::new(left, top, right.saturating_sub(left), bottom.saturating_sub(top))
    }

    pub fn corner(self) -> Point {
        Point { x: self.x, y: self.y }
    }

    pub fn right(self) -> i32 {
        self.x.saturating_add(self.width)
    }

    pub fn bottom(self) -> i32 {
        self.y.saturating_add(self.height)
    }

    pub fn is_empty(self) -> bool {
        self.width <= 0 || self.height <= 0
    }

    pub fn centre(self) -> Point {
        Point {
            x: self.x.saturating_add(self.width / 2),
            y: self.y.saturating_add(self.height / 2),
        }
    }

    pub fn contains(self, point: Point) -> bool {
        (self.x..self.right()).contains(&point.x) && (self.y..self.bottom()).contains(&point.y)
    }

    pub fn moved(self, x: i32, y: i32) -> Self {
        Self { x: self.x.saturating_add(x), y: self.y.saturating_add(y), ..self }
    }

    pub fn relative_to(self, origin: Point) -> Self {
        let Point { x, y } = self.corner().relative_to(origin);
        Self { x, y, ..self }
    }

    pub fn scaled(self, factor: f64) -> Self {
        let scale = |length: i32| (f64::from(length) * factor).round() as i32;
        Self::between(scale(self.x), scale(self.y), scale(self.right()), scale(self.bottom()))
    }

    pub fn intersection(self, other: Self) -> Option<Self> {
        let (right, bottom) = (self.right().min(other.right()), self.bottom().min(other.bottom()));
        Some(Self::between(self.x.max(other.x), self.y.max(other.y), right, bottom))
            .filter(|shared| !shared.is_empty())
    }

    pub fn union(self, other: Self) -> Self {
        let (right, bottom) = (self.right().max(other.right()), self.bottom().max(other.bottom()));
        Self::between(self.x.min(other.x), self.y.min(other.y), right, bottom)
    }
}

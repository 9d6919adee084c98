//! Checked views of Core Foundation's untyped values.

use desktop::{Point, Rect};
use objc2_core_foundation::{
    CFArray, CFBoolean, CFDictionary, CFNumber, CFRange, CFRetained, CFString, CFType, CGPoint,
    CGRect, CGSize,
};

/// The binding's own conversion stops at a lone surrogate, which would cut an app's text short.
pub fn text(string: &CFString) -> String {
    let length = string.length();
    let mut units = vec![0; length as usize];
    // SAFETY: The range is the whole string, and the buffer has room for it.
    unsafe { string.characters(CFRange::new(0, length), units.as_mut_ptr()) };
    String::from_utf16_lossy(&units)
}

/// The items of a list that a framework gave us.
pub fn items(array: &CFArray) -> Vec<CFRetained<CFType>> {
    // SAFETY: Every array that is passed here holds Core Foundation objects.
    unsafe { array.cast_unchecked::<CFType>() }.to_vec()
}

/// A property list's dictionary.
pub struct Record<'a>(pub &'a CFDictionary);

impl Record<'_> {
    pub fn get(&self, key: &CFString) -> Option<CFRetained<CFType>> {
        // SAFETY: A property list's keys are strings, and its values Core Foundation objects.
        unsafe { self.0.cast_unchecked::<CFString, CFType>() }.get(key)
    }

    pub fn text(&self, key: &CFString) -> Option<String> {
        self.get(key)?.downcast_ref().map(text)
    }

    pub fn number(&self, key: &CFString) -> Option<f64> {
        let value = self.get(key)?;
        let flag = value.downcast_ref::<CFBoolean>().map(|flag| f64::from(flag.as_bool()));
        flag.or_else(|| value.downcast_ref::<CFNumber>()?.as_f64())
    }
}

pub fn point(point: Point) -> CGPoint {
    CGPoint::new(point.x.into(), point.y.into())
}

pub fn rect(rect: Rect) -> CGRect {
    CGRect::new(point(rect.corner()), CGSize::new(rect.width.into(), rect.height.into()))
}

pub fn from_rect(rect: CGRect) -> Rect {
    crate::screen::rounded(rect.origin.x, rect.origin.y, rect.size.width, rect.size.height)
}

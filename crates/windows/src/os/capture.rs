//! Has a window and its popups draw themselves for us. The screen is never read, so other apps
//! cannot show.

use desktop::{Deadline, Error, Image, Rect, Result};
use windows::Win32::Foundation::HWND;
use windows::Win32::Graphics::Gdi::{
    BI_RGB, BITMAPINFO, BITMAPINFOHEADER, BitBlt, CreateCompatibleDC, CreateDIBSection,
    DIB_RGB_COLORS, DeleteDC, GdiFlush, GetWindowDC, HDC, MONITOR_DEFAULTTONEAREST,
    MonitorFromWindow, ReleaseDC, SRCCOPY, SelectObject,
};
use windows::Win32::Storage::Xps::{PRINT_WINDOW_FLAGS, PrintWindow};
use windows::Win32::UI::HiDpi::{GetDpiForMonitor, GetDpiForWindow, MDT_EFFECTIVE_DPI};
use windows::Win32::UI::WindowsAndMessaging::{
    GetWindowDisplayAffinity, GetWindowInfo, PW_RENDERFULLCONTENT, WINDOWINFO,
};
use windows::core::Owned;

use super::{Doing, Target, hwnd};
use crate::pixels;
use crate::screen::Toplevel;

/// No window on a real screen is wider or higher, in pixels.
const LONGEST_SIDE: i32 = 16_384;

pub fn window(target: &Target, deadline: &Deadline) -> Result<Image> {
    if target.toplevel.is_minimized() {
        return Err(Error::Unsupported("A minimized window has no pixels.".into()));
    }
    // `PrintWindow` has no timeout.
    hwnd::wait_until_idle(target.window.id, deadline)?;
    let mut layers = vec![layer(target, &target.toplevel)?];
    // Popups close by themselves, and some are only empty helpers.
    layers
        .extend(target.screen.popups_of(target.window.id).filter_map(|it| layer(target, it).ok()));
    Image::compose(layers).ok_or(Error::Gone)
}

fn layer(target: &Target, part: &Toplevel) -> Result<Image> {
    let window = hwnd::handle(part.id);
    let (mut affinity, mut info) =
        (0, WINDOWINFO { cbSize: size_of::<WINDOWINFO>() as u32, ..Default::default() });
    // SAFETY: Both outputs outlive their calls.
    unsafe {
        GetWindowInfo(window, &mut info).doing("measure the window")?;
        let _ = GetWindowDisplayAffinity(window, &mut affinity);
    }
    if affinity != 0 {
        return Err(Error::Refused(
            "The app has asked Windows to keep it out of screenshots.".into(),
        ));
    }
    let in_window_space = |it: Rect| it.relative_to(target.toplevel.origin());
    let [outer, client] = [info.rcWindow, info.rcClient].map(hwnd::rect).map(in_window_space);
    let size = Rect::new(0, 0, outer.width, outer.height).scaled(drawing_scale(window));
    let drawn_by = |draw: &dyn Fn(HDC) -> bool| {
        let pixels = on_canvas(size, draw)?;
        let whole =
            Image { width: size.width as u32, height: size.height as u32, pixels, area: outer };
        pixels::crop(&whole, in_window_space(part.frame)).filter(|it| !pixels::is_blank(it, client))
    };
    let flags = PRINT_WINDOW_FLAGS(PW_RENDERFULLCONTENT);
    // SAFETY: The canvas is live while it is drawn on.
    let print = |canvas| unsafe { PrintWindow(window, canvas, flags) }.as_bool();
    // SAFETY: The same; the window's context is released once, on this thread.
    let copy = |canvas| unsafe {
        let source = GetWindowDC(Some(window));
        let copied = BitBlt(canvas, 0, 0, size.width, size.height, Some(source), 0, 0, SRCCOPY);
        ReleaseDC(Some(window), source);
        copied.is_ok()
    };
    // Without a compositor, a window's context holds whatever lies over it.
    let is_clear = || hwnd::screen().is_ok_and(|now| !now.is_covered(part, target.window.id));
    drawn_by(&print)
        .or_else(|| drawn_by(&|canvas| is_clear() && copy(canvas) && is_clear()))
        .ok_or_else(|| {
            Error::Failed(
                "The window gave a blank image. It may help to bring it to the front.".into(),
            )
        })
}

/// An app that is not aware of its monitor's scale draws at its own, and Windows stretches it.
fn drawing_scale(window: HWND) -> f64 {
    let (mut across, mut down) = (0, 0);
    // SAFETY: Both outputs outlive the call.
    let own = unsafe {
        let monitor = MonitorFromWindow(window, MONITOR_DEFAULTTONEAREST);
        let _ = GetDpiForMonitor(monitor, MDT_EFFECTIVE_DPI, &mut across, &mut down);
        GetDpiForWindow(window)
    };
    if own == 0 || across == 0 { 1.0 } else { f64::from(own) / f64::from(across) }
}

/// The pixels that `draw` leaves on a black canvas, if it succeeds.
fn on_canvas(size: Rect, draw: &dyn Fn(HDC) -> bool) -> Option<Vec<u8>> {
    if size.is_empty() || size.width.max(size.height) > LONGEST_SIDE {
        return None;
    }
    let header = BITMAPINFOHEADER {
        biSize: size_of::<BITMAPINFOHEADER>() as u32,
        biWidth: size.width,
        // A negative height puts the top row first.
        biHeight: -size.height,
        biPlanes: 1,
        biBitCount: 32,
        biCompression: BI_RGB.0,
        ..Default::default()
    };
    let format = BITMAPINFO { bmiHeader: header, ..Default::default() };
    let (mut bits, length) = (std::ptr::null_mut(), size.width as usize * size.height as usize * 4);
    // SAFETY: The bitmap owns `length` bytes at `bits` until it is dropped, which is after its
    // context is deleted. `GdiFlush` ends all drawing before they are read.
    unsafe {
        let bitmap =
            Owned::new(CreateDIBSection(None, &format, DIB_RGB_COLORS, &mut bits, None, 0).ok()?);
        let canvas = CreateCompatibleDC(None);
        let earlier = SelectObject(canvas, (*bitmap).into());
        let is_drawn = !earlier.is_invalid() && draw(canvas);
        let _ = GdiFlush();
        SelectObject(canvas, earlier);
        let _ = DeleteDC(canvas);
        is_drawn.then(|| std::slice::from_raw_parts(bits.cast::<u8>(), length).to_vec())
    }
}

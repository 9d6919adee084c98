//! A window's own pixels, from ScreenCaptureKit.

use desktop::{Deadline, Error, Image, Rect, Result};
use objc2::rc::Retained;
use objc2::runtime::NSObjectProtocol;
use objc2::{AnyThread, Message, sel};
use objc2_core_foundation::CFRetained;
use objc2_core_graphics::{
    CGBitmapContextCreate, CGColorSpace, CGContext, CGImage, CGImageAlphaInfo,
    CGImageByteOrderInfo, CGMainDisplayID, kCGColorSpaceSRGB,
};
use objc2_foundation::NSArray;
use objc2_screen_capture_kit::{
    SCContentFilter, SCScreenshotManager, SCShareableContent, SCStreamConfiguration, SCWindow,
};

use super::{cf, completion};
use crate::screen::{self, Surface};

const FAILURE: &str = "macOS could not capture the window";
/// The most pixels along one side.
const LONGEST_SIDE: f64 = 8192.0;

struct Content(Retained<SCShareableContent>);

// SAFETY: It is a snapshot that never changes, made to be handed over from the framework's queue.
unsafe impl Send for Content {}

pub fn capture(window: &Surface, popups: &[&Surface], deadline: &Deadline) -> Result<Image> {
    // Connects to the window server. Without that, making a filter aborts a command-line program.
    CGMainDisplayID();
    let Content(content) = shareable_content(window.on_screen, deadline)?;
    // SAFETY: These getters have no preconditions.
    let (windows, displays) = unsafe { (content.windows(), content.displays()) };
    let find = |surface: &Surface| {
        // SAFETY: As above.
        windows.iter().find(|window| unsafe { window.windowID() } == surface.id)
    };
    let own = find(window).ok_or(Error::Gone)?;
    // SAFETY: As above.
    if !screen::same_frame(cf::from_rect(unsafe { own.frame() }), window.frame) {
        return Err(Error::Failed("The window moved while it was being captured.".into()));
    }
    let origin = window.frame.corner();
    let whole = popups.iter().map(|popup| popup.frame).fold(window.frame, Rect::union);
    for display in displays.iter().filter(|_| window.on_screen) {
        // SAFETY: As above.
        let frame = cf::from_rect(unsafe { display.frame() });
        if frame.intersection(window.frame) == Some(window.frame) {
            let area = frame.intersection(whole).unwrap_or(window.frame);
            let shown: Vec<_> = popups.iter().copied().chain([window]).filter_map(find).collect();
            let shown = NSArray::from_retained_slice(&shown);
            // SAFETY: The display and the windows are from one snapshot.
            let filter = unsafe {
                SCContentFilter::initWithDisplay_includingWindows(
                    SCContentFilter::alloc(),
                    &display,
                    &shown,
                )
            };
            let source = area.relative_to(frame.corner());
            return shoot(&filter, Some(source), area.relative_to(origin), deadline);
        }
    }
    // No display holds all of it, so each part is taken by itself.
    let mut layers = vec![alone(&own, window.frame.relative_to(origin), deadline)?];
    for popup in popups.iter().rev() {
        let area = popup.frame.relative_to(origin);
        if let Some(layer) = find(popup).and_then(|popup| alone(&popup, area, deadline).ok()) {
            // Displays can differ in scale.
            layers.push(layer.resized(layers[0].scale() / layer.scale())?);
        }
    }
    Image::compose(layers).ok_or(Error::Gone)
}

fn shareable_content(on_screen_only: bool, deadline: &Deadline) -> Result<Content> {
    let (handler, content) =
        completion::handler(FAILURE, |content: &SCShareableContent| Ok(Content(content.retain())));
    // SAFETY: The handler may be called on any thread, and the framework keeps a copy of it.
    unsafe {
        SCShareableContent::getShareableContentExcludingDesktopWindows_onScreenWindowsOnly_completionHandler(
            true,
            on_screen_only,
            &handler,
        );
    }
    deadline.receive(&content)?
}

fn alone(window: &SCWindow, area: Rect, deadline: &Deadline) -> Result<Image> {
    // SAFETY: The window is from a snapshot, and the getter has no preconditions.
    let (filter, content) = unsafe {
        let filter =
            SCContentFilter::initWithDesktopIndependentWindow(SCContentFilter::alloc(), window);
        let content = cf::from_rect(filter.contentRect());
        (filter, content)
    };
    // A sheet can come with its parent, and then no point in the image is where it seems to be.
    if !screen::same_frame(Rect { x: area.x, y: area.y, ..content }, area) {
        return Err(Error::Unsupported(format!("{FAILURE} by itself. Move it onto one display.")));
    }
    shoot(&filter, None, area, deadline)
}

/// `source` is in the points of the filter's display, and `area` is the same place in window space.
fn shoot(
    filter: &SCContentFilter,
    source: Option<Rect>,
    area: Rect,
    deadline: &Deadline,
) -> Result<Image> {
    let (handler, image) = completion::handler(FAILURE, move |image| pixels(image, area));
    // SAFETY: The setters take plain values, and the one from macOS 14.2 is tried first. The handler
    // may be called on any thread, and the framework keeps a copy of it.
    unsafe {
        let longest = f64::from(area.width.max(area.height));
        let size =
            area.scaled(f64::from(filter.pointPixelScale()).max(1.0).min(LONGEST_SIDE / longest));
        let configuration = SCStreamConfiguration::new();
        configuration.setWidth(size.width.max(1) as usize);
        configuration.setHeight(size.height.max(1) as usize);
        configuration.setScalesToFit(true);
        configuration.setShowsCursor(false);
        configuration.setIgnoreShadowsDisplay(true);
        configuration.setIgnoreShadowsSingleWindow(true);
        configuration.setIgnoreGlobalClipSingleWindow(true);
        if configuration.respondsToSelector(sel!(setIncludeChildWindows:)) {
            configuration.setIncludeChildWindows(false);
        }
        if let Some(source) = source {
            configuration.setSourceRect(cf::rect(source));
        }
        SCScreenshotManager::captureImageWithFilter_configuration_completionHandler(
            filter,
            &configuration,
            Some(&handler),
        );
    }
    deadline.receive(&image)?
}

/// Drawing converts from the display's colours and drops the padding of the rows.
fn pixels(source: &CGImage, area: Rect) -> Result<Image> {
    let (width, height) = (CGImage::width(Some(source)), CGImage::height(Some(source)));
    let pixels = vec![0; width * height * 4];
    let mut image = Image { width: width as u32, height: height as u32, pixels, area };
    let whole = cf::rect(Rect::new(0, 0, width as i32, height as i32));
    with_canvas(&mut image, |canvas| CGContext::draw_image(Some(canvas), whole, Some(source)))?;
    Ok(image)
}

/// Lends an image's pixels to Core Graphics, whose bitmaps also have their top row first.
pub fn with_canvas<T>(image: &mut Image, draw: impl FnOnce(&CGContext) -> T) -> Result<T> {
    const BLUE_FIRST: u32 =
        CGImageAlphaInfo::NoneSkipFirst.0 | CGImageByteOrderInfo::Order32Little.0;
    let (width, height) = (image.width as usize, image.height as usize);
    let unusable = || Error::Failed("The captured image is unusable.".into());
    if image.pixels.len() != width * height * 4 {
        return Err(unusable());
    }
    // SAFETY: The buffer has the size that is stated, and outlives the context.
    let canvas: Option<CFRetained<CGContext>> = unsafe {
        let colours = CGColorSpace::with_name(Some(kCGColorSpaceSRGB));
        let buffer = image.pixels.as_mut_ptr().cast();
        CGBitmapContextCreate(buffer, width, height, 8, width * 4, colours.as_deref(), BLUE_FIRST)
    };
    Ok(draw(&*canvas.ok_or_else(unusable)?))
}

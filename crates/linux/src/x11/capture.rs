//! Captures a window's own pixels from the off-screen buffer that Composite gives it.
//!
//! A compositor keeps such a buffer for every window. Without one we ask for it, have the app fill
//! it, and keep it for the next capture.

use std::collections::VecDeque;
use std::fs::File;
use std::os::unix::fs::FileExt;

use desktop::{Deadline, Error, Image, Rect};
use x11rb::NONE;
use x11rb::connection::Connection;
use x11rb::protocol::composite::{self, Redirect};
use x11rb::protocol::xproto::{
    Atom, ConnectionExt, EventMask, ImageFormat, ImageOrder, Pixmap, Window,
};
use x11rb::protocol::{Event, damage, shm, xfixes};

use super::link::{Link, Result, unless_gone};
use super::repaint::{self, Repaint};
use super::windows::Surface;
use crate::display::Refusal;

const MOST_BUFFERS: usize = 8;
const MOST_PIXELS: i64 = 64 << 20;
/// Shared memory beyond this many bytes is given back after use.
const LARGEST_KEPT_SEGMENT: usize = 16 << 20;

pub struct Camera {
    link: Link,
    compositor: Atom,
    /// Oldest first.
    buffers: VecDeque<Buffer>,
    segment: Option<Segment>,
}

/// Good until its window is resized or unmapped: the server then makes another.
struct Buffer {
    window: Window,
    pixmap: Pixmap,
    size: (i32, i32),
    stale: bool,
}

struct Segment {
    id: shm::Seg,
    memory: File,
    size: usize,
}

impl Camera {
    pub fn new(link: Link) -> Result<Self> {
        composite::query_version(&link.conn, 0, 4)?.reply()?;
        xfixes::query_version(&link.conn, 2, 0)?.reply()?;
        damage::query_version(&link.conn, 1, 1)?.reply()?;
        let name = format!("_NET_WM_CM_S{}", link.screen);
        let compositor = link.conn.intern_atom(false, name.as_bytes())?.reply()?.atom;
        Ok(Self { link, compositor, buffers: VecDeque::new(), segment: None })
    }

    pub fn capture(&mut self, window: Window, pid: u32, deadline: &Deadline) -> Result<Image> {
        let target = self.link.surface(window)?;
        if target.about.pid != pid {
            return Err(Error::Gone.into());
        }
        if target.about.hidden {
            return Err(Refusal::Hidden.into());
        }
        let mut layers = vec![self.layer(&target, &target, deadline)?];
        for popup in self.link.popups_of(window, pid)?.iter().rev() {
            layers.extend(unless_gone(self.layer(popup, &target, deadline))?);
        }
        let whole = layers.iter().map(|layer| layer.area).reduce(Rect::union);
        check_size(whole.unwrap_or_default())?;
        Ok(Image::compose(layers).ok_or(Error::Gone)?)
    }

    fn layer(&mut self, surface: &Surface, target: &Surface, deadline: &Deadline) -> Result<Image> {
        let content = surface.about.content;
        check_size(content)?;
        let pixels = match self.compositor_buffer(surface.window)? {
            Some((pixmap, frame)) => {
                let pixels = self.read(pixmap, frame, content);
                self.link.conn.free_pixmap(pixmap)?;
                pixels?
            }
            None => self.read_own_buffer(surface, target, deadline)?,
        };
        let area = content.moved(-target.about.content.x, -target.about.content.y);
        Ok(Image { width: area.width as u32, height: area.height as u32, pixels, area })
    }

    /// The compositor's buffer that holds the window, and the frame that the buffer is of.
    fn compositor_buffer(&self, window: Window) -> Result<Option<(Pixmap, Window)>> {
        let conn = &self.link.conn;
        if conn.get_selection_owner(self.compositor)?.reply()?.owner == NONE {
            return Ok(None);
        }
        let frame = self.link.ancestry(window)?.pop().ok_or(Error::Gone)?;
        let pixmap = conn.generate_id()?;
        // A compositor lets a full-screen window draw straight to the screen.
        let named = composite::name_window_pixmap(conn, frame, pixmap)?.check();
        Ok(named.is_ok().then_some((pixmap, frame)))
    }

    fn read_own_buffer(
        &mut self,
        surface: &Surface,
        target: &Surface,
        deadline: &Deadline,
    ) -> Result<Vec<u8>> {
        let (window, content) = (surface.window, surface.about.content);
        self.drop_stale_buffers()?;
        if let Some(buffer) = self.buffers.iter().find(|buffer| buffer.window == window) {
            return self.read(buffer.pixmap, window, content);
        }
        let (link, pixmap) = (&self.link, self.link.conn.generate_id()?);
        let size = (surface.about.surface.width, surface.about.surface.height);
        // Until it is known to be filled, the next capture must not trust it.
        let mut buffer = Buffer { window, pixmap, size, stale: true };
        link.select(window, EventMask::STRUCTURE_NOTIFY)?;
        let mut events = Vec::new();
        let filled = Repaint::start(link, surface, pixmap)
            .and_then(|repaint| repaint.wait(target, deadline, &mut events));
        let pixels = filled.and_then(|sure| {
            let pixels = self.read(pixmap, window, content)?;
            let painted = sure || repaint::looks_painted(&pixels);
            Ok(painted.then_some(pixels).ok_or(Refusal::Unpainted)?)
        });
        buffer.stale = pixels.is_err();
        self.buffers.push_back(buffer);
        events.iter().for_each(|event| self.note(event));
        self.drop_stale_buffers()?;
        pixels
    }

    fn note(&mut self, event: &Event) {
        for buffer in &mut self.buffers {
            buffer.stale |= match event {
                Event::UnmapNotify(unmapped) => unmapped.window == buffer.window,
                Event::DestroyNotify(destroyed) => destroyed.window == buffer.window,
                Event::ConfigureNotify(now) => {
                    now.window == buffer.window
                        && (now.width.into(), now.height.into()) != buffer.size
                }
                _ => false,
            };
        }
    }

    fn drop_stale_buffers(&mut self) -> Result<()> {
        while let Some(event) = self.link.conn.poll_for_event()? {
            self.note(&event);
        }
        if self.buffers.len() > MOST_BUFFERS {
            self.buffers[0].stale = true;
        }
        let conn = &self.link.conn;
        for buffer in self.buffers.iter().filter(|buffer| buffer.stale) {
            conn.free_pixmap(buffer.pixmap)?.ignore_error();
            composite::unredirect_window(conn, buffer.window, Redirect::AUTOMATIC)?.ignore_error();
            self.link.select(buffer.window, EventMask::NO_EVENT)?;
        }
        self.buffers.retain(|buffer| !buffer.stale);
        Ok(conn.flush()?)
    }

    /// Reads a part of screen space from the buffer of `window`.
    fn read(&mut self, pixmap: Pixmap, window: Window, part: Rect) -> Result<Vec<u8>> {
        let size = part.width as usize * part.height as usize * 4;
        let segment = self.segment(size)?;
        let conn = &self.link.conn;
        let corner =
            conn.translate_coordinates(self.link.root, window, part.x as i16, part.y as i16)?;
        let (geometry, corner) = (conn.get_geometry(window)?.reply()?, corner.reply()?);
        let format =
            conn.setup().pixmap_formats.iter().find(|format| format.depth == geometry.depth);
        if !matches!(geometry.depth, 24 | 32)
            || format.is_none_or(|format| format.bits_per_pixel != 32)
            || conn.setup().image_byte_order != ImageOrder::LSB_FIRST
        {
            return Err(Error::Unsupported(
                "Only windows in 24-bit colour can be captured.".into(),
            )
            .into());
        }
        let border = geometry.border_width as i16;
        let (x, y) = (corner.dst_x.saturating_add(border), corner.dst_y.saturating_add(border));
        let (width, height, format) =
            (part.width as u16, part.height as u16, ImageFormat::Z_PIXMAP);
        let Some(segment) = segment else {
            return Ok(conn.get_image(format, pixmap, x, y, width, height, !0)?.reply()?.data);
        };
        let copied =
            shm::get_image(conn, pixmap, x, y, width, height, !0, format.into(), segment.id, 0)?
                .reply();
        let mut pixels = vec![0; size];
        segment.memory.read_exact_at(&mut pixels, 0)?;
        if segment.size > LARGEST_KEPT_SEGMENT {
            shm::detach(conn, segment.id)?;
        } else {
            self.segment = Some(segment);
        }
        copied?;
        Ok(pixels)
    }

    /// `None` where the server is on another machine.
    fn segment(&mut self, size: usize) -> Result<Option<Segment>> {
        let conn = &self.link.conn;
        match self.segment.take() {
            Some(segment) if segment.size >= size => return Ok(Some(segment)),
            Some(small) => shm::detach(conn, small.id)?.ignore_error(),
            None => {}
        }
        let id = conn.generate_id()?;
        let made = shm::create_segment(conn, id, size as u32, false)
            .ok()
            .and_then(|made| made.reply().ok());
        Ok(made.map(|made| Segment { id, memory: made.shm_fd.into(), size }))
    }
}

fn check_size(area: Rect) -> Result<()> {
    if i64::from(area.width) * i64::from(area.height) > MOST_PIXELS {
        let huge = "The window has more than 64 megapixels, which is too large to capture.";
        return Err(Error::Unsupported(huge.into()).into());
    }
    Ok(())
}

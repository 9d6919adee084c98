//! The live keyboard layout: which key gives a keysym, and spare keys for those that none gives.

use std::collections::HashMap;

use x11rb::connection::RequestConnection;
use x11rb::protocol::xkb::{
    self, DeviceSpec, GetMapRequest, KTSetMapEntry, KeyModMap, KeySymMap, KeyType, MapPart,
    SetKeyType, SetMapAux, SetMapRequest,
};
use x11rb::protocol::xproto::{Keycode, ModMask};
use xkeysym::Keysym;

use super::aim::CORE_KEYBOARD;
use super::link::{Link, Result};
use crate::display::keysym;

/// The Menu key, in the evdev numbering.
const LAST_MAIN_KEY: Keycode = 135;
/// One group, clamped. The bits that name a group to redirect to are then unused, and are our mark.
/// libxkbcommon rejects the whole map if they name a group beyond the second.
const BORROWED: u8 = 0x51;

/// A key, and the state in which it gives the wanted keysym.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stroke {
    pub keycode: Keycode,
    pub group: u8,
    pub mods: ModMask,
}

#[derive(Clone)]
pub struct Keymap {
    /// By its number: under its role, a write would go to the person's keyboards too.
    device: DeviceSpec,
    first: Keycode,
    last: Keycode,
    types: Vec<KeyType>,
    keys: Vec<KeySymMap>,
    modifiers: Vec<KeyModMap>,
    /// What the server has on borrowed keys, by their place in `keys`.
    lent: HashMap<usize, Vec<u32>>,
}

impl Keymap {
    /// The layout without borrowed keys, even those that a killed process has left behind.
    pub fn read(link: &Link) -> Result<Self> {
        let full = MapPart::KEY_TYPES | MapPart::KEY_SYMS | MapPart::MODIFIER_MAP;
        let request = GetMapRequest { device_spec: CORE_KEYBOARD, full, ..Default::default() };
        let reply = link.conn.send_trait_request_with_reply(request)?.reply()?;
        let mut keys = reply.map.syms_rtrn.unwrap_or_default();
        let borrowed = keys.iter_mut().enumerate().filter(|(_, key)| key.group_info == BORROWED);
        let lent = borrowed.map(|(at, key)| (at, std::mem::take(key).syms)).collect();
        Ok(Self {
            device: reply.device_id.into(),
            first: reply.min_key_code,
            last: reply.max_key_code,
            types: reply.map.types_rtrn.unwrap_or_default(),
            keys,
            modifiers: reply.map.modmap_rtrn.unwrap_or_default(),
            lent,
        })
    }

    /// Whether the server has every key that this copy has borrowed.
    pub fn is_written(&self) -> bool {
        let mut borrowed =
            self.keys.iter().enumerate().filter(|(_, key)| key.group_info == BORROWED);
        borrowed.all(|(at, key)| self.lent.get(&at) == Some(&key.syms))
    }

    /// Writes all keysyms in one request, since every app reads the whole map again after each.
    pub fn write(&self, link: &Link) -> Result<()> {
        // Xwayland 22 rejects keysyms that come without the types.
        let types: Vec<_> = self.types.iter().map(settable).collect();
        let request = SetMapRequest {
            device_spec: self.device,
            min_key_code: self.first,
            max_key_code: self.last,
            first_key_sym: self.first,
            n_key_syms: self.keys.len() as u8,
            total_syms: self.keys.iter().map(|key| key.syms.len() as u16).sum(),
            values: std::borrow::Cow::Owned(SetMapAux::new().types(types).syms(self.keys.clone())),
            flags: Default::default(),
            virtual_mods: Default::default(),
            first_type: 0,
            n_types: self.types.len() as u8,
            first_key_action: 0,
            n_key_actions: 0,
            total_actions: 0,
            first_key_behavior: 0,
            n_key_behaviors: 0,
            total_key_behaviors: 0,
            first_key_explicit: 0,
            n_key_explicit: 0,
            total_key_explicit: 0,
            first_mod_map_key: 0,
            n_mod_map_keys: 0,
            total_mod_map_keys: 0,
            first_v_mod_map_key: 0,
            n_v_mod_map_keys: 0,
            total_v_mod_map_keys: 0,
        };
        link.conn.send_trait_request_without_reply(request)?.check()?;
        Ok(())
    }

    pub fn keysym(&self, stroke: Stroke) -> Option<Keysym> {
        let key = self.keys.get(usize::from(stroke.keycode.checked_sub(self.first)?))?;
        let group = usize::from(group_of(key, stroke.group)?);
        let kind = self.types.get(usize::from(*key.kt_index.get(group)?))?;
        let at = group * usize::from(key.width) + usize::from(level(kind, stroke.mods));
        key.syms.get(at).copied().filter(|raw| *raw != 0).map(Keysym::new)
    }

    /// The modifier bits that a key with this keysym sets.
    pub fn mask(&self, keysym: Keysym) -> ModMask {
        let carries = |modifier: &&KeyModMap| {
            let key = self.keys.get(usize::from(modifier.keycode.wrapping_sub(self.first)));
            key.is_some_and(|key| key.syms.contains(&keysym.raw()))
        };
        let found = self.modifiers.iter().find(carries);
        found.map_or_else(ModMask::default, |modifier| u16::from(modifier.mods).into())
    }

    /// The plainest stroke for each keysym, in `group` if possible. `locked` stays on.
    pub fn strokes(&self, group: u8, locked: ModMask) -> HashMap<Keysym, Stroke> {
        let groups = self.keys.iter().map(group_count).max().unwrap_or(0);
        let [plain, shifted @ ..] = self.shifts();
        let states = [plain, self.mask(Keysym::Num_Lock)].into_iter().chain(shifted);
        let mut strokes = HashMap::new();
        for group in [group].into_iter().chain((0..groups).filter(|other| *other != group)) {
            // Keys of the main block first: apps take the others for media keys, whatever they give.
            for block in [self.first..=LAST_MAIN_KEY, LAST_MAIN_KEY + 1..=self.last] {
                for (mods, keycode) in states
                    .clone()
                    .flat_map(|mods| block.clone().map(move |keycode| (mods, keycode)))
                {
                    let stroke = Stroke { keycode, group, mods: mods | locked };
                    if let Some(keysym) = self.keysym(stroke) {
                        strokes.entry(keysym::canonical(keysym)).or_insert(stroke);
                    }
                }
            }
        }
        strokes
    }

    /// Hands out the levels of keys that the layout leaves empty.
    pub fn spares(&self, group: u8, locked: ModMask) -> Spares {
        let shifts = self.shifts();
        let reach = |kind: &KeyType| {
            let mut levels =
                shifts.map(|mods| (level(kind, mods | locked), mods | locked)).to_vec();
            levels.sort_by_key(|(level, _)| *level);
            levels.dedup_by_key(|(level, _)| *level);
            levels
        };
        // The type with the most levels in reach, and of those the one that heeds the fewest modifiers.
        let best =
            self.types.iter().zip(0..).max_by_key(|(kind, _)| {
                (reach(kind).len(), u16::from(kind.mods_mask).count_zeros())
            });
        let Some((kind, index)) = best else { return Spares::default() };
        let empty = (self.first..=self.last).zip(&self.keys).filter(|(keycode, key)| {
            // Keycode 8 stands for "no key" in browsers.
            *keycode > 8
                && key.syms.iter().all(|raw| *raw == 0)
                && self.modifiers.iter().all(|modifier| modifier.keycode != *keycode)
        });
        let keycodes: Vec<Keycode> = empty.map(|(keycode, _)| keycode).collect();
        let mut free = Vec::new();
        for (level, mods) in reach(kind) {
            free.extend(keycodes.iter().map(|&keycode| (Stroke { keycode, group, mods }, level)));
        }
        free.reverse();
        Spares { free, kind: index, width: kind.num_levels }
    }

    /// Puts a keysym on a spare key of this copy of the map. `None` when they are used up.
    pub fn borrow(&mut self, spares: &mut Spares, keysym: Keysym) -> Option<Stroke> {
        let (stroke, level) = spares.free.pop()?;
        let key = self.keys.get_mut(usize::from(stroke.keycode - self.first))?;
        if key.syms.iter().all(|raw| *raw == 0) {
            // On every level, or Xlib would read a lone capital as its small letter.
            let syms = vec![keysym.raw(); spares.width.into()];
            *key = KeySymMap {
                kt_index: [spares.kind; 4],
                group_info: BORROWED,
                width: spares.width,
                syms,
            };
        }
        *key.syms.get_mut(usize::from(level))? = keysym.raw();
        Some(stroke)
    }

    fn shifts(&self) -> [ModMask; 4] {
        let alt_gr = self.mask(Keysym::ISO_Level3_Shift);
        [ModMask::default(), ModMask::SHIFT, alt_gr, alt_gr | ModMask::SHIFT]
    }
}

#[derive(Default)]
pub struct Spares {
    free: Vec<(Stroke, u8)>,
    kind: u8,
    width: u8,
}

fn settable(kind: &KeyType) -> SetKeyType {
    let entry = |level, real_mods, virtual_mods| KTSetMapEntry { level, real_mods, virtual_mods };
    SetKeyType {
        mask: kind.mods_mask,
        real_mods: kind.mods_mods,
        virtual_mods: kind.mods_vmods,
        num_levels: kind.num_levels,
        preserve: kind.has_preserve,
        entries: kind.map.iter().map(|it| entry(it.level, it.mods_mods, it.mods_vmods)).collect(),
        // These are really laid out as mask, modifiers and virtual modifiers.
        preserve_entries: kind
            .preserve
            .iter()
            .map(|it| entry(u16::from(it.mask) as u8, it.real_mods, it.vmods))
            .collect(),
    }
}

fn group_count(key: &KeySymMap) -> u8 {
    key.group_info & 0x0f
}

/// The group that a key uses when the keyboard is in `group`, which the key may lack.
fn group_of(key: &KeySymMap, group: u8) -> Option<u8> {
    let last = group_count(key).checked_sub(1)?;
    let has = |rule: xkb::GroupsWrap| key.group_info & u8::from(rule) != 0;
    Some(if group <= last {
        group
    } else if has(xkb::GroupsWrap::CLAMP_INTO_RANGE) {
        last
    } else if has(xkb::GroupsWrap::REDIRECT_INTO_RANGE) {
        Some(key.group_info >> 4 & 3).filter(|chosen| *chosen <= last).unwrap_or(0)
    } else {
        group % (last + 1)
    })
}

fn level(kind: &KeyType, mods: ModMask) -> u8 {
    let heeded = mods & kind.mods_mask;
    let entry = kind.map.iter().find(|entry| entry.active && entry.mods_mask == heeded);
    entry.map_or(0, |entry| entry.level)
}

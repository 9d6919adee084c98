//! The system packages that the chores need, by their names on Debian and Ubuntu.

use std::process::Command;

use anyhow::{Result, ensure};

use crate::shell::{is_on_path, output, run};

pub const DEMO: &[&str] =
    &["at-spi2-core", "dbus", "fonts-dejavu-core", "mousepad", "openbox", "xvfb"];

pub const TESTS: &[&str] = &[
    "chromium",
    "gir1.2-atspi-2.0",
    "gir1.2-gtk-3.0",
    "gir1.2-gtk-4.0",
    "gnome-calculator",
    "gtk-3-examples",
    "libgl1",
    "libgl1-mesa-dri",
    "libxkbcommon-x11-0",
    "nodejs",
    "npm",
    "python3-gi",
    "python3-gi-cairo",
    "python3-pyqt5",
    "python3-pyqt6",
    "python3-tk",
    "python3-venv",
    "qt6-qpa-plugins",
    "tesseract-ocr",
    "tesseract-ocr-eng",
    "x11-utils",
    "x11-xkb-utils",
    "x11-xserver-utils",
    "xbindkeys",
    "xclip",
    "xcompmgr",
    "xdotool",
    "xinput",
    "xterm",
];

pub const FULL: &[&str] = &[
    "firefox-esr",
    "kwin-wayland",
    "libglib2.0-bin",
    "libreoffice-calc",
    "libreoffice-gtk3",
    "libreoffice-writer",
    "mutter",
    "pipewire",
    "qt6-wayland",
    "qtwayland5",
    "sway",
    "wireplumber",
    "xdg-desktop-portal",
    "xdg-desktop-portal-gnome",
    "xdg-desktop-portal-kde",
    "xwayland",
];

pub const BENCH: &[&str] =
    &["gtk-4-examples", "inkscape", "kate", "python3-doc", "python3-pyatspi", "thunar"];

/// Packages that people often have from elsewhere, and the programs that stand in for them.
const STAND_INS: &[(&str, &[&str])] = &[
    ("chromium", &["chromium", "google-chrome", "chromium-browser"]),
    ("firefox-esr", &["firefox"]),
    ("nodejs", &["node"]),
    ("npm", &["npm"]),
];

/// Installs those that are missing, and says so first. Without apt it only names them.
pub fn install(lists: &[&[&str]]) -> Result<()> {
    let mut wanted = lists.concat();
    wanted.retain(|package| !has_stand_in(package));
    if !is_on_path("apt-get") {
        eprintln!(
            "This needs your system's versions of these Debian packages: {}",
            wanted.join(" ")
        );
        return Ok(());
    }
    let format = "--showformat=${db:Status-Status} ${Package}\n";
    let known = output(Command::new("dpkg-query").args(["--show", format]))?;
    let installed: Vec<_> = known.lines().filter_map(|it| it.strip_prefix("installed ")).collect();
    wanted.retain(|package| !installed.contains(package));
    if wanted.is_empty() {
        return Ok(());
    }
    let names = wanted.join(" ");
    let is_root = output(Command::new("id").arg("-u"))?.trim() == "0";
    ensure!(is_root || is_on_path("sudo"), "As root, run: apt-get install {names}");
    eprintln!("Installing with apt-get: {names}");
    let apt = |arguments: &[&str]| {
        let mut command = Command::new(if is_root { "env" } else { "sudo" });
        command.args((!is_root).then_some("env")).arg("DEBIAN_FRONTEND=noninteractive");
        run(command.args(["apt-get", "-qq", "-o", "DPkg::Lock::Timeout=300"]).args(arguments))
    };
    apt(&["update"])?;
    apt(&[&["install", "--yes", "--no-install-recommends"], &wanted[..]].concat())
}

fn has_stand_in(package: &str) -> bool {
    let programs = STAND_INS.iter().filter(|(name, _)| *name == package).flat_map(|(_, it)| *it);
    programs.copied().any(is_on_path)
}

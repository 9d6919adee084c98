//! Works out which app a process is.

use std::cmp::Reverse;

use desktop::Identity;

use super::entry::Entry;
use super::program::{Program, is_runner};

pub fn identify(entries: &[Entry], program: &Program, classes: &[&str]) -> Identity {
    let is_telling = |name: &&str| !name.trim().is_empty() && !is_runner(name);
    let classes: Vec<&str> = classes.iter().copied().filter(is_telling).collect();

    // One process can be several apps: a LibreOffice has a class for each kind of window.
    let mut by_class: Vec<&Entry> = Vec::new();
    for class in &classes {
        let is_class = |name: &str| name.eq_ignore_ascii_case(class);
        let claims = |entry: &&Entry| {
            is_class(&entry.id) || entry.window_class.as_deref().is_some_and(is_class)
        };
        let rank = |entry: &&Entry| (!entry.listed, !is_class(&entry.id), entry.command.len());
        by_class.extend(entries.iter().filter(claims).min_by_key(rank));
    }
    let by_program = (entries.iter().filter(|entry| entry.program.started(program)))
        .min_by_key(|entry| (!entry.listed, Reverse(entry.program.arguments.len())));

    // Tk gives its own name to every app that has not chosen one.
    let (plain, chosen): (Vec<_>, Vec<_>) =
        classes.into_iter().partition(|class| class.eq_ignore_ascii_case("tk"));
    let mut own_names = chosen.into_iter().chain(program.name()).chain(plain);
    let mut identity = match by_class.first().copied().or(by_program) {
        Some(entry) => entry.identity(),
        None => {
            Identity { name: own_names.next().unwrap_or("unnamed").into(), ..Default::default() }
        }
    };
    add_aliases(&mut identity, by_class.iter().flat_map(|entry| [&*entry.id, &*entry.name]));
    add_aliases(&mut identity, own_names);
    // A terminal under another class is still a terminal.
    identity.terminal |= by_class.into_iter().chain(by_program).any(|entry| entry.terminal);
    identity
}

pub fn add_aliases<'a>(identity: &mut Identity, names: impl IntoIterator<Item = &'a str>) {
    for name in names {
        let is_same = |known: &String| known.eq_ignore_ascii_case(name);
        if !is_same(&identity.name) && !identity.aliases.iter().chain(&identity.id).any(is_same) {
            identity.aliases.push(name.to_owned());
        }
    }
}

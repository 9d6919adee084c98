//! The flags by which the person chooses the apps.

use engine::{Engine, ScopeSpec, Settings};

#[derive(clap::Args)]
pub struct Apps {
    /// Put an app in scope by its pid, desktop-entry id, bundle id or AUMID
    #[arg(long = "app", value_name = "ID")]
    ids: Vec<String>,
    /// Put an app in scope by its name
    #[arg(long = "app-name", value_name = "NAME")]
    names: Vec<String>,
    /// Put every app in scope, except terminals, password managers and the like
    #[arg(long)]
    all_apps: bool,
}

impl Apps {
    pub fn spec(self) -> ScopeSpec {
        ScopeSpec { ids: self.ids, names: self.names, all_apps: self.all_apps, command: Vec::new() }
    }
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub struct OneApp {
    /// The app's pid, desktop-entry id, bundle id or AUMID
    #[arg(long = "app", value_name = "ID")]
    id: Option<String>,
    /// The app's name
    #[arg(long = "app-name", value_name = "NAME")]
    name: Option<String>,
}

impl OneApp {
    pub fn word(&self) -> &str {
        self.id.as_ref().or(self.name.as_ref()).map_or("", String::as_str)
    }

    pub fn spec(&self) -> ScopeSpec {
        let (ids, names) = (Vec::from_iter(self.id.clone()), Vec::from_iter(self.name.clone()));
        ScopeSpec { ids, names, ..ScopeSpec::default() }
    }

    /// An engine for this app alone, which raises no permission prompt.
    pub fn engine(&self, allow_actions: bool, owner: &str) -> engine::Result<Engine> {
        let scope = self.spec();
        crate::system::engine(false, Settings { scope, allow_actions, owner: owner.into() })
    }
}

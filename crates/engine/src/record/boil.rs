//! Boils a recording down to its steps file.

use desktop::Role;
use serde_json::{Value, json};

use super::event::{Event, Header, Kind, stop};
use super::script::VERSION;
use crate::quote;
use crate::text::json_line;

pub fn steps<'a>(header: &Header, events: impl IntoIterator<Item = &'a Event>) -> Vec<Value> {
    let mut steps: Vec<Value> = Vec::new();
    // How many of the last steps only opened menus.
    let mut openers = 0;
    let mut app = None;
    for event in events {
        let Some(step) = &event.step else { continue };
        if app.replace(&event.app).is_some_and(|earlier| *earlier != event.app) {
            steps.push(stop(format!("The next steps were recorded in {}.", quote(&event.app))));
            openers = 0;
        }
        let operation = step["operation"].as_str().unwrap_or_default();
        let dismisses = event.kind == Kind::Click && operation == "key";
        if dismisses || operation == "menu" {
            steps.truncate(steps.len() - openers);
        }
        if operation == "doubleClick" {
            steps.pop_if(|first| first["operation"] == "press" && first["label"] == step["label"]);
        }
        let is_idle =
            (dismisses && openers > 0) || (operation == "stop" && steps.last() == Some(step));
        steps.extend((!is_idle).then(|| step.clone()));
        openers = usize::from(operation == "menu" && event.role == Role::Menu.word());
    }
    if header.values_only {
        steps.push(stop(
            "Only values were recorded. Add the clicks and keys, and remove this step.",
        ));
    }
    steps
}

/// One step a line.
pub fn steps_file(steps: &[Value]) -> String {
    let entry =
        |(key, value): (&String, &Value)| format!("{}: {}", json_line(key), json_line(value));
    let line = |step: &Value| {
        let entries: Vec<_> = step.as_object().into_iter().flatten().map(entry).collect();
        format!("\n    {{{}}}", entries.join(", "))
    };
    let lines: Vec<_> = steps.iter().map(line).collect();
    format!("{{\n  \"version\": {},\n  \"steps\": [{}\n  ]\n}}\n", json!(VERSION), lines.join(","))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::record::Script;

    fn boiled(events: &[Event]) -> Vec<Value> {
        steps(&Header::new(Vec::new(), false), events)
    }

    fn click(app: &str, role: &str, operation: &str, label: &str) -> Event {
        let step = json!({ "operation": operation, "label": label });
        Event { app: app.into(), role: role.into(), ..Event::new(Kind::Click, "left") }
            .replayed_as(step)
    }

    #[test]
    fn steps_for_another_app_never_run_in_this_one() {
        let steps = boiled(&[
            click("Depot", "button", "press", "Copy"),
            click("Ledger", "button", "press", "Delete"),
        ]);
        assert_eq!(steps[1], stop("The next steps were recorded in \"Ledger\"."));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_clicks_give_a_file_that_opens_and_keeps_every_press(
            clicks in prop::collection::vec((0..2_usize, 0..3_usize, "[A-Z][ -=\\n\u{202e}é]{0,8}"), 1..20),
        ) {
            let kinds = [("button", "press"), ("menu", "menu"), ("menu item", "menu")];
            let event = |(app, kind, label): &(usize, usize, String)| click(["A", "B"][*app], kinds[*kind].0, kinds[*kind].1, label);
            let steps = boiled(&clicks.iter().map(event).collect::<Vec<_>>());
            let presses = steps.iter().filter(|step| step["operation"] == "press").count();
            prop_assert_eq!(presses, clicks.iter().filter(|click| click.1 == 0).count());
            prop_assert_eq!(Script::parse(steps_file(&steps).as_bytes()).unwrap().step_count(), steps.len());
        }
    }
}

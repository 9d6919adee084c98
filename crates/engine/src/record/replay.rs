//! Runs a steps file on the step runner, however long it is.

use desktop::{Deadline, Input};

use super::script::{Line, Script};
use crate::steps::{Ability, Receipt, Rules, Runner, Status, Step};
use crate::text::escape;
use crate::{Code, Engine, Result};

impl Engine {
    /// Runs the steps from number `from` on, counted from 1. A stop is a receipt, not an error.
    pub fn replay(
        &mut self,
        app: &str,
        script: &Script,
        from: usize,
        deadline: &Deadline,
    ) -> Result<Receipt> {
        let total = script.step_count();
        self.with_runner(app, Rules::Window, deadline, |runner| {
            let mut numbered = (1..).zip(&script.lines).skip(from.saturating_sub(1));
            let result = numbered.try_for_each(|(number, line)| {
                let follows_value = number > 1 && script.lines[number - 2].settable().is_some();
                run(runner, line, follows_value).map_err(|error| match (line, error.code) {
                    (Line::Stop(_), Code::Handover) if number < total => error.and(&format!(
                        "Do step {number} yourself, then go on with --from {}.",
                        number + 1
                    )),
                    _ => error.and(&format!("That was step {number} of {total}.")),
                })
            });
            let result = result.and_then(|()| runner.confirm_writes());
            // The caller may end the app next, and a dialog saves some time after its key or click.
            if result.is_ok() && script.lines.last().is_some_and(is_command) {
                runner.actor.linger();
            }
            runner.finish(result.map(|()| Status::Completed))
        })
    }
}

fn is_command(line: &Line) -> bool {
    use Step::{Key, Menu, Press, Type};
    matches!(
        line,
        Line::KeyAt(..) | Line::Click(..) | Line::Step(Key(_) | Menu(_) | Press(_) | Type(..))
    )
}

fn run(runner: &mut Runner, line: &Line, follows_value: bool) -> Result<()> {
    if follows_value && matches!(line, Line::KeyAt(..) | Line::Step(Step::Key(_))) {
        runner.prepare_for_key()?;
    }
    match line {
        Line::Step(step) => runner.step(step),
        Line::Stop(reason) => {
            runner.confirm_writes().and(Err(Code::Handover.because(escape(reason))))
        }
        Line::KeyAt(target, chord) => {
            runner.command_at(target, Ability::Any, |actor, element, node| {
                actor.focus(&element.window, node)?;
                actor.press_key(&element.window, *chord)
            })
        }
        Line::Click(target, button, count) => {
            runner.command_at(target, Ability::Any, |actor, element, node| {
                let click = Input::Click {
                    at: actor.point_at(&element.window, &node.key)?,
                    button: *button,
                    count: *count,
                };
                actor.input(&element.window, &click, format!("Clicked {}.", element.description))
            })
        }
    }
}

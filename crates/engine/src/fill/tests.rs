use proptest::prelude::*;

use super::*;
use crate::fake::{APP, Fake, soon};

const FORM: &str = r#"
standard window "Parcel"
  text field "Name" settable value=""
  text field "Town" settable value="Ghent"
  text field "Note" settable value=""
  text field "Locked" disabled value="fixed"
  text field "Twin" settable value=""
  text field "Twin" settable value=""
  text field "Entry" settable protected value="plum-tree-77"
"#;
const VALUES: &str = "Name\tAda\nTown\tGhent\nNote\tfragile";

fn plan(fake: &Fake, values: &str, lifetime: Duration) -> (Engine, Plan) {
    let mut engine = fake.engine(true);
    let plan = engine.plan_fill(APP, &Values::parse(values).unwrap(), lifetime, &soon()).unwrap();
    (engine, plan)
}

fn statuses(receipt: &Receipt) -> Vec<FieldStatus> {
    receipt.fields.iter().map(|field| field.status).collect()
}

fn set(world: &mut crate::fake::World, line: usize, text: &str) {
    world.node(line).text = Some(desktop::Text::whole(text));
}

fn pairs(text: &str) -> Vec<(String, String)> {
    let values = Values::parse(text).unwrap_or_else(|error| panic!("{text:?}: {error}"));
    values.entries().iter().map(|entry| (entry.label.clone(), entry.value.clone())).collect()
}

#[test]
fn only_what_differs_is_written_and_all_is_read_back() {
    use FieldStatus::*;
    let fake = Fake::new(FORM);
    let (mut engine, plan) = plan(&fake, VALUES, TIME_LIMIT);
    assert!(fake.effects().is_empty());
    let receipt = engine.write_plan(plan, &soon(), |_| {});
    assert_eq!(fake.effects(), [r#"1 SetText("Ada")"#, r#"3 SetText("fragile")"#]);
    assert_eq!((receipt.status, receipt.metrics.native_actions), (Status::Completed, 2));
    assert_eq!(statuses(&receipt), [Verified, Skipped, Verified]);
    assert!(receipt.fields.iter().all(|field| field.after.as_ref() == Some(&field.proposed)));
}

#[test]
fn every_problem_is_marked_and_one_is_enough_to_write_nothing() {
    let fake = Fake::new(FORM);
    let values = "Name\tAda\nname\tEve\nTwon\tx\nLocked\tx\nTwin\tx\nEntry\tquince\nPassword\thunter2\n\
                  Town\tsk-abcdefghijklmnopqrstuvwx\nNote\tplum-tree-77";
    let (mut engine, plan) = plan(&fake, values, TIME_LIMIT);
    let causes = [
        "same field",
        "\"Town\"",
        "disabled",
        "More than one",
        "is protected",
        "protected",
        "credential",
        "secret",
    ];
    assert_eq!(plan.problems(), causes.len());
    for (field, cause) in plan.fields()[1..].iter().zip(causes) {
        assert!(field.error.as_ref().unwrap().contains(cause), "{field:?}");
    }
    let receipt = crate::text::json_line(&engine.write_plan(plan, &soon(), |_| {}));
    assert!(fake.effects().is_empty());
    assert!(
        !["hunter2", "quince", "sk-a", "plum"].iter().any(|it| receipt.contains(it)),
        "{receipt}"
    );
}

#[test]
fn a_choice_that_only_resembles_the_one_held_is_reviewed_as_a_change() {
    let form = r#"
standard window "Marks"
  pop up button "Grade" value="A"
    item "A" offscreen
    item "A*" offscreen
"#;
    for (wanted, status) in [("A*", FieldStatus::Verified), ("a:", FieldStatus::Skipped)] {
        let fake = Fake::new(&form.replace("A*", if wanted == "A*" { wanted } else { "B" }));
        let (mut engine, plan) = plan(&fake, &format!("Grade\t{wanted}"), TIME_LIMIT);
        assert_eq!(plan.fields()[0].status, FieldStatus::Pending);
        let field = &engine.write_plan(plan, &soon(), |_| {}).fields[0];
        assert_eq!((field.status, &field.error), (status, &None));
    }
}

#[test]
fn an_expired_plan_writes_nothing() {
    let fake = Fake::new(FORM);
    let (mut engine, plan) = plan(&fake, VALUES, Duration::ZERO);
    assert_eq!(engine.write_plan(plan, &soon(), |_| {}).status, Status::Expired);
    assert!(fake.effects().is_empty());
}

#[test]
fn any_change_after_the_review_writes_nothing() {
    let changes: [fn(&mut crate::fake::World); 7] = [
        |world| set(world, 3, "theirs"),
        |world| set(world, 2, "Lyon"),
        |world| world.node(3).name = "Amount".into(),
        |world| world.add(0, r#"text field "Extra" settable value="""#),
        |world| world.remove(6),
        |world| world.title = "Another parcel".into(),
        |world| world.process.as_mut().unwrap().started += 1,
    ];
    for (number, change) in changes.into_iter().enumerate() {
        let fake = Fake::new(FORM);
        let (mut engine, plan) = plan(&fake, VALUES, TIME_LIMIT);
        change(&mut fake.world());
        assert_eq!(engine.write_plan(plan, &soon(), |_| {}).status, Status::Failed, "{number}");
        assert!(fake.effects().is_empty(), "{number}");
    }
}

#[test]
fn a_value_that_the_app_takes_back_is_not_called_verified() {
    let fake = Fake::new(FORM);
    let (mut engine, plan) = plan(&fake, VALUES, TIME_LIMIT);
    fake.on_write(|world, line| {
        if line == 3 {
            set(world, 1, "Eve");
        }
    });
    let receipt = engine.write_plan(plan, &soon(), |_| {});
    assert_eq!((receipt.status, receipt.fields[0].status), (Status::Failed, FieldStatus::Failed));
    assert_eq!(receipt.fields[0].after.as_deref(), Some("Eve"));
}

#[test]
fn a_stop_leaves_the_rest_unwritten_and_says_so() {
    let fake = Fake::new(FORM);
    let ((mut engine, plan), deadline) = (plan(&fake, VALUES, TIME_LIMIT), soon());
    let receipt = engine.write_plan(plan, &deadline, |_| deadline.cancel_switch().interrupt());
    assert_eq!(fake.effects(), [r#"1 SetText("Ada")"#]);
    assert_eq!(receipt.status, Status::Stopped);
    assert!(receipt.error.unwrap().contains("interrupted by the user"));
    let note = &receipt.fields[2];
    assert_eq!((note.error.as_deref(), note.after.as_deref()), (Some("Not written."), Some("")));
}

#[test]
fn json_and_columns_as_people_save_them_mean_the_same() {
    let expected = [("Name", "Zoë, Dr"), ("Zip", "007"), ("Note", "")];
    for text in [
        r#"{"Name": "Zoë, Dr", "Zip": "007", "Note": ""}"#,
        "Name\tZoë, Dr\nZip\t007\nNote\t",
        "\u{feff}Field\tValue\r\nName\tZoe\u{308}, Dr\t\r\n\t\r\nZip\t007\t\r\nNote\t\t\r\n",
        "sep=,\nName, \"Zoë, Dr\"\nZip, 007\nNote, \n",
        "Name,\"Zoë, Dr\"\nZip,007\nNote,\n",
        "\"Name\";\"Zoë, Dr\"\rZip;007\rNote;\"\"\r",
    ] {
        assert_eq!(pairs(text), expected.map(|(a, b)| (a.to_owned(), b.to_owned())), "{text:?}");
    }
    assert_eq!(pairs("Name\t\"Big\" Al")[0].1, "\"Big\" Al");
    assert_eq!(pairs(r#"{"Subscribe": true}"#)[0].1, "true");
}

#[test]
fn doubtful_values_are_refused_with_their_line() {
    for (text, complaint) in [
        ("", "no values"),
        ("Name\tAda\nTown", "Line 2 has one column"),
        ("Note\t\"a\nb\"\nName\tAda\tEve", "Line 3 has more than two columns"),
        ("\tAda", "Line 1 has no label"),
        ("{\"Name\": \"Ada\",\n\"Name\": \"Eve\"}", "Line 2: Name is given twice"),
        ("{\"Price\": 1.10}", "in quotes"),
        ("{\"Name\": null}", "is null"),
        ("[]", "must be an object"),
        (&"Name\tAda\n".repeat(17), "up to 16"),
    ] {
        let message = Values::parse(text).unwrap_err().message;
        assert!(message.contains(complaint), "{text:?}: {message}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn quoted_cells_come_back_as_they_were(
        rows in prop::collection::vec(("[A-Z][a-zé]{0,1}", "[a\"\t\n;, é]{0,8}"), 1..6),
        separator in "[\t;,]",
    ) {
        let line = |(label, value): &(String, String)| {
            format!("{label}{separator}\"{}\"\n", value.replace('"', "\"\""))
        };
        prop_assert_eq!(pairs(&rows.iter().map(line).collect::<String>()), rows);
    }

    #[test]
    fn no_text_makes_it_panic(text in "[a\"\t\r\n;,{é😀]{0,12}") {
        let _ = Values::parse(&text);
    }
}

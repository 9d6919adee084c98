//! The fill review: choose an app and values, review them, approve once, and read the receipt.

mod files;
mod form;
mod jobs;
mod pages;
mod table;

use std::time::Duration;

use desktop::Cancel;
use eframe::egui::{Context, Ui, ViewportBuilder, ViewportCommand};
use engine::fill::{Field, Plan, Receipt, Values};
use engine::{Engine, ScopeSpec};

use crate::widgets::{self, Arming};
use crate::window;
use files::Saving;
pub use files::load;
use form::Form;
use jobs::{Jobs, News};

const TITLE: &str = "deskhand fill";

/// An app for the person to pick.
#[derive(Clone)]
pub struct Choice {
    pub name: String,
    /// How the engine is asked for it.
    pub word: String,
    pub scope: ScopeSpec,
}

pub struct Setup {
    /// With both an app and values, the window opens on the review.
    pub app: Option<Choice>,
    pub values: String,
    /// How long a review waits for approval.
    pub lifetime: Duration,
    /// Makes an engine that may act within this scope.
    pub engine: fn(ScopeSpec) -> engine::Result<Engine>,
    /// Is given each receipt as soon as it is final.
    pub report: fn(&Receipt),
}

/// The window before it opens. A clone can close it from another thread.
#[derive(Clone, Default)]
pub struct Window {
    context: Context,
    closing: Cancel,
}

impl Window {
    pub fn close(&self) {
        self.closing.cancel();
        self.context.request_repaint();
    }

    /// Gives the last receipt, once the window has closed and no write is under way.
    pub fn show(&self, setup: Setup) -> engine::Result<Option<Receipt>> {
        let mut review = Review {
            closing: self.closing.clone(),
            jobs: Jobs::new(self.context.clone(), &setup),
            report: setup.report,
            form: Form::new(setup.app, setup.values),
            stage: Stage::Choosing,
            subject: String::new(),
            last: None,
        };
        review.jobs.list_apps();
        if review.form.is_filled_in() {
            review.obey(Wish::Review);
        }
        let viewport = ViewportBuilder::default().with_title(TITLE).with_inner_size([720.0, 540.0]);
        let options = window::options(viewport.with_min_inner_size([600.0, 460.0]));
        let shown = window::run(&self.context, options, &mut review);
        // However the window ends, a fill that is running stops and gives its receipt.
        review.jobs.stop();
        review.jobs.join();
        shown?;
        review.take_news();
        review.obey(Wish::Cancel);
        Ok(review.last)
    }
}

enum Stage {
    Choosing,
    Reading,
    /// The plan is here and nowhere else, so it cannot be approved twice.
    Reviewing(Box<(Engine, Plan)>, Arming),
    Writing(Vec<Field>),
    Done(Receipt, Saving),
}

/// What the person asked for.
#[derive(Clone, Copy)]
enum Wish {
    ListApps,
    Review,
    Approve,
    Cancel,
    Stop,
    Edit,
    Close,
}

struct Review {
    closing: Cancel,
    jobs: Jobs,
    report: fn(&Receipt),
    form: Form,
    stage: Stage,
    /// The app and window of the last plan.
    subject: String,
    last: Option<Receipt>,
}

impl Review {
    fn obey(&mut self, wish: Wish) {
        self.stage = match (wish, std::mem::replace(&mut self.stage, Stage::Choosing)) {
            (Wish::Review, _) => match self.form.request() {
                Some((app, values)) => self.read(app, values),
                None => Stage::Choosing,
            },
            (Wish::Approve, Stage::Reviewing(review, arming)) if arming.is_armed() => {
                let (engine, plan) = *review;
                let fields = plan.fields().to_vec();
                self.jobs.write(engine, plan);
                Stage::Writing(fields)
            }
            (Wish::Cancel, Stage::Reviewing(review, _)) => {
                let receipt = review.1.abandon();
                (self.report)(&receipt);
                self.conclude(receipt)
            }
            (Wish::Edit, _) => {
                self.form.focus_again();
                Stage::Choosing
            }
            (wish, stage) => {
                match wish {
                    Wish::ListApps => self.jobs.list_apps(),
                    Wish::Stop => self.jobs.stop(),
                    Wish::Close => self.closing.cancel(),
                    _ => {}
                }
                stage
            }
        };
    }

    fn read(&mut self, app: Choice, values: Values) -> Stage {
        self.jobs.read(app, values);
        Stage::Reading
    }

    fn conclude(&mut self, receipt: Receipt) -> Stage {
        let saving = Saving::new(&receipt);
        self.last = Some(receipt.clone());
        Stage::Done(receipt, saving)
    }

    fn take_news(&mut self) {
        while let Some(news) = self.jobs.next() {
            match news {
                News::Apps(apps) => self.form.offer(apps),
                News::Plan(Ok(review)) => {
                    let plan = &review.1;
                    let subject = format!("{}: {}", plan.app_name, plan.title);
                    self.subject = engine::text::escape(&subject);
                    self.stage = Stage::Reviewing(review, Arming::new());
                }
                News::Plan(Err(error)) => {
                    self.obey(Wish::Edit);
                    self.form.complain(error);
                }
                News::Progress(fields) => self.stage = Stage::Writing(fields),
                News::Receipt(receipt) => self.stage = self.conclude(receipt),
            }
        }
    }
}

impl eframe::App for &mut Review {
    fn logic(&mut self, context: &Context, _: &mut eframe::Frame) {
        self.take_news();
        if let Stage::Reviewing(review, _) = &self.stage
            && review.1.problems() == 0
        {
            match review.1.time_left() {
                Duration::ZERO => self.obey(Wish::Cancel),
                left => context.request_repaint_after(left.min(Duration::from_secs(1))),
            }
        }
        if self.closing.is_cancelled() {
            context.send_viewport_cmd(ViewportCommand::Close);
        }
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        let (subject, mut wish) = (&self.subject, None);
        widgets::page(ui, |ui| {
            wish = match &mut self.stage {
                Stage::Choosing => self.form.show(ui),
                Stage::Reading => pages::reading(ui),
                Stage::Reviewing(review, arming) => pages::review(ui, subject, &review.1, arming),
                Stage::Writing(fields) => pages::writing(ui, subject, fields),
                Stage::Done(receipt, saving) => pages::done(ui, subject, receipt, saving),
            };
        });
        if let Some(wish) = wish {
            self.obey(wish);
            ui.request_repaint();
        }
    }
}

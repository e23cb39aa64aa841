//! A question to a run that has ended.

use super::Memory;
use crate::{
    Brief, Caller, Casting, Error, Job, Options, Order, Role, Uncast,
    run::Run,
    text::abridge,
    views::{artifact::artifact, record},
};

const RECORD_BYTES: usize = 16_000;
const WORK_BYTES: usize = 32_000;
const OPENING: &str =
    "The request is a question about an earlier run of the squad. This is all that is known of that run.";

impl Memory {
    /// The order that answers `question` from what `run` holds. It gives no verdict, and changes nothing of the run.
    pub async fn question(
        &self,
        caller: &Caller,
        run: Run,
        tool: &str,
        question: &str,
    ) -> Result<Order, Error> {
        if !run.outcome().is_over() {
            return Err(Error::WrongState {
                outcome: run.outcome(),
                needed: "over",
                verb: "asked a question",
            });
        }
        let context = self.cores.run(caller.tenant(), run.text_bytes(), move || what_is_known(&run)).await;
        Ok(Order {
            tool: tool.into(),
            job: Job::Member(self.spokesperson()?),
            brief: Brief::new(question, Some(&context))?,
            options: Options::default(),
            traceparent: None,
        })
    }

    /// A team that was made with another tool has its lead first on the roster.
    fn spokesperson(&self) -> Result<Casting, Uncast> {
        let cast = &self.casts.default;
        let first = cast.roster.first().filter(|_| cast.is_freeform);
        cast.resolve(first.map_or(&Role::LEAD, |member| &member.role), None)
    }
}

fn what_is_known(run: &Run) -> String {
    let record = abridge(&record::markdown::draw(&record::of(run)), RECORD_BYTES);
    // A review's artifact is its record.
    let work = if run.pinned().is_some() { String::new() } else { abridge(&artifact(run), WORK_BYTES) };
    format!("{OPENING}\n\n{record}\n\n{work}")
}

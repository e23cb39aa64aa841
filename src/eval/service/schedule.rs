//! In what order the reviews of a measurement are made, how many at once, and when to give up.

use std::collections::VecDeque;

use futures::{StreamExt, stream::FuturesUnordered};

use super::Evaluation;
use crate::{
    Denial, Error,
    run::{FailureCode, Outcome, Run},
};

/// The end of one review.
pub struct Ended<'a, J> {
    pub job: &'a J,
    /// An error if it did not start.
    pub end: Result<Run, Error>,
    /// No other is started from now on, since it would meet the same.
    pub stops_the_rest: bool,
}

/// The jobs whose review has no verdict yet, in the order to make them.
pub fn due<J: AsRef<Run>>(jobs: &[J]) -> Vec<&J> {
    let outcome = |job: &J| job.as_ref().outcome();
    let mut due = Vec::from_iter(jobs.iter().filter(|job| outcome(job) != Outcome::Completed));
    // Those of an interrupted process still hold the tenant's places, and one that fails again must not hold up the rest.
    due.sort_by_key(|job| (outcome(job) == Outcome::Failed, outcome(job) != Outcome::Running));
    due
}

impl Evaluation<'_> {
    /// So many at once as the caps allow, and one at a time once they are near.
    pub async fn finish_all<J: AsRef<Run>>(&self, due: &[&J], mut on_end: impl FnMut(Ended<J>)) {
        let mut at_once = self.squad.policy().caps.concurrency.max(1) as usize;
        let mut waiting = VecDeque::from_iter(due.iter().copied());
        let mut in_flight = FuturesUnordered::new();
        let mut is_stopped = false;
        loop {
            while !is_stopped
                && in_flight.len() < at_once
                && let Some(job) = waiting.pop_front()
            {
                let is_alone = at_once == 1;
                in_flight.push(async move { (job, is_alone, self.finish(job.as_ref()).await) });
            }
            let Some((job, was_alone, end)) = in_flight.next().await else { return };
            let outlook = Outlook::after(&end);
            if outlook == Outlook::NoRoom && !was_alone {
                at_once = 1;
                waiting.push_front(job);
                continue;
            }
            let stops_the_rest = outlook != Outlook::GoOn && !is_stopped;
            is_stopped |= stops_the_rest;
            on_end(Ended { job, end, stops_the_rest });
        }
    }
}

/// What the end of one review means for the others.
#[derive(Clone, Copy, PartialEq)]
enum Outlook {
    GoOn,
    /// It may be only the reviews in flight, with their reservations, that leave no room.
    NoRoom,
    /// They would meet the same.
    Stop,
}

impl Outlook {
    fn after(end: &Result<Run, Error>) -> Self {
        match end.as_ref().map(|run| run.header.failure().map(|failure| failure.code)) {
            Ok(Some(FailureCode::MonthCeiling))
            | Err(Error::Denied(
                Denial::MonthSpent { .. } | Denial::BudgetSpent { .. } | Denial::Concurrency(_),
            )) => Self::NoRoom,
            Ok(failure) if failure.is_none_or(FailureCode::is_of_one_run) => Self::GoOn,
            Err(Error::Denied(Denial::RunCeiling { .. })) => Self::GoOn,
            _ => Self::Stop,
        }
    }
}

//! A conversation: each question goes to one specialist, and follow-ups stay with them.

mod service;
mod sessions;

use std::time::Duration;

pub use service::{Conversations, Query, QueryAnswer};
pub(crate) use sessions::{Session, Sessions, Unclaimed};
use squad_ports::Timestamp;

use crate::{
    Cast, Casting, Job, Options,
    routing::{Words, matches},
    text::{abridge, comma_list},
};

const LIFETIME: Duration = Duration::from_hours(24);
const MOST_EXCHANGES: usize = 50;
/// Twenty messages.
const EXCHANGES_SHOWN: usize = 10;
const KEPT_BYTES: usize = 4_000;
const FOLLOW_UPS: &[&str] = &[
    "yes",
    "no",
    "ok",
    "okay",
    "more",
    "tell me more",
    "again",
    "go on",
    "continue",
    "why",
    "yes please",
    "thanks",
];

#[derive(Debug, Clone, Default, PartialEq)]
pub struct History(pub(crate) Vec<Exchange>);

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Exchange {
    pub agent: Casting,
    pub question: String,
    pub answer: String,
    pub at: Timestamp,
}

#[derive(Debug, Clone, PartialEq)]
struct Choice {
    agent: Casting,
    confidence: f64,
    reasoning: String,
}

/// A specialist whose routing words are in a question.
struct Candidate {
    agent: Casting,
    words: Vec<String>,
}

fn candidates(question: &str, cast: &Cast) -> Vec<Candidate> {
    let advisers = matches(&Words::of(question), cast, None)
        .into_iter()
        .filter(|(agent, _)| cast.is_freeform || !agent.role.executes());
    advisers
        .map(|(agent, words)| Candidate { agent, words: words.into_iter().map(str::to_owned).collect() })
        .collect()
}

fn is_follow_up(question: &str) -> bool {
    let bare = question.trim().trim_end_matches(['.', '!', '?']);
    FOLLOW_UPS.iter().any(|follow_up| follow_up.eq_ignore_ascii_case(bare)) || bare.parse::<u64>().is_ok()
}

impl History {
    fn forget_old(&mut self, now: Timestamp) {
        self.0.retain(|exchange| exchange.at + LIFETIME > now);
    }

    pub fn add(&mut self, agent: Casting, question: &str, answer: &str, at: Timestamp) {
        self.0.push(Exchange {
            agent,
            question: abridge(question, KEPT_BYTES),
            answer: abridge(answer, KEPT_BYTES),
            at,
        });
        self.0.drain(..self.0.len().saturating_sub(MOST_EXCHANGES));
    }

    /// What a request in a session is: one for the whole squad or, if it only follows up, for the last specialist.
    /// A council that is asked for always sits.
    pub fn job_for(&self, request: &str, options: &Options, cast: &Cast) -> Job {
        self.followed_up(request, cast)
            .filter(|_| !options.council)
            .cloned()
            .map_or(Job::Pipeline, Job::Member)
    }

    fn last_agent(&self, cast: &Cast) -> Option<&Casting> {
        self.0.last().map(|exchange| &exchange.agent).filter(|agent| cast.persona(agent).is_ok())
    }

    fn followed_up(&self, question: &str, cast: &Cast) -> Option<&Casting> {
        self.last_agent(cast).filter(|_| is_follow_up(question))
    }

    /// The latest exchanges with `agent`, or with anyone.
    pub fn transcript(&self, agent: Option<&Casting>) -> String {
        let theirs: Vec<&Exchange> =
            self.0.iter().filter(|exchange| agent.is_none_or(|agent| exchange.agent == *agent)).collect();
        let shown = theirs[theirs.len().saturating_sub(EXCHANGES_SHOWN)..].iter();
        shown
            .map(|Exchange { question, answer, .. }| {
                format!("Asked earlier: {question}\nAnswered: {answer}\n\n")
            })
            .collect()
    }

    /// `None` if nobody fits. The confidence only tells the rules apart, and is no probability.
    fn choose(&self, question: &str, candidates: &[Candidate], cast: &Cast) -> Option<Choice> {
        let choice = |agent: &Casting, confidence, reasoning: &str| Choice {
            agent: agent.clone(),
            confidence,
            reasoning: reasoning.into(),
        };
        if let Some(agent) = self.followed_up(question, cast) {
            return Some(choice(agent, 0.95, "It follows up on the last answer."));
        }
        let previous = self.last_agent(cast);
        let best = candidates.iter().min_by_key(|Candidate { agent, words }| {
            (std::cmp::Reverse(words.len()), Some(agent) != previous, &agent.agent)
        });
        match best {
            Some(Candidate { agent, words }) => {
                let confidence = if words.len() > 1 { 0.9 } else { 0.7 };
                Some(choice(agent, confidence, &format!("The question mentions: {}.", comma_list(words))))
            }
            None => previous.map(|agent| {
                choice(agent, 0.5, "No routing word matches, so it stays with the last specialist.")
            }),
        }
    }
}

//! The council's part of an artifact.

use super::{Seat, Tally, Verdict};
use crate::text::{block_quote, comma_list, one_line, table_cell};

impl Tally {
    /// The section without its heading: the verdict, then what it rests on.
    pub fn to_markdown(&self) -> String {
        let verdict = self.verdict();
        let members = comma_list(self.seats.iter().map(|seat| &seat.casting.agent));
        let mut summary = format!("* Verdict: {verdict}\n* Council Members Dispatched: {members}");
        for Seat { casting, ballot, gaps } in &self.seats {
            if let Err(why) = ballot {
                summary += &format!(
                    "\n* Unreadable ballot, counted as Stop after a second try: {} ({why})",
                    casting.agent
                );
            }
            if !gaps.is_empty() {
                summary += &format!("\n* Voted without all of its datasources: {}", casting.agent);
            }
        }
        let findings: Vec<String> = self.seats.iter().map(findings_row).collect();
        let conditions: Vec<String> =
            self.conditions().iter().map(|condition| format!("- {condition}")).collect();
        let permits = if verdict == Verdict::Stop { "no" } else { "yes" };
        [
            summary,
            format!(
                "### Findings by Member\n\n| Member | Verdict | Conditions |\n| --- | --- | --- |\n{}",
                findings.join("\n")
            ),
            format!(
                "### Conditions\n\n{}",
                if conditions.is_empty() { "- none".into() } else { conditions.join("\n") }
            ),
            format!("### Implementation Gate\n\n* Permits Implementation Dispatch: {permits} ({verdict})"),
            format!("### Reasons\n\n{}", self.seats.iter().map(reasons).collect::<Vec<_>>().join("\n\n")),
        ]
        .join("\n\n")
    }
}

fn findings_row(seat: &Seat) -> String {
    let conditions = seat.conditions().join("; ");
    let conditions = if conditions.is_empty() { "none".into() } else { table_cell(&conditions) };
    format!("| {} | {} | {conditions} |", table_cell(&seat.casting.agent), seat.verdict())
}

/// The ballots of a sitting that never ended.
pub fn ballots_to_markdown(seats: &[Seat]) -> String {
    let ballot = |seat: &Seat| {
        let conditions =
            seat.conditions().into_iter().map(|condition| format!("\n\n- Condition: {condition}"));
        reasons(seat) + &conditions.collect::<String>()
    };
    let ballots: Vec<String> = seats.iter().map(ballot).collect();
    format!("Not every seat voted, so there is no verdict.\n\n{}", ballots.join("\n\n"))
}

fn reasons(Seat { casting, ballot, gaps }: &Seat) -> String {
    let agent = &casting.agent;
    let ballot = match ballot {
        Ok(ballot) => ballot,
        Err(why) => return format!("**{agent}** gave no readable ballot: {why}."),
    };
    let risk = ballot.risk.map(|risk| format!(", risk {risk:?}")).unwrap_or_default();
    let blocking = ballot.blocking_issues.iter().map(|issue| format!("- Blocking issue: {issue}"));
    let follow_ups = ballot.follow_ups.iter().map(|follow_up| format!("- Follow-up: {follow_up}"));
    let gaps = gaps.iter().map(|gap| format!("- Gap: this vote was cast without {}", one_line(gap)));
    let parts = [
        format!("**{agent}** voted {:?}{risk}.", ballot.vote),
        block_quote(&ballot.rationale),
        blocking.chain(follow_ups).chain(gaps).collect::<Vec<_>>().join("\n"),
    ];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}

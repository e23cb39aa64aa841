use jiff::Timestamp;

use super::fresh_tenant;
use crate::{ApprovalChannel, Decision, HoldId, Ruling, RunId};

/// Checks that the first decision on a hold stands, and counts for no other.
pub async fn approval_channel(channel: &dyn ApprovalChannel) {
    let hold = HoldId { tenant: fresh_tenant(), run: RunId::random(), number: 1 };
    assert_eq!(channel.decision(&hold).await, Ok(None));

    let rivals = (0..8).map(|n| {
        let ruling = if n % 2 == 0 { Ruling::Approve } else { Ruling::Reject };
        channel.decide(
            &hold,
            Decision {
                ruling,
                by: format!("operator-{n}"),
                by_name: Some(format!("Operator {n}")),
                at: Timestamp::UNIX_EPOCH,
                comment: None,
            },
        )
    });
    let answers = futures::future::try_join_all(rivals).await.expect("deciding works");
    assert!(answers.iter().all(|answer| *answer == answers[0]), "one decision stands for everyone");
    assert_eq!(channel.decision(&hold).await, Ok(Some(answers[0].clone())));

    let next_hold = HoldId { number: 2, ..hold.clone() };
    let other_tenant = HoldId { tenant: fresh_tenant(), ..hold };
    assert_eq!(channel.decision(&next_hold).await, Ok(None));
    assert_eq!(channel.decision(&other_tenant).await, Ok(None));
}

//! What befalls each process, and when.

use std::{collections::BTreeMap, ops::Range, time::Duration};

use fastrand::Rng;

/// Outages and chance failures end by then.
pub const CALM_AFTER: Duration = Duration::from_secs(240);

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Fault {
    DiesBefore,
    DiesAfter,
    /// The process sleeps past its lease, and then goes on as if it still held it.
    Stalls,
    LosesRequest,
    LosesReply,
}

#[derive(Debug, Clone)]
pub struct Schedule {
    pub seed: u64,
    /// One for each process. One that dies is replaced by a sound one.
    pub fates: Vec<Fate>,
    /// When every process turns to another model, so that a run under way is held again.
    pub model_changes_at: Option<Duration>,
}

#[derive(Debug, Clone, Default)]
pub struct Fate {
    /// By the number of the write or model call that they strike.
    pub faults: BTreeMap<usize, Fault>,
    pub outages: Vec<Outage>,
    /// The share of reads that fail.
    pub failing_reads: f32,
    /// The share of notices that the approvers' server refuses.
    pub failing_notices: f32,
}

#[derive(Debug, Clone)]
pub struct Outage {
    /// Counted from the start of the scenario.
    pub during: Range<Duration>,
    pub fails_reads: bool,
}

impl Schedule {
    pub fn one_fault(fault: Fault, at: usize, rivals: usize) -> Self {
        let mut fates = vec![Fate::default(); 1 + rivals];
        fates[0].faults.insert(at, fault);
        Self { seed: at as u64, fates, model_changes_at: None }
    }

    pub fn of_seed(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        Self {
            seed,
            fates: (0..rng.usize(1..=3)).map(|_| Fate::drawn(&mut rng)).collect(),
            model_changes_at: (rng.u8(0..3) == 0).then(|| early_moment(&mut rng)),
        }
    }
}

impl Fate {
    fn drawn(rng: &mut Rng) -> Self {
        use Fault::{DiesAfter, DiesBefore, LosesReply, LosesRequest, Stalls};
        let kinds = [DiesBefore, DiesAfter, Stalls, LosesRequest, LosesRequest, LosesReply, LosesReply];
        Self {
            faults: (0..rng.usize(0..=4)).map(|_| (rng.usize(0..36), rng.choice(kinds).unwrap())).collect(),
            outages: (0..rng.usize(0..=2)).map(|_| Outage::drawn(rng)).collect(),
            failing_reads: rng.choice([0.0, 0.0, 0.03, 0.2]).unwrap(),
            failing_notices: rng.choice([0.0, 0.0, 0.5, 1.0]).unwrap(),
        }
    }
}

impl Outage {
    /// Most outlast the lease of 30 s.
    fn drawn(rng: &mut Rng) -> Self {
        let start = early_moment(rng);
        Self { during: start..start + Duration::from_millis(rng.u64(100..100_000)), fails_reads: rng.bool() }
    }
}

/// Mostly one at which an untroubled run would be under way.
fn early_moment(rng: &mut Rng) -> Duration {
    let latest = rng.choice([8_000, 8_000, 120_000]).unwrap();
    Duration::from_millis(rng.u64(0..latest))
}
